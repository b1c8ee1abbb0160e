#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <map>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/overlay.hpp>
#include <cfcomm/model/detail/fixed_point.hpp>
#include <cfcomm/model/detail/item_statistics.hpp>
#include <cfcomm/model/detail/time_statistics.hpp>

namespace cfcomm::detail {

/// The statistics of a list of items, from which their priors and multipliers follow.
struct ItemInputs {
  std::vector<Index> entry_counts;
  std::vector<float> popularity;  ///< As `Training::popularity`.
  std::vector<ItemLogStatistics> logarithms;
  std::map<double, TrendStatistics> trends;  ///< By half-life.
};

/// Each item's sums of gains, plain and decayed: those of a snapshot, plus what patches have changed. The
/// reference time and the scales stay those of the snapshot. Copies share their memory.
class ItemSums {
 public:
  /// O(entries). `half_lives` ascend.
  ItemSums(const Training& snapshot, TimeStatistics& statistics, std::vector<double> half_lives) {
    auto data = std::make_shared<Snapshot>(snapshot, std::move(half_lives), GainScale(snapshot));
    for (const double sum : snapshot.gain_sums())
      data->max_gain = std::max(data->max_gain, static_cast<float>(sum));
    if (!data->half_lives.empty()) {
      data->reference_time = statistics.get_reference_time();
      data->trend_sums = statistics.sum_gains(data->half_lives);
      data->trend_scales = make_trend_scales(data->trend_sums, data->half_lives.size());
    }
    snapshot_ = std::move(data);
    if (get_half_life_count() > 0)
      past_half_life_count_ = std::ranges::count_if(snapshot.ratings().times(),
                                                    [&](double time) { return is_past_half_life(time); });
  }

  /// Accounts for how the entries of `users` differ between `old` and its patched version `training`, in
  /// O(their entries). Returns the ascending indices of the items that this concerns.
  std::vector<Index> add_changes(const Training& old, const Training& training,
                                 std::span<const Index> users) {
    std::map<Index, Changes> changes;
    const auto add_entry = [&](Index item, TimedGain entry, int sign) {
      const auto [position, is_new] = changes.try_emplace(item, get_half_life_count() + 2);
      if (const Changes* const earlier = is_new ? changes_.find(item) : nullptr) position->second = *earlier;
      add_gain(entry, sign, position->second);
      if (is_past_half_life(entry.second)) past_half_life_count_ += sign;
    };
    for (const Index user : users) {
      const UserGains before(old, user);
      const UserGains after(training, user);
      for (Index i = 0, old_position = 0; i < after.gains.size(); ++i) {  // a patch removes no entry
        const Index item = after.gains.indices[i];
        if (old_position < before.gains.size() && before.gains.indices[old_position] == item) {
          const TimedGain replaced = before[old_position++];
          if (replaced == after[i]) continue;
          add_entry(item, replaced, -1);
        }
        add_entry(item, after[i], 1);
      }
    }
    std::vector<Index> items;
    std::vector<Changes> values;
    for (auto& [item, sums] : changes) {
      items.push_back(item);
      values.push_back(std::move(sums));
    }
    changes_ = changes_.assign(items, std::move(values));
    return items;
  }

  /// Whether the reference time of `ratings` is later than the snapshot's by more than the shortest
  /// half-life.
  bool has_outdated_trends(const RatingMatrix& ratings) const {
    return static_cast<double>(past_half_life_count_) >
           reference_time_share * static_cast<double>(ratings.size());
  }

  ItemInputs compute_inputs(const RatingMatrix& ratings, std::span<const Index> items) const {
    const std::size_t half_life_count = get_half_life_count();
    const std::span<const double> gain_sums = snapshot_->training.gain_sums();
    ItemInputs inputs;
    std::vector<TrendStatistics> trends(half_life_count);
    for (const Index item : items) {
      const Changes* const changes = changes_.find(item);
      const auto get_sum = [&](std::span<const double> sums, std::size_t position, std::size_t column) {
        const double sum = item < gain_sums.size() ? sums[position] : 0;
        return changes != nullptr ? add_fixed_point(sum, (*changes)[column]) : sum;
      };
      const auto get_trend_sum = [&](std::size_t column) {
        return get_sum(snapshot_->trend_sums, (half_life_count + 1) * item + column, column);
      };
      const double gain = get_sum(gain_sums, item, half_life_count + 1);
      inputs.entry_counts.push_back(ratings.seen(Side::item)[item].size());
      inputs.popularity.push_back(snapshot_->max_gain > 0 ? static_cast<float>(gain) / snapshot_->max_gain
                                                          : 0);
      inputs.logarithms.push_back(snapshot_->gain_scale.compute_statistics(inputs.entry_counts.back(), gain));
      for (std::size_t i = 0; i < half_life_count; ++i)
        snapshot_->trend_scales[i].append_item(get_trend_sum(i), get_trend_sum(half_life_count), trends[i]);
    }
    for (std::size_t i = 0; i < half_life_count; ++i)
      inputs.trends[snapshot_->half_lives[i]] = std::move(trends[i]);
    return inputs;
  }

 private:
  struct Snapshot {
    Training training;
    std::vector<double> half_lives;
    GainScale gain_scale;
    float max_gain = 0;
    double reference_time = 0;
    std::vector<double> trend_sums{};  // as `TimeStatistics::sum_gains`
    std::vector<TrendScale> trend_scales{};
  };

  using TimedGain = std::pair<float, double>;

  struct UserGains {
    Row gains;
    std::span<const double> times;

    UserGains(const Training& training, Index user) {
      if (user >= training.ratings().users()) return;
      gains = training.gains(Side::user, user);
      times = training.ratings().get_times(user);
    }

    TimedGain operator[](Index i) const { return {gains.values[i], times.empty() ? 0 : times[i]}; }
  };

  using Changes = std::vector<FixedPoint>;  // the columns of `trend_sums`, then the gain

  std::size_t get_half_life_count() const { return snapshot_->half_lives.size(); }

  bool is_past_half_life(double time) const {
    return get_half_life_count() > 0 && time > snapshot_->reference_time + snapshot_->half_lives.front();
  }

  void add_gain(TimedGain entry, int sign, Changes& changes) const {
    const auto [gain, time] = entry;
    auto change = changes.begin();
    const auto add = [&](float value) { *change++ += sign * to_fixed_point(value); };
    for (const double half_life : snapshot_->half_lives)
      add(decay_gain(gain, snapshot_->reference_time - time, half_life));
    add(cap_gain(gain));
    add(gain);
  }

  std::shared_ptr<const Snapshot> snapshot_;
  Overlay<Changes> changes_;
  std::int64_t past_half_life_count_ = 0;
};

}  // namespace cfcomm::detail
