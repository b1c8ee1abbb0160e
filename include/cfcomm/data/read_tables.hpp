#pragma once

// Readers for the tables that accompany ratings. Each takes O(bytes), detects the layout, treats null and
// floating-point ids as `read_ratings` does, and throws the same errors.

#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/graph.hpp>
#include <cfcomm/data/ids.hpp>
#include <cfcomm/data/read_options.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm {

/// The result of `read_edges`.
struct EdgeList {
  IdMap<std::string> nodes{};  ///< The ids of all nodes that have an edge.
  std::vector<Edge> edges{};   ///< In input order, with duplicates and self-loops.
  SkippedRows skipped{};       ///< The rows with a null id or weight.
};

/// A text per id, such as a title or the name of a community.
struct Labels {
  IdMap<std::string> ids{};          ///< The ids that have a text.
  std::vector<std::string> texts{};  ///< By the index in `ids`.
  SkippedRows skipped{};             ///< The rows with a null id.

  /// The text of `id`, or `fallback` if it has none.
  std::string_view find(std::string_view id, std::string_view fallback = {}) const {
    const Index index = ids.find(id);
    return index == no_index ? fallback : texts[index];
  }
};

/// The result of `read_pairs_file`.
struct PairsFile {
  std::vector<std::pair<std::string, std::string>> pairs{};  ///< (user, item) in input order, with repeats.
  SkippedRows skipped{};                                     ///< The rows with a null id.
};

/// A list of ids that is either global or per user, such as a deny list.
struct IdList {
  std::vector<std::string> ids{};    ///< In input order, with repeats.
  std::vector<std::string> users{};  ///< The user to whom each id applies; empty for a global list.
  SkippedRows skipped{};             ///< The rows with a null id.
};

/// Reads (user, item) pairs in input order, with repeats. Further columns are ignored.
std::vector<std::pair<std::string, std::string>> read_pairs(const TextInput& input,
                                                            const ReadOptions& options = {});

/// As `read_pairs`, and also returns the number of skipped rows.
PairsFile read_pairs_file(const TextInput& input, const ReadOptions& options = {});

/// Reads a graph from an edge list, an adjacency list or a Matrix Market file. The default weight is 1. The
/// user, item and rating of `options.columns` select the source, target and weight.
EdgeList read_edges(const TextInput& input, const ReadOptions& options = {});

/// Reads rows of an id and its text. Further columns are ignored.
/// @throws Error If an id has two different texts.
Labels read_labels(const TextInput& input, const ReadOptions& options = {});

/// Reads one id per row, from the item column or else the first; the list may be empty. If the header or
/// `options.columns` gives both a user column and an item column, the list is per user.
/// @throws Error If several columns have no header and could be users and items.
IdList read_id_list(const TextInput& input, const ReadOptions& options = {});

/// The ids of a global `read_id_list`.
/// @throws Error If the list is per user.
std::vector<std::string> read_ids(const TextInput& input, const ReadOptions& options = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/read_tables-inl.hpp>
#endif
