#pragma once

// Overview of the attribute reader, which shares the blocks, the tokenizer and the sample of the ratings
// reader.
//
//  1. `detect_attribute_layout` finds the separator, the header, and the id, kind and value columns.
//  2. Each column is dictionary-encoded, so the later steps handle each distinct value once.
//  3. A column's type comes from the options, else from the model's table (known_kinds.hpp), else from its
//  name
//     and values (column_type_detector.hpp).
//  4. `AttributeEncoder` converts each distinct value to names.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/detail/text/attribute_encoder.hpp>
#include <cfcomm/data/detail/text/attribute_layout.hpp>
#include <cfcomm/data/detail/text/column_type_detector.hpp>
#include <cfcomm/data/read_attributes.hpp>

namespace cfcomm {
namespace detail::text {

class AttributesReader {
 public:
  AttributesReader(const TextInput& input, const AttributeReadOptions& options)
      : options_(options),
        blocks_(input),
        layout_(detect_attribute_layout(blocks_, options)),
        known_kinds_(options.known) {
    for (std::size_t index = 0; index < layout_.columns.size(); ++index) {
      const ColumnSetting& setting = layout_.columns[index];
      if (!is_structural(setting.type)) columns_.push_back({.setting = setting, .location = locate(index)});
    }
    file_column_count_ = columns_.size();
  }

  AttributesFile read() {
    for_each_block(blocks_, layout_.separator, [&](Tokenizer& tokenizer) {
      while (tokenizer.read_row()) add_row(tokenizer);
    });
    std::vector<std::string> ids = std::move(ids_).release();
    if (!options_.verbatim_ids) {
      if (ends_with_total(ids)) ids.back().clear();
      normalize_ids(ids, {blocks_.get_path(), 0, layout_.id_column});
    }
    std::vector<Index> nodes;
    IdMap<std::string> id_map = build_sorted_id_map(std::move(ids), nodes);
    remove_null_id(id_map, nodes);
    if (id_map.size() == 0 && !options_.allow_empty)
      throw make_error(locate(layout_.id_column), "there is no data: no row has an id", {});

    apply_kind_types();
    assign_types();
    AttributeEncoder encoder(known_kinds_, options_.decimal, layout_.separator);
    for (const ColumnValues& column : columns_) encoder.add_column(column, nodes);
    return {{id_map, std::move(encoder).build_table(id_map.size())}, list_columns(), skipped_};
  }

 private:
  /// Whether the last of `ids` labels a spreadsheet's row of sums, which would otherwise become a new item.
  static bool ends_with_total(std::span<const std::string> ids) {
    return ids.size() > 1 && contains_word(" total totals grandtotal sum ", normalize_name(ids.back())) &&
           std::all_of(ids.begin(), ids.end() - 1, has_digit);
  }

  Location locate(std::size_t column) const { return {blocks_.get_path(), layout_.first_line, column}; }

  void add_row(const Tokenizer& tokenizer) {
    const Fields fields = tokenizer.get_fields();
    const std::size_t width = layout_.columns.size();
    if (fields.size() < width || !tokenizer.is_empty_from(width)) {
      if (starts_comment(fields[0])) return;
      throw make_error(
          tokenizer.locate(std::min(fields.size(), width)),
          fmt::format("the row has {} columns, expected {}{}", fields.size(), width,
                      fields.size() > width ? "; quote a field that contains the separator" : ""));
    }
    if (!layout_.header.empty() &&
        std::equal(layout_.header.begin(), layout_.header.end(), fields.begin(), equals_ignoring_case)) {
      return;  // concatenated files
    }
    if (fields[layout_.id_column].empty()) {
      ++skipped_.null_id_count;
      return;
    }
    const Index id = ids_.add(fields[layout_.id_column]);
    if (id == row_counts_.size()) row_counts_.push_back(0);
    ++row_counts_[id];
    const std::uint64_t line = tokenizer.locate(0).line;
    for (ColumnValues& column : std::span(columns_).first(file_column_count_))
      column.add(id, fields[column.location.column], line);
    if (layout_.kind_column && !fields[*layout_.kind_column].empty())
      get_kind_values(tokenizer, *layout_.kind_column).add(id, fields[layout_.value_column], line);
  }

