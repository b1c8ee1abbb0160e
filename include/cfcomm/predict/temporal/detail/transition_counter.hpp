#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/distributed_for.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k_accumulator.hpp>
#include <cfcomm/predict/temporal/detail/decay.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm::detail {

/// Computes rows of the graph of `Transitions`. All users' sequences are concatenated, and an inverted index
/// lists each item's positions, so that a row sums the windows around those positions.
class TransitionCounter {
 public:
  /// O(events). `window` and `half_life` are those of `Transitions`.
  TransitionCounter(const Training& training, Index window, double half_life, const Execution& execution)
      : window_(window), execution_(execution), gain_sums_(training.ratings().items()) {
    if (training.ratings().has_times()) concatenate_sequences(training, half_life);
    for (Index distance = 0; distance <= window; ++distance) {
      distance_weights_.push_back(static_cast<float>(std::pow(distance_decay, distance - 1.0)));
    }
    for (const Step& step : steps_) gain_sums_[step.item] += step.gain * step.decay;
    padding_ = pseudo_count * std::accumulate(gain_sums_.begin(), gain_sums_.end(), 0.0) /
               static_cast<double>(std::max<std::size_t>(steps_.size(), 1));
    target_factors_.reserve(gain_sums_.size());
    for (const double gain_sum : gain_sums_)
      target_factors_.push_back(static_cast<float>(std::pow(gain_sum + padding_, -target_exponent)));
  }

  /// Returns the `count` largest weights of each item.
  SparseRows build_rows(Index count) const {
    const Occurrences occurrences = find_occurrences();
    PerWorker<TopKAccumulator> accumulators(execution_);
    const auto fill_row = [&](unsigned worker, Index item, std::vector<Entry>& row) {
      TopKAccumulator& sums = accumulators.get(worker, target_factors_, execution_);
      add_windows(occurrences[item], sums);
      const auto factor = static_cast<float>(std::pow(gain_sums_[item] + padding_, -source_exponent));
      sums.compute_weights(item, factor);
      sums.write_top_k(count, row);
    };
    return build_distributed_rows(execution_, {.count = get_item_count(), .grain = items_per_chunk},
                                  get_item_count(), fill_row,
                                  [&](std::size_t i) { return static_cast<double>(occurrences[i].size()); });
  }

 private:
  struct Step {
    Index item;
    /// Equal for a user's simultaneous events, and one more for the next. It jumps by more than the window
    /// between users, so no user index is stored. Only differences count, so it may wrap around.
    Index time_rank;
    float gain;
    float decay;
  };

  /// The positions in `steps_` of each item.
  struct Occurrences {
    std::vector<Offset> offsets{};
    std::vector<Offset> positions{};

    std::span<const Offset> operator[](std::size_t i) const {
      return std::span(positions).subspan(offsets[i], offsets[i + 1] - offsets[i]);
    }
  };

  static constexpr double distance_decay = 0.8;
  static constexpr float reverse_weight = 0.5F;
  static constexpr double source_exponent = 0.5;
  static constexpr double target_exponent = 0.3;
  static constexpr double pseudo_count = 10;
  static constexpr std::size_t items_per_chunk = 128;

  Index get_item_count() const { return static_cast<Index>(gain_sums_.size()); }

  void concatenate_sequences(const Training& training, double half_life) {
    const RatingMatrix& ratings = training.ratings();
    const double reference_time = find_reference_time(ratings);
    const Gain compute_gain = training.profiles().gain();
    const std::vector<Offset> offsets = compute_event_offsets(ratings);
    steps_ = make_large_vector<Step>(offsets.back());
    parallel_for(execution_, make_row_loop(ratings.seen(Side::user)), [&](Chunk chunk) {
      std::vector<Event> events;
      for (auto user = static_cast<Index>(chunk.begin); user < chunk.end; ++user) {
        ratings.get_events_by_time(user, events);
        Index time_rank = static_cast<Index>(offsets[user]) + user * window_;
        for (std::size_t i = 0; i < events.size(); ++i) {
          const auto [item, value, time] = events[i];
          time_rank += Index{i > 0 && time > events[i - 1].time};
          steps_[offsets[user] + i] = {
              item, time_rank,
              ratings.feedback() == Feedback::clicks ? static_cast<float>(value > 0) : compute_gain(value),
              half_life > 0 ? compute_decay(reference_time - time, half_life) : 1};
        }
      }
    });
  }

  Occurrences find_occurrences() const {
    Occurrences occurrences{.positions = make_large_vector<Offset>(steps_.size())};
    occurrences.offsets = counting_sort(
        steps_.size(), get_item_count(), execution_,
        [&](InputPartition partition, auto emit) {
          const auto [begin, end] = partition.get_range(steps_.size());
          for (Offset position = begin; position < end; ++position) emit(steps_[position].item, position);
        },
        occurrences.positions.data());
    return occurrences;
  }

  void add_windows(std::span<const Offset> positions, TopKAccumulator& sums) const {
    constexpr std::size_t prefetch_distance = 4;  // each window is several cache misses
    constexpr Offset steps_per_cache_line = 64 / sizeof(Step);
    for (std::size_t i = 0; i < positions.size(); ++i) {
      const Offset later = positions[std::min(i + prefetch_distance, positions.size() - 1)];
      const Offset end = std::min<Offset>(later + window_ + 1, steps_.size());
      for (Offset step = later - std::min<Offset>(window_, later); step < end; step += steps_per_cache_line)
        __builtin_prefetch(&steps_[step]);
      sums.add_addends(2 * std::size_t{window_}, [&](auto add) { add_window(positions[i], add); });
    }
  }

  template <class Add>
  void add_window(Offset position, Add add) const {
    const Step source = steps_[position];
    const auto add_step = [&](const Step& target, Offset distance, float direction_weight, float decay) {
      if (target.time_rank == source.time_rank) direction_weight = (1 + reverse_weight) / 2;
      add(target.item, source.gain * target.gain * decay * direction_weight * distance_weights_[distance]);
    };
    for (Offset distance = 1; distance <= std::min<Offset>(window_, position); ++distance) {
      const Step& target = steps_[position - distance];
      if (source.time_rank - target.time_rank > window_) break;
      add_step(target, distance, reverse_weight, target.decay);
    }
    for (Offset distance = 1; distance <= window_ && position + distance < steps_.size(); ++distance) {
      const Step& target = steps_[position + distance];
      if (target.time_rank - source.time_rank > window_) break;
      add_step(target, distance, 1, source.decay);
    }
  }

  Index window_;
  const Execution& execution_;
  std::vector<Step> steps_;
  std::vector<double> gain_sums_;  // by item
  double padding_ = 0;
  std::vector<float> target_factors_;  // by item
  std::vector<float> distance_weights_;
};

}  // namespace cfcomm::detail
