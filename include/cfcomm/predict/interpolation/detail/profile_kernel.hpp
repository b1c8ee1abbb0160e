#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/profiles.hpp>
#include <cfcomm/predict/interpolation/detail/profile_sum.hpp>
#include <cfcomm/predict/interpolation/options.hpp>

namespace cfcomm::detail {

/// K(a, b) = Σ over both lanes of scale(a) scale(b) Σ_c a_c b_c, between the nodes of one side. It is the
/// Gram matrix of their profiles, so it is positive semidefinite under any truncation of those.
class ProfileKernel {
 public:
  ProfileKernel(Profiles profiles, Side side, const KernelOptions& options, const Execution& execution)
      : profiles_(std::move(profiles)),
        side_(side),
        options_(options),
        residual_rms_(compute_residual_rms()) {
    std::vector<Entry> entries;
    const auto truncate_rows = [&](const SparseRows& rows, Side row_side, bool holds_ratings) {
      SparseRows truncated(rows.columns());
      truncated.reserve(rows.entries());
      for (Index row = 0; row < rows.rows(); ++row) {
        execution.check_stop();
        truncate_row(rows[row], row_side, entries);
        if (holds_ratings) convert_to_residuals(row_side, profiles_.summaries(row_side)[row].bias, entries);
        truncated.append(entries);
      }
      return truncated;
    };
    residuals_.item =
        truncate_rows(truncate_rows(profiles_.ratings().rated(Side::user), Side::user, true).transposed(),
                      Side::item, false);
    residuals_.user = residuals_.item.transposed();
    scales_.reserve(size());
    diagonal_.reserve(size());
    for (Index node = 0; node < size(); ++node) {
      const Row row = residuals_[side][node];
      const Lanes scale = scales_.emplace_back(compute_scale(row));
      const Lanes squared_norms{static_cast<float>(sum_squares(row)), static_cast<float>(row.size())};
      diagonal_.push_back(sum_lanes(scale * scale * squared_norms));
    }
  }

  const Profiles& profiles() const { return profiles_; }
  Side side() const { return side_; }
  Index size() const { return residuals_[side_].rows(); }
  /// The root mean square of the bias model's residuals, and the unit of all stored residuals.
  double residual_rms() const { return residual_rms_; }
  const SparseRows& residuals(Side row_side) const { return residuals_[row_side]; }
  Lanes scale(Index node) const { return scales_[node]; }
  /// K(node, node).
  float diagonal(Index node) const { return diagonal_[node]; }

  /// For a loop that is about to read the profile of `nodes[0]`: prefetches those of the following nodes.
  [[gnu::always_inline]] void prefetch_profiles(std::span<const Index> nodes) const {
    constexpr std::size_t offset_distance = 6;
    constexpr std::size_t entry_distance = 2;
    constexpr Index max_prefetched_entries = 64;
    constexpr Index entries_per_line = 16;
    const SparseRows& rows = residuals_[side_];
    if (nodes.size() > offset_distance) __builtin_prefetch(&rows.offsets()[nodes[offset_distance]]);
    if (nodes.size() <= entry_distance) return;
    __builtin_prefetch(&scales_[nodes[entry_distance]]);
    const Row row = rows[nodes[entry_distance]];
    for (Index entry = 0; entry < std::min(row.size(), max_prefetched_entries); entry += entries_per_line) {
      __builtin_prefetch(&row.indices[entry]);
      __builtin_prefetch(&row.values[entry]);
    }
  }

  /// The residuals of any profile. Those of a fold-in profile are computed into `storage`.
  Row get_residuals(Side row_side, const Profile& profile, OwnedRow& storage,
                    std::vector<Entry>& buffer) const {
    if (profile.index != no_index) return residuals_[row_side][profile.index];
    truncate_row(profile.rated, row_side, buffer);
    convert_to_residuals(row_side, profile.summary.bias, buffer);
    storage.assign(buffer);
    return storage.view();
  }

  /// For each lane, the square root of its weight in the kernel divided by the profile's norm.
  Lanes compute_scale(Row residuals) const {
    const auto compute_lane = [](double weight, double squared_norm) {
      constexpr double min_squared_norm = 1e-12;
      return squared_norm > min_squared_norm ? static_cast<float>(std::sqrt(weight / squared_norm)) : 0;
    };
    return Lanes{compute_lane(options_.residual_share, sum_squares(residuals) + options_.shrinkage),
                 compute_lane(1 - options_.residual_share, residuals.size())};
  }

 private:
  static double sum_squares(Row residuals) {
    double sum = 0;
    for (const double value : residuals.values) sum += value * value;
    return sum;
  }

  double compute_residual(Side row_side, double row_bias, Entry rating) const {
    return rating.value - profiles_.mean() - row_bias -
           profiles_.biases().values[other(row_side)][rating.index];
  }

  double compute_residual_rms() const {
    const SparseRows& rows = profiles_.ratings().rated(Side::user);
    double sum = 0;
    for (Index user = 0; user < rows.rows(); ++user) {
      for (const Entry rating : rows[user]) {
        sum += std::pow(compute_residual(Side::user, profiles_.biases().values.user[user], rating), 2);
      }
    }
    return sum > 0 ? std::sqrt(sum / static_cast<double>(rows.entries())) : 1;
  }

  void convert_to_residuals(Side row_side, double row_bias, std::vector<Entry>& ratings) const {
    constexpr double max_residual =
        1e6;  // a visitor's ratings can be unbounded, and squares must fit a float
    for (Entry& rating : ratings) {
      const double residual = compute_residual(row_side, row_bias, rating) / residual_rms_;
      rating.value = static_cast<float>(std::clamp(residual, -max_residual, max_residual));
    }
  }

  /// Sets `output` to the `max_profile` entries of `row` whose columns have the most ratings.
  void truncate_row(Row row, Side row_side, std::vector<Entry>& output) const {
    output.clear();
    if (row.size() <= options_.max_profile) {
      for (const Entry entry : row) output.push_back(entry);
      return;
    }
    const std::span<const Summary> columns = profiles_.summaries(other(row_side));
    for (Index i = 0; i < row.size(); ++i)
      output.push_back({i, static_cast<float>(columns[row.indices[i]].rated)});
    keep_top_k(output, options_.max_profile);
    sort_by_index(output);
    for (Entry& entry : output) entry = row[entry.index];
  }

  Profiles profiles_;
  Side side_;
  KernelOptions options_;
  double residual_rms_;
  BySide<SparseRows> residuals_{SparseRows(), SparseRows()};
  std::vector<Lanes> scales_;
  std::vector<float> diagonal_;
};

}  // namespace cfcomm::detail
