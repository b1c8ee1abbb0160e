#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/detail/outliers.hpp>
#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/detail/value_histogram.hpp>
#include <cfcomm/data/value_domain.hpp>

// Infers the `ValueDomain` of an input from a histogram of its values, in four steps:
//  1. Options, the absence of values, or a column name such as "quantity" decide the feedback directly.
//  2. Outliers and no-answer codes are excluded (outliers.hpp).
//  3. The rest is classified. Ratings lie on a conventional scale, with a mean in its middle or above;
//     counts have a mean near their minimum. Anything between is an `Ambiguity`.
//  4. Counts keep all their values. Among ratings, the excluded values become `unrated`.
namespace cfcomm::detail {

/// Fewer values than this have no significant shape, and are ratings.
inline constexpr double min_classified_count = 20;
/// Thresholds on the relative mean plus two standard errors. Public rating sets have 0.55 to 0.8, and
/// quantities and play counts have less than 0.15.
inline constexpr double max_count_mean = 0.22;
inline constexpr double max_ambiguous_mean = 0.35;
/// Counts may have this share of negative values, as returns.
inline constexpr double max_return_share = 0.25;

enum class NameHint : std::uint8_t { none, ratings, counts };

inline NameHint classify_column_name(std::string_view name) {
  std::string word;
  for (const char c : name) {
    if (c >= 'A' && c <= 'Z') word += static_cast<char>(c - 'A' + 'a');
    if (c >= 'a' && c <= 'z') word += c;
  }
  const auto contains_any = [&](std::initializer_list<std::string_view> stems) {
    return std::any_of(stems.begin(), stems.end(),
                       [&](std::string_view stem) { return word.contains(stem); });
  };
  if (contains_any({"rating", "star", "overall", "score", "grade"})) return NameHint::ratings;
  const bool is_count =
      contains_any({"count",     "quantit", "qty",       "units",   "plays",   "playtime", "listens",
                    "clicks",    "visits",  "purchases", "hours",   "minutes", "seconds",  "duration",
                    "watchtime", "amount",  "price",     "revenue", "spend",   "spent",    "frequency"}) ||
      (word.contains("views") && !word.contains("reviews"));
  return is_count ? NameHint::counts : NameHint::none;
}

struct Classification {
  Feedback feedback = Feedback::ratings;
  Ambiguity ambiguity = Ambiguity::none;
};

/// Classifies values by how close their mean is to their minimum.
inline Classification classify_skew(Distribution values) {
  const float max = values.get_max();
  if (max <= 1) return {max == 1 && values.bins.size() == 1 ? Feedback::clicks : Feedback::ratings};
  const double mean = values.get_relative_mean(2);
  const double top_share = static_cast<double>(values.bins.back().count) / values.get_count();
  const bool ends_like_ratings = (max == 5 || max == 10 || max == 100) && top_share >= 0.03;
  // Polarised ratings have a second mode at the maximum, whereas the frequency of counts decreases.
  const bool is_polarised = values.bins.size() >= 4 && top_share >= 0.15 &&
                            values.bins.back().count > 2 * values.bins.end()[-2].count;
  if (ends_like_ratings && is_polarised) return {};
  if (mean < max_count_mean && !ends_like_ratings) return {Feedback::clicks};
  return {.ambiguity = mean < max_ambiguous_mean ? Ambiguity::ratings_or_counts : Ambiguity::none};
}

/// Whether `value` is a multiple of `1 / denominator`, up to rounding.
inline bool is_decimal(float value, float denominator) {
  return std::abs(std::remainder(value * denominator, 1.0F)) < 0.01F;
}

/// Whether values without a skew towards their minimum lie on a scale that ratings use.
inline bool has_usual_scale(Distribution values) {
  const float max = values.get_max();
  if (max <= 11 || max == 20 || max == 100) return true;
  const bool has_cents = values.get_share([](float value) { return is_decimal(value, 100); }) == 1 &&
                         values.get_share([](float value) { return is_decimal(value, 10); }) < 0.5;
  if (max > 100 || has_cents) return false;
  return max >= (values.has_step(0.5F) ? 80.0F : 95.0F) || values.get_relative_mean(-2) > 0.53;
}

inline bool has_price_ending(float value) {
  const float cents = 100 * (value - std::floor(value));
  return value > 1 &&
         (std::abs(cents - 99) < 0.01F || std::abs(cents - 95) < 0.01F || std::abs(cents - 49) < 0.01F);
}

inline Classification classify_values(Distribution values, NameHint name) {
  const bool has_long_tail = values.get_min() >= 0 && values.get_max() > 5 * values.get_median() &&
                             values.select(100, no_bound).bins.size() >= 2;
  if (has_long_tail && values.get_count() >= min_level_count) return {Feedback::clicks};
  if (values.get_count() < min_classified_count) return {};
  if (values.get_min() < 0) {
    const Distribution positive = values.select(0, no_bound);
    if (positive.get_count() < (1 - max_return_share) * values.get_count() || positive.get_max() <= 1)
      return {};
    const Classification skew = classify_skew(positive);
    const bool is_symmetric = values.get_min() == -values.get_max() && values.get_max() <= 10;
    if (!is_symmetric) return skew;
    return {.ambiguity = skew.feedback == Feedback::clicks ? Ambiguity::ratings_or_counts : Ambiguity::none};
  }
  if (values.get_share(has_price_ending) > 0.5) return {Feedback::clicks};
  const Classification skew = classify_skew(values);
  if (skew.feedback == Feedback::clicks || skew.ambiguity != Ambiguity::none) return skew;
  return {.ambiguity = name == NameHint::ratings || has_usual_scale(values) ? Ambiguity::none
                                                                            : Ambiguity::unusual_scale};
}

/// Whether 0 is far more frequent than the lowest ratings, while the other values are distributed as ratings.
inline bool has_zero_spike(Distribution values) {
  const float max = values.get_max();
  if (values.get_min() != 0 || max < 4 || max > 100) return false;
  const Distribution positive = values.select(0, no_bound);
  if (positive.get_count() < min_inlier_count || positive.get_relative_mean() < min_rating_mean) return false;
  const auto zero_count = static_cast<double>(values.bins.front().count);
  const double low_count = values.select(0, std::max({1.0F, max / 10, positive.get_min()})).get_count();
  const double ratio = max <= 5 || zero_count > 0.25 * values.get_count() ? 2 : 4;  // 0 to 10 is common
  return zero_count >= 0.05 * values.get_count() &&
         zero_count > ratio * low_count + 3 * std::sqrt(zero_count);
}

/// @throws Error If the values are times, dates or ids.
inline void reject_identifiers(Distribution values, NameHint name, const ValueHints& hints) {
  const float median = values.get_median();
  const bool is_year = values.get_min() >= 1900 && values.get_max() <= 2100 && values.bins.size() > 1;
  const bool is_time = median >= 1e7F && median < 2e18F && values.get_min() >= median / 100;
  const bool is_id = hints.is_file && name == NameHint::none && values.get_count() >= min_classified_count &&
                     median > 100 && values.get_max() < 3 * median;
  if (!(is_time || is_year || is_id) || !values.has_step(1)) return;
  fail(
      {ErrorCode::ambiguous_input, hints.is_file ? "columns" : "feedback",
       hints.is_file ? "to the user, item and rating columns, or declare the feedback if these are the values"
                     : "if these are counts or ratings"},
      "the values from {:.0f} to {:.0f} look like ids, dates or times, not like ratings or counts",
      values.get_min(), values.get_max());
}

struct Inference {
  ValueDomain domain;  ///< An undeclared scale is left for `RatingMatrix::with_inferred_scale`.
  InputRecord input;   ///< Without times and rows.
};

/// Infers the domain for every kind of input, in O(values).
/// @param values Those of all input rows, after validation and before repeated pairs are merged.
inline Inference infer_value_domain(std::span<const float> values, const RatingsOptions& options,
                                    const ValueHints& hints) {
  Inference result{{.unrated_marker = options.unrated, .event_weights = options.event_weights},
                   {.repeats = options.repeats}};
  auto& [domain, input] = result;
  const NameHint name = classify_column_name(hints.column_name);
  input.has_known_counts = options.feedback ? options.feedback == Feedback::clicks
                                            : !hints.has_values || !options.event_weights.empty() ||
                                                  (name == NameHint::counts && !options.scale);
  if (input.has_known_counts) {
    domain.feedback = Feedback::clicks;
    return result;
  }
  if (options.scale) {
    domain.scale = *options.scale;
    domain.is_scale_declared = true;
    return result;
  }

  const std::vector<ValueBin> bins = compute_histogram(values);
  if (bins.empty()) return result;
  const Distribution all{bins};
  const auto [inliers, code, has_mixed_scales] = find_outliers(all);
  if (has_mixed_scales) {
    domain.ambiguity = Ambiguity::mixed_scales;
  } else if (!options.unrated && has_zero_spike(inliers)) {
    domain.ambiguity = Ambiguity::zero_or_unrated;
  } else if (!options.feedback) {
    reject_identifiers(inliers, name, hints);
    const auto [feedback, ambiguity] = classify_values(inliers, name);
    domain.feedback = feedback;
    domain.ambiguity = ambiguity;
    if (feedback == Feedback::clicks || ambiguity != Ambiguity::none) return result;
  }
  if (inliers.bins.size() == bins.size()) return result;
  input.inliers = {inliers.get_min(), inliers.get_max()};
  input.outlier_count = static_cast<Offset>(all.get_count() - inliers.get_count());
  if (code && !options.unrated) {
    domain.unrated_marker = code;
    input.outlier_count -= static_cast<Offset>(all.select(*code - 0.001, *code).get_count());
  }
  return result;
}

}  // namespace cfcomm::detail
