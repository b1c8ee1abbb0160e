#pragma once

#include <algorithm>
#include <cmath>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/duplicate_merger.hpp>
#include <cfcomm/data/detail/outliers.hpp>
#include <cfcomm/data/detail/value_converter.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE ValueConverter::ValueConverter(const RatingMatrix& training)
    : validator_(get_ratings_options(training.domain())), scale_(training.scale()) {
  if (training.feedback() == Feedback::ratings && !training.domain().is_scale_declared)
    inliers_ = get_plausible_range(scale_, training.rated(Side::user).entries());
}

CFCOMM_INLINE Error ValueConverter::make_error(float value) const {
  if (!std::isfinite(value) || !is_outlier(value)) return validator_.make_error(value);
  return Error(
      fmt::format("the rating {} is far outside the model's scale of {} to {}; correct it, or fit "
                  "again with a declared scale that contains it",
                  value, scale_.low, scale_.high));
}

CFCOMM_INLINE OwnedRow merge_profile(std::vector<Entry> entries, Feedback feedback) {
  std::stable_sort(entries.begin(), entries.end(), [](Entry a, Entry b) { return a.index < b.index; });
  CsrWithDuplicates row(0, false, {.threads = 1});
  row.offsets = {0, entries.size()};
  for (const auto [index, value] : entries) {
    row.indices.push_back(index);
    row.values.push_back(value);
  }
  InputRecord input{.has_known_counts = feedback == Feedback::clicks};
  const MergeCounts counts = DuplicateMerger(row, feedback, input, format_index_pair).merge();
  require(counts.negative_sum_count == 0,
          "the count of an item must be at least 0, but is negative for {} items", counts.negative_sum_count);
  return {std::move(row.indices), std::move(row.values)};
}

}  // namespace cfcomm::detail
