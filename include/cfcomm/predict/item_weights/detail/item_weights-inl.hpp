#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/detail/remap.hpp>
#include <cfcomm/predict/item_weights/detail/item_regression.hpp>
#include <cfcomm/predict/item_weights/item_weights.hpp>

namespace cfcomm {
namespace detail {

class ItemWeightTerm final : public UpdatableTerm, public SerializableTerm {
 public:
  ItemWeightTerm(Training training, const ItemWeightOptions& options, Graph weights)
      : training_(std::move(training)),
        options_(options),
        outgoing_(std::move(weights)),
        incoming_(outgoing_.transposed()) {}

  static std::shared_ptr<const Term> fit(const Training& training, const ItemWeightOptions& options,
                                         const Execution& execution) {
    return std::make_shared<const ItemWeightTerm>(training, options,
                                                  regress_items(training, options, execution));
  }

  std::string label() const override { return "learned item weights"; }
  std::string_view kind() const override { return ItemWeights::kind; }

  void save(Writer& writer) const override {
    writer.write_numbers(options_.ridge, options_.dropout, options_.items, options_.neighbours);
    writer.write_rows(outgoing_);
  }

  void score_items(const Profile& user, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& rows) const override {
    const Gain compute_gain = training_.profiles().gain();
    for (const auto [item, value] : user.seen) {
      const float gain = outgoing_[item].empty() ? 0 : compute_gain(value);
      if (gain > 0) rows.push_back({.row = outgoing_[item], .weight = gain, .via = item});
    }
  }

  void score_users(const Profile& item, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& rows) const override {
    if (item.index == no_index) return;
    for (const auto [source, weight] : incoming_[item.index]) {
      rows.push_back({.row = training_.gains(Side::item, source), .weight = weight, .via = source});
    }
  }

  /// Keeps the weights, so a new item has none. Users are scored from their new entries.
  std::shared_ptr<const Term> update(const TermUpdate& change, const Execution& execution) const override {
    const auto& [training, remapping, preceding_terms] = change;
    return std::make_shared<const ItemWeightTerm>(
        training, options_,
        remap_graph(outgoing_, remapping.new_index.item, training.ratings().items(), execution));
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override {
    return fit(change.training, options_, execution);
  }

 private:
  Training training_;
  ItemWeightOptions options_;
  Graph outgoing_;
  SparseRows incoming_;
};

}  // namespace detail

CFCOMM_INLINE std::shared_ptr<const Term> ItemWeights::fit_term(const Training& training,
                                                                const Execution& execution) const {
  return detail::run_timed(execution, "item weights",
                           [&] { return detail::ItemWeightTerm::fit(training, options, execution); });
}

CFCOMM_INLINE MemoryEstimate ItemWeights::estimate_memory(const RatingMatrix& ratings) const {
  const detail::MatrixShape shape(ratings, Side::item);
  const Index size = std::min(options.items, ratings.items());
  const double weight_count = static_cast<double>(size) * std::min(size, options.neighbours);
  return {.retained = 16 * weight_count + 16 * shape.rows,
          .temporary = detail::SymmetricMatrix::compute_bytes(size) + 8 * shape.entries + 16 * shape.columns};
}

CFCOMM_INLINE std::shared_ptr<const Term> ItemWeights::load_term(Reader& reader, const Training& training,
                                                                 const Execution& /*execution*/) {
  ItemWeightOptions stored;
  reader.read_numbers(stored.ridge, stored.dropout, stored.items, stored.neighbours);
  stored.check();
  return std::make_shared<const detail::ItemWeightTerm>(training, stored,
                                                        reader.read_graph(training.ratings().items()));
}

}  // namespace cfcomm
