#pragma once

#include <algorithm>
#include <atomic>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/graph.hpp>

namespace cfcomm {
namespace detail {

/// Calls `emit(entry)` for the union of two rows in order, with the larger value where both have an entry.
template <class Emit>
void merge_rows(Row a, Row b, Emit emit) {
  Index i = 0;
  Index j = 0;
  while (i < a.size() && j < b.size()) {
    const Entry from_a = a[i];
    const Entry from_b = b[j];
    const bool selects_a =
        from_a.index != from_b.index ? from_a.index < from_b.index : from_a.value > from_b.value;
    emit(selects_a ? from_a : from_b);
    i += static_cast<Index>(from_a.index <= from_b.index);
    j += static_cast<Index>(from_b.index <= from_a.index);
  }
  for (; i < a.size(); ++i) emit(a[i]);
  for (; j < b.size(); ++j) emit(b[j]);
}

/// Returns the size of the union of two ascending lists.
inline Offset count_union(std::span<const Index> a, std::span<const Index> b) {
  Offset common_count = 0;
  for (std::size_t i = 0, j = 0; i < a.size() && j < b.size();) {
    const Index from_a = a[i];
    const Index from_b = b[j];
    common_count += Offset{from_a == from_b};
    i += std::size_t{from_a <= from_b};
    j += std::size_t{from_b <= from_a};
  }
  return a.size() + b.size() - common_count;
}

}  // namespace detail

CFCOMM_INLINE Graph::Graph(SparseRows matrix) : SparseRows(std::move(matrix)) {
  detail::require(rows() == columns(), "a graph's adjacency matrix must be square, got {} by {}", rows(),
                  columns());
}

CFCOMM_INLINE Graph Graph::from_edges(Index node_count, const std::vector<Edge>& edges) {
  detail::require(node_count != no_index, "a graph's node_count must be below {}", no_index);
  for (const auto [from, to, weight] : edges) {
    detail::require(from < node_count && to < node_count,
                    "the endpoints of edge {}-{} must be below node_count = {}", from, to, node_count);
    detail::require(std::isfinite(weight), "the weight of edge {}-{} must be finite, got {}", from, to,
                    weight);
  }
  std::vector<Offset> offsets(std::size_t{node_count} + 1);
  std::vector<Entry> grouped(edges.size());
  detail::counting_sort(
      offsets,
      [&](auto emit) {
        for (const auto [from, to, weight] : edges) emit(from, Entry{to, weight});
      },
      [&](Offset position, Entry entry) { grouped[position] = entry; });

  SparseRows matrix(node_count);
  std::vector<Entry> row;
  for (Index node = 0; node < node_count; ++node) {
    row.assign(grouped.data() + offsets[node], grouped.data() + offsets[node + 1]);
    detail::sort_by_index(row);
    std::size_t distinct_count = 0;
    for (const Entry entry : row) {
      if (distinct_count == 0 || row[distinct_count - 1].index != entry.index) row[distinct_count++] = entry;
      row[distinct_count - 1].value = std::max(row[distinct_count - 1].value, entry.value);
    }
    matrix.append({row.data(), distinct_count});
  }
  return Graph(std::move(matrix)).undirected({.threads = 1});
}

CFCOMM_INLINE std::vector<Edge> Graph::edges() const {
  std::vector<Edge> result;
  result.reserve(entries() / 2);
  for (Index from = 0; from < size(); ++from) {
    for (const auto [to, weight] : (*this)[from]) {
      if (from <= to || !(*this)[to].find(from)) result.push_back({from, to, weight});
    }
  }
  return result;
}

CFCOMM_INLINE bool Graph::is_undirected(const Execution& execution) const {
  // Each term is antisymmetric in (from, to), so the terms of a symmetric matrix cancel modulo 2^64.
  std::atomic<std::uint64_t> total = 0;
  detail::parallel_for(execution, detail::make_row_loop(*this), [&](detail::Chunk chunk) {
    std::uint64_t sum = 0;
    for (std::uint64_t from = chunk.begin; from < chunk.end; ++from) {
      for (const auto [to, weight] : (*this)[static_cast<Index>(from)]) {
        const std::uint64_t bits = std::bit_cast<std::uint32_t>(weight + 0.0F);  // -0 becomes 0
        sum += (2 * bits + 1) * (from - to) * detail::mix_bits(from * to + ((from + to) << 40U));
      }
    }
    total += sum;
  });
  return total == 0;
}

CFCOMM_INLINE Graph Graph::undirected(const Execution& execution) const {
  if (is_undirected(execution)) return *this;
  const SparseRows transpose = transposed(execution);
  return Graph(detail::build_sized_rows(
      execution, detail::make_row_loop(*this), size(),
      [&](Index node) { return detail::count_union((*this)[node].indices, transpose[node].indices); },
      [&](unsigned, Index node, detail::RowWriter write) {
        detail::merge_rows((*this)[node], transpose[node], write);
      }));
}

CFCOMM_INLINE Graph Graph::strongest(Index count, const Execution& execution) const {
  detail::PerWorker<std::pair<detail::RowTruncator, std::vector<Entry>>> scratch(execution);
  return Graph(detail::build_sized_rows(
      execution, detail::make_row_loop(*this), size(),
      [&](Index node) { return std::min((*this)[node].size(), count); },
      [&](unsigned worker, Index node, detail::RowWriter write) {
        auto& [truncator, row] = scratch.get(worker);
        row.assign((*this)[node].begin(), (*this)[node].end());
        truncator.truncate(row, count);
        std::ranges::for_each(row, write);
      }));
}

}  // namespace cfcomm
