#pragma once

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/estimate/component.hpp>
#include <cfcomm/predict/knn/detail/knn_term.hpp>

namespace cfcomm::detail {

/// One validation fold: the components fitted on its training part, and its held-out entries.
struct Trial {
  Training training;
  SparseRows held_out;                             ///< One row per user.
  std::vector<std::shared_ptr<const Term>> terms;  ///< One per component; null if the component is unused.
};

/// Returns, in ascending order, the nodes of `side` whose neighbours are read when `held_out` is scored.
inline std::vector<Index> find_queried_nodes(const Component& component, Side side,
                                             const RatingMatrix& ratings, const SparseRows& held_out) {
  BySide<std::vector<bool>> is_queried{std::vector<bool>(ratings.users()),
                                       std::vector<bool>(ratings.items())};
  const auto mark_items = [&](Row entries) {
    for (const Index item : entries.indices) is_queried.item[item] = true;
  };
  for (Index user = 0; user < held_out.rows(); ++user) {
    if (held_out[user].empty()) continue;
    is_queried.user[user] = true;
    if (component.for_rating) mark_items(held_out[user]);
    if (component.for_ranking) mark_items(ratings.seen(Side::user)[user]);
  }
  std::vector<Index> nodes;
  for (Index node = 0; node < ratings.count(side); ++node) {
    if (is_queried[side][node]) nodes.push_back(node);
  }
  return nodes;
}

/// Returns the graph in which `nodes[i]` has the edges `rows[i]` and other nodes have none. `nodes` ascends.
inline Graph scatter_rows(std::span<const Index> nodes, const SparseRows& rows) {
  std::vector<Offset> offsets(std::size_t{rows.columns()} + 1);
  for (Index i = 0; i < nodes.size(); ++i) offsets[std::size_t{nodes[i]} + 1] = rows[i].size();
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  return Graph(SparseRows(rows.columns(), std::move(offsets), {rows.indices().begin(), rows.indices().end()},
                          {rows.values().begin(), rows.values().end()}));
}

/// Fits a term that is valid only for scoring `held_out`. A pipeline without a `CommunityLinkScore` computes
/// no communities or links, and unless later components may reuse its graph, only the rows that scoring
/// reads.
inline std::shared_ptr<const Term> fit_trial_term(const Component& component, const Trial& trial,
                                                  const Execution& execution) {
  const auto& [training, held_out, terms] = trial;
  std::vector<const Term*> previous;
  previous.reserve(terms.size());
  for (const std::shared_ptr<const Term>& term : terms) previous.push_back(term.get());
  const Pipeline* const pipeline = component.get_pipeline();
  if (pipeline == nullptr) return std::get<BlendTerm>(component.term).fit(training, execution, previous).term;
  if (pipeline->community_link_method() != nullptr) return pipeline->fit_term(training, execution, previous);
  Pipeline knn(pipeline->graph, pipeline->predictor);
  const SimilarityGraph<AnyMeasure>* const similarity = pipeline->similarity();
  const bool may_be_reused = component.for_ranking && knn.predictor.side == Side::item;
  if (similarity != nullptr && knn.predictor.options.among == Among::graph && !may_be_reused) {
    const Side side = knn.predictor.side;
    const std::vector<Index> nodes = find_queried_nodes(component, side, training.ratings(), held_out);
    knn.graph =
        KnownLinks(scatter_rows(nodes, similarity->build_rows(training.profiles(), side, nodes, execution)));
  }
  return fit_knn_term(knn, training, execution, {}, false);
}

/// A validation split that holds out about `target_holdout_count` entries at any data size: one fold of
/// 5-fold cross-validation on a sample of the users if the data are large, up to all five folds if not.
class Validation {
 public:
  Validation(RatingMatrix ratings, std::uint64_t seed) : ratings_(std::move(ratings)), seed_(seed) {
    double fold_size = 0;
    for (Index user = 0; user < ratings_.users(); ++user) {
      if (can_hold_out(user)) fold_size += static_cast<double>(rows()[user].size()) / max_fold_count;
    }
    if (fold_size == 0) return;
    const double required_folds = target_holdout_count / fold_size;
    user_share_ = std::min(required_folds, 1.0);
    fold_count_ = static_cast<unsigned>(std::clamp<double>(std::round(required_folds), 1, max_fold_count));
  }

  /// 0 if no user has two entries.
  unsigned fold_count() const { return fold_count_; }

  /// The expected number of users with held-out entries, over all folds.
  double estimate_user_count() const {
    return std::min(user_share_ * ratings_.users() * fold_count_, target_holdout_count);
  }

  Trial fit_trial(unsigned fold, std::span<const Component> components, const BiasOptions& biases,
                  const Execution& execution) const {
    std::vector<bool> is_sampled(ratings_.users());
    Random random(seed_);
    for (Index user = 0; user < ratings_.users(); ++user) {
      is_sampled[user] = random.draw_uniform() < user_share_ && can_hold_out(user);
    }
    const auto is_held_out = [&](Index user, Entry entry) {
      return is_sampled[user] &&
             Random(seed_, std::uint64_t{user} << 32U | entry.index).draw_below(max_fold_count) == fold;
    };
    const RatingMatrix train(
        rows().filtered([&](Index user, Entry entry) { return !is_held_out(user, entry); }),
        ratings_.domain(), execution);
    Trial trial{Training(train, biases, execution), rows().filtered(is_held_out), {}};
    for (const Component& component : components) {
      const bool is_used = component.for_rating || component.for_ranking;
      trial.terms.push_back(is_used ? fit_trial_term(component, trial, execution) : nullptr);
      if (execution.memory_limit != 0) release_free_memory();
    }
    return trial;
  }

 private:
  static constexpr unsigned max_fold_count = 5;
  static constexpr double target_holdout_count = 50'000;

  const SparseRows& rows() const { return ratings_.seen(Side::user); }
  bool can_hold_out(Index user) const { return rows()[user].size() > 1; }

  RatingMatrix ratings_;
  std::uint64_t seed_;
  double user_share_ = 1;
  unsigned fold_count_ = 0;
};

}  // namespace cfcomm::detail
