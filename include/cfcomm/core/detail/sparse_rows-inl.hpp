#pragma once

#include <algorithm>
#include <cstddef>
#include <functional>
#include <mutex>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/lazy.hpp>
#include <cfcomm/core/detail/overlay.hpp>
#include <cfcomm/core/sparse_rows.hpp>

namespace cfcomm {

struct SparseRows::Patch {
  std::shared_ptr<const SparseRows> base;  // not patched
  detail::Overlay<OwnedRow> replacements;
  Index row_count = 0;
  Offset entry_count = 0;
  detail::Lazy<SparseRows> flat;
};

CFCOMM_INLINE SparseRows SparseRows::patch(const std::shared_ptr<const SparseRows>& base, Index row_count,
                                           Index column_count, std::span<const Index> replaced,
                                           std::vector<OwnedRow> replacements) {
  auto patch = std::make_shared<Patch>();
  patch->row_count = row_count;
  patch->entry_count = base->entries();
  for (std::size_t i = 0; i < replaced.size(); ++i) {
    patch->entry_count += replacements[i].indices.size();
    patch->entry_count -= detail::get_row_or_empty(*base, replaced[i]).size();
  }
  const Patch* const previous = base->patch_.get();
  patch->replacements =
      (previous != nullptr ? previous : patch.get())->replacements.assign(replaced, std::move(replacements));
  patch->base = previous != nullptr ? previous->base : base;
  SparseRows result(column_count);
  result.patch_ = std::move(patch);
  return result;
}

CFCOMM_INLINE Row SparseRows::get_patched_row(Index row) const {
  if (const OwnedRow* const replacement = patch_->replacements.find(row)) return replacement->view();
  return detail::get_row_or_empty(*patch_->base, row);
}

CFCOMM_INLINE Index SparseRows::count_patched_rows() const { return patch_->row_count; }
CFCOMM_INLINE Offset SparseRows::count_patched_entries() const { return patch_->entry_count; }

CFCOMM_INLINE const SparseRows& SparseRows::get_cached_flat() const {
  return patch_->flat.get([&] { return flatten(); });
}

CFCOMM_INLINE SparseRows SparseRows::flatten() const {
  SparseRows result(columns_);
  result.reserve(entries());
  for (Index row = 0; row < rows(); ++row) {
    const auto [indices, values] = (*this)[row];
    result.indices_.insert(result.indices_.end(), indices.begin(), indices.end());
    result.values_.insert(result.values_.end(), values.begin(), values.end());
    result.offsets_.push_back(result.indices_.size());
  }
  return result;
}

CFCOMM_INLINE bool SparseRows::equals(const SparseRows& other) const {
  if (rows() != other.rows() || columns() != other.columns() || entries() != other.entries()) return false;
  for (Index row = 0; row < rows(); ++row) {
    const Row a = (*this)[row];
    const Row b = other[row];
    if (!std::ranges::equal(a.indices, b.indices) || !std::ranges::equal(a.values, b.values)) return false;
  }
  return true;
}

CFCOMM_INLINE void SparseRows::reserve(Offset entry_count) {
  detail::reserve_large(indices_, entry_count);
  detail::reserve_large(values_, entry_count);
}

CFCOMM_INLINE void SparseRows::append(std::span<const Entry> row) {
  if (is_patched()) *this = flatten();
  const std::size_t start = indices_.size();
  indices_.resize(start + row.size());
  values_.resize(start + row.size());
  for (std::size_t i = 0; i < row.size(); ++i) {
    indices_[start + i] = row[i].index;
    values_[start + i] = row[i].value;
  }
  offsets_.push_back(indices_.size());
}

CFCOMM_INLINE void SparseRows::append_rows(const SparseRows& matrix) {
  detail::require(matrix.columns() == columns_, "SparseRows::append_rows: matrix has {} columns, expected {}",
                  matrix.columns(), columns_);
  if (is_patched()) *this = flatten();
  const Offset start = indices_.size();
  indices_.insert(indices_.end(), matrix.indices().begin(), matrix.indices().end());
  values_.insert(values_.end(), matrix.values().begin(), matrix.values().end());
  for (const Offset end : matrix.offsets().subspan(1)) offsets_.push_back(start + end);
}

CFCOMM_INLINE SparseRows SparseRows::join(std::vector<SparseRows> parts, Index columns,
                                          const Execution& execution) {
  if (parts.size() == 1 && parts[0].columns() == columns) return std::move(parts[0]);
  SparseRows result(columns);
  for (SparseRows& part : parts) {
    if (part.is_patched()) part = part.flatten();
    detail::require(part.columns() == columns, "SparseRows::join: a part has {} columns, expected {}",
                    part.columns(), columns);
    const Offset start = result.offsets_.back();
    for (const Offset end : part.offsets().subspan(1)) result.offsets_.push_back(start + end);
  }
  result.reserve(result.offsets_.back());
  const auto concatenate_arrays = [&](auto array) {
    for (SparseRows& part : parts) {
      execution.check_stop();
      const auto source = std::move(part.*array);
      (result.*array).insert((result.*array).end(), source.begin(), source.end());
    }
  };
  detail::parallel_invoke(
      execution, result.offsets_.back(), [&] { concatenate_arrays(&SparseRows::indices_); },
      [&] { concatenate_arrays(&SparseRows::values_); });
  constexpr Offset min_released_entry_count = Offset{1} << 21U;
  if (result.entries() >= min_released_entry_count) detail::release_free_memory();
  return result;
}

CFCOMM_INLINE SparseRows SparseRows::transposed(const Execution& execution) const {
  if (is_patched()) return flatten().transposed(execution);
  std::vector<Index> indices;
  std::vector<float> values;
  detail::allocate_entries(indices, values, entries(), execution);
  std::vector<Offset> offsets = detail::counting_sort(
      entries(), columns_, execution,
      [&](detail::InputPartition partition, auto emit) {
        partition.for_each_entry(offsets_, [&](Index row, Offset i) { emit(indices_[i], row, values_[i]); });
      },
      indices.data(), values.data());
  return {rows(), std::move(offsets), std::move(indices), std::move(values)};
}

CFCOMM_INLINE void SparseRows::check() const {
  if (is_patched()) return flatten().check();
  detail::require(
      !offsets_.empty() && offsets_.size() <= no_index && offsets_.front() == 0 &&
          offsets_.back() == indices_.size() && values_.size() == indices_.size() &&
          std::is_sorted(offsets_.begin(), offsets_.end()),
      "row offsets must be non-decreasing from 0 to the entry count, got {} indices and {} values",
      indices_.size(), values_.size());
  for (Index row = 0; row < rows(); ++row) {
    const std::span<const Index> indices = (*this)[row].indices;
    detail::require(
        std::adjacent_find(indices.begin(), indices.end(), std::greater_equal()) == indices.end() &&
            (indices.empty() || indices.back() < columns_),
        "the indices of row {} must be strictly increasing and below {}", row, columns_);
  }
}

namespace detail {

CFCOMM_INLINE void allocate_entries(std::vector<Index>& indices, std::vector<float>& values,
                                    Offset entry_count, const Execution& execution) {
  parallel_invoke(
      execution, entry_count, [&] { indices = make_large_vector<Index>(entry_count); },
      [&] { values = make_large_vector<float>(entry_count); });
}

CFCOMM_INLINE std::size_t compute_rows_per_chunk(const SparseRows& rows, Offset entries_per_chunk) {
  return std::max<Offset>(1, entries_per_chunk / (1 + rows.entries() / std::max(rows.rows(), 1U)));
}

CFCOMM_INLINE Loop make_row_loop(const SparseRows& rows) {
  return {.count = rows.rows(), .grain = compute_rows_per_chunk(rows)};
}

inline SparseRows build_chunk_rows(Chunk chunk, Index column_count, RowFiller fill_row) {
  SparseRows rows(column_count);
  std::vector<Entry> entries;
  for (std::size_t row = chunk.begin; row < chunk.end; ++row) {
    entries.clear();
    fill_row(chunk.worker, static_cast<Index>(row), entries);
    rows.append(entries);
  }
  return rows;
}

CFCOMM_INLINE SparseRows build_rows(const Execution& execution, const Loop& loop, Index column_count,
                                    RowFiller fill_row) {
  std::vector<SparseRows> parts((loop.count + loop.grain - 1) / loop.grain);
  parallel_for(execution, loop, [&](Chunk chunk) {
    const SparseRows part = build_chunk_rows(chunk, column_count, fill_row);
    parts[chunk.begin / loop.grain] = part;  // a copy has no spare capacity
  });
  return SparseRows::join(std::move(parts), column_count, execution);
}

CFCOMM_INLINE SparseRows build_reserved_rows(const Execution& execution, const Loop& loop, Index column_count,
                                             Offset capacity, RowFiller fill_row) {
  SparseRows result(column_count);
  result.reserve(capacity);
  std::vector<SparseRows> pending((loop.count + loop.grain - 1) / loop.grain);
  std::mutex mutex;
  parallel_for(execution, loop, [&](Chunk chunk) {
    SparseRows part = build_chunk_rows(chunk, column_count, fill_row);
    const std::scoped_lock lock(mutex);
    pending[chunk.begin / loop.grain] = std::move(part);
    while (result.rows() < loop.count && pending[result.rows() / loop.grain].rows() > 0)
      result.append_rows(std::exchange(pending[result.rows() / loop.grain], SparseRows()));
  });
  return result;
}

CFCOMM_INLINE SparseRows build_sized_rows(const Execution& execution, const Loop& loop, Index column_count,
                                          FunctionRef<Offset(Index)> count_entries,
                                          FunctionRef<void(unsigned, Index, RowWriter)> write_row) {
  std::vector<Offset> offsets(loop.count + 1);
  parallel_for(execution, loop, [&](Chunk chunk) {
    for (std::size_t row = chunk.begin; row < chunk.end; ++row)
      offsets[row + 1] = count_entries(static_cast<Index>(row));
  });
  std::partial_sum(offsets.begin(), offsets.end(), offsets.begin());
  std::vector<Index> indices;
  std::vector<float> values;
  allocate_entries(indices, values, offsets.back(), execution);
  parallel_for(execution, loop, [&](Chunk chunk) {
    for (auto row = static_cast<Index>(chunk.begin); row < chunk.end; ++row)
      write_row(chunk.worker, row, {indices.data() + offsets[row], values.data() + offsets[row]});
  });
  return {column_count, std::move(offsets), std::move(indices), std::move(values)};
}

}  // namespace detail
}  // namespace cfcomm
