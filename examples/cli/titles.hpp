#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "id_checks.hpp"
#include "input_flags.hpp"
#include "table.hpp"

namespace cfcomm::cli {

/// `--titles`: an optional last column with the title of each row's item.
class Titles {
 public:
  explicit Titles(Flags& flags) {
    flags.add_input_file("--titles", path_, "Item ids and titles; adds a title column");
  }

  /// Reads the file, if the flag was given.
  void load(const Context& context) {
    if (!path_.empty()) labels_ = load_labels(context, path_, "title");
  }

  /// Throws if the file spells ids differently from `items`, or has none of them.
  void check_items(const TextIds& items) const {
    if (labels_.ids.size() == 0) return;
    // In this direction, since a catalogue may have many more ids than the model.
    check_id_spelling(labels_.ids, items.ids(), "--titles: the items of the model");
    if (contains_any(labels_.ids, items.ids())) return;
    throw Error(fmt::format("--titles: none of the {} ids is an item of the model, first \"{}\"",
                            labels_.ids.size(), labels_.ids[0]),
                {.code = ErrorCode::id_mismatch});
  }

  /// Creates a table about `items` with `column_names`, followed by "title" if the flag was given.
  Table make_table(const TextIds& items, std::vector<std::string_view> column_names) const {
    check_items(items);
    if (!path_.empty()) column_names.emplace_back("title");
    return Table(column_names);
  }

  /// Completes a row of a table from `make_table`.
  void add_title(Table& table, std::string_view item) const {
    if (!path_.empty()) table.add_cells(labels_.find(item));
  }

  /// Empty without `--titles`.
  const Labels& labels() const { return labels_; }

 private:
  std::string path_;
  Labels labels_;
};

}  // namespace cfcomm::cli
