#pragma once

#include <algorithm>
#include <cmath>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

namespace cfcomm::cli::report {

/// The range and the ticks of a chart axis.
struct Axis {
  struct Tick {
    double value;
    std::string label;
  };

  std::string title;
  double low = 0;
  double high = 1;
  bool is_logarithmic = false;
  std::vector<Tick> ticks{};

  /// Maps `value` to its position on the axis, from 0 to 1.
  double normalize(double value) const {
    return is_logarithmic ? std::log(value / low) / std::log(high / low) : (value - low) / (high - low);
  }

  /// Creates an axis that covers `values`, which must not be empty, with a step of 1, 2 or 5 times a power
  /// of 10.
  static Axis make_linear(std::string title, std::span<const double> values, std::string_view unit = "") {
    const auto [min, max] = std::minmax_element(values.begin(), values.end());
    const double range = *max > *min ? std::max(*max - *min, std::abs(*max) / 1000)
                         : *max != 0 ? std::abs(*max)
                                     : 1;
    const double decade = std::pow(10, std::floor(std::log10(range / 5)));
    double step = 10 * decade;
    for (const double multiple : {5, 2, 1}) {
      if (multiple * decade >= range / 5) step = multiple * decade;
    }
    const double first = std::floor(*min / step);
    const int step_count = std::max(static_cast<int>(std::ceil(*max / step) - first), 1);
    const int decimals = std::max(0, -static_cast<int>(std::floor(std::log10(step * 1.001))));
    Axis axis{std::move(title), first * step, (first + step_count) * step};
    for (int i = 0; i <= step_count; ++i) {
      const double value = (first + i) * step;
      axis.ticks.push_back(
          {value, fmt::format("{}{:.{}f}{}", value < 0 ? "−" : "", std::abs(value), decimals, unit)});
    }
    return axis;
  }

  /// Creates an axis from 1 to beyond `max`, with ticks at the powers of 10.
  static Axis make_logarithmic(std::string title, double max) {
    Axis axis{std::move(title), 1, std::max(max * 1.3, 10.0), true};
    for (int power = 0; std::pow(10, power) <= axis.high; ++power) {
      const std::string_view suffix = power < 3 ? "" : power < 6 ? "k" : power < 9 ? "M" : "G";
      axis.ticks.push_back({std::pow(10, power), fmt::format("{:.0f}{}", std::pow(10, power % 3), suffix)});
    }
    return axis;
  }

  /// Creates an axis with the tick `labels[i]` at the value i.
  static Axis make_categorical(std::string title, const std::vector<std::string>& labels) {
    Axis axis{std::move(title), -0.5, static_cast<double>(labels.size()) - 0.5};
    for (const std::string& label : labels)
      axis.ticks.push_back({static_cast<double>(axis.ticks.size()), label});
    return axis;
  }
};

}  // namespace cfcomm::cli::report
