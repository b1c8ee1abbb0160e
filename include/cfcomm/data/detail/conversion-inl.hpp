#pragma once

#include <algorithm>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/assembly.hpp>
#include <cfcomm/data/detail/conversion.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/outliers.hpp>
#include <cfcomm/data/detail/value_converter.hpp>

namespace cfcomm::detail {

/// Converts the values of `rows` in place, and returns the number of outliers. As in `find_outliers`, they
/// must be rare or no-answer codes; otherwise the rows are on another scale than the model.
inline Offset convert_rows(std::vector<Triplet>& rows, const RatingMatrix& training,
                           PairFormatter format_pair) {
  const ValueConverter converter(training);
  const auto row_count = static_cast<double>(rows.size());
  double outlier_count = 0;
  double code_count = 0;
  for (auto& [user, item, value] : rows) {
    if (!is_rated(value) || converter.convert(value)) continue;
    (is_no_answer_code(value) ? code_count : outlier_count) += 1;
    if (!converter.is_outlier(value) || outlier_count > get_max_outlier_count(row_count) ||
        row_count - code_count < std::max(min_inlier_count, row_count / 4)) {
      throw_for_subject(converter.make_error(value), format_pair(user, item));
    }
    value = unrated;
  }
  return static_cast<Offset>(outlier_count + code_count);
}

/// Each of the converted `rows` may extend an inferred scale, but a majority outside it is on another scale,
/// such as 0 to 1 against five stars.
inline void require_same_scale(const std::vector<Triplet>& rows, const RatingMatrix& training) {
  constexpr Offset min_training_count = 100;
  constexpr Offset min_rated_count = 20;
  if (training.feedback() == Feedback::clicks || training.rated(Side::user).entries() < min_training_count)
    return;
  const Scale scale = training.domain().get_gain().scale;
  Offset rated_count = 0;
  Offset outside_count = 0;
  for (const Triplet& row : rows) {
    rated_count += Offset{is_rated(row.value)};
    outside_count += Offset{row.value < scale.low || row.value > scale.high};
  }
  require(
      rated_count < min_rated_count || 2 * outside_count <= rated_count,
      "{} of {} ratings are outside the model's scale of {} to {}; convert them to it, or fit again with a "
      "declared scale that contains them",
      outside_count, rated_count, scale.low, scale.high);
}

CFCOMM_INLINE RatingMatrix convert_matrix(const RatingMatrix& matrix, const RatingMatrix& training,
                                          PairFormatter format_pair) {
  const ValueDomain& domain = training.domain();
  if (matrix.domain() == domain) return matrix;
  const bool is_implicit = domain.feedback == Feedback::clicks;
  // Frequent zeros do not extend a scale that had none.
  if (matrix.domain().ambiguity == Ambiguity::zero_or_unrated && !is_implicit && !domain.is_scale_declared &&
      domain.unrated_marker != 0.0F && domain.scale.low > 0) {
    matrix.domain().check();
  }

  const InputRecord& source = matrix.input_record();
  Batch rows = collect_input_rows(matrix.seen(Side::user), source);
  InputRecord input{.repeats = source.repeats, .has_known_counts = is_implicit};
  if (!is_implicit && input.repeats == Repeats::sum) input.repeats = Repeats::automatic;
  if (source.has_known_counts && !is_implicit) {
    for (Triplet& row : rows.triplets) row.value = unrated;
  }
  input.outlier_count = convert_rows(rows.triplets, training, format_pair);
  require_same_scale(rows.triplets, training);
  return build_matrix(std::move(rows), {matrix.users(), matrix.items()}, domain, std::move(input));
}

/// The converted input rows of a matrix if `as_events`, and otherwise its entries.
inline Batch collect_mapped_rows(const MappedMatrix& mapped, bool as_events, bool has_times) {
  const RatingMatrix& matrix = mapped.matrix;
  const InputRecord& input = matrix.input_record();
  const SparseRows& entries = matrix.seen(Side::user);
  // Rows that were merged by an explicit rule must not be merged again by the automatic one.
  Batch rows = as_events && input.repeats == Repeats::automatic
                   ? collect_input_rows(entries, input)
                   : collect_input_rows(entries, {.times = input.times});
  for (Triplet& row : rows.triplets) row.value = apply_domain(row.value, matrix.feedback(), input.inliers);
  if (!has_times) rows.times = {};
  rows.renumber(mapped.user_map, mapped.item_map);
  return rows;
}

CFCOMM_INLINE Batch collect_added_rows(const MappedMatrix& added, std::optional<double> default_time) {
  Batch rows = collect_mapped_rows(added, true, default_time.has_value());
  if (default_time) rows.times.resize(rows.triplets.size(), *default_time);
  return rows;
}

CFCOMM_INLINE RatingMatrix merge_matrices(const MappedMatrix& training, const MappedMatrix& added,
                                          BySide<Index> counts, const Execution& execution,
                                          std::optional<double> default_time) {
  const bool has_times =
      training.matrix.has_times() && (added.matrix.has_times() || added.matrix.size() == 0 || default_time);
  std::vector<Batch> batches;
  batches.push_back(collect_mapped_rows(training, has_times, has_times));
  batches.push_back(
      collect_added_rows(added, has_times ? std::optional(default_time.value_or(0)) : std::nullopt));
  // The training ratings determine the domain, and an update has no option that could resolve an ambiguity.
  return assemble_matrix(std::move(batches), counts, get_ratings_options(training.matrix.domain()),
                         {.ignores_ambiguity = true}, format_index_pair, execution)
      .matrix;
}

}  // namespace cfcomm::detail
