#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/experiment/experiment.hpp>

#include "text_types.hpp"
#include "user_sample.hpp"

namespace cfcomm::cli::report {

/// The results of the paper's experiment on a sample of the users.
struct ExperimentSample {
  std::vector<ExperimentRow> rows{};  ///< Empty for implicit feedback, which has no RMSE.
  Index user_count = 0;               ///< The sample size.

  /// Returns the first row of `method`, which must exist.
  const ExperimentRow& find_row(std::string_view method) const {
    return *std::find_if(rows.begin(), rows.end(),
                         [&](const ExperimentRow& row) { return row.method == method; });
  }

  /// Whether links add predictions and the RMSE without links is positive.
  bool is_plottable() const {
    return !rows.empty() && find_row("all-links").predictions > find_row("user-knn").predictions &&
           find_row("user-knn").all_pairs_rmse > 0 && find_row("damped-knn").all_pairs_rmse > 0;
  }
};

/// Runs the experiment on at most `max_user_count` users, sampled at regular intervals of their ids.
inline ExperimentSample run_sampled_experiment(const Split<TextRatings>& split,
                                               std::optional<Index> max_user_count,
                                               const Execution& execution) {
  if (split.train.matrix().feedback() == Feedback::clicks) return {};
  const TextIds& users = split.train.users();
  constexpr ExperimentBudget budget{.path_count = 1e9};  // takes seconds
  const Index sample_size =
      max_user_count ? *max_user_count : estimate_max_user_count(split.train.matrix(), budget, execution);
  const TextRatings train = select_user_sample(split.train, users, sample_size);
  if (train.matrix().rated(Side::user).entries() == 0) return {};
  return {run_experiment(train, select_user_sample(split.test, users, sample_size), {}, execution).rows,
          train.users().size()};
}

}  // namespace cfcomm::cli::report
