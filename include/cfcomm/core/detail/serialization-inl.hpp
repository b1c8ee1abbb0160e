#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <memory>
#include <utility>

#include <cfcomm/core/detail/packed_rows.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/core/serialization.hpp>

namespace cfcomm {
namespace detail {

/// Arrays are copied to and from the file without byte swapping.
inline void require_little_endian() {
  require(std::endian::native == std::endian::little, {.code = ErrorCode::unsupported},
          "model files need a little-endian processor");
}

inline void require_group_count(std::span<const Index> row_groups, Index row_count) {
  require(row_groups.empty() || row_groups.size() == row_count,
          "row_groups has {} labels, expected 0 or row_count = {}", row_groups.size(), row_count);
}

inline bool are_finite(std::span<const float> values) {
  using Floats = Vector<float, 16>;
  constexpr std::size_t lane_count = sizeof(Floats) / sizeof(float);
  Vector<std::int32_t, 16> has_non_finite{};
  for (; values.size() >= lane_count; values = values.subspan(lane_count)) {
    Floats lanes;
    load(lanes, values.data());
    has_non_finite |= lanes * 0 != 0;  // NaN unless finite
  }
  return fold<Fold::min>(has_non_finite) == 0 &&
         std::ranges::all_of(values, [](float value) { return std::isfinite(value); });
}

}  // namespace detail

CFCOMM_INLINE Writer::Writer(std::function<void(std::string_view)> sink, PolicyCheck check_policy,
                             Execution execution)
    : sink_(std::move(sink)), check_policy_(std::move(check_policy)), execution_(std::move(execution)) {
  detail::require_little_endian();
}

CFCOMM_INLINE void Writer::write_policy(const PolicyRecord& record, std::string_view kind) {
  detail::require(!record.name.empty(), {.code = ErrorCode::unsupported},
                  "the model cannot be saved: its {} has no `static constexpr std::string_view name`", kind);
  if (check_policy_) check_policy_(record, kind);
  write_text(record.name);
  write_array(record.parameters);
}

CFCOMM_INLINE void Writer::write_integers(std::span<const std::uint32_t> integers) {
  detail::BitWriter bits;
  bits.write_rice(integers);
  write_array(std::move(bits).finish());
}

CFCOMM_INLINE void Writer::write_rows(const SparseRows& matrix, std::span<const Index> row_groups) {
  if (matrix.is_patched()) return write_rows(matrix.flatten(), row_groups);  // `matrix` would keep its copy
  detail::require_group_count(row_groups, matrix.rows());
  const detail::PackedRows packed = detail::pack_rows(matrix, row_groups, execution_);
  write_array(packed.words);
  write_array(packed.block_bit_counts);
}

// Graphs are compared by value, so that the bytes do not depend on which terms shared theirs during the fit.
CFCOMM_INLINE void Writer::write_shared_graph(std::shared_ptr<const Graph> graph) {
  const auto match =
      std::ranges::find_if(shared_graphs_, [&](const auto& written) { return *written == *graph; });
  write_numbers(static_cast<std::uint32_t>(match - shared_graphs_.begin()));
  if (match != shared_graphs_.end()) return;
  write_rows(*graph);
  shared_graphs_.push_back(std::move(graph));
}

CFCOMM_INLINE Reader::Reader(std::function<void(std::span<char>)> source, std::uint64_t byte_count,
                             std::uint32_t version, Execution execution)
    : source_(std::move(source)),
      remaining_bytes_(byte_count),
      format_version_(version),
      execution_(std::move(execution)) {
  detail::require_little_endian();
}

CFCOMM_INLINE std::size_t Reader::read_count(std::size_t element_bytes) {
  const auto count = read_number<std::uint64_t>();
  detail::require(count <= remaining_bytes_ / element_bytes, invalid_file,
                  "a list of {} elements exceeds the remaining {} bytes", count, remaining_bytes_);
  return count;
}

CFCOMM_INLINE std::string Reader::read_text() {
  std::string text(read_count(1), '\0');
  read_bytes(std::span(text));
  return text;
}

CFCOMM_INLINE PolicyRecord Reader::read_policy() { return {read_text(), read_array<double>()}; }

CFCOMM_INLINE std::vector<std::uint32_t> Reader::read_integers(std::size_t count) {
  if (format_version_ == 1) return read_array<std::uint32_t>(count);
  const std::vector<std::uint32_t> words = read_array<std::uint32_t>();
  detail::BitReader bits(words);
  const std::span<const std::uint32_t> integers = bits.read_rice(count);
  return {integers.begin(), integers.end()};
}

CFCOMM_INLINE SparseRows Reader::read_rows(Index row_count, Index column_count,
                                           std::span<const Index> row_groups) {
  detail::require_group_count(row_groups, row_count);
  if (format_version_ >= 2) {
    const detail::PackedRows packed{read_array<std::uint32_t>(), read_array<std::uint64_t>()};
    return detail::unpack_rows(packed, row_count, column_count, row_groups, execution_);
  }
  SparseRows matrix{column_count, read_array<Offset>(std::size_t{row_count} + 1), read_array<Index>(),
                    read_array<float>()};
  matrix.check();
  return matrix;
}

CFCOMM_INLINE Graph Reader::read_graph(Index node_count, std::span<const Index> row_groups) {
  Graph graph(read_rows(node_count, node_count, row_groups));
  const std::span<const float> weights = graph.values();
  detail::parallel_for(execution_, {.count = weights.size(), .grain = 4 * detail::min_steps_per_thread},
                       [&](detail::Chunk chunk) {
                         detail::require(
                             detail::are_finite(weights.subspan(chunk.begin, chunk.end - chunk.begin)),
                             invalid_file, "a stored number is not finite");
                       });
  return graph;
}

CFCOMM_INLINE std::shared_ptr<const Graph> Reader::read_shared_graph(Index node_count) {
  const std::size_t index = format_version_ >= 2 ? read_number<std::uint32_t>() : shared_graphs_.size();
  if (index == shared_graphs_.size())
    shared_graphs_.push_back(std::make_shared<const Graph>(read_graph(node_count)));
  detail::require(index < shared_graphs_.size() && shared_graphs_[index]->size() == node_count, invalid_file,
                  "the reference {} is not to an earlier graph of {} nodes", index, node_count);
  return shared_graphs_[index];
}

}  // namespace cfcomm
