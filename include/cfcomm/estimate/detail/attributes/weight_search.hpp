#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/estimate/detail/attributes/scale.hpp>
#include <cfcomm/estimate/detail/attributes/trial.hpp>
#include <cfcomm/estimate/settings.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>
#include <cfcomm/predict/detail/relevance.hpp>

namespace cfcomm::detail {

/// Estimates the weight and the fade of one side's attribute term, on ordinary lists.
class AttributeWeightSearch {
 public:
  /// @param term Fitted on the trial, without a fade.
  /// @param weights Those of the term, without exponents.
  /// @param new_item_relevance From 0 to 1: the value of a hit on a new item.
  AttributeWeightSearch(const AttributeTrial& trial, std::shared_ptr<const AttributeTerm> term,
                        const Weights& weights, float new_item_relevance, std::uint64_t seed,
                        const Execution& execution)
      : trial_(trial),
        term_(std::move(term)),
        multipliers_(trial.engine.training(), {{term_, weights}},
                     trial.engine.select_task({}, false).prior()),
        new_item_relevance_(new_item_relevance),
        seed_(seed),
        execution_(execution) {}

  void estimate(AttributeSettings& settings) {
    const std::vector<AttributeQuery> queries = collect_queries();
    if (queries.size() < min_attribute_sample_size) return;
    const std::vector<AttributeScale> grid = make_scale_grid(queries);
    if (grid.empty()) return;

    AttributeScale best = find_best_scale(queries, grid, execution_);
    // A new user's list barely depends on the weight, so a fade is also tried with much larger ones.
    std::vector<AttributeScale> faded_grid;
    for (const double half_life : attribute_half_lives) {
      for (const double factor : {1, 4, 16, 64})
        faded_grid.push_back({factor * best.weight, best.exponent, half_life});
    }
    // Nodes with entries have a good score already, so their attributes must clearly raise it.
    const AttributeScale faded = find_best_scale(queries, faded_grid, execution_);
    if (is_significantly_larger(evaluate_scale(queries, faded), evaluate_scale(queries, best), 2))
      best = faded;
    settings.weights.ranking = best.weight;
    settings.weights.history_exponent = side() == Side::item ? best.exponent : 0;
    settings.weights.popularity_exponent = side() == Side::user ? best.exponent : 0;
    settings.options.ranking_half_life = best.half_life;
  }

 private:
  struct Scratch {
    Workspace workspace;
    std::vector<WeightedRow> rows;
    SparseAccumulator<float> sums;
    SparseAccumulator<float> base_scores;  // its indices are the candidates
    TopK top_k;
  };

  static constexpr std::size_t max_query_count = 3000;
  static constexpr Index candidates_per_source = 30;

  Side side() const { return term_->side(); }
  const Profiles& profiles() const { return trial_.engine.profiles(); }
  Index get_entry_count(Side node_side, Index node) const {
    return profiles().summaries(node_side)[node].seen;
  }

  /// For each exponent, weights from 1/64 to 16 times the one at which both scores have the same mean
  /// maximum.
  std::vector<AttributeScale> make_scale_grid(std::span<const AttributeQuery> queries) const {
    std::vector<AttributeScale> grid;
    const double central_exponent = side() == Side::item ? -0.5 : 0;
    for (const double offset : {0.0, -0.25, 0.25, -0.5, 0.5}) {
      const double exponent = central_exponent + offset;
      double base_sum = 0;
      double addend_sum = 0;
      for (const AttributeQuery& query : queries) {
        double base = 0;
        double addend = 0;
        for (const AttributeQuery::Candidate& candidate : query.candidates) {
          base = std::max<double>(base, candidate.base);
          if (candidate.entry_count == 0)
            addend = std::max(addend, candidate.addend * std::exp(exponent * candidate.log_count));
        }
        base_sum += addend > 0 ? base : 0;
        addend_sum += addend;
      }
      if (addend_sum == 0) return {};
      for (int step = -12; step <= 8; ++step)
        grid.push_back(
            {(base_sum > 0 ? base_sum : addend_sum) / addend_sum * std::exp2(step / 2.0), exponent});
    }
    return grid;
  }

