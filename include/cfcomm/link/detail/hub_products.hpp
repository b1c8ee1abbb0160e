#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/similarity/detail/postings.hpp>

namespace cfcomm::detail {

/// The dot products of the longest rows of a matrix, its hubs.
///
/// A popular node is in a fixed share of all ridge blocks, so reading its row for each block would take time
/// quadratic in the size of the data. Instead, the products of two hubs are computed once, and those of a hub
/// and another row from that row alone. Each product is summed by ascending column, as in a block, so the
/// choice of hubs changes no bit.
class HubProducts {
 public:
  /// No hubs.
  HubProducts() = default;

  /// The rows are those of `gains`, each multiplied by its element of `factors`.
  HubProducts(const SparseRows& gains, std::span<const float> factors, const Execution& execution) {
    const std::vector<Entry> hubs = select_hubs(gains);
    if (hubs.empty()) return;
    hub_by_row_.assign(gains.rows(), no_index);
    for (const Entry hub : hubs) hub_by_row_[hub.index] = hub_count_++;
    index_hubs(hubs, gains, factors, execution);

    products_ = make_large_vector<float>(get_triangle_offset(hub_count_));
    parallel_for(execution, {.count = hub_count_}, [&](Chunk chunk) {
      float* const products = &products_[get_triangle_offset(chunk.begin)];
      const Index row = hubs[chunk.begin].index;
      for_each_column(gains[row], factors[row], [&](float value, std::span<const Entry> hub_entries) {
        for (const auto [hub, hub_value] : hub_entries) {
          if (hub > chunk.begin) break;
          products[hub] += value * hub_value;
        }
      });
    });
  }

  Index get_hub_count() const { return hub_count_; }

  /// The hub number of `row`, or `no_index`.
  Index find_hub(Index row) const { return hub_count_ > 0 ? hub_by_row_[row] : no_index; }

  float get_product(Index first_hub, Index second_hub) const {
    return products_[get_triangle_offset(std::max(first_hub, second_hub)) + std::min(first_hub, second_hub)];
  }

  /// Adds the product of `factor` × `row` with each hub to that hub's element of `sums`.
  void add_products(Row row, float factor, float* sums) const {
    for_each_column(row, factor, [sums](float value, std::span<const Entry> hub_entries) {
      for (const auto [hub, hub_value] : hub_entries) sums[hub] += value * hub_value;
    });
  }

 private:
  static constexpr Offset min_hub_length = 512;  // shorter rows cost less than a block's factorisation
  static constexpr Offset min_length_ratio = 8;  // to the mean row
  static constexpr std::size_t max_hub_count = 8192;

  static std::size_t get_triangle_offset(std::size_t hub) { return hub * (hub + 1) / 2; }

  /// Returns the hubs' rows and lengths. Their products take at most 4 bytes per entry of `gains`.
  static std::vector<Entry> select_hubs(const SparseRows& gains) {
    const Offset min_length =
        std::max(min_hub_length, min_length_ratio * gains.entries() / std::max(gains.rows(), 1U));
    std::vector<Entry> hubs;
    for (Index row = 0; row < gains.rows(); ++row) {
      if (gains[row].size() >= min_length) hubs.push_back({row, static_cast<float>(gains[row].size())});
    }
    std::size_t count = std::min(hubs.size(), max_hub_count);
    while (get_triangle_offset(count) > gains.entries()) --count;
    keep_top_k(hubs, count);
    return hubs;
  }

  void index_hubs(std::span<const Entry> hubs, const SparseRows& gains, std::span<const float> factors,
                  const Execution& execution) {
    std::vector<Offset> offsets{0};
    for (const Entry hub : hubs) offsets.push_back(offsets.back() + gains[hub.index].size());
    by_column_.entries = make_large_vector<Entry>(offsets.back());
    by_column_.offsets = counting_sort(
        offsets.back(), gains.columns(), execution,
        [&](InputPartition partition, auto emit) {
          partition.for_each_entry(offsets, [&](Index hub, Offset position) {
            const Index row = hubs[hub].index;
            const auto [column, gain] = gains[row][position - offsets[hub]];
            emit(column, Entry{hub, gain * factors[row]});
          });
        },
        by_column_.entries.data());
  }

  /// Calls `visit(value × factor, hub_entries)` for each column of `row`. The columns are scattered, so first
  /// their offsets and then their entries are prefetched.
  template <class Visit>
  void for_each_column(Row row, float factor, Visit visit) const {
    constexpr std::size_t distance = 8;
    for (std::size_t i = 0; i < row.size() + 2 * distance; ++i) {
      if (i < row.size()) __builtin_prefetch(&by_column_.offsets[row.indices[i]]);
      if (i >= distance && i - distance < row.size()) {
        const std::span<const Entry> later = by_column_[row.indices[i - distance]];
        __builtin_prefetch(later.data());
        __builtin_prefetch(later.data() + later.size() / 2);
        __builtin_prefetch(later.data() + later.size());
      }
      if (i < 2 * distance) continue;
      const auto [column, value] = row[i - 2 * distance];
      visit(value * factor, by_column_[column]);
    }
  }

  Index hub_count_ = 0;
  std::vector<Index> hub_by_row_;
  Postings by_column_;           // the hubs' entries
  std::vector<float> products_;  // the lower triangle, by row
};

}  // namespace cfcomm::detail
