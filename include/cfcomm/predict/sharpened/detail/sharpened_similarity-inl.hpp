#pragma once

#include <optional>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/detail/memory_plan.hpp>
#include <cfcomm/predict/knn/detail/graph_update.hpp>
#include <cfcomm/predict/sharpened/detail/sharpened_graph.hpp>
#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>
#include <cfcomm/similarity/detail/weighted_gain_cosine.hpp>

namespace cfcomm {
namespace detail {

inline SimilarityIndex make_cosine_index(const SharpenedSimilarity& options, const Training& training,
                                         const Execution& execution) {
  return {training.profiles(),
          options.side,
          WeightedGainCosine{},
          {.neighbours = options.neighbours, .column_limit = options.column_limit},
          execution};
}

class SharpenedTerm final : public UpdatableTerm, public SerializableTerm {
 public:
  SharpenedTerm(const SharpenedSimilarity& options, Training training, const SimilarityIndex& index,
                Graph cosines, const Execution& execution)
      : options_(options),
        training_(std::move(training)),
        graph_(std::move(cosines), options.neighbours, options.power, execution) {
    if (options.side == Side::user) user_index_ = index;
  }

  std::string label() const override {
    return fmt::format("sharpened {} similarity", name_of(options_.side));
  }
  std::string_view kind() const override { return SharpenedSimilarity::kind; }

  void score_items(const Profile& user, Workspace& workspace, std::vector<WeightedRow>& rows) const override {
    if (options_.side == Side::item) {
      append_weight_rows(user, &SharpenedGraph::get_targets, rows);
    } else if (user.index != no_index) {
      for (const Entry target : graph_.get_targets(user.index)) append_gain_row(target, rows);
    } else if (user_index_ && !user.seen.empty()) {
      auto& [similarity_workspace, cosines] = workspace.scratch<Scratch>();
      user_index_->incoming(user, similarity_workspace, cosines);
      for (Entry& entry : cosines) entry.value = graph_.compute_fold_in_weight(entry.index, entry.value);
      std::erase_if(cosines, [](Entry entry) { return entry.value == 0; });
      sort_by_index(cosines);
      for (const Entry target : cosines) append_gain_row(target, rows);
    }
  }

  void score_users(const Profile& item, Workspace& /*workspace*/,
                   std::vector<WeightedRow>& rows) const override {
    if (options_.side == Side::user) {
      append_weight_rows(item, &SharpenedGraph::get_sources, rows);
    } else if (item.index != no_index) {
      for (const Entry source : graph_.get_sources(item.index)) append_gain_row(source, rows);
    }
  }

  void prepare(const Execution& execution) const override {
    if (user_index_) user_index_->prepare(execution);
  }

  std::shared_ptr<const Term> update(const TermUpdate& change, const Execution& execution) const override {
    const auto& [training, remapping, preceding_terms] = change;
    const SimilarityIndex index = make_cosine_index(options_, training, execution);
    Graph cosines = update_graph(graph_.cosines(), index, remapping.new_index[options_.side],
                                 remapping.changed[options_.side], execution);
    return std::make_shared<const SharpenedTerm>(options_, training, index, std::move(cosines), execution);
  }

  std::shared_ptr<const Term> refit(const TermUpdate& change, const Execution& execution) const override {
    return options_.fit_term(change.training, execution);
  }

  void save(Writer& writer) const override {
    writer.write_numbers(options_.side, options_.neighbours, options_.power, options_.column_limit);
    writer.write_rows(graph_.cosines());
  }

 private:
  struct Scratch {
    SimilarityWorkspace similarity;
    std::vector<Entry> cosines;
  };

  /// For a query that is a node: the gains of one of its neighbours.
  void append_gain_row(Entry neighbour, std::vector<WeightedRow>& rows) const {
    const auto [node, weight] = neighbour;
    rows.push_back({training_.gains(options_.side, node), weight, weight, node, options_.side});
  }

  /// For a query whose entries are nodes: each entry's weights, times its gain.
  void append_weight_rows(const Profile& query, Row (SharpenedGraph::*get_row)(Index) const,
                          std::vector<WeightedRow>& rows) const {
    const Gain compute_gain = training_.profiles().gain();
    for (const auto [node, value] : query.seen) {
      const float gain = compute_gain(value);
      if (gain > 0) rows.push_back({(graph_.*get_row)(node), gain, 0, node, options_.side});
    }
  }

  SharpenedSimilarity options_;
  Training training_;
  SharpenedGraph graph_;
  std::optional<SimilarityIndex> user_index_;  // for fold-in profiles; the item side needs none
};

}  // namespace detail

CFCOMM_INLINE void SharpenedSimilarity::check() const {
  SimilarityOptions{.neighbours = neighbours, .column_limit = column_limit}.check();
  detail::require_option(power > 0 && power <= 8, "power",
                         "sharpened similarity: power must be above 0 and at most 8, got {}", power);
}

CFCOMM_INLINE std::shared_ptr<const Term> SharpenedSimilarity::fit_term(const Training& training,
                                                                        const Execution& execution) const {
  check();
  return detail::run_timed(execution, "sharpened similarity", [&] {
    const SimilarityIndex index = detail::make_cosine_index(*this, training, execution);
    return std::make_shared<const detail::SharpenedTerm>(*this, training, index, index.build(execution),
                                                         execution);
  });
}

CFCOMM_INLINE MemoryEstimate SharpenedSimilarity::estimate_memory(const RatingMatrix& ratings) const {
  const detail::MatrixShape shape(ratings, side);
  const double edge_count = detail::estimate_edge_count(ratings, side, neighbours);
  MemoryEstimate estimate = detail::estimate_graph_memory(shape, edge_count);
  estimate.retained += 12 * edge_count + 24 * shape.rows;  // the weights and their transpose
  const double index_bytes = std::exchange(estimate.cached, 0);
  if (side == Side::user) {
    estimate.retained += index_bytes;
    estimate.temporary -= index_bytes;
  }
  return estimate;
}

CFCOMM_INLINE std::shared_ptr<const Term> SharpenedSimilarity::load_term(Reader& reader,
                                                                         const Training& training,
                                                                         const Execution& execution) {
  constexpr float max_cosine = 2;  // allows for the rounding errors of a very long dot product
  SharpenedSimilarity stored{.side = reader.read_enum(Side::item)};
  reader.read_numbers(stored.neighbours, stored.power, stored.column_limit);
  stored.check();
  Graph cosines = reader.read_graph(training.ratings().count(stored.side));
  for (const float cosine : cosines.values()) {
    detail::require(cosine > 0 && cosine <= max_cosine, {.code = ErrorCode::invalid_model_file},
                    "sharpened similarity: a cosine must be above 0 and at most 1, got {}", cosine);
  }
  return std::make_shared<const detail::SharpenedTerm>(stored, training,
                                                       detail::make_cosine_index(stored, training, execution),
                                                       std::move(cosines), execution);
}

}  // namespace cfcomm
