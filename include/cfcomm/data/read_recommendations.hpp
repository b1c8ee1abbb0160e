#pragma once

#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/read_options.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm {

/// The result of `read_recommendations`.
struct RecommendationsFile {
  /// Each user with their items, best first, in ascending order of user id.
  std::vector<std::pair<std::string, std::vector<std::string>>> lists{};
  SkippedRows skipped{};  ///< The rows with a null id.
};

/// Reads top-N lists with a row per user and item, such as the output of `cfcomm recommend`, in O(n log n)
/// for n rows. A list is in ascending order of the column "rank" or "position"; otherwise in descending order
/// of the column "score", "prediction" or "rating"; otherwise, and for ties, in row order.
/// @throws Error As `read_pairs` does; if a rank or a score is not a number; or with
/// `ErrorCode::ambiguous_input` if a table has further columns but no header.
RecommendationsFile read_recommendations(const TextInput& input, const ReadOptions& options = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/read_recommendations-inl.hpp>
#endif
