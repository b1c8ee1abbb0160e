#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numbers>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/model/decay.hpp>
#include <cfcomm/predict/temporal/detail/decay.hpp>
#include <cfcomm/predict/term.hpp>

namespace cfcomm::detail {

/// Applies `Decay`s to the weighted rows of one user's query.
class RowDecay {
 public:
  /// Starts a query. The arguments must outlive it.
  void reset(const Training& training, const Profile& user, double reference_time) {
    ratings_ = &training.ratings();
    snapshot_rows_ = &training.snapshot().ratings().seen(Side::user);
    patched_row_count_ = 0;
    user_ = &user;
    reference_time_ = reference_time;
    is_ranked_ = false;
  }

  /// Decays the rows from `first` on, and removes those whose weight becomes negligible.
  /// @param decayed_gains `TimeStatistics::get_decayed_gains` for `decay.time_half_life`, if that is not 0.
  void apply(const Decay& decay, std::span<const float> decayed_gains, std::vector<WeightedRow>& rows,
             std::size_t first) {
    if (decay == Decay{}) return;
    std::size_t size = first;
    std::size_t position = 0;
    for (const WeightedRow& source : std::span(rows).subspan(first)) {
      float weight = source.weight;
      if (source.via != no_index && source.side == Side::item) {
        position = find_position(source.via, position);
        weight *= compute_factor(decay, position);
      }
      if (weight == 0) continue;
      WeightedRow& weighted = rows[size++] = source;
      weighted.weight = weight;
      if (weighted.via != no_index && weighted.side == Side::user && !decayed_gains.empty())
        weighted.row.values = decay_gains(weighted.via, weighted.row, decay.time_half_life, decayed_gains);
    }
    rows.resize(size);
  }

 private:
  struct Recency {
    double time;
    Index later_count;  // of the user's entries
    Index tie_count;    // of the entries with this time
  };

  static constexpr double max_half_life_count =
      5;  // older items cost query time, and add less than 1/32 each

  /// The decayed values of `row` if it holds the gains of `user`, and otherwise its values.
  std::span<const float> decay_gains(Index user, Row row, double half_life,
                                     std::span<const float> decayed_gains) {
    if (user < snapshot_rows_->rows() && row.indices.data() == (*snapshot_rows_)[user].indices.data())
      return decayed_gains.subspan(snapshot_rows_->offsets()[user], row.size());
    if (row.indices.data() != ratings_->seen(Side::user)[user].indices.data()) return row.values;
    if (patched_row_count_ == patched_rows_.size()) patched_rows_.emplace_back();
    std::vector<float>& values = patched_rows_[patched_row_count_++];
    const std::span<const double> times = ratings_->get_times(user);
    values.clear();
    for (std::size_t i = 0; i < row.size(); ++i) {
      values.push_back(decay_gain(row.values[i], times.empty() ? 0 : reference_time_ - times[i], half_life));
    }
    return values;
  }

  /// The lower bound of `item` in the profile. Terms emit rows in profile order, so it is usually at
  /// `previous` or just after it.
  std::size_t find_position(Index item, std::size_t previous) const {
    const std::span<const Index> items = user_->seen.indices;
    for (const std::size_t position : {previous + 1, previous}) {
      if (position < items.size() && items[position] == item) return position;
    }
    return static_cast<std::size_t>(std::lower_bound(items.begin(), items.end(), item) - items.begin());
  }

  float compute_factor(const Decay& decay, std::size_t position) {
    if (!std::exchange(is_ranked_, true)) rank_entries();
    if (position >= entries_.size()) return 1;
    const auto [time, later_count, tie_count] = entries_[position];
    const double half_life = decay.item_half_life;
    if (half_life > 0 && later_count > max_half_life_count * half_life) return 0;
    float factor = decay.time_half_life > 0 ? compute_decay(reference_time_ - time, decay.time_half_life) : 1;
    if (half_life > 0) factor *= compute_decay(later_count, half_life);
    if (half_life > 0 && tie_count > 1) {  // simultaneous entries share the mean of a geometric series
      const double rate = -std::numbers::ln2 / half_life;
      factor *= static_cast<float>(std::expm1(rate * tie_count) / (std::expm1(rate) * tie_count));
    }
    return factor;
  }

  /// Leaves `entries_` empty if the user has no times.
  void rank_entries() {
    order_.clear();
    const std::span<const Event> events = user_->events;
    const auto append_time = [&](double time) {
      order_.emplace_back(time, static_cast<Index>(order_.size()));
    };
    for (std::size_t i = 0; i < events.size(); ++i) {
      if (i + 1 == events.size() || events[i + 1].item != events[i].item) append_time(events[i].time);
    }
    if (events.empty() && user_->index != no_index) {
      for (const double time : ratings_->get_times(user_->index)) append_time(time);
    }
    std::sort(order_.begin(), order_.end(), [](const auto& a, const auto& b) { return a.first > b.first; });
    entries_.resize(order_.size());
    for (Index begin = 0, end = 0; begin < order_.size(); begin = end) {
      while (end < order_.size() && order_[end].first == order_[begin].first) ++end;
      for (Index i = begin; i < end; ++i) entries_[order_[i].second] = {order_[i].first, begin, end - begin};
    }
  }

  const RatingMatrix* ratings_ = nullptr;
  const SparseRows* snapshot_rows_ = nullptr;
  const Profile* user_ = nullptr;
  double reference_time_ = 0;
  bool is_ranked_ = false;
  std::vector<std::pair<double, Index>> order_;   // time and position
  std::vector<Recency> entries_;                  // by position in the profile
  std::vector<std::vector<float>> patched_rows_;  // the decayed gains of users that the snapshot lacks
  std::size_t patched_row_count_ = 0;             // in this query
};

}  // namespace cfcomm::detail
