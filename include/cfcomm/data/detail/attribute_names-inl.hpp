#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/attribute_names.hpp>
#include <cfcomm/data/detail/text/words.hpp>

namespace cfcomm {

CFCOMM_INLINE std::string make_category_attribute(std::string_view kind, std::string_view value) {
  detail::require_option(!kind.contains(':'), "kind",
                         "the kind of an attribute must not contain a colon, got \"{}\"", kind);
  if (kind.empty() || value.empty()) return std::string(value);
  return std::string(kind).append(":").append(value);
}

CFCOMM_INLINE std::string make_number_attribute(std::string_view kind, double value) {
  if (!std::isfinite(value)) return {};
  if (value == 0) return make_category_attribute(kind, "0..0");
  constexpr std::array bounds{1.0, 1.25, 1.5, 2.0, 2.5, 3.0, 4.0, 5.0, 6.0, 8.0, 10.0};
  // The margin exceeds the rounding error of a float, so 0.3f and 0.3 both lie in the bin that starts at 0.3.
  constexpr double margin = 1 + 2e-7;
  const double magnitude = std::clamp(std::abs(value), 1e-300, 1e300) * margin;
  const double power = std::pow(10.0, std::floor(std::log10(magnitude)));
  const auto* const upper = std::upper_bound(bounds.begin() + 1, bounds.end() - 1, magnitude / power);
  const auto [low, high] =
      std::minmax({std::copysign(upper[-1] * power, value), std::copysign(*upper * power, value)});
  return make_category_attribute(kind, fmt::format("{:.12g}..{:.12g}", low, high));
}

CFCOMM_INLINE std::string make_decade_attribute(std::string_view kind, int year) {
  if (year < 1000 || year > 2999) return {};
  return make_category_attribute(kind, fmt::format("{}s", year / 10 * 10));
}

CFCOMM_INLINE std::vector<std::string> make_word_attributes(std::string_view kind, std::string_view text) {
  const std::string prefix = make_category_attribute(kind, detail::text::word_marker);
  std::vector<std::string> names;
  detail::text::for_each_word(text, [&](std::string_view word) { names.emplace_back(prefix).append(word); });
  return names;
}

}  // namespace cfcomm
