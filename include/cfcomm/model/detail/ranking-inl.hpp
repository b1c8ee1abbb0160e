#pragma once

#include <algorithm>
#include <cmath>

#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/model/detail/attribute_queries.hpp>
#include <cfcomm/model/detail/hidden_entries.hpp>
#include <cfcomm/model/detail/item_cosine.hpp>
#include <cfcomm/model/detail/weighted_rows.hpp>
#include <cfcomm/model/ranking.hpp>
#include <cfcomm/predict/detail/list_builder.hpp>

namespace cfcomm {
namespace detail {

struct RankingScratch {
  ListBuilder ranker;
  std::vector<WeightedRow> rows;
  std::vector<ScaledRows> scaled_rows;
  std::vector<Index> excluded;
};

/// `filter`, with `only_seen` expressed by `allow` and `include_seen`.
inline CandidateFilter restrict_to_seen(CandidateFilter filter, const Profile& query,
                                        std::vector<Index>& allowed) {
  if (filter.allow) {
    for (const Index candidate : *filter.allow) {
      if (query.seen.find(candidate)) allowed.push_back(candidate);
    }
  }
  filter.allow = filter.allow ? allowed : query.seen.indices;
  filter.include_seen = true;
  filter.only_seen = false;
  return filter;
}

struct SimilarityQueryScratch {
  SparseAccumulator<Index> overlaps;
  SparseAccumulator<float> sums;
  std::vector<Entry> similarities;
  OwnedRow sum_row;
};

/// Fills the scratch with the rows of all terms and the excluded candidates for `query`.
inline RankingScratch& prepare_ranking(const Engine& engine, Side query_side, const Profile& query,
                                       const CandidateFilter& filter, Workspace& workspace) {
  filter.check();
  auto& scratch = workspace.scratch<RankingScratch>();
  scratch.ranker.begin_list(engine.training(), other(query_side), filter);
  scratch.rows.clear();
  scratch.scaled_rows.clear();
  auto& decay = workspace.scratch<RowDecay>();
  decay.reset(engine.training(), query, engine.reference_time().value_or(0));
  for (std::size_t i = 0; i < engine.terms().size(); ++i) {
    const std::size_t begin = scratch.rows.size();
    append_weighted_rows(engine, i, query_side, query, decay, workspace, scratch.rows);
    if (const std::span<const float> factors = engine.get_count_factors(i, other(query_side));
        !factors.empty()) {
      const bool repeats_term = !scratch.scaled_rows.empty() && scratch.scaled_rows.back().end == begin &&
                                engine.terms()[i - 1].term == engine.terms()[i].term;
      scratch.scaled_rows.push_back({begin, scratch.rows.size(), factors, repeats_term});
    }
  }
  const std::span<const Index> seen = filter.include_seen ? std::span<const Index>() : query.seen.indices;
  scratch.excluded.assign(seen.data(), seen.data() + seen.size());
  if (filter.include_seen && filter.hide_from_weight)
    append_hidden_entries(engine.ratings(), query_side, query, *filter.hide_from_weight, scratch.excluded);
  return scratch;
}

/// Finds the strongest kind of evidence that the rows of a query have for a candidate.
class BasisFinder {
 public:
  explicit BasisFinder(std::span<const WeightedRow> rows) : rows_(rows) {
    for (const WeightedRow& weighted : rows) weakest_ = std::max(weakest_, get_basis(weighted));
  }

  Basis find(Index candidate, const Summary& summary) const {
    Basis basis = weakest_;
    if (basis == Basis::attributes && summary.seen == 0) return basis;
    for (const WeightedRow& weighted : rows_) {
      if (basis == Basis::neighbours) break;
      if (get_basis(weighted) < basis && weighted.row.find(candidate).value_or(0) > 0)
        basis = get_basis(weighted);
    }
    return basis;
  }

 private:
  static Basis get_basis(const WeightedRow& weighted) {
    if (weighted.from_attributes) return Basis::attributes;
    return weighted.predicted ? Basis::predicted_links : Basis::neighbours;
  }

