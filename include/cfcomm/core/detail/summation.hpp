#pragma once

#include <array>
#include <cstddef>
#include <functional>

namespace cfcomm::detail {

/// Returns the sum of `term(value)` over contiguous `values` in double precision, in eight partial sums.
/// `term` is also called with vectors of doubles.
template <class Values, class Term = std::identity>
double compute_sum(const Values& values, Term term = {}) {
  using Pair [[gnu::vector_size(16)]] = double;
  std::array<Pair, 4> sums{};
  std::size_t i = 0;
  for (; i + 8 <= values.size(); i += 8) {
#pragma GCC unroll 4
    for (std::size_t j = 0; j < 4; ++j) sums[j] += term(Pair{values[i + 2 * j], values[i + 2 * j + 1]});
  }
  const Pair total = (sums[0] + sums[1]) + (sums[2] + sums[3]);
  double sum = total[0] + total[1];
  for (; i < values.size(); ++i) sum += term(double{values[i]});
  return sum;
}

/// Returns the arithmetic mean, or 0 if `values` is empty.
template <class Values>
double compute_mean(const Values& values) {
  return values.empty() ? 0 : compute_sum(values) / static_cast<double>(values.size());
}

template <class Values>
double sum_squared_deviations(const Values& values, double centre) {
  return compute_sum(values, [&](auto value) { return (value - centre) * (value - centre); });
}

}  // namespace cfcomm::detail
