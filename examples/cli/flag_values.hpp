// Parsers for the values of flags. CLI11's own conversions would read 010 as octal.
#pragma once

#include <charconv>
#include <concepts>
#include <limits>
#include <optional>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <cfcomm/core/index.hpp>

#include "flags.hpp"

namespace cfcomm::cli {

template <class Number>
Number parse_number(std::string_view text) {
  Number number{};
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
  if (error == std::errc() && end == text.data() + text.size()) return number;
  if (std::floating_point<Number>) throw_usage_error("expected a number, got \"{}\"", text);
  throw_usage_error("expected an integer from 0 to {}, got \"{}\"", std::numeric_limits<Number>::max(), text);
}

/// Parses a positive integer.
inline Index parse_count(std::string_view text) {
  const auto count = parse_number<Index>(text);
  if (count == 0) throw_usage_error("expected at least 1, got {}", text);
  return count;
}

/// Parses a positive integer, or "all" as `unlimited`.
inline Index parse_limit(std::string_view text) { return text == "all" ? unlimited : parse_count(text); }

/// Parses "20%" as 0.2. `text` must end with the percent sign.
inline double parse_percent(std::string_view text) {
  return parse_number<double>(text.substr(0, text.size() - 1)) / 100;
}

/// Parses a fraction in the open interval (0, 1), written as "20%" or "0.2".
inline double parse_fraction(std::string_view text) {
  const double fraction = text.ends_with('%') ? parse_percent(text) : parse_number<double>(text);
  if (fraction > 0 && fraction < 1) return fraction;
  throw_usage_error("expected a fraction between 0% and 100%, got {}", text);
}

/// Splits `text` at every `delimiter`, keeping empty fields.
inline std::vector<std::string_view> split_text(std::string_view text, std::string_view delimiter) {
  std::vector<std::string_view> fields;
  for (std::size_t end = 0; (end = text.find(delimiter)) != std::string_view::npos;) {
    fields.push_back(text.substr(0, end));
    text.remove_prefix(end + delimiter.size());
  }
  fields.push_back(text);
  return fields;
}

/// Returns a handler that assigns `parse(value)` to `target`.
template <class Target, class Parser>
Flags::ValueHandler store_in(Target& target, Parser parse) {
  return [&target, parse = std::move(parse)](std::string_view text) { target = parse(text); };
}

template <class Number>
Flags::ValueHandler store_in(Number& target) {
  return store_in(target, parse_number<Number>);
}

template <class Number>
Flags::ValueHandler store_in(std::optional<Number>& target) {
  return store_in(target, parse_number<Number>);
}

inline Flags::ValueHandler store_in(std::string& target) {
  return [&target](std::string_view text) { target = text; };
}

/// The names and values of an enumeration.
template <class Value>
using Choices = std::vector<std::pair<std::string_view, Value>>;

/// Adds a flag whose value is one of `choices`. Their names are appended to `help`.
template <class Value, class Target>
void add_choice(Flags& flags, const std::string& name, Target& target, const Choices<Value>& choices,
                std::string_view help) {
  std::string names;
  for (const auto& choice : choices) names.append(names.empty() ? "" : ", ").append(choice.first);
  const auto parse_choice = [choices, names](std::string_view text) {
    for (const auto& [choice_name, value] : choices) {
      if (choice_name == text) return value;
    }
    throw_usage_error("expected one of {}, got \"{}\"", names, text);
  };
  flags.add_option(name, "NAME", store_in(target, parse_choice), fmt::format("{}: {}", help, names));
}

}  // namespace cfcomm::cli
