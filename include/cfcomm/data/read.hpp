#pragma once

#include <optional>
#include <string>

#include <cfcomm/core/execution.hpp>
#include <cfcomm/data/ratings.hpp>
#include <cfcomm/data/read_options.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm {

/// The result of `read_ratings_file`.
struct RatingsFile {
  Ratings<std::string, std::string> ratings{};  ///< The contents of the file.
  Layout layout{};                              ///< The detected format, separator, header and columns.
  SkippedRows skipped{};              ///< The skipped rows by cause; `ratings.skipped()` is the sum.
  std::optional<Error> time_error{};  ///< Why the time column was ignored, if it was unreadable.
};

/// Reads ratings or implicit feedback from a table, an adjacency list or a Matrix Market file, in O(bytes).
///
/// Rows with a null id or value are skipped and counted. The times of a time column are kept.
/// @param input A path or a stream.
/// @param options Overrides for what is otherwise detected from the file.
/// @param execution Threads, progress and cancellation.
/// @throws Error If the input is unreadable, malformed or ambiguous. The error has the path, line and column,
///     and the option that resolves it if there is one.
/// @throws OptionError If `options` is invalid.
Ratings<std::string, std::string> read_ratings(const TextInput& input, const ReadOptions& options = {},
                                               const Execution& execution = {});

/// As `read_ratings`, and also returns the layout and what was skipped or ignored.
RatingsFile read_ratings_file(const TextInput& input, const ReadOptions& options = {},
                              const Execution& execution = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/read-inl.hpp>
#endif
