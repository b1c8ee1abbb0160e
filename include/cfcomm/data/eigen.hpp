#pragma once

#include <algorithm>
#include <cmath>
#include <utility>

#include <Eigen/SparseCore>

#include <cfcomm/core/sparse_rows.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm {
namespace detail {

template <class Derived>
void accept_sparse(const Eigen::SparseMatrixBase<Derived>&);
template <class Derived>
void accept_dense(const Eigen::DenseBase<Derived>&);

template <class Derived>
void accept_compressed(const Eigen::SparseCompressedBase<Derived>&);

template <class Matrix>
concept EigenCompressed = requires(const Matrix& matrix) { detail::accept_compressed(matrix); };
template <class Matrix>
concept EigenSparse = requires(const Matrix& matrix) { detail::accept_sparse(matrix); };
template <class Matrix>
concept EigenDense = requires(const Matrix& matrix) { detail::accept_dense(matrix); };

}  // namespace detail

/// A sparse Eigen matrix, map or expression, with a row per user. A stored 0 is a rating.
template <detail::EigenSparse Matrix>
struct RatingsAdaptor<Matrix> {
  using UserId = Eigen::Index;  ///< The row number.
  using ItemId = Eigen::Index;  ///< The column number.

  /// Adds each stored entry. An expression is evaluated once; a matrix or map is not copied.
  static void read(const Matrix& matrix, auto& builder) {
    if constexpr (detail::EigenCompressed<Matrix>) {
      read_stored(matrix, builder);
    } else {
      read_stored(
          Eigen::SparseMatrix<typename Matrix::Scalar, Matrix::IsRowMajor ? Eigen::RowMajor : Eigen::ColMajor,
                              Eigen::Index>(matrix),
          builder);
    }
  }

 private:
  template <class Stored>
  static void read_stored(const Stored& matrix, auto& builder) {
    for (Eigen::Index outer = 0; outer < matrix.outerSize(); ++outer) {
      for (Eigen::InnerIterator<Stored> entry(matrix, outer); entry; ++entry)
        builder.add(entry.row(), entry.col(), entry.value());
    }
  }
};

/// A dense Eigen matrix, array, map or expression, with a row per user and NaN where there is no entry.
template <detail::EigenDense Matrix>
struct RatingsAdaptor<Matrix> {
  using UserId = Eigen::Index;  ///< The row number.
  using ItemId = Eigen::Index;  ///< The column number.

  /// Adds each cell that is not NaN. An expression is evaluated once; a matrix, map or block is not copied.
  static void read(const Matrix& matrix, auto& builder) {
    if constexpr ((Matrix::Flags & Eigen::DirectAccessBit) != 0) {
      read_stored(matrix, builder);
    } else {
      read_stored(matrix.eval(), builder);
    }
  }

 private:
  template <class Stored>
  static void read_stored(const Stored& matrix, auto& builder) {
    for (Eigen::Index outer = 0; outer < matrix.outerSize(); ++outer) {
      for (Eigen::Index inner = 0; inner < matrix.innerSize(); ++inner) {
        const auto [row, column] = Stored::IsRowMajor ? std::pair(outer, inner) : std::pair(inner, outer);
        const auto value = matrix(row, column);
        if (!std::isnan(static_cast<double>(value))) builder.add(row, column, value);
      }
    }
  }
};

/// Copies a graph, or `matrix.rated(side)`, to an Eigen sparse matrix in O(entries). Stored zeros are kept.
/// @throws Error If the index type of `Matrix` is too narrow.
template <class Matrix = Eigen::SparseMatrix<float, Eigen::RowMajor>>
Matrix to_eigen(const SparseRows& rows) {
  using Position = typename Matrix::StorageIndex;
  using Scalar = typename Matrix::Scalar;
  detail::require(
      std::in_range<Position>(std::max<Offset>({rows.entries(), rows.rows(), rows.columns()})),
      "to_eigen: {} rows, {} columns and {} entries exceed the matrix's StorageIndex; use a wider index type",
      rows.rows(), rows.columns(), rows.entries());
  Eigen::SparseMatrix<Scalar, Eigen::RowMajor, Position> matrix(rows.rows(), rows.columns());
  matrix.resizeNonZeros(static_cast<Eigen::Index>(rows.entries()));
  const auto copy = []<class To>(auto from, To* to) {
    for (const auto value : from) *to++ = static_cast<To>(value);
  };
  copy(rows.offsets(), matrix.outerIndexPtr());
  copy(rows.indices(), matrix.innerIndexPtr());
  copy(rows.values(), matrix.valuePtr());
  return matrix;
}

}  // namespace cfcomm
