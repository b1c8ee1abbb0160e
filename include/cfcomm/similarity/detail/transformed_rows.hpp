#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/similarity/any_measure.hpp>
#include <cfcomm/similarity/options.hpp>

namespace cfcomm::detail {

/// The definition of a similarity search.
struct SimilarityTask {
  Profiles profiles;
  Side side;
  AnyMeasure measure;
  SimilarityOptions options;
  std::size_t vector_bytes;

  /// Returns the number of rows.
  Index size() const { return profiles.ratings().count(side); }

  /// Returns the untransformed entries that the measure covers, with one row per index of `row_side`.
  const SparseRows& get_matrix(Side row_side) const {
    return measure.covers_unrated() ? profiles.ratings().seen(row_side) : profiles.ratings().rated(row_side);
  }

  /// Returns the measure's needs, or `Needs::count` if only the options need the overlap.
  Needs get_needs() const {
    return std::max(measure.needs(),
                    options.shrinkage > 0 || options.min_overlap > 1 ? Needs::count : Needs::dot);
  }

  /// Returns the maximum length of a posting list.
  Index get_posting_limit() const {
    // With at most this many rows per `column_limit`, the exact dense kernel is cheaper than truncation.
    constexpr std::uint64_t max_exact_rows_per_limit = 16;
    return size() > options.column_limit * max_exact_rows_per_limit ? options.column_limit : unlimited;
  }
};

/// The training matrix, transformed by the measure.
///
/// Kernels identify a row by its rank: by decreasing length, then by increasing index. The most frequently
/// accessed rows are then adjacent in memory, and `column_limit` keeps a prefix of each posting list.
struct TransformedRows : SimilarityTask {
  Needs needs;  ///< `get_needs()`.
  Population population;
  std::vector<Index> identity_indices;  ///< 0 to `size() - 1`.
  std::vector<Index> row_by_rank;
  std::vector<Index> rank_by_row;
  std::span<const float> values;        ///< The transformed values of `get_matrix(side)`.
  std::vector<std::byte> descriptions;  ///< The `RowDescription` of each rank.
  /// The neighbour factor of each rank, zero-padded; empty if `CandidatePruner` does not apply.
  std::vector<float> neighbour_factors;
  double max_squared_norm = 0;

  TransformedRows(const SimilarityTask& task, const Execution& execution)
      : SimilarityTask(task),
        needs(get_needs()),
        population{size(), static_cast<double>(profiles.ratings().size()) / std::max<Index>(size(), 1),
                   profiles.mean(), profiles.gain()},
        identity_indices(size()) {
    std::iota(identity_indices.begin(), identity_indices.end(), Index{0});
    rank_rows();
    transform_rows(execution);
  }

  TransformedRows(TransformedRows&&) = default;  // the `values` of a copy would view the original

  const std::byte* get_description(Index rank) const {
    return &descriptions[measure.get_row_measure().get_description_size() * rank];
  }

  Row get_transformed_row(Index row) const {
    const SparseRows& matrix = get_matrix(side);
    return {matrix[row].indices, {values.data() + matrix.offsets()[row], matrix[row].size()}};
  }

  /// As `RowMeasure::transform_row`, and validates the result.
  Totals transform_row(Row entries, const Summary& summary, float* out) const {
    const Totals totals = measure.get_row_measure().transform_row(
        entries, summary, profiles.summaries(other(side)), population, out);
    require(
        totals.squares < max_valid_squared_norm,
        "similarity: a profile's transformed values must be finite with a norm below 3e18, got a norm of {}",
        std::sqrt(totals.squares));
    return totals;
  }

  void require_valid_rows(std::span<const Index> rows) const {
    for (const Index row : rows) {
      require(row < size(), "similarity: a row index must be below the {} count {}, got {}", name_of(side),
              size(), row);
    }
  }

 private:
  static constexpr double max_valid_squared_norm = 1e37;  // keeps every dot product within a float's range

  void rank_rows() {
    const SparseRows& matrix = get_matrix(side);
    Index max_size = 0;
    for (const Index row : identity_indices) max_size = std::max(max_size, matrix[row].size());
    std::vector<Index> offsets(std::size_t{max_size} + 2);
    row_by_rank.resize(size());
    rank_by_row.resize(size());
    counting_sort(
        offsets,
        [&](auto emit) {
          for (const Index row : identity_indices) emit(max_size - matrix[row].size(), row);
        },
        [&](Index rank, Index row) {
          row_by_rank[rank] = row;
          rank_by_row[row] = rank;
        });
  }

  void transform_rows(const Execution& execution) {
    const SparseRows& matrix = get_matrix(side);
    const RowMeasure& row_measure = measure.get_row_measure();
    float* const out =
        measure.has_identity_transform() ? nullptr : ensure_size(value_storage_, matrix.entries());
    values = out == nullptr ? matrix.values() : value_storage_;
    auto totals = make_large_vector<Totals>(size());
    const std::span<const Summary> columns = profiles.summaries(other(side));
    for_each_row(matrix, execution, [&](Index row) {
      if (out != nullptr && should_prefetch(columns) &&
          row + 1 < size()) {  // the start of the next row, which may be all of it
        const Row next = matrix[row + 1];
        for (const Index column : next.indices.first(std::min(next.size(), summary_prefetch_distance)))
          __builtin_prefetch(&columns[column]);
      }
      totals[rank_by_row[row]] = transform_row(matrix[row], profiles.summaries(side)[row],
                                               out == nullptr ? nullptr : out + matrix.offsets()[row]);
    });
    row_measure.describe_rows(totals,
                              ensure_size(descriptions, totals.size() * row_measure.get_description_size()));
    for (const Totals& row : totals) max_squared_norm = std::max(max_squared_norm, row.squares);
    if (needs == Needs::dot) assign_neighbour_factors(totals);
  }

  void assign_neighbour_factors(std::span<const Totals> totals) {
    const std::vector<double> factors = measure.get_row_measure().compute_neighbour_factors(descriptions);
    neighbour_factors.resize(round_up(factors.size(), lane_padding));
    for (std::size_t rank = 0; rank < factors.size(); ++rank) {
      if (totals[rank].squares == 0 || factors[rank] == 0) continue;  // the row is no row's neighbour
      neighbour_factors[rank] = static_cast<float>(factors[rank]);
      if (!std::isnormal(neighbour_factors[rank])) return neighbour_factors.clear();
    }
  }

  std::vector<float> value_storage_;  // empty if the transform is the identity
};

}  // namespace cfcomm::detail
