#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/attribute_table.hpp>
#include <cfcomm/data/read_options.hpp>

namespace cfcomm {

/// How a column of an attribute file is read. The examples are for a column whose kind is "k".
enum class ColumnType : std::uint8_t {
  id,          ///< The id of the user or item.
  category,    ///< One attribute: "Acme" gives "k:Acme".
  list,        ///< Categories separated by `|`.
  comma_list,  ///< Categories separated by `,`, `;` or `|`, with optional brackets and quotes.
  number,      ///< A quantity, as in `make_number_attribute`: "$12.99" gives "k:12.5..15".
  year,        ///< A year or a date, as in `make_decade_attribute`: "1995-11-22" gives "k:1990s".
  text,        ///< Words, as in `make_word_attributes`: "Toy Story" gives "k:~toy" and "k:~story".
  flag,        ///< A one-hot column: 1, "true" and "yes" give "flag:k"; 0, "false" and "no" give nothing.
  name,        ///< Complete names, such as "genre:Comedy".
  kind,        ///< In rows of id, kind and value, the kind. Each kind is then typed as a column is.
  value,       ///< In such rows, the value.
  ignore,      ///< Not read.
};

/// The name that the `cfcomm` program uses.
constexpr std::string_view name_of(ColumnType type) {
  constexpr std::array<std::string_view, 12> names{"id",     "category", "list",  "comma-list",
                                                   "number", "year",     "text",  "flag",
                                                   "name",   "kind",     "value", "ignore"};
  return names[std::to_underlying(type)];
}

/// A column of an attribute file, and its type.
struct TypedColumn {
  Column column{};                         ///< A name or number; in rows of id, kind and value, also a kind.
  ColumnType type = ColumnType::category;  ///< How it is read.
  std::string kind{};  ///< The kind of its attributes. By default its name, or else "column2" and so on.
};

/// Overrides for what `read_attributes` otherwise detects.
struct AttributeReadOptions {
  std::vector<TypedColumn> column_types{};  ///< The other columns are detected.
  /// For an update or for visitors, the model's table. Each column is then read as in the fit, however few
  /// rows the file has, and a column that is not a kind of this table is ignored unless `column_types` has
  /// it.
  AttributeTable known{};
  std::optional<Side> side{};    ///< Whose ids the file has, if its header could name a user and an item.
  std::string separator{};       ///< As in `ReadOptions`.
  std::optional<bool> header{};  ///< As in `ReadOptions`.
  char decimal = 0;              ///< As in `ReadOptions`.
  bool allow_empty = false;      ///< As in `ReadOptions`.
  bool verbatim_ids = false;     ///< As in `ReadOptions`.
};

}  // namespace cfcomm