  std::span<const WeightedRow> rows_;
  Basis weakest_ = Basis::neighbours;
};

/// Pads `picks` with the most popular items of the user's community, then with the globally most popular,
/// then with the new items whose attribute neighbours are the most popular.
inline void pad_list(const Engine& engine, const Profile& user, const CandidateFilter& filter,
                     Workspace& workspace, std::vector<Pick<Index>>& picks) {
  auto& scratch = workspace.scratch<RankingScratch>();
  const auto append_top_items = [&](RankingRequest request, Basis basis) {
    for (const Pick<Index>& pick : picks) scratch.excluded.push_back(pick.item);
    request.candidates = engine.profiles().summaries(Side::item);
    request.excluded = scratch.excluded;
    const Index missing_count = filter.count - static_cast<Index>(picks.size());
    for (const Entry entry : scratch.ranker.rank(request, filter, missing_count)) {
      picks.push_back({entry.index, 0, basis});
    }
  };

  if (const GraphTerm* const term = engine.graph_term(Side::user)) {
    const WeightedRow community{.row = term->get_community_gains(user, workspace)};
    if (!community.row.empty()) append_top_items({.rows = {&community, 1}}, Basis::community_popularity);
  }
  if (picks.size() < filter.count) {
    append_top_items({.prior = &engine.training().popularity()}, Basis::popularity);
  }
  if (const AttributeTerm* const term =
          picks.size() < filter.count ? find_attribute_term(engine, Side::item) : nullptr) {
    append_top_items({.prior = &term->expected_popularity()}, Basis::attributes);
  }
}

/// Appends the best of `sums` that are neither among `queries` nor in `list`, until that is full.
inline void append_matches(const SparseAccumulator<float>& sums, Basis basis,
                           std::span<const Summary> candidates, std::span<const Index> queries,
                           const CandidateFilter& filter, Workspace& workspace,
                           std::vector<Match<Index>>& list) {
  OwnedRow& sum_row = workspace.scratch<SimilarityQueryScratch>().sum_row;
  sum_row.assign({});
  for (const Index candidate : sums.get_indices()) sum_row.push_back({candidate, sums[candidate]});
  const WeightedRow weighted{.row = sum_row.view()};  // unsorted, which Ranker allows
  auto& scratch = workspace.scratch<RankingScratch>();
  scratch.excluded.assign(queries.begin(), queries.end());
  for (const Match<Index>& match : list) scratch.excluded.push_back(match.id);
  const std::vector<Entry>& entries =
      scratch.ranker.rank({.candidates = candidates, .rows = {&weighted, 1}, .excluded = scratch.excluded},
                          filter, filter.count - static_cast<Index>(list.size()));
  // Scores must descend, so those of a weaker source are at most half of the last one.
  const float factor =
      list.empty() || entries.empty() ? 1 : std::min(1.0F, list.back().score / (2 * entries.front().value));
  for (const auto [candidate, score] : entries) list.push_back({candidate, score * factor, basis});
}

/// The summed similarities to `queries` by the measure of `engine.graph_term(side)`, or the binary cosine.
inline const SparseAccumulator<float>& sum_graph_similarities(const Engine& engine, Side side,
                                                              std::span<const Index> queries,
                                                              Index min_shared, Workspace& workspace) {
  const std::span<const Summary> candidates = engine.profiles().summaries(side);
  const GraphTerm* const term = engine.graph_term(side);
  auto& [overlaps, sums, similarities, sum_row] = workspace.scratch<SimilarityQueryScratch>();
  sums.reset(engine.ratings().count(side));

  for (const Index query : queries) {
    const Profile profile = engine.profiles().get_profile(side, query);
    overlaps.reset(engine.ratings().count(side));
    for (const Index column : profile.seen.indices) {
      for (const Index candidate : engine.ratings().seen(other(side))[column].indices) {
        ++overlaps.get_or_insert(candidate);
      }
    }
    if (term != nullptr) {
      term->compute_similarities(profile, workspace, similarities);
    } else {
      similarities.clear();
      for (const Index candidate : overlaps.get_indices()) {
        const double norms = std::sqrt(static_cast<double>(profile.seen.size()) * candidates[candidate].seen);
        similarities.push_back({candidate, static_cast<float>(overlaps[candidate] / norms)});
      }
    }
    for (const auto [candidate, similarity] : similarities) {
      if (overlaps[candidate] >= min_shared) sums.get_or_insert(candidate) += similarity;
    }
  }
  return sums;
}

}  // namespace detail

CFCOMM_INLINE std::vector<Pick<Index>> recommend(const Engine& engine, const Profile& user,
                                                 const CandidateFilter& filter, Workspace& workspace) {
  if (std::vector<Index> allowed; filter.only_seen) {
    return recommend(engine, user, detail::restrict_to_seen(filter, user, allowed), workspace);
  }
  const Engine& blend = engine.select_task(user, filter.include_seen);
  auto& [ranker, rows, scaled_rows, excluded] =
      detail::prepare_ranking(blend, Side::user, user, filter, workspace);
  const std::span<const Summary> items = engine.profiles().summaries(Side::item);
  const Popularity* const prior = blend.prior_scores();
  const std::vector<Entry>& top_items = ranker.rank(
      {items, rows, prior, excluded, blend.score_multipliers(), scaled_rows}, filter, filter.count);

  const detail::BasisFinder basis_finder(rows);
  const auto find_basis = [&](Index item, float score) {
    const float penalty = detail::compute_penalty_factor(items[item].seen, filter.popularity_penalty);
    if (prior != nullptr && score <= 2 * prior->values[item] * filter.get_boost(item) * penalty)
      return Basis::popularity;
    return basis_finder.find(item, items[item]);
  };
  std::vector<Pick<Index>> picks;
  picks.reserve(top_items.size());
  for (const auto [item, score] : top_items) picks.push_back({item, score, find_basis(item, score)});
  if (filter.fill && picks.size() < filter.count) detail::pad_list(engine, user, filter, workspace, picks);
  return picks;
}

CFCOMM_INLINE std::vector<Match<Index>> audience(const Engine& engine, Index item,
                                                 const CandidateFilter& filter, Workspace& workspace) {
  const Profile profile = engine.profiles().get_profile(Side::item, item);
  if (std::vector<Index> allowed; filter.only_seen) {
    return audience(engine, item, detail::restrict_to_seen(filter, profile, allowed), workspace);
  }
  auto& [ranker, rows, scaled_rows, excluded] =
      detail::prepare_ranking(engine, Side::item, profile, filter, workspace);
  const std::span<const Summary> users = engine.profiles().summaries(Side::user);
  const detail::BasisFinder basis_finder(rows);
  std::vector<Match<Index>> matches;
  for (const auto [user, score] :
       ranker.rank({.candidates = users, .rows = rows, .excluded = excluded, .scaled_rows = scaled_rows},
                   filter, filter.count)) {
    matches.push_back({user, score, basis_finder.find(user, users[user])});
  }
  return matches;
}

CFCOMM_INLINE std::vector<Match<Index>> find_similar(const Engine& engine, Side side,
                                                     std::span<const Index> queries, Index min_shared,
                                                     const CandidateFilter& filter, Workspace& workspace) {
  filter.check();
  workspace.scratch<detail::RankingScratch>().ranker.begin_list(engine.training(), side, filter);
  const std::span<const Summary> candidates = engine.profiles().summaries(side);
  std::vector<Match<Index>> list;
  const auto append = [&](const detail::SparseAccumulator<float>& sums, Basis basis) {
    detail::append_matches(sums, basis, candidates, queries, filter, workspace, list);
  };
  const bool uses_cosine = side == Side::item && engine.item_similarity() == ItemSimilarity::cosine;
  auto& scorer = workspace.scratch<detail::ItemCosineScorer>();
  append(uses_cosine ? scorer.measure(engine, queries, min_shared)
                     : detail::sum_graph_similarities(engine, side, queries, min_shared, workspace),
         Basis::neighbours);

  const bool has_entries =
      std::ranges::any_of(queries, [&](Index query) { return candidates[query].seen > 0; });
  if (list.size() < filter.count && (filter.fill || !has_entries)) {
    if (const detail::AttributeTerm* const term = detail::find_attribute_term(engine, side)) {
      auto& sums = workspace.scratch<detail::SimilarityQueryScratch>().sums;
      sums.reset(engine.ratings().count(side));
      detail::add_attribute_similarities(*term, engine.attributes(side), queries, workspace, sums);
      append(sums, Basis::attributes);
    }
  }
  if (list.size() < filter.count && filter.fill && uses_cosine)
    append(scorer.predict(engine, queries, min_shared), Basis::predicted_links);
  return list;
}

CFCOMM_INLINE Index find_community(const Engine& engine, const Profile& user, Workspace& workspace) {
  const GraphTerm* const term = engine.graph_term(Side::user);
  if (term == nullptr) return no_index;
  const Index community = term->get_community(user, workspace);
  const bool is_isolated =
      community == no_index || (user.index != no_index && term->partition().members(community).size() == 1);
  const detail::AttributeTerm* const attributes =
      is_isolated ? detail::find_attribute_term(engine, Side::user) : nullptr;
  const Index joined = attributes != nullptr
                           ? detail::find_attribute_community(*attributes, user, term->partition(), workspace)
                           : no_index;
  return joined != no_index ? joined : community;
}

}  // namespace cfcomm
