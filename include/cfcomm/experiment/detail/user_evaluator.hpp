#pragma once

#include <cmath>
#include <cstddef>
#include <limits>
#include <span>
#include <vector>

#include <cfcomm/data/profiles.hpp>
#include <cfcomm/evaluate/detail/reach_counter.hpp>

namespace cfcomm::detail {

inline double divide_or_nan(double numerator, Offset denominator) {
  return denominator > 0 ? numerator / static_cast<double>(denominator)
                         : std::numeric_limits<double>::quiet_NaN();
}

struct SquaredErrorSum {
  Offset pair_count = 0;
  double sum = 0;

  double compute_rmse() const { return std::sqrt(divide_or_nan(sum, pair_count)); }

  void operator+=(const SquaredErrorSum& addend) {
    pair_count += addend.pair_count;
    sum += addend.sum;
  }
};

/// The errors of one rating rule on three nested sets of test pairs.
struct RuleErrorSums {
  SquaredErrorSum baseline{};   ///< T ∩ P without predicted links.
  SquaredErrorSum predicted{};  ///< T ∩ P.
  SquaredErrorSum all{};        ///< T.

  void operator+=(const RuleErrorSums& addend) {
    baseline += addend.baseline;
    predicted += addend.predicted;
    all += addend.all;
  }
};

/// The sums of one set of links over some users.
struct LinkErrorSums {
  Offset endpoint_count = 0;  ///< Two per undirected link, and one per directed link.
  RuleErrorSums mean{};       ///< The paper's rule: the weighted mean.
  RuleErrorSums damped{};     ///< Damped residuals over the biases.

  void operator+=(const LinkErrorSums& addend) {
    endpoint_count += addend.endpoint_count;
    mean += addend.mean;
    damped += addend.damped;
  }
};

/// A link in a series of ascending percentages; it is kept from the percentage with index `step` on.
struct SeriesLink {
  Index target = 0;
  float weight = 0;
  Index step = 0;
};

/// Evaluates one user at a time under many sets of links: call `set_user`, then `evaluate_series` per series.
/// The sums over the measured neighbours are computed once, and each step of a series extends the previous.
class UserEvaluator {
 public:
  UserEvaluator(const Profiles& profiles, double damping, const ReachCounter& empty_counter)
      : profiles_(profiles),
        damping_(damping),
        empty_counter_(empty_counter),
        links_by_user_(profiles.ratings().users()) {}

  /// `user`, and the item of any of `test_ratings`, is `no_index` if it is not in the training ratings.
  void set_user(Index user, Row neighbours, std::span<const Entry> test_ratings) {
    user_ = user;
    test_ratings_ = test_ratings;
    empty_counter_.start(measured_items_);
    for (const auto [neighbour, weight] : neighbours) {
      empty_counter_.add(measured_items_, neighbour);
      links_by_user_[neighbour] = {neighbour, weight, 0};
    }
    measured_sums_.assign(test_ratings.size(), {});
    for (std::size_t i = 0; i < test_ratings.size(); ++i)
      add_ratings(test_ratings[i].index, &measured_sums_[i]);
    for (const Index neighbour : neighbours.indices) links_by_user_[neighbour] = {};
  }

  /// Adds the user to `counters` and `sums`, which have one element per step. A link with a non-positive
  /// weight is counted, but is not a neighbour.
  void evaluate_series(std::span<const SeriesLink> links, std::span<ReachCounter> counters,
                       std::span<LinkErrorSums> sums) {
    if (user_ != no_index) count_reach(links, counters, sums);
    for (const SeriesLink& link : links) links_by_user_[link.target] = link;
    for (std::size_t i = 0; i < test_ratings_.size(); ++i) {
      step_sums_.assign(sums.size(), {});
      if (!links.empty()) add_ratings(test_ratings_[i].index, step_sums_.data());
      NeighbourSums total = measured_sums_[i];
      for (std::size_t step = 0; step < sums.size(); ++step) {
        total += step_sums_[step];
        add_errors(test_ratings_[i], total, measured_sums_[i].weight > 0, sums[step]);
      }
    }
    for (const SeriesLink& link : links) links_by_user_[link.target] = {};
  }

 private:
  /// Sums over the neighbours v that rated one item.
  struct NeighbourSums {
    double weight = 0;   // Σ w
    double ratings = 0;  // Σ w r
    double biases = 0;   // Σ w b_v

    void operator+=(const NeighbourSums& addend) {
      weight += addend.weight;
      ratings += addend.ratings;
      biases += addend.biases;
    }
  };

  void count_reach(std::span<const SeriesLink> links, std::span<ReachCounter> counters,
                   std::span<LinkErrorSums> sums) {
    reached_items_ = measured_items_;
    Offset endpoint_count = 0;
    for (Index step = 0; step < sums.size(); ++step) {
      for (const SeriesLink& link : links) {
        if (link.step != step) continue;
        ++endpoint_count;
        if (link.weight > 0) empty_counter_.add(reached_items_, link.target);
      }
      counters[step].count(user_, reached_items_);
      sums[step].endpoint_count += endpoint_count;
    }
  }

  /// Adds each linked user's rating of `item` to the sums of that link's step. A training pair is not in P.
  void add_ratings(Index item, NeighbourSums* sums_by_step) const {
    const RatingMatrix& ratings = profiles_.ratings();
    if (user_ == no_index || item == no_index || ratings.seen(Side::user)[user_].find(item)) return;
    const std::vector<double>& biases = profiles_.biases().values.user;
    for (const auto [user, rating] : ratings.rated(Side::item)[item]) {
      const double weight = links_by_user_[user].weight;
      if (weight > 0)
        sums_by_step[links_by_user_[user].step] += {weight, weight * rating, weight * biases[user]};
    }
  }

  void add_errors(Entry test_rating, const NeighbourSums& neighbours, bool is_baseline_pair,
                  LinkErrorSums& sums) const {
    const bool has_neighbours = neighbours.weight > 0;
    const auto get_bias = [&](Side side, Index index) {
      return index != no_index ? profiles_.biases().values[side][index] : 0;
    };
    const auto add_error = [&](RuleErrorSums& errors, double estimate) {
      const double error = profiles_.ratings().scale().clip(estimate) - test_rating.value;
      const SquaredErrorSum term{1, error * error};
      errors +=
          {is_baseline_pair ? term : SquaredErrorSum{}, has_neighbours ? term : SquaredErrorSum{}, term};
    };
    const double item_baseline = profiles_.mean() + get_bias(Side::item, test_rating.index);
    const double residual_sum = neighbours.ratings - neighbours.biases - neighbours.weight * item_baseline;
    add_error(sums.mean, has_neighbours ? neighbours.ratings / neighbours.weight : profiles_.mean());
    add_error(sums.damped, item_baseline + get_bias(Side::user, user_) +
                               (has_neighbours ? residual_sum / (neighbours.weight + damping_) : 0));
  }

  const Profiles& profiles_;
  double damping_;
  const ReachCounter& empty_counter_;
  Index user_ = no_index;
  std::span<const Entry> test_ratings_;
  std::vector<SeriesLink> links_by_user_;     // weight 0 for a user without a link
  std::vector<NeighbourSums> measured_sums_;  // by test rating
  std::vector<NeighbourSums> step_sums_;      // by step
  ReachCounter::Reached measured_items_;      // the items that the measured neighbours rated
  ReachCounter::Reached reached_items_;       // those and the items that the linked users rated
};

}  // namespace cfcomm::detail
