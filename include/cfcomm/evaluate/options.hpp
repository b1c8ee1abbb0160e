#pragma once

#include <optional>
#include <vector>

#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm {

/// The options of `evaluate`.
struct EvaluationOptions {
  Index k = 10;  ///< The list length of the top-N metrics: at least 1, and not `unlimited`.
  /// The minimum test value of a relevant item; default: `default_liked`. An unrated entry is relevant.
  std::optional<double> liked{};
  bool rating = true;   ///< Whether to compute `rmse`, `mae`, `evidence_share` and `reached_rmse`.
  bool ranking = true;  ///< Whether to compute the top-N metrics.
  bool reach = true;    ///< Whether to count the pairs that neighbours can predict, for the paper's metrics.
  /// Strictly ascending: the maximum number of training entries in each history group except the last.
  std::vector<Index> history_limits{5, 20, 100};
  double popularity_penalty = 0;  ///< The `ListOptions::popularity_penalty` of the lists.
  bool include_seen = false;      ///< Whether a user's training items can be listed and be relevant.
  bool fill = true;               ///< The `ListOptions::fill` of the lists.
  double diversity = 0;           ///< The `ListOptions::diversity` of the lists.
  /// Whether only items without a training entry can be listed and be relevant, so that they are ranked among
  /// themselves.
  bool only_new_items = false;
  /// Whether it is valid that the model knows no test user or no test item, as in a split by new users or new
  /// items. By default that is an error, because its usual cause is a mismatch of ids.
  bool cold_start = false;
  /// Whether the top-N metrics include `intra_list_diversity`, which takes O(k²) time per list.
  bool intra_list_diversity = true;

  /// @throws OptionError If a field is out of range.
  void check() const;
};

/// Returns the default relevance threshold: the lowest rating in the top quarter of the scale, such as 4 on
/// 1..5 and 8 on 0..10. For implicit feedback it is `nullopt`, and every positive count is relevant.
std::optional<double> default_liked(const RatingMatrix& ratings);

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/evaluate/detail/options-inl.hpp>
#endif
