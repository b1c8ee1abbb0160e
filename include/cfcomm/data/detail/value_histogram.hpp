#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <cfcomm/core/index.hpp>
#include <cfcomm/data/scale.hpp>

namespace cfcomm::detail {

/// The values that share their top 16 bits: a single value for integers up to 256, and within 1% otherwise.
struct ValueBin {
  float min;
  float max;
  Offset count;
};

/// The non-empty bins in ascending order, ignoring `unrated`. One pass; the order of `values` is irrelevant.
inline std::vector<ValueBin> compute_histogram(std::span<const float> values) {
  std::vector<std::uint16_t> slots(std::size_t{1} << 16U);  // 1 + the index of the bin, or 0
  std::vector<ValueBin> bins;
  for (const float value : values) {
    const auto bits = std::bit_cast<std::uint32_t>(value + 0.0F);  // the addition turns -0 into +0
    std::uint16_t& slot = slots[bits >> 16U];
    if (slot == 0) [[unlikely]] {
      if (!is_rated(value)) continue;
      bins.push_back({value, value, 0});
      slot = static_cast<std::uint16_t>(bins.size());  // fits, because NaNs take no slots
    }
    ValueBin& bin = bins[slot - 1U];
    ++bin.count;
    if (value < bin.min) bin.min = value;
    if (value > bin.max) bin.max = value;
  }
  std::sort(bins.begin(), bins.end(), [](const ValueBin& a, const ValueBin& b) { return a.min < b.min; });
  return bins;
}

/// Statistics of consecutive bins of a histogram, each in O(bins).
struct Distribution {
  std::span<const ValueBin> bins;  ///< In ascending order; only `get_count` and `select` allow none.

  float get_min() const { return bins.front().min; }
  float get_max() const { return bins.back().max; }

  /// A `double`, because every use is a ratio.
  double get_count() const {
    Offset count = 0;
    for (const ValueBin& bin : bins) count += bin.count;
    return static_cast<double>(count);
  }

  /// The bins whose minimum is in (`above`, `up_to`].
  Distribution select(double above, double up_to) const {
    const auto find_end = [&](double bound) {
      return std::partition_point(bins.begin(), bins.end(),
                                  [&](const ValueBin& bin) { return bin.min <= bound; });
    };
    return {{find_end(std::min(above, up_to)), find_end(up_to)}};
  }

  float get_median() const {
    double remaining = get_count() / 2;
    for (const ValueBin& bin : bins) {
      remaining -= static_cast<double>(bin.count);
      if (remaining <= 0) return bin.min;
    }
    return get_max();
  }

  /// The share of values in bins whose minimum and maximum both satisfy `predicate`.
  template <class Predicate>
  double get_share(Predicate predicate) const {
    Offset count = 0;
    for (const ValueBin& bin : bins) count += predicate(bin.min) && predicate(bin.max) ? bin.count : 0;
    return static_cast<double>(count) / get_count();
  }

  bool has_step(float step) const {
    return get_share([&](float value) { return std::fmod(value, step) == 0; }) == 1;
  }

  /// The mean, rescaled so that the minimum is 0 and the maximum 1, plus `standard_errors` standard errors.
  double get_relative_mean(double standard_errors = 0) const {
    const double width = static_cast<double>(get_max()) - get_min();
    if (width == 0) return 1;
    double sum = 0;
    double squares = 0;
    for (const ValueBin& bin : bins) {
      const double position = (static_cast<double>(bin.min) - get_min()) / width;
      sum += position * static_cast<double>(bin.count);
      squares += position * position * static_cast<double>(bin.count);
    }
    const double count = get_count();
    const double mean = sum / count;
    return mean + standard_errors * std::sqrt(std::max(squares / count - mean * mean, 0.0) / count);
  }
};

}  // namespace cfcomm::detail
