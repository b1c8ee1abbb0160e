#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>
#include <cfcomm/similarity/detail/dense_columns.hpp>
#include <cfcomm/similarity/detail/finish_candidates.hpp>

namespace cfcomm::detail {

/// One row's values in a block of consecutive columns. The padding keeps rows in different cache sets.
struct alignas(max_vector_bytes) BlockRow {
  static constexpr std::size_t column_count = 1024;
  std::array<std::int16_t, column_count + max_vector_bytes / sizeof(std::int16_t)> values;
};

/// Adds the dot product of `left[i]` and `right[j]` to `sums[i * left.size() + j]`, for at least all j <= i.
struct GramKernel {
  static constexpr std::size_t tile_height = 2;
  static constexpr std::size_t tile_width = 4;  ///< The number of rows must be a multiple of it.

  template <std::size_t>
  [[gnu::always_inline]] static void run(std::span<const BlockRow> left, const BlockRow* right,
                                         std::int64_t* sums) {
    for (std::size_t i = 0; i < left.size(); i += tile_height) {
      for (std::size_t j = 0; j < i + tile_height; j += tile_width) {
        // Vector extensions have no widening multiply-add, but compilers generate it for this loop at -O2.
        std::array<std::int32_t, tile_height * tile_width> tile{};
        for (std::size_t column = 0; column < BlockRow::column_count; ++column) {
#pragma GCC unroll 8
          for (std::size_t t = 0; t < tile.size(); ++t) {
            tile[t] += left[i + t / tile_width].values[column] * right[j + t % tile_width].values[column];
          }
        }
#pragma GCC unroll 8
        for (std::size_t t = 0; t < tile.size(); ++t) {
          sums[(i + t / tile_width) * left.size() + j + t % tile_width] += tile[t];
        }
      }
    }
  }
};

/// Builds the graph of a few long rows of small integers, such as 100 items with star ratings from many
/// users.
///
/// An inverted index would cost more than the products. The rows are instead expanded into dense blocks of
/// columns that stay in cache, and each field of `Sums` is the Gram matrix of two such blocks. The sums are
/// integers, so they equal those of the other kernels, in any order of addition.
class GramBuilder {
 public:
  /// Returns the graph, or nothing if `task` has another shape or other values.
  static std::optional<SparseRows> try_build_graph(const SimilarityTask& task, const Execution& execution) {
    if (!has_suitable_shape(task, execution)) return std::nullopt;
    const TransformedRows rows(task, execution);
    const Scale range = Scale::from_values(rows.values);
    if (!DenseColumns::can_use_integers(range, rows.needs, rows.max_squared_norm)) return std::nullopt;
    const GramBuilder builder(rows, range.step, execution);
    return builder.select_neighbours(builder.compute_sums());
  }

 private:
  /// The power of the values in a dense block; the power 0 indicates which entries exist.
  enum Power : std::uint8_t { indicators, values, squares, power_count };

  /// A field of `Sums`, as Σ a^`left` b^`right`.
  struct SumField {
    Power left, right;
    std::size_t transposed;  ///< The field that has this value for the pair (b, a).
  };

  static constexpr std::array<SumField, 6> fields{{{values, values, 0},
                                                   {indicators, indicators, 1},
                                                   {values, indicators, 3},
                                                   {indicators, values, 2},
                                                   {squares, indicators, 5},
                                                   {indicators, squares, 4}}};

  struct WorkerState {
    std::array<std::vector<BlockRow>, power_count> blocks;
    std::vector<std::int64_t> sums;  ///< By field, then by two ranks, of which the first is the higher.
  };

  GramBuilder(const TransformedRows& rows, float step, const Execution& execution)
      : rows_(rows),
        execution_(execution),
        step_(step),
        padded_size_(round_up(rows.size(), GramKernel::tile_width)),
        block_starts_(find_block_starts(rows)) {}

  // A linear search reads one index per cache line in order, where a binary search would wait for each miss.
  static std::vector<Index> find_block_starts(const TransformedRows& rows) {
    constexpr Index stride = 16;
    const SparseRows& matrix = rows.get_matrix(rows.side);
    const std::size_t boundary_count = matrix.columns() / BlockRow::column_count + 2;
    std::vector<Index> starts(boundary_count * rows.size());
    for (Index rank = 0; rank < rows.size(); ++rank) {
      const std::span<const Index> indices = matrix[rows.row_by_rank[rank]].indices;
      Index i = 0;
      for (std::size_t block = 0; block < boundary_count; ++block) {
        const std::size_t first_column = block * BlockRow::column_count;
        while (indices.size() - i > stride && indices[i + stride] < first_column) i += stride;
        while (i < indices.size() && indices[i] < first_column) ++i;
        starts[block * rows.size() + rank] = i;
      }
    }
    return starts;
  }