  /// The held-out entries that the list of `user` should contain.
  std::vector<Index> find_relevant_items(Index user) const {
    const Index entry_count = get_entry_count(Side::user, user);
    if (side() == Side::item ? entry_count == 0 : compute_fade(entry_count, attribute_half_lives.back()) == 0)
      return {};
    // All entries of a new user lie ahead; with times, only the latest ones resemble those to come.
    const bool uses_all = entry_count == 0 && trial_.engine.tasks().empty();
    std::vector<Index> items;
    for (const auto [item, value] : (uses_all ? trial_.held_out : trial_.future)[user]) {
      if (is_relevant(profiles(), value)) items.push_back(item);
    }
    return items;
  }

  std::vector<AttributeQuery> collect_queries() const {
    const std::vector<Index> users =
        sample_indices(trial_.future.rows(), max_query_count, seed_,
                       [&](Index user) { return !find_relevant_items(user).empty(); });
    std::vector<AttributeQuery> queries(users.size());
    PerWorker<Scratch> scratch(execution_);
    parallel_for(execution_, {"estimate", users.size(), 32}, [&](Chunk chunk) {
      for (std::size_t i = chunk.begin; i < chunk.end; ++i)
        queries[i] = make_query(profiles().get_profile(Side::user, users[i]), scratch.get(chunk.worker));
    });
    return queries;
  }

  void sum_attribute_scores(const Profile& user, Scratch& scratch) const {
    scratch.rows.clear();
    term_->append_unfaded_rows(user, scratch.workspace, scratch.rows);
    scratch.sums.reset(profiles().ratings().items());
    for (const WeightedRow& weighted : scratch.rows) {
      for (const auto [item, value] : weighted.row)
        scratch.sums.get_or_insert(item) += weighted.weight * value;
    }
    for (const std::span<const float> factors :
         {multipliers_.score_multipliers(), multipliers_.get_count_factors(0, Side::item)}) {
      if (factors.empty()) continue;
      for (const Index item : scratch.sums.get_indices()) scratch.sums.get_or_insert(item) *= factors[item];
    }
  }

  /// Adds to the candidates the unseen items, with or without entries, that have the best attribute scores.
  void add_top_candidates(const Profile& user, bool are_new, Scratch& scratch) const {
    scratch.top_k.reset(candidates_per_source, std::numeric_limits<float>::min());
    for (const Index item : scratch.sums.get_indices()) {
      const float score = scratch.sums[item];
      if (score >= scratch.top_k.threshold() && (get_entry_count(Side::item, item) == 0) == are_new &&
          !user.seen.find(item))
        scratch.top_k.push({item, score});
    }
    for (const Entry entry : scratch.top_k.sorted()) scratch.base_scores.get_or_insert(entry.index);
  }

  void add_base_scores(const Profile& user, Scratch& scratch) const {
    const std::vector<Index> allowed = make_index_set({std::from_range, scratch.base_scores.get_indices()});
    for (const CandidateFilter& filter :
         {CandidateFilter{.count = unlimited, .allow = allowed, .fill = false},
          CandidateFilter{.count = candidates_per_source, .fill = false}}) {
      for (const Pick<Index>& pick : recommend(trial_.engine, user, filter, scratch.workspace))
        scratch.base_scores.get_or_insert(pick.item) = pick.score;
    }
  }

  AttributeQuery make_query(const Profile& user, Scratch& scratch) const {
    sum_attribute_scores(user, scratch);
    scratch.base_scores.reset(profiles().ratings().items());
    for (const bool are_new : {true, false}) add_top_candidates(user, are_new, scratch);
    add_base_scores(user, scratch);

    const std::vector<Index> relevant = find_relevant_items(user.index);
    AttributeQuery query{.relevant_count = relevant.size()};
    for (const Index item : scratch.base_scores.get_indices()) {
      const BySide<Index> counts{user.seen.size(), get_entry_count(Side::item, item)};
      const float hit_value = counts.item == 0 ? new_item_relevance_ : 1;
      query.candidates.push_back(
          {.base = scratch.base_scores[item],
           .addend = scratch.sums[item],
           .log_count = std::log(static_cast<float>(std::max<Index>(counts[other(side())], 1))),
           .entry_count = counts[side()],
           .relevance = std::ranges::binary_search(relevant, item) ? hit_value : 0});
    }
    return query;
  }

  const AttributeTrial& trial_;
  std::shared_ptr<const AttributeTerm> term_;
  Engine multipliers_;  // supplies the factors that the model's prior puts on any term's scores
  float new_item_relevance_;
  std::uint64_t seed_;
  const Execution& execution_;
};

}  // namespace cfcomm::detail
