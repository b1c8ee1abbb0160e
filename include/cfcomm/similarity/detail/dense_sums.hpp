#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/similarity/detail/panel_kernels.hpp>
#include <cfcomm/similarity/detail/query_row.hpp>

namespace cfcomm::detail {

/// Computes `out = in * unit`, or `out += in * unit` if `accumulates`. Compilers vectorise loops of a fixed
/// length even at -O2, and generate better code for them than for a vector conversion.
struct WidenKernel {
  template <std::size_t, class T>
  [[gnu::always_inline]] static void run(const std::int16_t* in, T* out, std::size_t size, T unit,
                                         bool accumulates) {
    for (const std::int16_t* const end = in + size; in < end; in += lane_padding, out += lane_padding) {
      if (accumulates) {
        for (std::size_t i = 0; i < lane_padding; ++i) out[i] += static_cast<T>(in[i]) * unit;
      } else {
        for (std::size_t i = 0; i < lane_padding; ++i) out[i] = static_cast<T>(in[i]) * unit;
      }
    }
  }
};

/// Scatters the posting lists of a query's sparse columns onto the sums of its dense columns.
template <Needs needs>
struct SparseRemainderKernel {
  template <std::size_t>
  [[gnu::always_inline]] static void run(const Postings& postings, const QueryRow& query,
                                         Candidates& candidates) {
    SumType<needs>* const sums = candidates.get_sums<needs>();
    const std::size_t stride = candidates.stride;
    const Index rank_limit = query.rank_limit;
    const std::span<const Entry> entries = query.get_sparse_entries();
    for (std::size_t i = 0; i < entries.size(); ++i) {
      postings.prefetch(entries, i);
      const auto [column, a] = entries[i];
      for (const auto& [rank, b] : postings[column]) {
        if (rank >= rank_limit) break;
        accumulate_column<needs, SumType<needs>>(sums + rank, stride, a, b);
      }
    }
  }
};

/// Computes the sums of a batch of queries with every row below their rank limit.
class DenseSums {
 public:
  /// For each dense query in order, replaces `candidates` and calls `on_query(position)`. The last of
  /// `queries` must have the highest rank limit.
  void accumulate_queries(const InvertedIndex& index, std::span<const QueryRow> queries,
                          Candidates& candidates, const Execution& execution,
                          FunctionRef<void(std::size_t)> on_query) {
    build_segments(index, queries);
    if (segments_.empty()) return;
    const std::size_t rows_per_panel = index.dense_columns.get_rows_per_panel();
    const std::size_t panel_count = round_up(queries.back().rank_limit, rows_per_panel) / rows_per_panel;
    const std::size_t segment_stride = panel_count * count_sums(index.needs);
    const std::size_t batch_size = std::clamp<std::size_t>(
        max_batch_bytes / panel_column_bytes / (segment_stride + 1), 1, segments_.size());
    for (std::size_t i = 0; i < segments_.size(); ++i) {
      if (i % batch_size == 0) {
        accumulate_batch(index, std::span(segments_).subspan(i, std::min(batch_size, segments_.size() - i)),
                         panel_count, execution);
      }
      const std::size_t query = segments_[i].query;
      const bool continues_query = i > 0 && segments_[i - 1].query == query;
      candidates.ranks = {index.identity_indices.data(), queries[query].rank_limit};
      collect_sums(index, i % batch_size * segment_stride, panel_count, continues_query, candidates);
      if (i + 1 < segments_.size() && segments_[i + 1].query == query) continue;
      dispatch_needs(index.needs, [&]<Needs needs>() {
        run_on_128_bits<SparseRemainderKernel<needs>>(index.postings, queries[query], candidates);
      });
      on_query(query);
    }
  }

 private:
  static constexpr std::size_t max_batch_bytes = std::size_t{2} << 20U;  // one core's part of the L3 cache

