#pragma once

#include <algorithm>
#include <cstddef>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/attribute_names.hpp>
#include <cfcomm/data/detail/text/column_type_detector.hpp>
#include <cfcomm/data/detail/text/words.hpp>

namespace cfcomm::detail::text {

/// The kinds of a model's table. The names of bins, decades and words have distinct forms, so the table
/// shows how each of its columns was read.
class KnownKinds {
 public:
  struct Kind {
    std::string name;
    ColumnType type;         ///< `number`, `year`, `text` or `category`.
    bool has_pipes = false;  ///< A value contains `|`, so the column was not split.
    bool has_commas = false;
  };

  /// O(bytes of the names). `table` must outlive this object.
  explicit KnownKinds(const AttributeTable& table) : names_(table.names()) {
    for (const std::string_view name : names_.ids()) {
      const std::string_view kind_name = get_attribute_kind(name);
      if (kind_name.empty()) continue;
      const std::string_view value = name.substr(kind_name.size() + 1);
      const Index index = normalized_names_.add(normalize_name(kind_name));
      if (index == kinds_.size()) kinds_.push_back({std::string(kind_name), classify_value(value)});
      Kind& kind = kinds_[index];
      if (kind.type != classify_value(value)) kind.type = ColumnType::category;
      kind.has_pipes |= value.contains('|');
      kind.has_commas |= value.contains(',') || value.contains(';');
    }
  }

  /// Ignores letter case and punctuation. Returns null for an unknown kind.
  const Kind* find(std::string_view name) const {
    const Index index = kinds_.empty() ? no_index : normalized_names_.find(normalize_name(name));
    return index != no_index ? &kinds_[index] : nullptr;
  }

  /// Gives `column` the type and the spelling of its kind.
  /// @throws Error If it has a type that yields other names.
  void assign_type(ColumnValues& column) const {
    ColumnSetting& setting = column.setting;
    if (setting.type == ColumnType::name || setting.type == ColumnType::flag || is_structural(setting.type))
      return;
    const Kind* const kind = find(setting.kind);
    if (kind == nullptr) {
      const bool is_flag = names_.find(make_category_attribute(flag_kind, setting.kind)) != no_index ||
                           (find(flag_kind) != nullptr && is_boolean_column(column));
      if (!setting.type) setting.type = is_flag ? ColumnType::flag : ColumnType::ignore;
      return;
    }
    setting.kind = kind->name;
    if (!setting.type)
      setting.type = kind->type == ColumnType::category ? choose_splitting(*kind, column) : kind->type;
    const bool is_list = setting.type == ColumnType::list || setting.type == ColumnType::comma_list;
    if ((is_list ? ColumnType::category : *setting.type) == kind->type) return;
    throw make_error(
        column.location,
        fmt::format("the column {} is given the type {}, but the model read it as {}",
                    quote_for_message(setting.name), name_of(*setting.type), name_of(kind->type)),
        {ErrorCode::invalid_input, column_types_option});
  }

  /// The first kinds, for a message.
  std::string format_kinds() const {
    constexpr std::size_t max_kind_count = 12;
    std::string list;
    for (std::size_t i = 0; i < std::min(kinds_.size(), max_kind_count); ++i)
      list += (i > 0 ? ", " : "") + quote_for_message(kinds_[i].name);
    return list.empty() ? "its names have no kinds" : list;
  }

 private:
  static ColumnType classify_value(std::string_view value) {
    if (value.starts_with(word_marker)) return ColumnType::text;
    if (value.size() == 5 && value.ends_with("0s") && is_digits(value.substr(0, 3))) return ColumnType::year;
    return is_bin(value) ? ColumnType::number : ColumnType::category;
  }

  /// A separator that occurs in a known value did not split the column.
  ColumnType choose_splitting(const Kind& kind, const ColumnValues& column) const {
    if (kind.has_pipes) return ColumnType::category;
    if (kind.has_commas) return ColumnType::list;
    const auto has_known_element = [&](std::string_view value) {
      bool is_known = false;
      for_each_element(value, ColumnType::comma_list, [&](std::string_view element) {
        is_known |= names_.find(make_category_attribute(kind.name, element)) != no_index;
      });
      return is_known && value.find_first_of(",;") < value.size();
    };
    return is_comma_list(column) || column.count_values(has_known_element) > 0 ? ColumnType::comma_list
                                                                               : ColumnType::list;
  }

  const IdMap<std::string>& names_;
  IdTable<std::string> normalized_names_;
  std::vector<Kind> kinds_;
};

}  // namespace cfcomm::detail::text
