#pragma once

#include <cmath>
#include <limits>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/core/index.hpp>
#include <cfcomm/data/ratings_options.hpp>

namespace cfcomm::detail {

/// One input row, by index.
struct Triplet {
  Index user;
  Index item;
  float value;
};

/// Consecutive input rows. Input is stored in batches so that appending never copies it.
struct Batch {
  std::vector<Triplet> triplets{};
  std::vector<double> times{};  ///< Empty, or seconds since 1970 for each triplet.

  void renumber(std::span<const Index> user_map, std::span<const Index> item_map) {
    for (Triplet& triplet : triplets)
      triplet = {user_map[triplet.user], item_map[triplet.item], triplet.value};
  }
};

inline Offset count_rows(std::span<const Batch> batches) {
  Offset row_count = 0;
  for (const Batch& batch : batches) row_count += batch.triplets.size();
  return row_count;
}

/// Formats the ids of a user and an item for an error message.
using PairFormatter = FunctionRef<std::string(Index user, Index item)>;

/// The `PairFormatter` of a matrix without ids.
inline constexpr auto format_index_pair = [](Index user, Index item) {
  return fmt::format("user index {} and item index {}", user, item);
};

/// Throws `error` with `subject`, such as the ids of a row, before its cause.
[[noreturn]] inline void throw_for_subject(const Error& error, std::string_view subject) {
  fail(error.fields(), "{}: {}", subject, error.cause());
}

/// A closed interval, by default of all finite values.
struct ValueRange {
  float min = std::numeric_limits<float>::lowest();
  float max = std::numeric_limits<float>::max();

  bool contains(float value) const { return value >= min && value <= max; }
  /// Unlike `!contains(value)`, false for `unrated`.
  bool excludes(float value) const { return value < min || value > max; }
};

/// What is known of the values of an input besides the values themselves.
struct ValueHints {
  bool has_values = true;          ///< False for (user, item) pairs, which are implicit feedback.
  bool is_file = false;            ///< Whether errors may refer to the `columns` option.
  std::string_view column_name{};  ///< The header of the value column, if any.
  bool ignores_ambiguity =
      false;  ///< Whether the caller accepts the most likely domain, without `Ambiguity`.
};

/// How input rows became the entries of a `RatingMatrix`. The entries and this record determine the rows, so
/// events can be split, and values converted to another domain, without storing every row twice.
struct InputRecord {
  Repeats repeats = Repeats::automatic;
  bool has_known_counts = false;  ///< Clicks by declaration, by column name or for lack of values.
  ValueRange inliers{};           ///< A rating outside it became `unrated`.
  Offset outlier_count = 0;       ///< The rows outside `inliers`, except those equal to the unrated marker.
  std::vector<double> times{};    ///< Empty, or one per entry.
  /// The unconverted rows of the pairs that their entry does not determine, by user, item and time.
  Batch retained_rows{};
  bool is_random_part = false;  ///< Whether the rows come from a part of a random split.

  /// This record without its times and rows.
  InputRecord copy_rules() const {
    return {repeats, has_known_counts, inliers, outlier_count, {}, {}, is_random_part};
  }
};

/// Checks each input value against the declared options.
class RatingValidator {
 public:
  /// @throws OptionError If `options` is invalid.
  explicit RatingValidator(const RatingsOptions& options)
      : marker_(options.unrated), has_scale_(options.scale) {
    options.check();
    if (options.scale) range_ = {options.scale->low, options.scale->high};
  }

  /// Replaces the marker with `unrated`, and returns whether `value` is valid.
  bool validate(float& value) const {
    if (marker_ && (value == *marker_ || (std::isnan(value) && std::isnan(*marker_)))) {
      value = unrated;
      return true;
    }
    return range_.contains(value);
  }

  /// The error for a `value` that failed `validate`, without a location.
  Error make_error(float value) const {
    const ErrorFields fields{.option = "unrated", .hint = "to this value if it means \"seen but unrated\""};
    return Error(
        has_scale_ && std::isfinite(value)
            ? fmt::format("the rating {} is outside the scale {} to {}", value, range_.min, range_.max)
            : fmt::format("a rating must be finite, got {}", value),
        fields);
  }

 private:
  std::optional<float> marker_;
  bool has_scale_;
  ValueRange range_;
};

}  // namespace cfcomm::detail
