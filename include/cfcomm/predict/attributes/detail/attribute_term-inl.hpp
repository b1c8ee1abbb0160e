#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <utility>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/predict/attributes/detail/attribute_popularity.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>
#include <cfcomm/predict/detail/item_order.hpp>
#include <cfcomm/predict/detail/relevance.hpp>
#include <cfcomm/predict/rating_rule.hpp>

namespace cfcomm::detail {

inline SparseRows collect_likes(const Profiles& profiles) {
  const SparseRows& entries = profiles.ratings().seen(Side::user);
  return build_rows({.threads = 1}, make_row_loop(entries), entries.columns(),
                    [&](unsigned, Index user, std::vector<Entry>& row) {
                      for (const auto [item, value] : entries[user]) {
                        if (is_relevant(profiles, value)) row.push_back({item, 1});
                      }
                    });
}

CFCOMM_INLINE AttributeTerm::AttributeTerm(AttributeOptions options, const Training& training,
                                           AttributeGraphs graphs)
    : options_(std::move(options)),
      training_(training.snapshot()),
      index_(training_, options_),
      graphs_(std::move(graphs)) {
  if (options_.side == Side::user) likes_ = collect_likes(training_.profiles());
  compute_expected_popularity();
}

CFCOMM_INLINE AttributeTerm::AttributeTerm(AttributeOptions options, const Training& training,
                                           std::span<const Term* const> previous, const Execution& execution,
                                           std::vector<float> item_weights)
    : AttributeTerm(std::move(options), training, {}) {
  if (options_.side == Side::user) return;
  if (item_weights.empty()) {
    item_weights = compute_popularity_factors(training_, options_);
    for (Index item = 0; const Summary& summary : training_.profiles().summaries(Side::item))
      item_weights[item++] *= compute_fade(summary.seen, options_.ranking_half_life);
  }
  graphs_.edges = build_attribute_edges(training_, index_, options_, item_weights, execution);
  const bool has_links = options_.link_weight > 0 && graphs_.edges.entries() > 0;
  graphs_.links =
      build_attribute_links(training_, has_links ? find_item_graphs(previous) : std::vector<const Graph*>(),
                            graphs_.edges, execution);
  compute_expected_popularity();
}

CFCOMM_INLINE std::shared_ptr<const Term> AttributeTerm::refit(const TermUpdate& change,
                                                               const Execution& execution) const {
  return std::make_shared<const AttributeTerm>(options_, change.training, change.preceding_terms, execution);
}

CFCOMM_INLINE void AttributeTerm::compute_expected_popularity() {
  const std::span<const Summary> items = training_.profiles().summaries(Side::item);
  std::vector<float> values(graphs_.edges.size());
  for (Index source = 0; source < graphs_.edges.size(); ++source) {
    for (const auto [item, weight] : graphs_.edges[source]) {
      if (items[item].seen == 0) values[item] += weight * training_.popularity().values[source];
    }
  }
  expected_popularity_.order = sort_positive_items(values);
  expected_popularity_.values = std::move(values);
}

CFCOMM_INLINE std::span<const Entry> AttributeTerm::find_neighbours(const Profile& node, Workspace& workspace,
                                                                    Index max_count) const {
  std::vector<Entry>& neighbours = workspace.scratch<Scratch>().neighbours;
  index_.find_neighbours(get_attributes(node), node.index,
                         std::min(max_count, get_neighbour_count(options_, !node.seen.empty())), workspace,
                         neighbours);
  return neighbours;
}

CFCOMM_INLINE void AttributeTerm::append_neighbour_rows(const Profile& node, float fade, Workspace& workspace,
                                                        std::vector<WeightedRow>& rows) const {
  if (fade == 0) return;
  const std::span<const Entry> neighbours = find_neighbours(node, workspace);
  const float factor = fade * compute_edge_factor(neighbours);
  for (const auto [neighbour, similarity] : neighbours) {
    const Row row = side() == Side::user ? likes_[neighbour] : training_.gains(Side::item, neighbour);
    rows.push_back({row, factor * similarity, similarity, neighbour, side(), false, true});
  }
}

CFCOMM_INLINE void AttributeTerm::score_items(const Profile& user, Workspace& workspace,
                                              std::vector<WeightedRow>& rows) const {
  if (side() == Side::user)
    return append_neighbour_rows(user, compute_fade(user.seen.size(), options_.ranking_half_life), workspace,
                                 rows);
  const Gain gain = training_.profiles().gain();
  for (const auto [item, value] : clip_profile(user, graphs_.edges.size()).seen) {
    const float squared_gain = gain.squared_gain(value);
    if (squared_gain <= 0) continue;
    const float weight = std::pow(squared_gain, static_cast<float>(options_.gain_exponent / 2));
    if (const Row edges = graphs_.edges[item]; !edges.empty())
      rows.push_back({edges, weight, 0, item, Side::item, false, true});
    if (const Row links = graphs_.links[item]; !links.empty())
      rows.push_back(
          {links, weight * static_cast<float>(options_.link_weight), 0, item, Side::item, true, true});
  }
}

CFCOMM_INLINE void AttributeTerm::score_users(const Profile& item, Workspace& workspace,
                                              std::vector<WeightedRow>& rows) const {
  if (side() == Side::item)
    append_neighbour_rows(item, compute_fade(item.seen.size(), options_.ranking_half_life), workspace, rows);
}

CFCOMM_INLINE AttributeTerm::RatingFeatures AttributeTerm::compute_rating_features(
    const Profile& node, std::span<const Entry> neighbours, const Profile& target,
    std::vector<NeighbourContribution>* contributions) const {
  constexpr double damping = 1;  // the residual of one identical neighbour counts half
  const Profiles& profiles = training_.profiles();
  const std::span<const Summary> summaries = profiles.summaries(side());
  double similarity_sum = 0;
  double rated_similarity_sum = damping;
  RatingFeatures sums;
  for (const auto [neighbour, similarity] : neighbours) {
    const std::optional<float> rating = target.rated.find(neighbour);
    similarity_sum += similarity;
    sums.bias += similarity * summaries[neighbour].bias;
    if (contributions != nullptr) contributions->push_back({neighbour, similarity, rating.value_or(unrated)});
    if (!rating) continue;
    rated_similarity_sum += similarity;
    sums.residual +=
        similarity * (*rating - profiles.mean() - summaries[neighbour].bias - target.summary.bias);
  }

  // The node's own bias is shrunk towards 0; this share of it is still missing.
  const double regularisation = profiles.biases().options.regularisation(side());
  const double missing_share = node.rated.empty() ? 1 : regularisation / (regularisation + node.rated.size());
  const double bias_factor = missing_share / similarity_sum;
  for (NeighbourContribution& contribution :
       contributions != nullptr ? *contributions : std::span<NeighbourContribution>()) {
    const double bias = summaries[contribution.neighbour].bias;
    const double residual = is_rated(contribution.rating)
                                ? contribution.rating - profiles.mean() - bias - target.summary.bias
                                : 0;
    contribution.amount = contribution.weight * (options_.bias_weight * bias_factor * bias +
                                                 options_.residual_weight * residual / rated_similarity_sum);
  }
  return {sums.bias * bias_factor, sums.residual / rated_similarity_sum};
}

CFCOMM_INLINE void AttributeTerm::estimate_ratings(const Profile& node, std::span<const Profile> targets,
                                                   std::span<Prediction> estimates, Workspace& workspace,
                                                   std::vector<NeighbourContribution>* contributions) const {
  const float fade = compute_fade(node.rated.size(), options_.rating_half_life);
  const std::span<const Entry> neighbours =
      fade > 0 ? find_rating_neighbours(node, workspace) : std::span<const Entry>();
  if (contributions != nullptr) contributions->clear();
  for (std::size_t i = 0; i < targets.size(); ++i) {
    const Anchor anchor =
        rule::Baseline{}.anchor(node.summary, targets[i].summary, training_.profiles().mean());
    estimates[i] = {anchor.centre, 0, anchor.basis};
    if (neighbours.empty()) continue;
    const auto [bias, residual] = compute_rating_features(node, neighbours, targets[i], contributions);
    estimates[i].rating += fade * (options_.bias_weight * bias + options_.residual_weight * residual);
    estimates[i].basis = Basis::attributes;
  }
  if (contributions == nullptr) return;
  for (NeighbourContribution& contribution : *contributions) contribution.amount *= fade;
}

CFCOMM_INLINE void AttributeTerm::save(Writer& writer) const {
  writer.write_numbers(options_.side, options_.neighbours, options_.similarity_exponent,
                       options_.rank_exponent, options_.gain_exponent, options_.popularity_exponent,
                       options_.link_weight, options_.ranking_half_life, options_.rating_half_life,
                       options_.bias_weight, options_.residual_weight,
                       std::uint64_t{options_.kind_weights.size()});
  for (const KindWeight& kind_weight : options_.kind_weights) {
    writer.write_text(kind_weight.kind);
    writer.write_numbers(kind_weight.weight);
  }
  writer.write_rows(graphs_.edges);
  writer.write_rows(graphs_.links);
}

}  // namespace cfcomm::detail
