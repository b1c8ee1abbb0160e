#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/model/detail/item_statistics.hpp>
#include <cfcomm/model/detail/row_decay.hpp>
#include <cfcomm/model/engine.hpp>

namespace cfcomm::detail {

/// Appends the rows with which a term scores the other side for `query`, times the term's ranking weight and
/// the count factor of `query`. The candidates' count factors remain to be applied.
/// `decay` must have been reset for `query`.
inline void append_weighted_rows(const Engine& engine, std::size_t term, Side query_side,
                                 const Profile& query, RowDecay& decay, Workspace& workspace,
                                 std::vector<WeightedRow>& rows) {
  const WeightedTerm& weighted = engine.terms()[term];
  if (weighted.weights.ranking == 0) return;
  const std::size_t first = rows.size();
  query_side == Side::user ? weighted.term->score_items(query, workspace, rows)
                           : weighted.term->score_users(query, workspace, rows);
  if (query_side == Side::user && engine.reference_time()) {
    decay.apply(weighted.weights.decay, engine.get_decayed_gains(term), rows, first);
  }
  const float factor = static_cast<float>(weighted.weights.ranking) *
                       compute_count_factor(query.seen.size(), weighted.weights.get_exponent(query_side));
  for (std::size_t i = first; i < rows.size(); ++i) rows[i].weight *= factor;
}

}  // namespace cfcomm::detail
