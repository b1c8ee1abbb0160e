#pragma once

#include <iosfwd>
#include <string>
#include <string_view>

#include <cfcomm/core/detail/function_ref.hpp>
#include <cfcomm/data/ratings.hpp>

namespace cfcomm {

/// Formats `text` as one field of a table: in quotes if it contains `separator`, a quote or a line break, or
/// starts with a byte-order mark, and otherwise unchanged.
std::string quoted_field(std::string_view text, char separator = '\t');

/// The format of `write_ratings`.
struct WriteOptions {
  char separator = '\t';  ///< A tab, comma, semicolon or pipe.
  bool header = true;     ///< Whether to write a row of column names.
  bool times = true;      ///< Whether to write the events with their times, if the ratings have times.
};

namespace detail {

using IdFormatter = FunctionRef<std::string(Index)>;

void write_matrix(std::ostream& stream, const RatingMatrix& matrix, IdFormatter format_user,
                  IdFormatter format_item, const WriteOptions& options);

}  // namespace detail

/// Writes a table that `read_ratings` reads back exactly, ordered by user, item and time. O(events).
///
/// With times there is one row per event, and otherwise one per entry. An unrated entry is written as "nan",
/// which `{.unrated = cfcomm::unrated}` reads back; an outlier is written with its input value.
/// @throws Error If an id is empty or has spaces at its ends.
/// @throws Error With `ErrorCode::io_error` if `stream` fails.
/// @throws OptionError If `options.separator` is not supported.
template <class User, class Item>
void write_ratings(std::ostream& stream, const Ratings<User, Item>& ratings,
                   const WriteOptions& options = {}) {
  detail::write_matrix(
      stream, ratings.matrix(),
      [&](Index user) { return std::string(IdTraits<User>::text(ratings.users()[user])); },
      [&](Index item) { return std::string(IdTraits<Item>::text(ratings.items()[item])); }, options);
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/write-inl.hpp>
#endif
