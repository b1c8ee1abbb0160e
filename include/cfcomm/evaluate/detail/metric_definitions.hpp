#pragma once

// Every metric except the two coverages and the Gini index is a ratio of two counters, each summed over
// users. Overall metrics, history groups and bootstrap resamples therefore differ only in which users they
// sum.

#include <array>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/evaluate/figures.hpp>

namespace cfcomm::detail {

enum class Counter : std::uint8_t {
  predictions,
  squared_error,
  absolute_error,
  neighbour_predictions,
  neighbour_squared_error,
  training_ratings,     // |O|
  test_ratings,         // |T|
  reached_pairs,        // |P|
  training_or_reached,  // |O| + |P|
  test_and_reached,     // |T ∩ P|
  lists,
  precision,
  recall,
  ndcg,
  average_precision,
  reciprocal_rank,
  lists_with_hit,
  list_entries,
  long_tail_entries,
  self_information,
  lists_with_pair,
  diversity,
  new_user_lists,
  new_user_recall,
  new_user_ndcg,
  none  // always 0
};

/// The counters of one user, or their sum over several.
class MetricSums {
 public:
  double& operator[](Counter counter) { return values_[static_cast<std::size_t>(counter)]; }
  double operator[](Counter counter) const { return values_[static_cast<std::size_t>(counter)]; }

  void add(const MetricSums& other, double weight = 1) {
    for (std::size_t i = 0; i < values_.size(); ++i) values_[i] += weight * other.values_[i];
  }

 private:
  std::array<double, static_cast<std::size_t>(Counter::none) + 1> values_{};
};

struct UserMetrics {
  std::size_t group = 0;  ///< The index of the user's history group.
  MetricSums sums{};
};

/// The part of an evaluation that a paired comparison needs.
struct PerUserMetrics {
  std::vector<UserMetrics> users{};
  std::uint64_t test_hash = 0;  ///< Of the test entries, their eligibility for lists, and the users' groups.
  Offset attribute_count = 0;   ///< The entries of the item attributes by which diversity was measured.
};

template <class Value>
struct MetricDefinition {
  std::string_view name;  ///< A trailing @ is followed by k when printed.
  std::optional<Value> Figures<Value>::* field;
  Counter numerator = Counter::none;
  Counter denominator = Counter::none;
  bool take_square_root = false;

  std::optional<double> compute(const MetricSums& sums) const {
    if (sums[denominator] == 0) return std::nullopt;
    const double ratio = sums[numerator] / sums[denominator];
    return take_square_root ? std::sqrt(ratio) : ratio;
  }

  std::string format_name(Index k) const {
    return name.ends_with('@') ? fmt::format("{}{}", name, k) : std::string(name);
  }
};

/// All metrics, in output order.
template <class Value, class F = Figures<Value>>
inline constexpr std::array<MetricDefinition<Value>, 21> metric_definitions{{
    {"rmse", &F::rmse, Counter::squared_error, Counter::predictions, true},
    {"mae", &F::mae, Counter::absolute_error, Counter::predictions},
    {"evidence_share", &F::evidence_share, Counter::neighbour_predictions, Counter::predictions},
    {"reached_rmse", &F::reached_rmse, Counter::neighbour_squared_error, Counter::neighbour_predictions,
     true},
    {"sparsity_decay", &F::sparsity_decay, Counter::training_ratings, Counter::training_or_reached},
    {"reach_coverage", &F::reach_coverage},
    {"reach_recall", &F::reach_recall, Counter::test_and_reached, Counter::test_ratings},
    {"reach_precision", &F::reach_precision, Counter::test_and_reached, Counter::reached_pairs},
    {"precision@", &F::precision, Counter::precision, Counter::lists},
    {"recall@", &F::recall, Counter::recall, Counter::lists},
    {"ndcg@", &F::ndcg, Counter::ndcg, Counter::lists},
    {"map@", &F::map, Counter::average_precision, Counter::lists},
    {"mrr@", &F::mrr, Counter::reciprocal_rank, Counter::lists},
    {"hit_rate@", &F::hit_rate, Counter::lists_with_hit, Counter::lists},
    {"catalogue_coverage@", &F::catalogue_coverage},
    {"long_tail_share@", &F::long_tail_share, Counter::long_tail_entries, Counter::list_entries},
    {"intra_list_diversity@", &F::intra_list_diversity, Counter::diversity, Counter::lists_with_pair},
    {"novelty@", &F::novelty, Counter::self_information, Counter::list_entries},
    {"gini@", &F::gini},
    {"new_user_recall@", &F::new_user_recall, Counter::new_user_recall, Counter::new_user_lists},
    {"new_user_ndcg@", &F::new_user_ndcg, Counter::new_user_ndcg, Counter::new_user_lists},
}};

}  // namespace cfcomm::detail
