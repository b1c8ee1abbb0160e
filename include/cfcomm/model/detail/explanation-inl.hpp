#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <optional>
#include <span>
#include <utility>

#include <cfcomm/link/links.hpp>
#include <cfcomm/model/detail/attribute_queries.hpp>
#include <cfcomm/model/detail/prediction_accumulator.hpp>
#include <cfcomm/model/detail/weighted_rows.hpp>
#include <cfcomm/model/explanation.hpp>
#include <cfcomm/predict/detail/ranker.hpp>

namespace cfcomm {
namespace detail {

/// The `LinkCommunity` of the link from `source` to `target`, of which one may be `no_index`.
inline std::optional<LinkCommunity> find_link_community(std::size_t term,
                                                        std::span<const Partition> partitions, Index source,
                                                        Index target) {
  std::optional<LinkCommunity> best;
  std::pair<bool, Index> best_key;
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    const Index community = partitions[i][source != no_index ? source : target];
    const auto size = static_cast<Index>(partitions[i].members(community).size());
    const std::pair key(target == no_index || partitions[i][target] != community, size);
    if (best && key >= best_key) continue;
    best = {term, i, community, size};
    best_key = key;
  }
  return best;
}

/// Builds the explanation of one pair.
class Explainer {
 public:
  /// `engine` is `model`, or the engine of one of its tasks.
  Explainer(const Engine& model, const Engine& engine, const BySide<Profile>& pair,
            const ExplainOptions& options)
      : model_(model), engine_(engine), pair_(pair), options_(options), workspace_(options.workspace) {}

  Explanation<Index, Index> explain_rating() && {
    const double mean = engine_.profiles().mean();
    result_.reasons.push_back({"mean", mean});
    add_reason("user bias", pair_.user.summary.bias);
    add_reason("item bias", pair_.item.summary.bias);
    PredictionAccumulator accumulator(pair_.user.summary, pair_.item.summary, mean);
    std::vector<NeighbourContribution> contributions;
    for (const auto& [term, weight] : engine_.rating_terms()) {
      contributions.clear();
      double remainder = accumulator.add(weight, estimate_rating(*term, pair_, *workspace_, &contributions));
      for (NeighbourContribution& contribution : contributions) {
        contribution.amount *= weight;
        remainder -= contribution.amount;
        addends_.push_back({contribution, term->side(), true, addends_.size(), term->label()});
      }
      add_reason(term->label() + ": starting point", remainder);
      flush_addends(*term);
    }
    add_reason("other people", other_users_amount_);
    result_.total = engine_.ratings().scale().clip(accumulator.sum().rating);
    add_reason("clipping", result_.total - accumulator.sum().rating);
    return std::move(result_);
  }

  Explanation<Index, Index> explain_score() && {
    CandidateFilter{.popularity_penalty = options_.popularity_penalty}.check();
    const Index item = pair_.item.index;
    if (item == no_index) return {};
    if (const Popularity* const prior = engine_.prior_scores()) add_prior_reasons(prior->values[item]);
    RowDecay decay;
    decay.reset(engine_.training(), pair_.user, engine_.reference_time().value_or(0));
    const float multiplier = engine_.score_multipliers().empty() ? 1 : engine_.score_multipliers()[item];
    std::vector<WeightedRow> rows;
    for (std::size_t i = 0; i < engine_.terms().size(); ++i) {
      const WeightedTerm& term = engine_.terms()[i];
      const std::span<const float> count_factors = engine_.get_count_factors(i, Side::item);
      const float factor = multiplier * (count_factors.empty() ? 1 : count_factors[item]);
      rows.clear();
      append_weighted_rows(engine_, i, Side::user, pair_.user, decay, *workspace_, rows);
      for (const WeightedRow& weighted : rows) {
        const float value = weighted.row.find(item).value_or(0);
        if (value == 0) continue;
        const bool via_user = weighted.side == Side::user;
        const float rating = pair_[other(weighted.side)].seen.find(weighted.via).value_or(unrated);
        const NeighbourContribution contribution{weighted.via, via_user ? weighted.similarity : value, rating,
                                                 weighted.predicted, weighted.weight * value * factor};
        Addend addend{contribution, weighted.side, via_user, addends_.size(),
                      term.term->get_row_label(weighted)};
        add_or_merge(std::move(addend));
      }
      const bool is_last_use = i + 1 == engine_.terms().size() || engine_.terms()[i + 1].term != term.term;
      if (is_last_use) flush_addends(*term.term);
      merge_count_ = addends_.size();
    }
    add_reason("other people", other_users_amount_);
    double sum = 0;
    for (const auto& reason : result_.reasons) sum += reason.amount;
    result_.total = sum * compute_penalty_factor(pair_.item.summary.seen, options_.popularity_penalty);
    add_reason("popularity penalty", result_.total - sum);
    return std::move(result_);
  }

 private:
  struct Addend {
    NeighbourContribution contribution;
    Side side;             // of the neighbour
    bool is_outgoing;      // whether the edge runs from the pair's node to the neighbour
    std::size_t position;  // breaks ties
    std::string label;
  };

  /// The uses of one term with different decays name each neighbour once.
  void add_or_merge(Addend addend) {
    for (Addend& previous : std::span(addends_).first(merge_count_)) {
      const NeighbourContribution& added = addend.contribution;
      if (previous.contribution.neighbour != added.neighbour ||
          previous.contribution.predicted != added.predicted)
        continue;
      previous.contribution.amount += added.amount;
      return;
    }
    addends_.push_back(std::move(addend));
  }

