#pragma once

#include <cstddef>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/row_loops.hpp>
#include <cfcomm/core/execution.hpp>
#include <cfcomm/core/row.hpp>

namespace cfcomm {

/// A sparse matrix in compressed sparse row (CSR) format. A stored 0 is an ordinary entry.
///
/// A matrix from `patch` shares the arrays of another one, and stores only the rows that differ. It builds
/// CSR arrays of its own, in O(entries), in the first call of `offsets`, `indices` or `values`.
class SparseRows {
 public:
  /// Constructs a matrix with no rows; `append` adds them.
  explicit SparseRows(Index columns = 0) : columns_(columns) {}

  /// Takes ownership of CSR arrays without validating them; call `check` on untrusted input.
  /// @param columns The number of columns.
  /// @param offsets The start of each row in the other two arrays, followed by their size.
  /// @param indices The column of each entry, strictly increasing within a row.
  /// @param values The value of each entry.
  SparseRows(Index columns, std::vector<Offset> offsets, std::vector<Index> indices,
             std::vector<float> values)
      : columns_(columns),
        offsets_(std::move(offsets)),
        indices_(std::move(indices)),
        values_(std::move(values)) {}

  /// Returns `base` with other rows, in O(their entries + rows / 64).
  /// @param base The matrix whose memory the result shares.
  /// @param row_count At least `base->rows()`. The additional rows are empty unless they are replaced.
  /// @param column_count At least `base->columns()`.
  /// @param replaced The ascending indices of the rows to replace.
  /// @param replacements A row for each of `replaced`.
  static SparseRows patch(const std::shared_ptr<const SparseRows>& base, Index row_count, Index column_count,
                          std::span<const Index> replaced = {}, std::vector<OwnedRow> replacements = {});

  /// Returns whether this is a result of `patch`.
  bool is_patched() const { return patch_ != nullptr; }
  /// Returns an equal matrix that shares no memory, in O(rows + entries).
  SparseRows flatten() const;

  /// Returns the number of rows.
  Index rows() const { return is_patched() ? count_patched_rows() : static_cast<Index>(offsets_.size() - 1); }
  /// Returns the number of columns.
  Index columns() const { return columns_; }
  /// Returns the number of stored entries.
  Offset entries() const { return is_patched() ? count_patched_entries() : indices_.size(); }

  /// Returns the `rows() + 1` row offsets.
  std::span<const Offset> offsets() const { return get_flat().offsets_; }
  /// Returns the column of every entry, in row-major order.
  std::span<const Index> indices() const { return get_flat().indices_; }
  /// Returns the value of every entry, in row-major order.
  std::span<const float> values() const { return get_flat().values_; }

  /// Returns a view of `row`, which must be less than `rows()`.
  Row operator[](Index row) const {
    if (is_patched()) [[unlikely]]
      return get_patched_row(row);
    const Offset begin = offsets_[row];
    const Offset size = offsets_[std::size_t{row} + 1] - begin;
    return {{indices_.data() + begin, size}, {values_.data() + begin, size}};
  }

  /// Reserves capacity for a total of `entry_count` entries.
  void reserve(Offset entry_count);

  /// Appends `row`, whose indices must be strictly increasing.
  void append(std::span<const Entry> row);

  /// Appends all rows of another `matrix`.
  /// @throws Error if its column count differs.
  void append_rows(const SparseRows& matrix);

  /// Concatenates the rows of `parts` in O(rows + entries), freeing each part once it is copied.
  /// @throws Error if a part does not have `columns` columns.
  static SparseRows join(std::vector<SparseRows> parts, Index columns,
                         const Execution& execution = {.threads = 1});

  /// Returns the transpose, in O(entries + columns).
  SparseRows transposed(const Execution& execution = {.threads = 1}) const;

  /// Returns a matrix of the same shape with the entries for which `keep(row, entry)` is true.
  template <class Predicate>
  SparseRows filtered(Predicate keep) const {
    SparseRows result(columns_);
    for (Index row = 0; row < rows(); ++row) {
      for (const Entry entry : (*this)[row]) {
        if (!keep(row, entry)) continue;
        result.indices_.push_back(entry.index);
        result.values_.push_back(entry.value);
      }
      result.offsets_.push_back(result.entries());
    }
    return result;
  }

  /// Validates the CSR invariants, in O(rows + entries).
  /// @throws Error if the offsets are inconsistent, or a row's indices are unsorted or out of range.
  void check() const;

  /// Compares the shapes and all entries.
  friend bool operator==(const SparseRows& a, const SparseRows& b) { return a.equals(b); }

 private:
  struct Patch;

  const SparseRows& get_flat() const { return is_patched() ? get_cached_flat() : *this; }
  // `pure` lets a loop over an ordinary matrix keep its pointers in registers.
  [[gnu::pure]] Row get_patched_row(Index row) const;
  [[gnu::pure]] Index count_patched_rows() const;
  [[gnu::pure]] Offset count_patched_entries() const;
  const SparseRows& get_cached_flat() const;
  bool equals(const SparseRows& other) const;

  Index columns_;
  std::vector<Offset> offsets_{0};
  std::vector<Index> indices_;
  std::vector<float> values_;
  std::shared_ptr<const Patch> patch_;  // if set, the arrays above are unused
};

namespace detail {

inline Row get_row_or_empty(const SparseRows& matrix, Index row) {
  return row < matrix.rows() ? matrix[row] : Row{};
}

}  // namespace detail
}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/sparse_rows-inl.hpp>
#endif
