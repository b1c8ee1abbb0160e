#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/column_ranges.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/predict/detail/item_order.hpp>
#include <cfcomm/predict/temporal/detail/decay.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm::detail {

/// The inputs of one `Trend`, by item.
struct TrendStatistics {
  std::vector<float> popularity;  ///< Recent popularity, divided by its maximum.
  std::vector<float> log_growth;  ///< The logarithm of recent over expected popularity.
};

/// What relates an item's recent popularity to that of all items.
struct TrendScale {
  double max = 0;           ///< The largest sum of decayed gains.
  double recent_share = 0;  ///< The sum of all decayed gains, divided by that of all gains.

  void append_item(double recent, double total, TrendStatistics& trend) const {
    constexpr double pseudo_count = 1;
    trend.popularity.push_back(max > 0 ? static_cast<float>(recent / max) : 0);
    trend.log_growth.push_back(
        static_cast<float>(std::log((recent + pseudo_count) / (recent_share * total + pseudo_count))));
  }
};

/// @param sums The result of `TimeStatistics::sum_gains` for `count` half-lives.
inline std::vector<TrendScale> make_trend_scales(std::span<const double> sums, std::size_t count) {
  std::vector<TrendScale> scales(count);
  double total = 0;
  for (std::size_t row = 0; row < sums.size(); row += count + 1) {
    for (std::size_t i = 0; i < count; ++i) {
      scales[i].max = std::max(scales[i].max, sums[row + i]);
      scales[i].recent_share += sums[row + i];
    }
    total += sums[row + count];
  }
  for (TrendScale& scale : scales) scale.recent_share /= total > 0 ? total : 1;
  return scales;
}

/// Computes the decayed statistics of a `Training` on demand, each in O(entries). Not thread-safe.
class TimeStatistics {
 public:
  /// The results do not depend on `execution`.
  explicit TimeStatistics(Training training, Execution execution)
      : training_(std::move(training)), execution_(std::move(execution)) {}

  /// 0 without times.
  double get_reference_time() {
    if (!reference_time_)
      reference_time_ = training_.ratings().has_times() ? find_reference_time(training_.ratings()) : 0;
    return *reference_time_;
  }

  /// Returns for each item the sum of its decayed gains by half-life, and then that of its gains. Each worker
  /// scans all users for its own range of items, so that the order of the additions is fixed.
  std::vector<double> sum_gains(std::span<const double> half_lives) {
    constexpr Index max_prefetched_count = 64;
    const double reference_time = get_reference_time();
    const SparseRows& rows = training_.ratings().seen(Side::user);
    const std::span<const Index> items = rows.indices();
    const std::size_t stride = half_lives.size() + 1;
    auto sums = make_large_vector<double>(stride * rows.columns());
    const auto add_entry = [&](Offset position, float gain, double age) {
      double* sum = &sums[stride * items[position]];
      for (const double half_life : half_lives) *sum++ += decay_gain(gain, age, half_life);
      *sum += cap_gain(gain);
    };
    for_each_column_range(training_.ratings().seen(Side::item), execution_, [&](ColumnRange range) {
      auto next_entries = range.find_entries(rows.rows() > 0 ? rows[0] : Row{});
      for (Index user = 0; user < rows.rows(); ++user) {
        const auto [begin, end] = next_entries;
        if (user + 1 < rows.rows()) {
          next_entries = range.find_entries(rows[user + 1]);
          const auto [first, last] = next_entries;
          for (const Index item :
               rows[user + 1].indices.subspan(first, std::min(last - first, max_prefetched_count))) {
            __builtin_prefetch(&sums[stride * item]);
            __builtin_prefetch(&sums[stride * item + stride - 1]);
          }
        }
        for_each_entry(user, begin, end, reference_time, add_entry);
      }
    });
    return sums;
  }

  /// The trend of each of `half_lives`, in one pass over the entries.
  std::vector<TrendStatistics> compute_trends(std::span<const double> half_lives) {
    const std::size_t count = half_lives.size();
    const std::vector<double> sums = sum_gains(half_lives);
    std::vector<TrendStatistics> trends(count);
    for (std::size_t i = 0; const TrendScale& scale : make_trend_scales(sums, count)) {
      for (std::size_t row = 0; row < sums.size(); row += count + 1)
        scale.append_item(sums[row + i], sums[row + count], trends[i]);
      ++i;
    }
    return trends;
  }

  /// The decayed gain, at most 1, of each entry of `seen(Side::user)`.
  const std::shared_ptr<const std::vector<float>>& get_decayed_gains(double half_life) {
    auto& gains = decayed_gains_[half_life];
    if (gains == nullptr) {
      const double reference_time = get_reference_time();
      const SparseRows& rows = training_.ratings().seen(Side::user);
      auto values = make_large_vector<float>(rows.entries());
      for_each_row(rows, execution_, [&](Index user) {
        for_each_entry(user, 0, rows[user].size(), reference_time,
                       [&](Offset position, float gain, double age) {
                         values[position] = decay_gain(gain, age, half_life);
                       });
      });
      gains = std::make_shared<const std::vector<float>>(std::move(values));
    }
    return gains;
  }

 private:
  /// Calls `visit(position, gain, age)` for the entries [begin, end) of `user`.
  template <class Visit>
  void for_each_entry(Index user, Index begin, Index end, double reference_time, Visit visit) const {
    const std::span<const double> times = training_.ratings().times();
    const std::span<const float> gains = training_.gains(Side::user, user).values;
    Offset position = training_.ratings().seen(Side::user).offsets()[user] + begin;
    for (Index i = begin; i < end; ++i, ++position)
      visit(position, gains[i], times.empty() ? 0 : reference_time - times[position]);
  }

  Training training_;
  Execution execution_;
  std::optional<double> reference_time_;
  std::map<double, std::shared_ptr<const std::vector<float>>> decayed_gains_;
};

}  // namespace cfcomm::detail