  static bool has_suitable_shape(const SimilarityTask& task, const Execution& execution) {
    constexpr Index max_row_count = 512;  // a block then fills the L2 cache
    constexpr double products_per_cycle = 16;
    constexpr double index_cycles_per_entry = 48;
    const SparseRows& matrix = task.get_matrix(task.side);
    const double sum_count = static_cast<double>(count_sums(task.get_needs())) * task.size() * task.size();
    const double product_count =
        sum_count / 2 * static_cast<double>(round_up(matrix.columns(), BlockRow::column_count));
    const double worker_bytes =
        sum_count * sizeof(std::int64_t) + sizeof(BlockRow) * static_cast<double>(power_count) * task.size();
    return task.size() <= max_row_count && matrix.entries() >= min_steps_per_thread &&
           task.get_posting_limit() == unlimited &&
           product_count / products_per_cycle <=
               index_cycles_per_entry * static_cast<double>(matrix.entries()) &&
           worker_bytes * (execution.workers() + 1) <= get_memory_budget(execution);
  }

  std::size_t get_matrix_size() const { return padded_size_ * padded_size_; }

  std::vector<std::int64_t> compute_sums() const {
    std::vector<std::int64_t> sums(count_sums(rows_.needs) * get_matrix_size());
    PerWorker<WorkerState> workers(execution_);
    const Loop loop{"similarity", rows_.get_matrix(rows_.side).columns(), BlockRow::column_count};
    parallel_for(execution_, loop, [&](Chunk columns) {
      WorkerState& state = workers.get(columns.worker);
      state.sums.resize(sums.size());
      fill_block<values>(columns, state);
      if (rows_.needs != Needs::dot) fill_block<indicators>(columns, state);
      if (rows_.needs == Needs::moments) fill_block<squares>(columns, state);
      for (std::size_t field = 0; field < count_sums(rows_.needs); ++field) {
        dispatch_vectorized<GramKernel>(
            rows_.vector_bytes, std::span<const BlockRow>(state.blocks[fields[field].left]),
            state.blocks[fields[field].right].data(), &state.sums[field * get_matrix_size()]);
      }
    });
    workers.for_each([&](const WorkerState& state) {
      for (std::size_t i = 0; i < sums.size(); ++i) sums[i] += state.sums[i];
    });
    return sums;
  }

  template <Power power>
  void fill_block(Chunk columns, WorkerState& state) const {
    std::vector<BlockRow>& block = state.blocks[power];
    block.resize(padded_size_);
    const float scale = 1 / step_;
    const Index* const starts = &block_starts_[columns.begin / BlockRow::column_count * rows_.size()];
    for (Index rank = 0; rank < rows_.size(); ++rank) {
      const Row row = rows_.get_transformed_row(rows_.row_by_rank[rank]);
      auto& out = block[rank].values;
      out.fill(0);
      const std::size_t end = starts[rows_.size() + rank];
#pragma GCC unroll 4
      for (std::size_t i = starts[rank]; i < end; ++i) {
        const auto value = static_cast<int>(row.values[i] * scale);
        out[row.indices[i] - columns.begin] = static_cast<std::int16_t>(power == indicators ? 1
                                                                        : power == values   ? value
                                                                                            : value * value);
      }
    }
  }

  // Makes every row a candidate of the row at `rank`.
  void assign_candidates(std::span<const std::int64_t> sums, Index rank, Candidates& candidates) const {
    candidates.ranks = rows_.identity_indices;
    dispatch_needs(rows_.needs, [&]<Needs needs>() {
      using T = SumType<needs>;
      const std::array<T, power_count> units{1, step_, step_ * step_};
      T* out = candidates.reserve<needs>(rows_.size());
      for (std::size_t field = 0; field < count_sums(needs); ++field, out += candidates.stride) {
        const auto [left, right, transposed] = fields[field];
        for (Index other = 0; other < rows_.size(); ++other) {
          const std::size_t position = other <= rank
                                           ? field * get_matrix_size() + rank * padded_size_ + other
                                           : transposed * get_matrix_size() + other * padded_size_ + rank;
          out[other] = static_cast<T>(sums[position]) * (units[left] * units[right]);
        }
      }
    });
  }

  SparseRows select_neighbours(std::span<const std::int64_t> sums) const {
    Candidates candidates;
    TopKSelector selector;
    const auto fill_row = [&](unsigned, Index row, std::vector<Entry>& out) {
      const Index rank = rows_.rank_by_row[row];
      assign_candidates(sums, rank, candidates);
      const std::span<float> similarities =
          finish_candidates(rows_, rows_.get_description(rank), Direction::outgoing, candidates);
      similarities[rank] = 0;
      selector.select_top_k(rows_.vector_bytes, similarities, rows_.options.neighbours,
                            [&](Index position) { return rows_.row_by_rank[position]; });
      selector.write_sorted(rows_.size(), out);
    };
    return build_rows(execution_.nested(), {.count = rows_.size(), .grain = rows_.size()}, rows_.size(),
                      fill_row);
  }

  const TransformedRows& rows_;
  const Execution& execution_;
  float step_;
  std::size_t padded_size_;
  std::vector<Index> block_starts_;  // by block, then by rank: the position of the row's first entry in it
};

}  // namespace cfcomm::detail
