#pragma once

#include <algorithm>
#include <numeric>
#include <span>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/predict/interpolation/detail/profile_kernel.hpp>

namespace cfcomm::detail {

/// Solves (K_JJ + ridge I) α = e for one target by stochastic dual coordinate ascent (Shalev-Shwartz and
/// Zhang, 2013). It maintains the primal vector Σ α_j profile_j instead of K_JJ, so a pass costs the summed
/// lengths of the profiles in J. In random order, convergence does not depend on the largest eigenvalue of K.
class Interpolator {
 public:
  /// The target's own column is excluded from K, since it would leak e into the kernel. `target` is
  /// `no_index` for a fold-in profile.
  void solve(const ProfileKernel& kernel, const InterpolationOptions& options, Index target, Row residuals,
             std::span<float> weights) {
    const SparseRows& profiles = kernel.residuals(kernel.side());
    const auto ridge = static_cast<float>(options.ridge);
    primal_.reset(profiles.columns());
    std::fill(weights.begin(), weights.end(), 0.0F);
    order_.resize(residuals.size());
    std::iota(order_.begin(), order_.end(), Index{0});
    Random random(0);

    for (unsigned pass = 0; pass < options.passes; ++pass) {
      random.shuffle(order_);
      for (const Index i : order_) {
        const auto [node, residual] = residuals[i];
        const Row profile = profiles[node];
        const Lanes scale = kernel.scale(node);
        float diagonal = kernel.diagonal(node);
        if (target != no_index) {
          primal_[target] = Lanes{};
          diagonal = std::max(0.0F, diagonal - sum_lanes(scale * scale * Lanes{residual * residual, 1}));
        }
        const float gradient = residual - sum_lanes(scale * primal_.dot(profile)) - ridge * weights[i];
        const float step = gradient / (diagonal + ridge);
        weights[i] += step;
        if (pass == 0) {
          primal_.add(profile, scale * step);
        } else {
          primal_.add_untracked(profile, scale * step);
        }
      }
    }
  }

 private:
  ProfileSum primal_;
  std::vector<Index> order_;
};

}  // namespace cfcomm::detail
