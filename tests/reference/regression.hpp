#pragma once

#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/predict/interpolation/options.hpp>
#include <cfcomm/predict/item_weights/options.hpp>
#include <cfcomm/predict/training.hpp>

namespace reference {

using DenseMatrix = std::vector<std::vector<double>>;

/// Solves a positive definite system by Gauss-Jordan elimination.
inline std::vector<double> solve(DenseMatrix a, std::vector<double> b) {
  for (std::size_t pivot = 0; pivot < b.size(); ++pivot) {
    for (std::size_t row = 0; row < b.size(); ++row) {
      if (row == pivot) continue;
      const double factor = a[row][pivot] / a[pivot][pivot];
      for (std::size_t column = pivot; column < b.size(); ++column)
        a[row][column] -= factor * a[pivot][column];
      b[row] -= factor * b[pivot];
    }
  }
  for (std::size_t row = 0; row < b.size(); ++row) b[row] /= a[row][row];
  return b;
}

/// The amount that interpolation adds to the baseline of `node` and `target`, from an explicit kernel matrix.
inline double compute_interpolation(const cfcomm::Profiles& profiles, cfcomm::Side side,
                                    const cfcomm::InterpolationOptions& options, const cfcomm::Profile& node,
                                    const cfcomm::Profile& target) {
  using namespace cfcomm;
  const auto compute_residual = [&](Side row_side, const Profile& profile, Entry rating) {
    return rating.value - profiles.mean() - profile.summary.bias -
           profiles.biases().values[other(row_side)][rating.index];
  };
  const auto sum_squares = [&](const Profile& profile) {
    double sum = 0;
    for (const Entry rating : profile.rated) sum += std::pow(compute_residual(side, profile, rating), 2);
    return sum;
  };
  double variance = 0;
  for (Index index = 0; index < profiles.ratings().count(side); ++index)
    variance += sum_squares(profiles.get_profile(side, index));
  variance /= static_cast<double>(profiles.ratings().rated(side).entries());

  const auto compute_kernel = [&](const Profile& a, const Profile& b) {
    double dot = 0;
    double overlap = 0;
    for (const Entry a_entry : a.rated) {
      const auto b_value = b.rated.find(a_entry.index);
      if (!b_value || a_entry.index == target.index) continue;
      dot += compute_residual(side, a, a_entry) * compute_residual(side, b, {a_entry.index, *b_value});
      ++overlap;
    }
    if (overlap == 0) return 0.0;
    const double shrinkage = options.kernel.shrinkage * variance;
    return options.kernel.residual_share * dot /
               std::sqrt((sum_squares(a) + shrinkage) * (sum_squares(b) + shrinkage)) +
           (1 - options.kernel.residual_share) * overlap / std::sqrt(a.rated.size() * b.rated.size());
  };

  DenseMatrix system;
  std::vector<double> residuals;
  for (const Entry rating : target.rated) {
    std::vector<double>& row = system.emplace_back();
    for (const Index index : target.rated.indices)
      row.push_back(
          compute_kernel(profiles.get_profile(side, rating.index), profiles.get_profile(side, index)));
    row[residuals.size()] += options.ridge;
    residuals.push_back(compute_residual(other(side), target, rating));
  }
  const std::vector<double> weights = solve(system, residuals);
  double sum = 0;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const Index neighbour = target.rated.indices[i];
    if (neighbour != node.index)
      sum += compute_kernel(node, profiles.get_profile(side, neighbour)) * weights[i];
  }
  return sum;
}

/// The weight of each item in the ridge regression of `item` on all the others.
inline std::vector<double> regress_item(const cfcomm::Training& training,
                                        const cfcomm::ItemWeightOptions& options, cfcomm::Index item) {
  using namespace cfcomm;
  const Index items = training.ratings().items();
  double root_sum = 0;
  for (Index user = 0; user < training.ratings().users(); ++user)
    root_sum += std::sqrt(training.gains(Side::user, user).size());
  DenseMatrix system(items, std::vector<double>(items));
  std::vector<double> right_side(items);
  for (Index user = 0; user < training.ratings().users(); ++user) {
    const Row gains = training.gains(Side::user, user);
    for (const Entry a : gains) {
      if (a.index == item) continue;
      const double weighted =
          a.value * static_cast<double>(training.ratings().size()) / root_sum / std::sqrt(gains.size());
      for (const Entry b : gains)
        (b.index == item ? right_side[a.index] : system[a.index][b.index]) += weighted * b.value;
    }
  }
  for (Index i = 0; i < items; ++i) system[i][i] = system[i][i] / (1 - options.dropout) + options.ridge;
  return solve(system, right_side);
}

}  // namespace reference
