#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/triplets.hpp>

// Turns sorted input rows into CSR entries: one pass merges the rows of each (user, item) pair in place.
namespace cfcomm::detail {

/// CSR arrays in which an index may repeat within a row.
struct CsrWithDuplicates {
  std::vector<Offset> offsets;
  std::vector<Index> indices;
  std::vector<float> values;
  std::vector<double> times;  ///< Empty, or one per entry.

  /// Allocates the entries, but not the offsets.
  CsrWithDuplicates(Offset entry_count, bool has_times, const Execution& execution) {
    if (!has_times) {
      allocate_entries(indices, values, entry_count, execution);
      return;
    }
    parallel_invoke(
        execution, entry_count, [&] { times = make_large_vector<double>(entry_count); },
        [&] { allocate_entries(indices, values, entry_count, {.threads = 1}); });
  }
};

/// Counts equal neighbours over all rows in one vectorised pass, and discounts those across a row boundary.
inline bool has_duplicates(const CsrWithDuplicates& rows) {
  constexpr std::size_t block_size = 64;
  const std::vector<Index>& indices = rows.indices;
  Offset equal_count = 0;
  std::size_t position = 1;
  for (; position + block_size <= indices.size(); position += block_size) {
    unsigned block_count = 0;
    for (std::size_t i = 0; i < block_size; ++i)
      block_count += unsigned{indices[position + i] == indices[position + i - 1]};
    equal_count += block_count;
  }
  for (; position < indices.size(); ++position)
    equal_count += Offset{indices[position] == indices[position - 1]};
  Offset previous = 0;
  for (const Offset start : rows.offsets) {
    if (start > std::exchange(previous, start) && start < indices.size())
      equal_count -= Offset{indices[start] == indices[start - 1]};
  }
  return equal_count > 0;
}

struct MergeCounts {
  Offset duplicate_count = 0;     ///< Rows that were merged into the entry of another row.
  Offset negative_sum_count = 0;  ///< Entries of implicit feedback that were raised to 0.
};

/// Leaves one entry per pair, with its value in the domain, and retains the rows that `InputRecord` needs.
class DuplicateMerger {
 public:
  DuplicateMerger(CsrWithDuplicates& rows, Feedback feedback, InputRecord& input, PairFormatter format_pair)
      : rows_(rows), feedback_(feedback), input_(input), format_pair_(format_pair), rule_(input.repeats) {
    const bool is_implicit = feedback == Feedback::clicks;
    require(
        is_implicit || rule_ != Repeats::sum,
        {ErrorCode::invalid_option, "repeats", "to last, first or mean, or declare the feedback as clicks"},
        "ratings: only clicks can be summed, but the values are ratings");
    if (rule_ == Repeats::automatic) rule_ = is_implicit ? Repeats::sum : Repeats::last;
  }

  MergeCounts merge() {
    std::vector<float>& values = rows_.values;
    if (input_.has_known_counts)
      std::replace_if(values.begin(), values.end(), [](float value) { return !is_rated(value); }, 1.0F);
    const bool needs_conversion = feedback_ == Feedback::clicks
                                      ? contains_value(values, is_missing_or_return)
                                      : contains_value(values, [inliers = input_.inliers](float value) {
                                          return inliers.excludes(value);
                                        });
    if (!needs_conversion && !has_duplicates(rows_)) return {};

    Offset size = 0;
    Offset begin = 0;
    for (Index user = 0; user + std::size_t{1} < rows_.offsets.size(); ++user) {
      Offset& row_end = rows_.offsets[std::size_t{user} + 1];
      const std::span<const Index> items(rows_.indices.data() + begin, row_end - begin);
      if (size == begin && !needs_conversion && std::adjacent_find(items.begin(), items.end()) == items.end())
        size = begin = row_end;
      for (Offset end = begin; begin < row_end; begin = end, ++size) {
        const Index item = rows_.indices[begin];
        while (end < row_end && rows_.indices[end] == item) ++end;
        TimedValue entry = get_row(begin);
        if (end - begin > 1 || is_changed(entry.value)) entry = merge_pair(user, item, begin, end);
        rows_.indices[size] = item;
        values[size] = entry.value;
        if (has_times()) rows_.times[size] = entry.time;
      }
      row_end = size;
    }
    rows_.indices.resize(size);
    values.resize(size);
    if (has_times()) rows_.times.resize(size);
    counts_.duplicate_count = begin - size;
    return counts_;
  }

