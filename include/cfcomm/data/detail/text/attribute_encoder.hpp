#pragma once

#include <cstddef>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/data/attribute_names.hpp>
#include <cfcomm/data/detail/text/id_normalization.hpp>
#include <cfcomm/data/detail/text/known_kinds.hpp>

namespace cfcomm::detail::text {

/// Converts typed columns to an `AttributeTable`.
class AttributeEncoder {
 public:
  AttributeEncoder(const KnownKinds& known_kinds, char decimal, std::string_view separator)
      : known_kinds_(known_kinds), declared_decimal_(decimal), may_group_by_points_(separator == ";") {}

  /// `nodes` maps the ids of the cells to nodes, or to `no_index`.
  void add_column(const ColumnValues& column, std::span<const Index> nodes) {
    const ColumnType type = column.setting.type.value_or(ColumnType::ignore);
    if (is_structural(type)) return;
    column_ = &column;
    decimal_ =
        declared_decimal_ != 0 || type != ColumnType::number ? declared_decimal_ : detect_decimal_mark();
    attributes_.clear();
    std::vector<std::size_t> offsets{0};
    for (const std::string_view value : column.values.ids()) {
      field_ = value;
      add_value(column.setting.kind, type, value);
      offsets.push_back(attributes_.size());
    }
    for (const auto [id, value] : column.cells) {
      if (nodes[id] == no_index) continue;
      for (std::size_t i = offsets[value]; i < offsets[value + 1]; ++i)
        assignments_.push_back({nodes[id], attributes_[i]});
    }
  }

  AttributeTable build_table(Index node_count) && {
    return {node_count, std::move(names_).release(), assignments_};
  }

 private:
  /// The mark that the column's unambiguous numbers show, or 0 if they show none or both.
  char detect_decimal_mark() const {
    const auto shows = [&](char mark) {
      return column_->count_values([&](std::string_view value) {
        return find_decimal_mark(extract_number(value)) == mark;
      }) > 0;
    };
    const bool has_point = shows('.');
    return has_point == shows(',') ? '\0' : has_point ? '.' : ',';
  }

  void add_name(std::string_view name) {
    if (!name.empty()) attributes_.push_back(names_.add(name));
  }

  void add_value(std::string_view kind, ColumnType type, std::string_view value) {
    switch (type) {
      case ColumnType::list:
      case ColumnType::comma_list:
        return for_each_element(value, type, [&](std::string_view element) { add_category(kind, element); });
      case ColumnType::number:
        return is_bin(value) ? add_category(kind, value) : add_number(kind, value);
      case ColumnType::year:
        return add_year(kind, value);
      case ColumnType::text:
        for (const std::string& name : make_word_attributes(kind, value)) add_name(name);
        return;
      case ColumnType::flag:
        return add_flag(kind, value);
      case ColumnType::name:
        return add_complete_names(value);
      default:
        return add_category(kind, value);
    }
  }

  /// Undoes the respelling by pandas, which writes 7 as 7.0, and by spreadsheets, which write true as TRUE.
  void add_category(std::string_view kind, std::string_view value) {
    if (value.ends_with(".0") && is_integer(value.substr(0, value.size() - 2))) value.remove_suffix(2);
    for (const std::string_view spelling : {"true", "false"}) {
      if (equals_ignoring_case(value, spelling)) value = spelling;
    }
    add_name(make_category_attribute(kind, value));
  }

  void add_number(std::string_view kind, std::string_view value) {
    const std::string digits = extract_number(value);
    std::optional<float> number = parse_number(digits, decimal_);
    if (!number && !may_group_by_points_) number = parse_exactly<float>(digits);
    if (number) return add_name(make_number_attribute(kind, *number));
    if (is_ambiguous_number(digits)) {
      throw column_->make_value_error(field_, "which could be a fraction or thousands",
                                      {ErrorCode::ambiguous_input, "decimal", "to the file's decimal mark"});
    }
    throw column_->make_value_error(field_, "which is not a number", {ErrorCode::parse_error});
  }

  void add_year(std::string_view kind, std::string_view value) {
    const int year = find_year(value);
    if (year == 0 && parse_date(value))
      throw column_->make_value_error(field_, "a date without a four-digit year", {ErrorCode::parse_error});
    add_name(make_decade_attribute(kind, year));
  }

  void add_flag(std::string_view kind, std::string_view value) {
    const std::optional<bool> is_set = parse_boolean(value);
    if (!is_set) throw column_->make_value_error(field_, "which is not 0 or 1", {ErrorCode::parse_error});
    if (*is_set) add_name(make_category_attribute(flag_kind, kind));
  }

  /// In "genre:Action|Comedy" the second element has the kind of the first. A value of a kind that the model
  /// binned or split into words is converted likewise.
  void add_complete_names(std::string_view value) {
    std::string_view kind;
    for_each_element(value, ColumnType::list, [&](std::string_view element) {
      if (const std::string_view own_kind = get_attribute_kind(element); !own_kind.empty()) {
        kind = own_kind;
        element.remove_prefix(kind.size() + 1);
      }
      const KnownKinds::Kind* const known = known_kinds_.find(kind);
      if (known == nullptr || known->type == ColumnType::category || element.empty()) {
        add_name(make_category_attribute(kind, element));
      } else {
        add_value(known->name, known->type, element);
      }
    });
  }

  const KnownKinds& known_kinds_;
  char declared_decimal_;
  bool may_group_by_points_;
  IdTable<std::string> names_;
  std::vector<AttributeTable::Assignment> assignments_;

  const ColumnValues* column_ = nullptr;
  char decimal_ = 0;
  std::string_view field_;
  std::vector<Index> attributes_;  // of the column's values, concatenated
};

}  // namespace cfcomm::detail::text
