#pragma once

#include <fmt/format.h>

namespace cfcomm::detail {

/// The width of the first column of a table of metrics.
inline constexpr int metric_name_width = 24;

/// An fmt formatter that writes `format_table(result)` and accepts no format specification.
template <class Result>
struct TableFormatter {
  constexpr auto parse(fmt::format_parse_context& context) { return context.begin(); }

  auto format(const Result& result, fmt::format_context& context) const {
    return fmt::format_to(context.out(), "{}", format_table(result));
  }
};

}  // namespace cfcomm::detail