 private:
  struct TimedValue {
    float value;
    double time;
  };

  static constexpr auto is_missing_or_return = [](float count) { return !(count >= 0); };

  bool has_times() const { return !rows_.times.empty(); }
  TimedValue get_row(Offset position) const {
    return {rows_.values[position], has_times() ? rows_.times[position] : 0};
  }

  bool is_changed(float value) const {
    return feedback_ == Feedback::clicks ? is_missing_or_return(value) : input_.inliers.excludes(value);
  }

  TimedValue merge_pair(Index user, Index item, Offset begin, Offset end) {
    if (rule_ == Repeats::error && end - begin > 1) {
      fail({.option = "repeats", .hint = "to last, first, mean or sum to merge them"},
           "{} occur together {} times", format_pair_(user, item), end - begin);
    }
    pair_rows_.clear();
    for (Offset position = begin; position < end; ++position) pair_rows_.push_back(get_row(position));
    const auto is_earlier = [](const TimedValue& a, const TimedValue& b) { return a.time < b.time; };
    if (!std::is_sorted(pair_rows_.begin(), pair_rows_.end(), is_earlier))
      std::stable_sort(pair_rows_.begin(), pair_rows_.end(), is_earlier);
    retain_pair(user, item);
    for (TimedValue& row : pair_rows_) row.value = apply_domain(row.value, feedback_, input_.inliers);

    TimedValue entry = combine_pair();
    if (std::isinf(entry.value))
      fail("the sum of the counts of {} exceeds the range of float", format_pair_(user, item));
    if (feedback_ == Feedback::clicks && entry.value < 0) {
      entry.value = 0;
      ++counts_.negative_sum_count;
    }
    return entry;
  }

  /// Known counts without times need only their sum, unless a return may still apply to an earlier purchase.
  void retain_pair(Index user, Index item) {
    const auto is_return = [](const TimedValue& row) { return row.value < 0; };
    if (input_.has_known_counts && !has_times() &&
        std::none_of(pair_rows_.begin(), pair_rows_.end(), is_return))
      return;
    for (const auto [value, time] : pair_rows_) {
      input_.retained_rows.triplets.push_back({user, item, value});
      if (has_times()) input_.retained_rows.times.push_back(time);
    }
  }

  TimedValue combine_pair() {
    const TimedValue earliest = pair_rows_.front();
    const TimedValue latest = pair_rows_.back();
    std::erase_if(pair_rows_, [](const TimedValue& row) { return !is_rated(row.value); });
    if (rule_ == Repeats::first) return pair_rows_.empty() ? earliest : pair_rows_.front();
    if (pair_rows_.empty()) return latest;
    if (rule_ != Repeats::sum && rule_ != Repeats::mean) return pair_rows_.back();
    // Summing in ascending order makes the rounding independent of row order.
    std::sort(pair_rows_.begin(), pair_rows_.end(),
              [](const TimedValue& a, const TimedValue& b) { return a.value < b.value; });
    double sum = 0;
    for (const TimedValue& row : pair_rows_) sum += row.value;
    if (rule_ == Repeats::mean) sum /= static_cast<double>(pair_rows_.size());
    return {static_cast<float>(sum), latest.time};
  }

  CsrWithDuplicates& rows_;
  Feedback feedback_;
  InputRecord& input_;
  PairFormatter format_pair_;
  Repeats rule_;
  MergeCounts counts_;
  std::vector<TimedValue> pair_rows_;
};

}  // namespace cfcomm::detail
