#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/profiles.hpp>

// What the searches for attribute settings share.
namespace cfcomm::detail {

/// With fewer queries or ratings, a search keeps its defaults.
inline constexpr std::size_t min_attribute_sample_size = 50;

/// The candidates for `AttributeOptions::ranking_half_life` and `rating_half_life`, besides 0.
inline constexpr std::array attribute_half_lives{0.5, 2.0, 8.0};

/// At most `limit` of the indices below `count` that satisfy `is_eligible`, drawn uniformly, ascending.
template <class IsEligible>
std::vector<Index> sample_indices(Index count, std::size_t limit, std::uint64_t seed,
                                  IsEligible is_eligible) {
  std::vector<Index> sample;
  for (const Index index : Random(seed).draw_permutation(count)) {
    if (sample.size() == limit) break;
    if (is_eligible(index)) sample.push_back(index);
  }
  std::ranges::sort(sample);
  return sample;
}

/// Whether the mean of `values` exceeds that of `reference` by `standard_errors` of their paired differences.
inline bool is_significantly_larger(std::span<const double> values, std::span<const double> reference,
                                    double standard_errors) {
  std::vector<double> differences(values.size());
  std::ranges::transform(values, reference, differences.begin(), std::minus());
  const auto [mean, deviation] = compute_spread(differences);
  return deviation && mean > standard_errors * *deviation / std::sqrt(static_cast<double>(values.size()));
}

/// What a hit at `rank` adds to the nDCG of a list that can have `hit_limit` hits; both are below 32.
inline double get_ndcg_share(std::size_t rank, std::size_t hit_limit) {
  struct Discounts {
    std::array<double, 32> values{};
    std::array<double, 32> sums{};  // of the preceding values
  };
  static const Discounts discounts = [] {
    Discounts table;
    for (std::size_t i = 0; i < table.values.size(); ++i)
      table.values[i] = 1 / std::log2(static_cast<double>(i + 2));
    std::exclusive_scan(table.values.begin(), table.values.end(), table.sums.begin(), 0.0);
    return table;
  }();
  return discounts.values[rank] / discounts.sums[hit_limit];
}

}  // namespace cfcomm::detail
