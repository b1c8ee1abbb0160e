#pragma once

#include <algorithm>
#include <cstddef>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/summation.hpp>
#include <cfcomm/similarity/detail/measure_traits.hpp>

namespace cfcomm::detail {

/// Selects sim(query, candidate) or sim(candidate, query).
enum class Direction : bool { outgoing, incoming };

/// The sums of one query row with its candidates, as one array per field of `Sums`.
struct CandidateSums {
  std::span<const Index> ranks;  ///< The position of each candidate's description.
  const void* sums;              ///< The first array, of the measure's `SumType`.
  std::size_t stride;            ///< The number of elements from one array to the next.
};

/// `transform_row` prefetches the summary of the column that is this many entries ahead in the row.
inline constexpr Index summary_prefetch_distance = 16;

/// Whether the load of a column's summary is likely to be a cache miss.
inline bool should_prefetch(std::span<const Summary> columns) {
  constexpr std::size_t max_cached_bytes = std::size_t{4} << 20U;
  return columns.size_bytes() > max_cached_bytes;
}

/// A type-erased measure. Each virtual call processes a whole row, so the kernels do not depend on the
/// measure's type and the erasure has no cost per pair. A `RowDescription` is passed as bytes.
class RowMeasure {
 public:
  virtual ~RowMeasure() = default;

  /// Writes the transformed `entries` of a row to `out`, and returns their totals. `out` may be null if the
  /// transform is the identity.
  virtual Totals transform_row(Row entries, const Summary& row, std::span<const Summary> columns,
                               const Population& population, float* out) const = 0;
  virtual std::size_t get_description_size() const = 0;
  virtual void describe_rows(std::span<const Totals> rows, std::byte* out) const = 0;
  /// Returns the measure's `get_neighbour_factor` of each description, or nothing if it has no such member.
  virtual std::vector<double> compute_neighbour_factors(std::span<const std::byte> descriptions) const = 0;
  /// Writes the similarity of each candidate to `out`.
  virtual void finish_row(const CandidateSums& candidates, const std::byte* query_description,
                          const std::byte* descriptions, Direction direction, float* out) const = 0;
};

template <StaticMeasure M>
class RowMeasureAdaptor final : public RowMeasure {
 public:
  explicit RowMeasureAdaptor(M measure) : measure_(std::move(measure)) {}

  Totals transform_row(Row entries, const Summary& row, std::span<const Summary> columns,
                       const Population& population, float* out) const override {
    Totals totals{.count = static_cast<double>(entries.size())};
    if constexpr (measure_traits<M>.has_identity_transform) {
      if (out != nullptr) std::copy(entries.values.begin(), entries.values.end(), out);
      return {totals.count, compute_sum(entries.values), sum_squared_deviations(entries.values, 0)};
    }
    const bool prefetches = should_prefetch(columns);
    for (std::size_t i = 0; i < entries.size(); ++i) {
      if (prefetches && i + summary_prefetch_distance < entries.size())
        __builtin_prefetch(&columns[entries.indices[i + summary_prefetch_distance]]);
      const auto [column, value] = entries[i];
      const double transformed = *out++ =
          static_cast<float>(measure_.transform(Cell{value, row, columns[column], population}));
      totals.sum += transformed;
      totals.squares += transformed * transformed;
    }
    return totals;
  }

  std::size_t get_description_size() const override { return sizeof(Description); }

  void describe_rows(std::span<const Totals> rows, std::byte* out) const override {
    for (std::size_t row = 0; row < rows.size(); ++row) {
      const Description description = describe_row(measure_, rows[row]);
      std::memcpy(&out[row * sizeof description], &description, sizeof description);
    }
  }

  std::vector<double> compute_neighbour_factors(
      [[maybe_unused]] std::span<const std::byte> descriptions) const override {
    std::vector<double> factors;
    if constexpr (HasNeighbourFactor<M>) {
      factors.resize(descriptions.size() / sizeof(Description));
      for (std::size_t row = 0; row < factors.size(); ++row)
        factors[row] = measure_.get_neighbour_factor(load_description(descriptions.data(), row));
    }
    return factors;
  }

  void finish_row(const CandidateSums& candidates, const std::byte* query_description,
                  const std::byte* descriptions, [[maybe_unused]] Direction direction,
                  float* out) const override {
    const Description a = load_description(query_description, 0);
    if constexpr (!measure_traits<M>.is_symmetric) {
      if (direction == Direction::incoming) {
        return finish_pairs(candidates, descriptions, out, [&](const Sums& sums, const Description& b) {
          return measure_.finish(Sums{sums.ab, sums.count, sums.b, sums.a, sums.bb, sums.aa}, b, a);
        });
      }
    }
    finish_pairs(candidates, descriptions, out,
                 [&](const Sums& sums, const Description& b) { return measure_.finish(sums, a, b); });
  }

 private:
  using Description = RowDescription<M>;

  static Description load_description(const std::byte* descriptions, std::size_t position) {
    Description description{};
    std::memcpy(&description, descriptions + position * sizeof description, sizeof description);
    return description;
  }

  template <class FinishPair>
  static void finish_pairs(const CandidateSums& candidates, const std::byte* descriptions, float* out,
                           FinishPair finish_pair) {
    const std::size_t stride = candidates.stride;
    const auto* sum = static_cast<const SumType<M::needs>*>(candidates.sums);

#pragma GCC unroll 2
    for (const Index rank : candidates.ranks) {
      Sums sums{.ab = sum[0]};
      if constexpr (M::needs == Needs::count) sums.count = sum[stride];
      if constexpr (M::needs == Needs::moments) {
        sums = {sum[0], sum[stride], sum[2 * stride], sum[3 * stride], sum[4 * stride], sum[5 * stride]};
      }
      *out++ = static_cast<float>(finish_pair(sums, load_description(descriptions, rank)));
      ++sum;
    }
  }

  M measure_;
};

}  // namespace cfcomm::detail
