#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/evaluate/difference.hpp>
#include <cfcomm/evaluate/metrics.hpp>

namespace cfcomm::detail {

/// A paired percentile bootstrap over users. Each resample holds the counters of both models for every
/// history group, and for all users at the index `by_history.size()`.
class PairedBootstrap {
 public:
  PairedBootstrap(const Metrics& before, const Metrics& after, const BootstrapOptions& options,
                  const Execution& execution)
      : before_(before.outcomes->users),
        after_(after.outcomes->users),
        all_users_(before.by_history.size()),
        confidence_(options.confidence),
        resamples_(options.resamples, std::vector<PairedSums>(all_users_ + 1)) {
    parallel_for(execution, {"bootstrap", options.resamples, 16},
                 [&](Chunk chunk) { draw_resamples(chunk, options.seed); });
  }

  /// Returns the difference in each metric that both `before` and `after`, the figures of `group`, define.
  Figures<Difference> compute_differences(std::size_t group, const Figures<double>& before,
                                          const Figures<double>& after) const {
    Figures<Difference> figures;
    for (std::size_t i = 0; i < metric_definitions<double>.size(); ++i) {
      const MetricDefinition<double>& metric = metric_definitions<double>[i];
      const std::optional<double>& first = before.*metric.field;
      const std::optional<double>& second = after.*metric.field;
      if (!first || !second) continue;
      figures.*metric_definitions<Difference>[i].field =
          Difference{*first, *second, compute_interval(group, metric)};
    }
    return figures;
  }

 private:
  struct PairedSums {
    MetricSums before;
    MetricSums after;

    void add(const PairedSums& other, double weight) {
      before.add(other.before, weight);
      after.add(other.after, weight);
    }
  };

  // The multiplicities of all resamples in the chunk are drawn first, so that one sequential pass over the
  // users serves them all.
  void draw_resamples(Chunk chunk, std::uint64_t seed) {
    const std::size_t user_count = before_.size();
    const std::span resamples = std::span(resamples_).subspan(chunk.begin, chunk.end - chunk.begin);
    std::vector<std::uint16_t> multiplicities(user_count * resamples.size());
    for (std::size_t i = 0; i < resamples.size(); ++i) {
      Random random(seed, chunk.begin + i);
      for (std::size_t draw = 0; draw < user_count; ++draw) {
        ++multiplicities[random.draw_below(user_count) * resamples.size() + i];
      }
    }
    for (std::size_t user = 0; user < user_count; ++user) {
      const PairedSums sums{before_[user].sums, after_[user].sums};
      for (std::size_t i = 0; i < resamples.size(); ++i) {
        resamples[i][before_[user].group].add(sums, multiplicities[user * resamples.size() + i]);
      }
    }
    for (std::vector<PairedSums>& groups : resamples) {
      for (std::size_t group = 0; group < all_users_; ++group) groups[all_users_].add(groups[group], 1);
    }
  }

  std::optional<Interval> compute_interval(std::size_t group, const MetricDefinition<double>& metric) const {
    const auto has_enough_users = [&](std::span<const UserMetrics> users) {
      const auto contributes = [&](const UserMetrics& user) {
        return (group == all_users_ || user.group == group) && user.sums[metric.denominator] > 0;
      };
      return std::count_if(users.begin(), users.end(), contributes) >= Difference::fewest_users;
    };
    if (!has_enough_users(before_) || !has_enough_users(after_)) return std::nullopt;
    std::vector<double> changes;
    for (const std::vector<PairedSums>& groups : resamples_) {
      const std::optional<double> first = metric.compute(groups[group].before);
      const std::optional<double> second = metric.compute(groups[group].after);
      if (first && second) changes.push_back(*second - *first);
    }
    std::sort(changes.begin(), changes.end());
    const auto tail_size =
        static_cast<std::size_t>((1 - confidence_) / 2 * static_cast<double>(changes.size() - 1));
    return Interval{changes[tail_size], changes[changes.size() - 1 - tail_size]};
  }

  std::span<const UserMetrics> before_;
  std::span<const UserMetrics> after_;
  std::size_t all_users_;  // the index of the pseudo-group of all users
  double confidence_;
  std::vector<std::vector<PairedSums>> resamples_;
};

}  // namespace cfcomm::detail
