#pragma once

#include <optional>
#include <string>
#include <string_view>

#include <cfcomm/data/attributes.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/data/read_recommendations.hpp>
#include <cfcomm/data/read_tables.hpp>

#include "context.hpp"
#include "text_types.hpp"

namespace cfcomm::cli {

/// Parses the value of `--separator`.
std::string parse_separator(std::string_view text);
/// The name of the input file `path` in messages.
std::string get_input_name(const std::string& path);
/// Opens `path`. It first checks that all input files exist, so that a misspelt path is found before a fit.
TextInput open_input(const Context& context, const std::string& path);
void report_skipped_rows(std::string_view name, const SkippedRows& skipped);

/// The flags that describe a command's main input files (ratings, pairs and edges), and their readers.
class InputFlags {
 public:
  static constexpr std::string_view layout_section = "Input format (detected unless given)";
  static constexpr std::string_view value_section = "Input values";

  explicit InputFlags(Flags& flags);

  /// Adds `--pair-columns`, for a file of pairs whose columns differ from those of the ratings.
  void add_pair_columns_flag(Flags& flags);

  /// Reads ratings even if their values are ambiguous. With `needs_times`, an unreadable time column throws.
  RatingsFile inspect_ratings(const Context& context, const std::string& path,
                              bool needs_times = false) const;
  /// As `inspect_ratings`, but throws if the values are ambiguous.
  TextRatings load_ratings(const Context& context, const std::string& path, bool needs_times = false) const;
  /// Reads test ratings, additions or visitors in the `ValueDomain` of `training`.
  TextRatings load_matching_ratings(const Context& context, const std::string& path,
                                    const TextRatings& training, bool allow_empty = false) const;
  /// Reads (user, item) pairs. Throws if their ids differ from those of `training` in spelling or order.
  TextPairs load_pairs(const Context& context, const std::string& path, const TextRatings& training) const;
  EdgeList load_edges(const Context& context, const std::string& path) const;

 private:
  ReadOptions make_read_options(const Context& context) const;
  /// In a command that fits to times, an unreadable time column is reported; if it was selected, it throws.
  RatingsFile read_file(const Context& context, const std::string& path, ReadOptions options) const;
  TextPairs read_pair_file(const Context& context, const std::string& path) const;

  ReadOptions options_;
  std::optional<Columns> pair_columns_;
};

// Auxiliary files, to which `InputFlags` do not apply.

EdgeList load_social_links(const Context& context, const std::string& path);
/// Reads ids and their labels. `label_name` is the second column's name in error messages.
Labels load_labels(const Context& context, const std::string& path, std::string_view label_name);
IdList load_id_list(const Context& context, const std::string& path);
RecommendationsFile load_recommendations(const Context& context, const std::string& path);
/// Reads rows of an item and a group, or with `has_kinds` any file of item attributes.
Attributes<std::string> load_groups(const Context& context, const std::string& path, bool has_kinds);

}  // namespace cfcomm::cli
