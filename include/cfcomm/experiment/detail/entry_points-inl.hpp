#pragma once

#include <algorithm>
#include <cstddef>
#include <utility>
#include <vector>

#include <cfcomm/experiment/detail/entry_points.hpp>
#include <cfcomm/experiment/detail/experiment_run.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE void validate_experiment(const ExperimentOptions& options, const RatingMatrix& train) {
  options.check();
  require(train.rated(Side::user).entries() > 0, "experiment: expected at least 1 training rating, got 0");
  if (!options.partition) return;
  require_option(options.partition->size() == train.users(), "partition",
                 "experiment: partition must have a node for each of the {} users, got {}", train.users(),
                 options.partition->size());
}

CFCOMM_INLINE Experiment run_indexed_experiment(const RatingMatrix& train, const RatingMatrix& test,
                                                const BySide<std::vector<Index>>& train_indices,
                                                const ExperimentOptions& options,
                                                const Execution& execution) {
  const auto get_train_index = [&](Side side, Index index) {
    return train_indices[side][index] < train.count(side) ? train_indices[side][index] : no_index;
  };
  for (const Side side : {Side::user, Side::item}) {
    bool has_known_id = false;
    for (Index index = 0; index < test.count(side) && !has_known_id; ++index)
      has_known_id = get_train_index(side, index) != no_index && !test.seen(side)[index].empty();
    require(test.size() == 0 || has_known_id, {ErrorCode::id_mismatch},
            "experiment: no {} of the {} test entries occurs in the training set", name_of(side),
            test.size());
  }
  TestRatingsByUser test_ratings(std::size_t{train.users()} + 1);
  for (Index user = 0; user < test.users(); ++user) {
    std::vector<Entry>& row = test_ratings[std::min(get_train_index(Side::user, user), train.users())];
    for (const auto [item, rating] : test.rated(Side::user)[user])
      row.push_back({get_train_index(Side::item, item), rating});
  }
  return ExperimentRun(train, std::move(test_ratings), options, execution).run();
}

}  // namespace cfcomm::detail
