#pragma once

#include <algorithm>
#include <cstddef>
#include <limits>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/factored_slot.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>

namespace cfcomm::detail {

/// A sparse accumulator for the top-k of a graph's row, whose weights are sums times a factor per target. The
/// slots of a large graph exceed the cache, so addends are buffered while their slots are prefetched.
class TopKAccumulator {
 public:
  /// No factor is negative.
  TopKAccumulator(std::span<const float> target_factors, const Execution& execution)
      : vector_bytes_(get_vector_bytes(execution)),
        slots_(make_factored_slots(target_factors)),
        targets_(target_factors.size() + 1) {}

  /// Calls `enumerate(add)`, which may call `add(target, addend)` up to `max_count` times. No addend is
  /// negative.
  template <class Enumerate>
  void add_addends(std::size_t max_count, Enumerate enumerate) {
    Entry* next = ensure_size(pending_, pending_count_ + max_count) + pending_count_;
    enumerate([&next, slots = slots_.data()](Index target, float addend) {
      __builtin_prefetch(slots + target);
      *next++ = {target, addend};
    });
    pending_count_ = static_cast<std::size_t>(next - pending_.data());
    if (pending_count_ >= batch_size) apply_pending();
  }

  /// Moves the sums to weights, sum × `source_factor` × target factor, without that of `source` and those
  /// that underflow. Returns the number of weights.
  Offset compute_weights(Index source, float source_factor) {
    apply_pending();
    slots_[source].sum = 0;
    weight_count_ = std::exchange(target_count_, 0);
    float* const weights = ensure_size(weights_, weight_count_ + lane_padding);
    Offset normal_count = 0;
    for (std::size_t i = 0; i < weight_count_; ++i) {
      FactoredSlot& slot = slots_[targets_[i]];
      const float weight = std::exchange(slot.sum, 0.0F) * source_factor * slot.factor;
      const bool is_normal = weight >= std::numeric_limits<float>::min();
      weights[i] = is_normal ? weight : 0;
      normal_count += Offset{is_normal};
    }
    std::fill_n(weights + weight_count_, lane_padding, 0.0F);
    return normal_count;
  }

  /// Sets `row` to the `count` largest weights of the preceding `compute_weights`, sorted by index.
  void write_top_k(Offset count, std::vector<Entry>& row) {
    selector_.select_top_k(vector_bytes_, {weights_.data(), weight_count_}, count,
                           [&](Index i) { return targets_[i]; });
    selector_.write_sorted(slots_.size(), row);
  }

 private:
  static constexpr std::size_t batch_size = 128;

  void apply_pending() {
    std::size_t target_count = target_count_;
    for (const auto [target, addend] : std::span(pending_.data(), std::exchange(pending_count_, 0))) {
      const float previous = slots_[target].sum;
      slots_[target].sum = previous + addend;
      targets_[target_count] = target;
      target_count += static_cast<std::size_t>(!(previous > 0) & (addend > 0));
    }
    target_count_ = target_count;
  }

  std::size_t vector_bytes_;
  std::vector<FactoredSlot> slots_;  // by target; all sums are 0 between rows
  std::vector<Index> targets_;       // those whose sum is positive
  std::size_t target_count_ = 0;
  std::vector<Entry> pending_;
  std::size_t pending_count_ = 0;
  std::vector<float> weights_;  // by position in `targets_`
  std::size_t weight_count_ = 0;
  TopKSelector selector_;
};

}  // namespace cfcomm::detail
