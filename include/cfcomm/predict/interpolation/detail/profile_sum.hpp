#pragma once

#include <algorithm>
#include <cstddef>
#include <vector>

#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/core/row.hpp>

namespace cfcomm::detail {

/// A two-lane vector with one lane per cosine of the kernel: residuals, then binary indicators.
using Lanes = Vector<float, 2 * sizeof(float)>;

inline float sum_lanes(Lanes lanes) { return lanes[0] + lanes[1]; }

/// A dense weighted sum of profiles, in which each entry is the vector (residual, 1).
class ProfileSum {
 public:
  /// Sets `size` sums to 0, in O(entries added since the last reset).
  void reset(Index size) {
    if (added_count_ >= sums_.size()) {
      std::fill(sums_.begin(), sums_.end(), Lanes{});
    } else {
      for (const Index index : written_indices_) sums_[index] = Lanes{};
    }
    written_indices_.clear();
    added_count_ = 0;
    if (sums_.size() < size) sums_.resize(size);
  }

  void add(Row row, Lanes weight) {
    if (added_count_ + row.size() < sums_.size())
      written_indices_.insert(written_indices_.end(), row.indices.begin(), row.indices.end());
    added_count_ += row.size();
    add_untracked(row, weight);
  }

  /// As `add`, without recording the indices; `row` must have been added since the last reset.
  void add_untracked(Row row, Lanes weight) {
    Lanes* const sums = sums_.data();
    for (const auto [index, residual] : row) sums[index] += weight * Lanes{residual, 1};
  }

  Lanes dot(Row row) const {
    const auto product = [&](std::size_t i) { return sums_[row.indices[i]] * Lanes{row.values[i], 1}; };
    Lanes total{};
    std::size_t i = 0;
    for (; i + 4 <= row.size(); i += 4) {  // pairwise summation shortens the dependency chain
      total += (product(i) + product(i + 1)) + (product(i + 2) + product(i + 3));
    }
    for (; i < row.size(); ++i) total += product(i);
    return total;
  }

  Lanes& operator[](Index index) { return sums_[index]; }
  const Lanes& operator[](Index index) const { return sums_[index]; }

 private:
  std::vector<Lanes> sums_;
  std::vector<Index> written_indices_;
  std::size_t added_count_ = 0;
};

}  // namespace cfcomm::detail
