#pragma once

#include <optional>
#include <vector>

#include <cfcomm/data/detail/triplets.hpp>
#include <cfcomm/data/rating_matrix.hpp>

// Versions of a `RatingMatrix` that share the rows of all unchanged users and items.
namespace cfcomm::detail {

/// The complete input of some users.
struct UserRows {
  BySide<Index> counts;      ///< The numbers of users and items of the matrix that is to contain them.
  std::vector<Index> users;  ///< Ascending.
  Batch rows{};              ///< Converted to the matrix's domain. A row's user is a position in `users`.
};

/// The events of `users` in `matrix`, or their entries if it has no times. A new user has none.
UserRows collect_user_rows(const RatingMatrix& matrix, std::vector<Index> users, BySide<Index> counts);

struct PatchedMatrix {
  RatingMatrix matrix;
  BySide<std::vector<Index>> changed;  ///< The ascending indices of the rows that were replaced.
};

struct MatrixPatcher {
  /// `old` with the input of some users replaced, in O(their events + the entries of the changed items).
  /// Empty if that would remove an entry, skip a new user or item, or change the range of the values other
  /// than by raising the largest count.
  static std::optional<PatchedMatrix> replace_users(const RatingMatrix& old, UserRows input,
                                                    const Execution& execution);
};

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/matrix_patch-inl.hpp>
#endif
