#pragma once

#include <cstddef>
#include <cstdint>
#include <vector>

#include <cfcomm/core/detail/quickselect.hpp>
#include <cfcomm/core/detail/top_k.hpp>

namespace cfcomm::detail {

/// Selects the same entries as `keep_top_k`, but keeps their order, so a sorted row needs no second sort.
class RowTruncator {
 public:
  /// Keeps the `count` largest values of `row`, whose indices are distinct. Ties go to the lower index.
  void truncate(std::vector<Entry>& row, std::size_t count) {
    if (row.size() <= count) return;
    if (count == 0) return row.clear();
    keys_.resize(row.size());
    for (std::size_t i = 0; i < row.size(); ++i) keys_[i] = make_ranking_key(row[i]);
    const std::uint64_t threshold = find_nth_largest(keys_, count, scratch_);
    for (std::size_t i = 0, size = 0; i < row.size(); ++i) {
      row[size] = row[i];
      size += static_cast<std::size_t>(keys_[i] >= threshold);
    }
    row.resize(count);
  }

 private:
  std::vector<std::uint64_t> keys_;
  std::vector<std::uint64_t> scratch_;
};

}  // namespace cfcomm::detail
