#include <utility>

#include <fmt/ranges.h>

#include "attribute_flags.hpp"
#include "flag_values.hpp"
#include "input_flags.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

ColumnType parse_column_type(std::string_view text) {
  std::vector<std::string_view> names;
  for (unsigned index = 0; index <= std::to_underlying(ColumnType::ignore); ++index) {
    const auto type = static_cast<ColumnType>(index);
    if (names.emplace_back(name_of(type)) == text) return type;
  }
  throw_usage_error("expected one of the types {}, got \"{}\"", fmt::join(names, ", "), text);
}

/// Parses COLUMN=TYPE[:KIND],... The three settings of the file's format have values that are no types.
void parse_column_types(std::string_view text, AttributeReadOptions& options) {
  for (const std::string_view field : split_text(text, ",")) {
    const std::size_t equals = field.rfind('=');
    if (equals == std::string_view::npos) throw_usage_error("expected COLUMN=TYPE[:KIND], got \"{}\"", field);
    const std::string_view column = field.substr(0, equals);
    const std::string_view value = field.substr(equals + 1);
    if (field == "header=yes" || field == "header=no") {
      options.header = value == "yes";
    } else if (field == "decimal=point" || field == "decimal=comma") {
      options.decimal = value == "point" ? '.' : ',';
    } else if (column == "separator") {
      options.separator = value == "comma" ? "," : parse_separator(value);
    } else {
      const std::size_t colon = value.find(':');
      options.column_types.push_back(
          {column, parse_column_type(value.substr(0, colon)),
           std::string(colon != std::string_view::npos ? value.substr(colon + 1) : "")});
    }
  }
}

/// The advice for an error that `flag` resolves; empty for any other.
std::string format_advice(const Error& error, std::string_view flag) {
  if (error.option() == "header") return fmt::format("give {} header=yes or header=no", flag);
  if (error.option() == "decimal") return fmt::format("give {} decimal=point or decimal=comma", flag);
  if (error.option() == "separator") return fmt::format("give {} separator=TEXT {}", flag, error.hint());
  if (error.option() != "column_types") return {};
  return error.hint().empty() ? fmt::format("see {}", flag)
                              : fmt::format("give {} COLUMN=TYPE, with TYPE set {}", flag, error.hint());
}

/// Lists the columns by type, unless the file has only ids and complete names.
void report_column_types(std::string_view path, const std::vector<TypedColumn>& columns) {
  constexpr std::size_t max_name_count = 8;
  std::vector<std::string> parts;
  for (unsigned index = 0; index <= std::to_underlying(ColumnType::ignore); ++index) {
    const auto type = static_cast<ColumnType>(index);
    std::vector<std::string_view> names;
    for (const TypedColumn& column : columns) {
      if (column.type == type) names.emplace_back(column.column.text);
    }
    if (names.empty() || type == ColumnType::name) continue;
    if (names.size() > max_name_count) {
      names.resize(max_name_count);
      names.emplace_back("...");
    }
    parts.push_back(fmt::format("{}: {}", name_of(type), fmt::join(names, ", ")));
  }
  if (parts.size() > 1) print_notice("{}: column types: {}", path, fmt::join(parts, "; "));
}

}  // namespace

void AttributeFile::add_flags(Flags& flags, std::string_view name, Side side, const std::string& help) {
  name_ = name;
  side_ = side;
  flags.add_input_file(fmt::format("--{}-attributes", name), path_, help);
  flags.add_option(
      fmt::format("--{}-column-types", name), "C=TYPE,...",
      [this](std::string_view text) { parse_column_types(text, options_); },
      "Such as sku=id,zip=category,notes=text [detected]");
}

TextAttributes AttributeFile::read(const Context& context, const AttributeTable& table) const {
  const std::string types_flag = fmt::format("--{}-column-types", name_);
  if (!is_given()) {
    context.flags().reject_flags({types_flag}, fmt::format("without --{}-attributes", name_));
    return {};
  }
  AttributeReadOptions options = options_;
  options.known = table;
  options.side = side_;
  options.allow_empty = !table.empty();
  options.verbatim_ids = context.has_verbatim_ids();
  const TextInput input = open_input(context, path_);
  try {
    const AttributesFile file =
        context.time_stage("read", [&] { return read_attributes_file(input, options); });
    report_skipped_rows(input.name(), file.skipped);
    report_column_types(input.name(), file.columns);
    return file.attributes;
  } catch (const Error& error) {
    const std::string advice = format_advice(error, types_flag);
    if (advice.empty()) throw;
    if (error.code() == ErrorCode::invalid_option) throw_usage_error("{}; {}", error.cause(), advice);
    ErrorFields fields = error.fields();
    fields.option = fields.hint = {};
    throw Error(fmt::format("{}; {}", error.cause(), advice), fields);
  }
}

TextAttributes AttributeFile::load(const Context& context) const { return read(context, {}); }

TextAttributes AttributeFile::load_matching(const Context& context, const Engine& engine) const {
  const AttributeTable& table = engine.attributes(side_);
  if (is_given() && table.empty()) {
    throw_usage_error("--{}-attributes needs a model that was fitted with --{}-attributes", name_,
                      name_of(side_));
  }
  return read(context, table);
}

void add_attribute_flags(Flags& flags, BySide<AttributeFile>& files, std::string_view purpose) {
  files.item.add_flags(flags, "item", Side::item, fmt::format("Attributes of items, {}", purpose));
  files.user.add_flags(flags, "user", Side::user, fmt::format("Attributes of users, {}", purpose));
}

void reject_attribute_flags(const Flags& flags, std::string_view condition) {
  flags.reject_flags({"--item-attributes", "--item-column-types", "--user-attributes", "--user-column-types"},
                     condition);
}

}  // namespace cfcomm::cli
