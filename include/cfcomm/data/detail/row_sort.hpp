#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/radix_sort.hpp>
#include <cfcomm/data/detail/duplicate_merger.hpp>
#include <cfcomm/data/detail/triplets.hpp>

// Groups the input rows of each (user, item) pair, in O(rows + users). A counting sort by user is the only
// pass that writes memory at random, and only if the input is not grouped by user. Each user's entries are
// then sorted in cache.
namespace cfcomm::detail {

/// Stably sorts the entries of one user by item, and holds the scratch memory for it.
class UserEntrySorter {
 public:
  explicit UserEntrySorter(Index item_count) : item_mask_((Key{1} << std::bit_width(item_count)) - 1) {}

  void sort_entries(CsrWithDuplicates& rows, std::size_t user) {
    const Offset begin = rows.offsets[user];
    const std::span items(rows.indices.data() + begin, rows.offsets[user + 1] - begin);
    const auto run_end = std::ranges::is_sorted_until(items);
    if (run_end == items.end()) return;
    require(items.size() <= no_index, "ratings: a user has {} rows, expected at most {}", items.size(),
            no_index);

    keys_ = {ensure_size(key_storage_, 2 * items.size()), items.size()};
    spare_keys_ = {keys_.data() + items.size(), items.size()};
    for (std::size_t i = 0; i < items.size(); ++i) keys_[i] = Key{items[i]} << position_bits | i;
    if (items.size() < min_radix_sort_size) {
      std::ranges::sort(keys_);
    } else if (std::is_sorted(run_end, items.end())) {  // such as two concatenated files
      const auto middle = keys_.begin() + (run_end - items.begin());
      std::merge(keys_.begin(), middle, middle, keys_.end(), spare_keys_.begin());
      std::swap(keys_, spare_keys_);
    } else {
      radix_sort(keys_, spare_keys_, item_mask_, [](Key key) { return key >> position_bits; });
    }
    for (std::size_t i = 0; i < items.size(); ++i) items[i] = static_cast<Index>(keys_[i] >> position_bits);
    permute(rows.values.data() + begin, values_);
    if (!rows.times.empty()) permute(rows.times.data() + begin, times_);
  }

 private:
  using Key = std::uint64_t;  // an item, then its position among the user's entries

  static constexpr int position_bits = 32;
  static constexpr std::size_t min_radix_sort_size = 32;

  template <class T>
  void permute(T* elements, std::vector<T>& copy) const {
    copy.assign(elements, elements + keys_.size());
    for (const Key key : keys_) *elements++ = copy[static_cast<Index>(key)];
  }

  Key item_mask_;
  std::vector<Key> key_storage_;
  std::span<Key> keys_;
  std::span<Key> spare_keys_;
  std::vector<float> values_;
  std::vector<double> times_;
};

/// Stably sorts by user.
inline CsrWithDuplicates group_by_user(std::span<const Batch> batches, Index user_count,
                                       const Execution& execution) {
  const bool has_times =
      std::ranges::any_of(batches, [](const Batch& batch) { return !batch.times.empty(); });
  CsrWithDuplicates rows(count_rows(batches), has_times, execution);
  // `times` is the output array of the times, or an empty pack.
  const auto sort_rows = [&](auto*... times) {
    const auto enumerate = [&](InputPartition partition, auto emit) {
      const auto [begin, end] = partition.get_range(batches.size());
      for (const Batch& batch : batches.subspan(begin, end - begin)) {
        for (std::size_t i = 0; const auto [user, item, value] : batch.triplets) {
          if constexpr (sizeof...(times) == 0) {
            emit(user, item, value);
          } else {
            emit(user, item, value, batch.times.empty() ? 0 : batch.times[i++]);
          }
        }
      }
    };
    return counting_sort(rows.indices.size(), user_count, execution, enumerate, rows.indices.data(),
                         rows.values.data(), times...);
  };
  rows.offsets = has_times ? sort_rows(rows.times.data()) : sort_rows();
  return rows;
}

/// Stably sorts by user and item.
inline CsrWithDuplicates sort_into_rows(std::vector<Batch> batches, BySide<Index> counts,
                                        const Execution& execution) {
  CsrWithDuplicates rows = group_by_user(batches, counts.user, execution);
  batches.clear();
  PerWorker<UserEntrySorter> sorters(execution);
  const std::size_t grain = 1 + min_steps_per_thread * counts.user / (rows.indices.size() + 1);
  parallel_for(execution, {.count = counts.user, .grain = grain}, [&](Chunk users) {
    UserEntrySorter& sorter = sorters.get(users.worker, counts.item);
    for (std::size_t user = users.begin; user < users.end; ++user) sorter.sort_entries(rows, user);
  });
  return rows;
}

inline CsrWithDuplicates sort_into_rows(Batch rows, BySide<Index> counts, const Execution& execution) {
  std::vector<Batch> batches;
  batches.push_back(std::move(rows));
  return sort_into_rows(std::move(batches), counts, execution);
}

}  // namespace cfcomm::detail
