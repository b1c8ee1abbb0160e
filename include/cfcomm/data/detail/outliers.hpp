#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <optional>

#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/detail/value_histogram.hpp>

// Separates ratings from outliers and no-answer codes. Rating scales end at a few conventional maxima, so
// each maximum is tried in ascending order. It is accepted if a gap follows it, and if all values outside
// the scale are either rare or conventional codes.
namespace cfcomm::detail {

inline constexpr double no_bound = std::numeric_limits<double>::infinity();
inline constexpr double below_zero = -std::numeric_limits<double>::min();
inline constexpr std::array scale_maxima{1.0F, 5.0F, 7.0F, 10.0F, 20.0F, 100.0F, 1000.0F};
/// Above this multiple of the maximum, a value is outside the scale even if few ratings confirm the maximum.
inline constexpr float wide_margin_factor = 4;
/// Fewer values than this are too few to infer a scale.
inline constexpr double min_inlier_count = 10;
/// Values whose relative mean is at least this are clearly not distributed like counts.
inline constexpr double min_rating_mean = 0.42;
/// A value that occurs this often is a level of the scale rather than noise.
inline constexpr double min_level_count = 5;

/// A value is outside a scale only above this bound: 6 may be a rating among five stars, but 7 is not.
inline float get_scale_bound(float maximum) { return std::max(1.25F * maximum, maximum + 1); }

/// The number of values among `count` that may be outliers.
inline double get_max_outlier_count(double count) { return count > min_inlier_count ? 1 + count / 100 : 0; }

/// Whether surveys and databases use `value` for "no answer", or it is the maximum of an integer type.
inline bool is_no_answer_code(float value) {
  constexpr std::array codes{-9999.0F, -999.0F, -99.0F,   -98.0F,   -88.0F,   -77.0F,   -9.0F,  -8.0F,
                             -7.0F,    -1.0F,   9.0F,     66.0F,    77.0F,    88.0F,    97.0F,  98.0F,
                             99.0F,    127.0F,  255.0F,   777.0F,   888.0F,   997.0F,   998.0F, 999.0F,
                             9998.0F,  9999.0F, 32767.0F, 65535.0F, 99999.0F, 999999.0F};
  return std::binary_search(codes.begin(), codes.end(), value);
}

struct OutlierAnalysis {
  Distribution inliers;
  std::optional<float> code{};    ///< The most frequent recurring no-answer code.
  bool has_mixed_scales = false;  ///< Whether a rating scale holds most values, but too few.
};

/// Accepts `inliers` if the other values are codes, or rare.
inline std::optional<OutlierAnalysis> test_inliers(Distribution all, Distribution inliers) {
  OutlierAnalysis analysis{inliers};
  Offset code_count = 1;
  double outlier_count = 0;
  for (const ValueBin& bin : all.bins) {
    if (bin.min >= inliers.get_min() && bin.min <= inliers.get_max()) continue;
    if (bin.min != bin.max || !is_no_answer_code(bin.min)) {
      outlier_count += static_cast<double>(bin.count);
    } else if (bin.count > code_count) {
      analysis.code = bin.min;
      code_count = bin.count;
    }
  }
  return outlier_count <= get_max_outlier_count(all.get_count()) ? std::optional(analysis) : std::nullopt;
}

/// Whether the scale of `values` starts at 0 or above, so that the negative ones are not ratings.
inline bool has_nonnegative_scale(Distribution values) {
  const Distribution negative = values.select(-no_bound, below_zero);
  const Distribution rest = values.select(below_zero, no_bound);
  if (negative.bins.empty() || rest.get_count() < min_inlier_count) return false;
  if (rest.get_max() < 4 && rest.bins.size() < 8) return false;  // thumbs, or a scale such as -3 to 3
  // A scale that continues below 0 also has values at or near 0.
  if (rest.get_min() >= 0.5F && rest.has_step(0.25F)) return negative.get_min() != -rest.get_max();
  return std::all_of(negative.bins.begin(), negative.bins.end(), [](const ValueBin& bin) {
    return bin.min == bin.max && is_no_answer_code(bin.min) &&
           static_cast<double>(bin.count) >= min_level_count;
  });
}

/// Whether the values end at `maximum`, or resume only after a gap that is unlikely by chance.
inline bool has_gap_above(Distribution all, float maximum) {
  const Distribution below = all.select(-no_bound, maximum);
  const Distribution above = all.select(maximum, no_bound);
  if (above.bins.empty()) return true;
  if (above.get_min() <= get_scale_bound(maximum)) return false;
  return above.get_min() > wide_margin_factor * maximum ||
         below.select(0.75 * below.get_max(), maximum).get_count() >= min_level_count;
}

/// Whether most values are `inliers`, and those are distributed like ratings up to `maximum`.
inline bool is_dominant_scale(Distribution all, Distribution inliers, float maximum) {
  return inliers.get_count() >= 0.7 * all.get_count() && inliers.bins.size() >= 4 &&
         inliers.get_max() == maximum && inliers.get_relative_mean() >= min_rating_mean;
}

inline OutlierAnalysis find_outliers(Distribution all) {
  const double count = all.get_count();
  for (const float maximum : scale_maxima) {
    const Distribution inliers = all.select(-get_scale_bound(maximum), maximum);
    if (inliers.get_count() < std::max(min_inlier_count, count / 4) || !has_gap_above(all, maximum)) continue;
    if (has_nonnegative_scale(inliers)) {
      const Distribution nonnegative = inliers.select(below_zero, maximum);
      if (const auto analysis = test_inliers(all, nonnegative)) return *analysis;
      // A scale that continued below 0 would have more than a few negative levels.
      if (inliers.bins.size() <= nonnegative.bins.size() + 2 && is_dominant_scale(all, nonnegative, maximum))
        return {.inliers = all, .has_mixed_scales = true};
    }
    if (const auto analysis = test_inliers(all, inliers)) return *analysis;
    if (is_dominant_scale(all, inliers, maximum)) return {.inliers = all, .has_mixed_scales = true};
  }
  return {all};
}

/// The later values that are plausible on a `scale` that was inferred from `count` ratings.
inline ValueRange get_plausible_range(const Scale& scale, Offset count) {
  constexpr Offset min_count_for_narrow_margin = 100;
  const float magnitude = std::max(scale.high, -scale.low);
  const auto maximum = std::lower_bound(scale_maxima.begin(), scale_maxima.end(), magnitude);
  if (static_cast<double>(count) < min_inlier_count || maximum == scale_maxima.end()) return {};
  if (count < min_count_for_narrow_margin) {
    const float bound = wide_margin_factor * std::max(*maximum, 5.0F);
    return {-bound, bound};
  }
  const bool is_nonnegative = scale.low >= 0 && scale.high >= 4 && scale.step > 0;
  return {is_nonnegative ? 0 : -get_scale_bound(*maximum), get_scale_bound(*maximum)};
}

}  // namespace cfcomm::detail
