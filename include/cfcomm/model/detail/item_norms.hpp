#pragma once

#include <cmath>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/model/detail/fixed_point.hpp>
#include <cfcomm/predict/training.hpp>
#include <cfcomm/similarity/detail/weighted_gain_cosine.hpp>

namespace cfcomm::detail {

inline double get_user_weight(const Training& training, Index user) {
  const double root = get_column_weight<WeightedGainCosine>(training.ratings().seen(Side::user)[user].size());
  return root * root;
}

/// The norm of each item's gains under `WeightedGainCosine`.
class ItemNorms {
 public:
  /// O(entries).
  explicit ItemNorms(const Training& snapshot) {
    std::vector<double> norms(snapshot.ratings().items());
    for (Index user = 0; user < snapshot.ratings().users(); ++user)
      for_each_square(snapshot, user, [&](Index item, double square) { norms[item] += square; });
    for (double& norm : norms) norm = std::sqrt(norm);
    snapshot_norms_ = std::make_shared<const std::vector<double>>(std::move(norms));
  }

  /// The norms of `training`, a version of `old_training` in which a patch has changed `users`.
  ItemNorms(const ItemNorms& old, const Training& old_training, const Training& training,
            std::span<const Index> users)
      : snapshot_norms_(old.snapshot_norms_),
        changes_(copy_large_vector(old.changes_, training.ratings().items())) {
    for (const Index user : users) {
      for_each_square(training, user,
                      [&](Index item, double square) { changes_[item] += to_fixed_point(square); });
      if (user >= old_training.ratings().users()) continue;
      for_each_square(old_training, user,
                      [&](Index item, double square) { changes_[item] -= to_fixed_point(square); });
    }
  }

  double operator[](Index item) const {
    const double norm = item < snapshot_norms_->size() ? (*snapshot_norms_)[item] : 0;
    return changes_.empty() || changes_[item] == 0 ? norm
                                                   : std::sqrt(add_fixed_point(norm * norm, changes_[item]));
  }

 private:
  template <class Visit>
  static void for_each_square(const Training& training, Index user, Visit visit) {
    const double weight = get_user_weight(training, user);
    for (const auto [item, gain] : training.gains(Side::user, user)) visit(item, weight * gain * gain);
  }

  std::shared_ptr<const std::vector<double>> snapshot_norms_;
  std::vector<FixedPoint> changes_;  // of the squared norms; empty without patches
};

}  // namespace cfcomm::detail