  void build_segments(const InvertedIndex& index, std::span<const QueryRow> queries) {
    segments_.clear();
    std::size_t end = 0;
    for (std::size_t query = 0; query < queries.size(); ++query) {
      if (!queries[query].is_dense) continue;
      const std::span<const Entry> entries = queries[query].get_dense_entries();
      std::size_t begin = end;
      end += entries.size();
      pack_entries(index, entries, ensure_size(packed_entries_, end + panel_prefetch_distance) + begin);
      std::fill_n(packed_entries_.data() + end, panel_prefetch_distance, PackedEntry{});
      do {
        segments_.push_back(
            {query, begin, begin + std::min(end - begin, index.dense_columns.get_max_segment_size())});
        begin = segments_.back().end;
      } while (begin < end);
    }
  }

  static void pack_entries(const InvertedIndex& index, std::span<const Entry> entries, PackedEntry* out) {
    const DenseColumns& columns = index.dense_columns;
    const float scale = 1 / columns.get_unit();
    const auto to_integer = [&](Entry entry) {
      return static_cast<std::uint16_t>(static_cast<int>(entry.value * scale));
    };
    const auto pack_entry = [&](Entry entry) {
      return PackedEntry{columns.get_slot(entry.index), columns.uses_integers()
                                                            ? to_integer(entry) * 0x10001U
                                                            : std::bit_cast<std::uint32_t>(entry.value)};
    };
    if (!uses_summation_by_parts(index.needs, columns.uses_integers())) {
      std::transform(entries.begin(), entries.end(), out, pack_entry);
      return;
    }
    constexpr unsigned value_count = 2 * DenseColumns::max_integer + 1;
    std::array<Index, value_count + 1> offsets{};
    counting_sort(
        offsets,
        [&](auto emit) {
          for (const Entry entry : entries) {
            emit(static_cast<std::uint16_t>(to_integer(entry) + DenseColumns::max_integer), entry);
          }
        },
        [&](Index position, Entry entry) { out[position] = pack_entry(entry); });
  }

  void accumulate_batch(const InvertedIndex& index, std::span<const ProfileSegment> segments,
                        std::size_t panel_count, const Execution& execution) {
    dispatch_lane_type(index.needs, index.dense_columns.uses_integers(), [&]<Needs needs, class Lane>() {
      auto* const out = ensure_size(std::get<std::vector<PanelColumn<Lane>>>(batch_sums_),
                                    segments.size() * panel_count * count_sums(needs));
      for (std::size_t panel = 0; panel < panel_count; ++panel) {
        execution.check_stop();
        dispatch_vectorized<PanelKernel<needs, Lane>>(
            index.vector_bytes, index.dense_columns.get_panel<Lane>(panel), packed_entries_.data(), segments,
            out + panel, panel_count);
      }
    });
  }

  // Copies or adds the sums of the segment at `offset` in `batch_sums_` to `candidates`.
  void collect_sums(const InvertedIndex& index, std::size_t offset, std::size_t panel_count, bool accumulates,
                    Candidates& candidates) const {
    dispatch_needs(index.needs, [&]<Needs needs>() {
      using T = SumType<needs>;
      const T unit = index.dense_columns.get_unit();
      const std::array<T, 6> units{unit * unit, 1, unit, unit, unit * unit, unit * unit};
      const std::size_t size = candidates.ranks.size();
      T* out = candidates.reserve<needs>(index.size());
      for (std::size_t sum = 0; sum < count_sums(needs) && size > 0; ++sum, out += candidates.stride) {
        if (index.dense_columns.uses_integers()) {
          dispatch_vectorized<WidenKernel>(index.vector_bytes,
                                           get_lanes<std::int16_t>(offset + sum * panel_count), out, size,
                                           units[sum], accumulates);
        } else {
          std::copy_n(get_lanes<T>(offset + sum * panel_count), size, out);  // floats need only one segment
        }
      }
    });
  }

  template <class Lane>
  const Lane* get_lanes(std::size_t offset) const {
    return reinterpret_cast<const Lane*>(std::get<std::vector<PanelColumn<Lane>>>(batch_sums_).data() +
                                         offset);
  }

  std::vector<PackedEntry> packed_entries_;
  std::vector<ProfileSegment> segments_;
  PanelStorage batch_sums_;
};

}  // namespace cfcomm::detail