  void add_prior_reasons(float score) {
    const PopularityPrior& prior = engine_.prior();
    const float popularity = engine_.compute_popularity(pair_.item.index);
    const auto all_time = prior.trends.empty()
                              ? score
                              : static_cast<float>(prior.weight * std::pow(popularity, prior.exponent));
    add_reason("popularity", all_time);
    add_reason("trending", static_cast<double>(score) - all_time);
  }

  void add_reason(std::string label, double amount) {
    constexpr double rounding_error = 1e-12;
    if (std::abs(amount) > rounding_error) result_.reasons.push_back({std::move(label), amount});
  }

  /// Converts the pending addends, which all belong to `term`, to reasons.
  void flush_addends(const Term& term) {
    const auto* const attribute_term = dynamic_cast<const AttributeTerm*>(&term);
    if (attribute_term != nullptr && attribute_term->side() == Side::user)
      return flush_by_attribute(*attribute_term);
    std::size_t visible_count = 0;
    for (const Addend& addend : addends_) {
      if (options_.own_items_only && addend.side == Side::user && addend.contribution.neighbour != no_index) {
        other_users_amount_ += addend.contribution.amount;
      } else {
        addends_[visible_count++] = addend;
      }
    }
    std::sort(addends_.data(), addends_.data() + visible_count, [](const Addend& a, const Addend& b) {
      const double a_magnitude = std::abs(a.contribution.amount);
      const double b_magnitude = std::abs(b.contribution.amount);
      return a_magnitude != b_magnitude ? a_magnitude > b_magnitude : a.position < b.position;
    });
    for (std::size_t i = 0; i < visible_count; ++i) result_.reasons.push_back(make_reason(term, addends_[i]));
    addends_.clear();
  }

  /// Divides each neighbour's amount among the shared attributes. Hundreds of users would explain nothing.
  void flush_by_attribute(const AttributeTerm& term) {
    std::vector<Entry> amounts;
    double remainder = 0;
    for (const Addend& addend : addends_) {
      amounts.push_back({addend.contribution.neighbour, static_cast<float>(addend.contribution.amount)});
      remainder += addend.contribution.amount;
    }
    addends_.clear();
    const std::size_t first = result_.reasons.size();
    for (const auto [attribute, amount] : sum_shared_attributes(term, pair_.user, amounts)) {
      result_.reasons.push_back({.term = term.label(),
                                 .amount = amount,
                                 .attributes = {engine_.attributes(Side::user).names()[attribute]}});
      remainder -= amount;
    }
    if (first < result_.reasons.size()) result_.reasons[first].amount += remainder;  // the rounding error
  }

  std::vector<std::string> name_shared_attributes(const AttributeTerm& term,
                                                  const NeighbourContribution& source) const {
    const Entry neighbour{source.neighbour, 1};
    std::vector<std::string> names;
    for (const Entry shared : sum_shared_attributes(
             term, pair_.item,
             source.predicted ? term.find_neighbours(pair_.item, *workspace_) : std::span(&neighbour, 1))) {
      names.push_back(engine_.attributes(Side::item).names()[shared.index]);
    }
    return names;
  }

  Reason<Index, Index> make_reason(const Term& term, const Addend& addend) const {
    const auto& [neighbour, similarity, rating, predicted, amount] = addend.contribution;
    Reason<Index, Index> reason{.term = addend.label, .amount = amount, .predicted = predicted};
    if (neighbour == no_index) return reason;
    const Side side = addend.side;
    (side == Side::user ? reason.user : reason.item) = neighbour;
    reason.similarity = similarity;
    if (is_rated(rating)) reason.rating = rating;
    if (const auto* const attribute_term = dynamic_cast<const AttributeTerm*>(&term))
      reason.attributes = name_shared_attributes(*attribute_term, addend.contribution);
    const auto* const graph_term = predicted ? dynamic_cast<const GraphTerm*>(&term) : nullptr;
    if (graph_term == nullptr || graph_term->side() != side) return reason;
    const Index node = pair_[side].index;
    reason.community =
        find_link_community(find_term_index(term), graph_term->links().partitions,
                            addend.is_outgoing ? node : neighbour, addend.is_outgoing ? neighbour : node);
    if (options_.own_items_only) return reason;
    (side == Side::user ? reason.common_users : reason.common_items) =
        addend.is_outgoing ? graph_term->find_common_neighbours(pair_[side], neighbour, *workspace_)
                           : graph_term->find_common_neighbours(
                                 engine_.profiles().get_profile(side, neighbour), node, *workspace_);
    return reason;
  }

  std::size_t find_term_index(const Term& term) const {
    std::size_t index = 0;
    while (model_.terms()[index].term.get() != &term) ++index;
    return index;
  }

  const Engine& model_;
  const Engine& engine_;
  const BySide<Profile>& pair_;
  const ExplainOptions& options_;
  WorkspaceGuard workspace_;
  std::vector<Addend> addends_;
  std::size_t merge_count_ = 0;  // the addends from earlier uses of the current term
  Explanation<Index, Index> result_;
  double other_users_amount_ = 0;  // one sum over all terms, since a term with one neighbour would reveal it
};

}  // namespace detail

CFCOMM_INLINE Explanation<Index, Index> explain_rating(const Engine& engine, const BySide<Profile>& pair,
                                                       const ExplainOptions& options) {
  return detail::Explainer(engine, engine, pair, options).explain_rating();
}

CFCOMM_INLINE Explanation<Index, Index> explain_score(const Engine& engine, const BySide<Profile>& pair,
                                                      const ExplainOptions& options) {
  return detail::Explainer(engine, engine.select_task(pair.user, options.include_seen), pair, options)
      .explain_score();
}

}  // namespace cfcomm
