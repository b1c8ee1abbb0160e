#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <string>
#include <string_view>

#include <fmt/format.h>

namespace cfcomm::cli::report {

/// Formats with thousands separators: "1,234,567".
inline std::string format_integer(std::uint64_t number) {
  return number < 1000 ? fmt::to_string(number)
                       : fmt::format("{},{:03}", format_integer(number / 1000), number % 1000);
}

/// Formats a count and its noun: "1 user", "1,200 users".
inline std::string format_count(std::uint64_t number, std::string_view noun) {
  return fmt::format("{} {}{}", format_integer(number), noun, number == 1 ? "" : "s");
}

/// Formats with two significant digits and no exponent: "34%", "0.011%". Never rounds up to "100%".
inline std::string format_percent(double fraction) {
  const double value = std::abs(fraction) * 100;
  if (value > 99 && value < 100) return fmt::format("{:.1f}%", std::trunc(fraction * 1000) / 10);
  const int decimals = value > 0 ? std::clamp(1 - static_cast<int>(std::floor(std::log10(value))), 0, 6) : 0;
  return fmt::format("{:.{}f}%", fraction * 100, decimals);
}

/// As `format_percent`, with a sign.
inline std::string format_signed_percent(double fraction) {
  return (fraction > 0 ? "+" : fraction < 0 ? "−" : "") + format_percent(std::abs(fraction));
}

}  // namespace cfcomm::cli::report
