#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>
#include <utility>
#include <vector>

#include <cfcomm/estimate/detail/attributes/samples.hpp>
#include <cfcomm/estimate/detail/attributes/trial.hpp>
#include <cfcomm/predict/attributes/detail/attribute_popularity.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>
#include <cfcomm/predict/detail/ranker.hpp>
#include <cfcomm/predict/detail/relevance.hpp>

namespace cfcomm::detail {

/// The options from which the search starts, with a weight for each of the kinds that have the most entries.
inline AttributeOptions make_initial_attribute_options(Side side, const AttributeTable& table) {
  constexpr std::size_t max_kind_count = 8;
  std::map<std::string_view, Offset> entry_counts;
  for (Index attribute = 0; attribute < table.names().size(); ++attribute)
    entry_counts[get_attribute_kind(table.names()[attribute])] += table.by_attribute()[attribute].size();
  std::vector<std::pair<std::string_view, Offset>> kinds(entry_counts.begin(), entry_counts.end());
  std::ranges::stable_sort(kinds, std::greater(), [](const auto& kind) { return kind.second; });
  kinds.resize(kinds.size() > 1 ? std::min(kinds.size(), max_kind_count) : 0);

  AttributeOptions options{.side = side};
  if (side == Side::user) options.rank_exponent = 0;  // each user is one vote, and many are equally similar
  for (const auto& [kind, entry_count] : kinds) options.kind_weights.push_back({std::string(kind)});
  return options;
}

/// Estimates how attributes score a new node, by coordinate search on the nDCG of the trial's held-out nodes.
/// Held-out items are ranked among themselves.
class AttributeSimilaritySearch {
 public:
  /// @param terms The terms of the trial.
  AttributeSimilaritySearch(const AttributeTrial& trial, std::span<const Term* const> terms,
                            AttributeOptions initial, std::uint64_t seed, const Execution& execution)
      : training_(trial.engine.training()),
        terms_(terms),
        execution_(execution),
        options_(std::move(initial)) {
    const RatingMatrix& ratings = training_.ratings();
    const auto is_new = [&](Index node) {
      return !training_.attributes(side()).get_attributes(node).empty() && ratings.seen(side())[node].empty();
    };
    item_weights_.assign(ratings.items(), side() == Side::user ? 1 : 0);
    if (side() == Side::item) {
      const std::vector<float> factors = compute_popularity_factors(training_, options_);
      for (const Index item : sample_indices(ratings.items(), max_new_counts.item, seed, is_new))
        item_weights_[item] = factors[item];
    }
    relevant_ = trial.held_out.filtered([&](Index, Entry entry) {
      return item_weights_[entry.index] > 0 && is_relevant(training_.profiles(), entry.value);
    });
    const Offset user_count =
        side() == Side::user ? max_new_counts.user : max_entry_count * ratings.users() / (ratings.size() + 1);
    users_ = sample_indices(
        ratings.users(), std::max<Offset>(user_count, min_attribute_sample_size), seed, [&](Index user) {
          return !relevant_[user].empty() &&
                 (side() == Side::user ? is_new(user) : !ratings.seen(Side::user)[user].empty());
        });
  }

  AttributeOptions estimate() && {
    if (users_.size() < min_attribute_sample_size) return options_;
    options_.link_weight = 0;
    objectives_ = evaluate(options_);
    search_values([](AttributeOptions& options) -> double& { return options.similarity_exponent; }, {2, 3});
    search_values([](AttributeOptions& options) -> Index& { return options.neighbours; }, {300, 100, 30});
    for (std::size_t i = 0; i < options_.kind_weights.size(); ++i) {
      const auto get_weight = [i](AttributeOptions& options) -> double& {
        return options.kind_weights[i].weight;
      };
      if (!search_values(get_weight, {0.6, 0.3})) search_values(get_weight, {1.7, 3});
    }
    if (side() == Side::user) return options_;
    const auto get_gain_exponent = [](AttributeOptions& options) -> double& { return options.gain_exponent; };
    if (!search_values(get_gain_exponent, {4, 8})) search_values(get_gain_exponent, {1});
    search_values([](AttributeOptions& options) -> double& { return options.link_weight; }, {1, 2, 4});
    return options_;
  }

 private:
  static constexpr BySide<Offset> max_new_counts{.user = 1000, .item = 4000};
  static constexpr Offset max_entry_count = 200'000;  // of the users for whom items are ranked
  static constexpr Index cutoff = 20;
  static constexpr double min_standard_errors = 1.5;

  Side side() const { return options_.side; }

  /// Sets a field to each of `values` in turn while that raises the objective, at first by
  /// `min_standard_errors`. Returns whether the field changed.
  template <class GetField,
            class Value = std::remove_reference_t<std::invoke_result_t<GetField, AttributeOptions&>>>
  bool search_values(GetField get_field, std::initializer_list<std::type_identity_t<Value>> values) {
    bool has_changed = false;
    for (const Value value : values) {
      AttributeOptions options = options_;
      get_field(options) = value;
      std::vector<double> objectives = evaluate(options);
      if (!is_significantly_larger(objectives, objectives_, has_changed ? 0 : min_standard_errors)) break;
      options_ = std::move(options);
      objectives_ = std::move(objectives);
      has_changed = true;
    }
    return has_changed;
  }

  /// The summed nDCG, divided among the nodes with the attributes. Those are the independent samples:
  /// on dense data, all users' lists depend on the same few items.
  std::vector<double> evaluate(const AttributeOptions& options) const {
    struct Scratch {
      Workspace workspace;
      Ranker ranker;
      std::vector<WeightedRow> rows;
    };
    const AttributeTerm term(options, training_, terms_, execution_, item_weights_);
    PerWorker<Scratch> scratch(execution_);
    const auto find_hits = [&](unsigned worker, Index position, std::vector<Entry>& hits) {
      auto& [workspace, ranker, rows] = scratch.get(worker);
      const Profile user = training_.profiles().get_profile(Side::user, users_[position]);
      rows.clear();
      term.append_unfaded_rows(user, workspace, rows);
      const Row relevant = relevant_[user.index];
      const std::vector<Entry>& list =
          ranker.rank({training_.profiles().summaries(Side::item), rows}, {}, cutoff);
      for (std::size_t rank = 0; rank < list.size(); ++rank) {
        if (relevant.find(list[rank].index))
          hits.push_back({list[rank].index,
                          static_cast<float>(get_ndcg_share(rank, std::min(relevant.size(), cutoff)))});
      }
      sort_by_index(hits);
    };
    const SparseRows hits =
        build_rows(execution_, {"estimate", users_.size(), 64}, relevant_.columns(), find_hits);
    std::vector<double> objectives(side() == Side::user ? hits.rows() : hits.columns());
    for (Index position = 0; position < hits.rows(); ++position) {
      for (const auto [item, share] : hits[position])
        objectives[side() == Side::user ? position : item] += share;
    }
    return objectives;
  }

  const Training& training_;
  std::span<const Term* const> terms_;
  const Execution& execution_;
  AttributeOptions options_;         // the incumbent
  std::vector<double> objectives_;   // of the incumbent
  std::vector<float> item_weights_;  // 0 for the items that are not ranked
  SparseRows relevant_;
  std::vector<Index> users_;
};

}  // namespace cfcomm::detail