  /// In rows of id, kind and value, the values of each kind form a column.
  ColumnValues& get_kind_values(const Tokenizer& tokenizer, std::size_t kind_column) {
    const std::string_view kind = tokenizer.get_fields()[kind_column];
    const std::size_t index = file_column_count_ + kinds_.add(kind);
    if (index < columns_.size()) return columns_[index];
    if (kind.contains(':')) {
      throw make_error(tokenizer.locate(kind_column),
                       fmt::format("{} is a complete name rather than a kind", quote_for_message(kind)),
                       {ErrorCode::ambiguous_input, column_types_option,
                        "to name for this column, and to ignore for that of the values"});
    }
    return columns_.emplace_back(ColumnSetting{std::string(kind), std::string(kind)},
                                 tokenizer.locate(layout_.value_column));
  }

  /// Removes the id that `normalize_ids` cleared, and maps it to `no_index`.
  void remove_null_id(IdMap<std::string>& ids, std::vector<Index>& nodes) {
    if (find_null_index(ids) == no_index) return;
    for (std::size_t i = 0; i < nodes.size(); ++i) {
      if (nodes[i] == 0) skipped_.null_id_count += row_counts_[i];
      nodes[i] = nodes[i] == 0 ? no_index : nodes[i] - 1;
    }
    ids = IdMap<std::string>({ids.ids().begin() + 1, ids.ids().end()});
  }

  /// Applies the elements of `column_types` that select a kind rather than a column of the file.
  void apply_kind_types() {
    for (const TypedColumn& typed : layout_.kind_types) {
      const Index index = kinds_.find(typed.column.text);
      if (index == no_index) {
        throw make_error(locate(layout_.kind_column.value_or(0)),
                         fmt::format("no column or kind is named {}", quote_for_message(typed.column.text)),
                         {ErrorCode::invalid_input, column_types_option});
      }
      columns_[file_column_count_ + index].setting.apply(typed);
    }
  }

  void assign_types() {
    // Fewer Boolean columns are separate properties, whose two values are equally informative.
    constexpr std::ptrdiff_t min_one_hot_count = 3;
    const bool is_one_hot = std::ranges::count_if(columns_, is_boolean_column) >= min_one_hot_count;
    for (ColumnValues& column : columns_) {
      ColumnSetting& setting = column.setting;
      if (!setting.type && has_complete_names(column)) setting.type = ColumnType::name;
      if (!options_.known.empty()) known_kinds_.assign_type(column);
      if (setting.type) continue;
      setting.type = is_one_hot && is_boolean_column(column) ? ColumnType::flag : detect_column_type(column);
    }
    const auto is_ignored = [](const ColumnValues& column) {
      return column.setting.type == ColumnType::ignore;
    };
    if (row_counts_.empty() || !std::ranges::all_of(columns_, is_ignored)) return;
    throw make_error(locate(layout_.id_column == 0 ? 1 : 0),
                     options_.known.empty()
                         ? "no column holds attributes: each is empty, or has links, times or unique codes"
                         : "no column is a kind of the model's attributes: " + known_kinds_.format_kinds(),
                     {ErrorCode::invalid_input, column_types_option, "to the type and kind of each column"});
  }

  std::vector<TypedColumn> list_columns() const {
    std::vector<TypedColumn> result;
    const auto append = [&](const ColumnSetting& setting) {
      result.push_back({setting.name, setting.type.value_or(ColumnType::ignore), setting.kind});
    };
    std::size_t next = 0;
    for (const ColumnSetting& setting : layout_.columns)
      append(is_structural(setting.type) ? setting : columns_[next++].setting);
    for (const ColumnValues& column : std::span(columns_).subspan(next)) append(column.setting);
    return result;
  }

  const AttributeReadOptions& options_;
  BlockReader blocks_;
  AttributeLayout layout_;
  KnownKinds known_kinds_;
  IdTable<std::string> ids_;
  std::vector<std::uint64_t> row_counts_;  // by the index in `ids_`
  std::vector<ColumnValues> columns_;      // those of the file, and then one per element of `kinds_`
  std::size_t file_column_count_ = 0;
  IdTable<std::string> kinds_;
  SkippedRows skipped_;
};

}  // namespace detail::text

CFCOMM_INLINE AttributesFile read_attributes_file(const TextInput& input,
                                                  const AttributeReadOptions& options) {
  return detail::text::AttributesReader(input, options).read();
}

CFCOMM_INLINE Attributes<std::string> read_attributes(const TextInput& input,
                                                      const AttributeReadOptions& options) {
  return read_attributes_file(input, options).attributes;
}

}  // namespace cfcomm
