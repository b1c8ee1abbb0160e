#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/similarity/measure.hpp>
#include <cfcomm/similarity/options.hpp>

namespace reference {

/// Returns the entries of `profile` that `measure` covers, transformed.
template <class M>
cfcomm::OwnedRow transform_profile(const M& measure, const cfcomm::Profiles& profiles, cfcomm::Side side,
                                   const cfcomm::Profile& profile) {
  const cfcomm::Index rows = profiles.ratings().count(side);
  const cfcomm::Population population{rows, static_cast<double>(profiles.ratings().size()) / rows,
                                      profiles.mean(), profiles.gain()};
  cfcomm::OwnedRow row;
  for (const auto [column, value] :
       (requires { requires M::covers_unrated; }) ? profile.seen : profile.rated) {
    const cfcomm::Cell cell{value, profile.summary, profiles.summaries(other(side))[column], population};
    row.push_back({column, static_cast<float>(measure.transform(cell))});
  }
  return row;
}

/// Evaluates the definition of `measure` and `options` on two transformed rows.
template <class M>
double compute_similarity(const M& measure, const cfcomm::SimilarityOptions& options, cfcomm::Row first,
                          cfcomm::Row second) {
  cfcomm::Sums s;
  for (const cfcomm::Entry entry : first) {
    if (const auto found = second.find(entry.index)) {
      const double a = entry.value;
      const double b = *found;
      s = {s.ab + a * b, s.count + 1, s.a + a, s.b + b, s.aa + a * a, s.bb + b * b};
    }
  }
  const auto describe = [&](cfcomm::Row row) {
    cfcomm::Totals t;
    for (const double value : row.values) t = {t.count + 1, t.sum + value, t.squares + value * value};
    return cfcomm::detail::describe_row(measure, t);
  };
  const double value = measure.finish(s, describe(first), describe(second));
  return s.count >= options.min_overlap && std::isfinite(value)
             ? value * s.count / (s.count + options.shrinkage)
             : 0;
}

/// Returns the dense similarity matrix of `side`, with 0 on the diagonal.
template <class M>
std::vector<std::vector<double>> compute_similarity_matrix(const M& measure,
                                                           const cfcomm::SimilarityOptions& options,
                                                           const cfcomm::Profiles& profiles,
                                                           cfcomm::Side side) {
  std::vector<cfcomm::OwnedRow> rows(profiles.ratings().count(side));
  for (cfcomm::Index a = 0; a < rows.size(); ++a)
    rows[a] = transform_profile(measure, profiles, side, profiles.get_profile(side, a));
  std::vector matrix(rows.size(), std::vector<double>(rows.size()));
  for (cfcomm::Index a = 0; a < rows.size(); ++a) {
    for (cfcomm::Index b = 0; b < rows.size(); ++b) {
      if (a != b) matrix[a][b] = compute_similarity(measure, options, rows[a].view(), rows[b].view());
    }
  }
  return matrix;
}

/// The approximate search of docs/similarity.md, for a `Needs::dot` measure of the positive values in `rows`.
template <class M>
cfcomm::SparseRows build_truncated_graph(const M& measure, const cfcomm::SimilarityOptions& options,
                                         const cfcomm::SparseRows& rows) {
  using namespace cfcomm;
  std::vector<Index> row_by_rank(rows.rows());
  std::iota(row_by_rank.begin(), row_by_rank.end(), Index{0});
  std::stable_sort(row_by_rank.begin(), row_by_rank.end(),
                   [&](Index a, Index b) { return rows[a].size() > rows[b].size(); });
  // An excluded entry moves to a column that no query has, so that it still counts in the row's norm.
  std::vector<OwnedRow> truncated_rows(rows.rows());
  std::vector<Index> posting_counts(rows.columns());
  for (const Index row : row_by_rank) {
    std::vector<Entry> entries(rows[row].begin(), rows[row].end());
    for (Entry& entry : entries) {
      if (++posting_counts[entry.index] > options.column_limit) entry.index += rows.columns();
    }
    detail::sort_by_index(entries);
    truncated_rows[row].assign(entries);
  }
  const auto make_entry = [&](Index index, Row query, Row other) {
    return Entry{index, static_cast<float>(compute_similarity(measure, options, query, other))};
  };
  SparseRows graph(rows.rows());
  for (Index query = 0; query < rows.rows(); ++query) {
    std::vector<Entry> candidates;
    for (Index rank = 0; rank < rows.rows(); ++rank) {
      const Entry candidate = make_entry(rank, rows[query], truncated_rows[row_by_rank[rank]].view());
      if (candidate.value > 0) candidates.push_back(candidate);
    }
    detail::keep_top_k(candidates, 2 * (std::size_t{options.neighbours} + 1));
    std::vector<Entry> neighbours;
    for (const Entry candidate : candidates) {
      const Index row = row_by_rank[candidate.index];
      if (row != query) neighbours.push_back(make_entry(row, rows[query], rows[row]));
    }
    detail::keep_top_k(neighbours, options.neighbours);
    detail::sort_by_index(neighbours);
    graph.append(neighbours);
  }
  return graph;
}

}  // namespace reference
