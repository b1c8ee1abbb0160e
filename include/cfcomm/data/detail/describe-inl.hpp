#pragma once

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <optional>
#include <string>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/statistics.hpp>
#include <cfcomm/data/describe.hpp>

namespace cfcomm {
namespace detail {

inline Tail compute_tail(const SparseRows& rows) {
  if (rows.entries() == 0) return {};
  std::vector<Index> sizes(rows.rows());
  for (Index row = 0; row < rows.rows(); ++row) sizes[row] = rows[row].size();
  std::sort(sizes.begin(), sizes.end());
  const Offset head_count =
      std::accumulate(sizes.end() - (std::ssize(sizes) + 4) / 5, sizes.end(), Offset{0});
  return {.median = sizes[(sizes.size() - 1) / 2],
          .most = sizes.back(),
          .singles = static_cast<double>(std::count(sizes.begin(), sizes.end(), 1U)) / rows.rows(),
          .head_share = static_cast<double>(head_count) / static_cast<double>(rows.entries())};
}

inline std::string format_separator(const std::string& separator) {
  if (separator == "\t") return "tab";
  if (separator == " ") return "spaces";
  if (separator == ",") return "comma";
  if (separator == ";") return "semicolon";
  return separator == "|" ? "pipe" : separator;
}

}  // namespace detail

CFCOMM_INLINE Statistics statistics(const RatingMatrix& matrix) {
  if (matrix.size() == 0) return {};
  const auto values = matrix.rated(Side::user).values();
  return {
      .unrated = matrix.size() - values.size(),
      .density = static_cast<double>(matrix.size()) / matrix.users() / matrix.items(),
      .mean = detail::compute_mean(values),
      .tail = {detail::compute_tail(matrix.seen(Side::user)), detail::compute_tail(matrix.seen(Side::item))}};
}

CFCOMM_INLINE Description describe(const RatingMatrix& matrix, const InputCounts& counts) {
  const Statistics summary = statistics(matrix);
  const Scale& scale = matrix.scale();
  Description rows{{"users", fmt::to_string(matrix.users())},
                   {"items", fmt::to_string(matrix.items())},
                   {"ratings", fmt::to_string(matrix.size())},
                   {"unrated", fmt::to_string(summary.unrated)},
                   {"repeats", fmt::to_string(counts.repeated)},
                   {"skipped", fmt::to_string(counts.skipped)},
                   {"density", fmt::format("{:.4g}", summary.density)},
                   {"feedback", matrix.feedback() == Feedback::clicks ? "clicks" : "ratings"},
                   {"scale", fmt::format("{}..{}", scale.low, scale.high)},
                   {"step", scale.step > 0 ? fmt::to_string(scale.step) : "continuous"},
                   {"mean", fmt::format("{:.6g}", summary.mean)}};
  for (const Side side : {Side::user, Side::item}) {
    const Tail& tail = summary.tail[side];
    rows.emplace_back(fmt::format("median_per_{}", name_of(side)), fmt::to_string(tail.median));
    rows.emplace_back(fmt::format("most_per_{}", name_of(side)), fmt::to_string(tail.most));
    rows.emplace_back(fmt::format("share_of_{}s_with_one", name_of(side)),
                      fmt::format("{:.3f}", tail.singles));
    rows.emplace_back(fmt::format("share_in_top_fifth_of_{}s", name_of(side)),
                      fmt::format("{:.3f}", tail.head_share));
  }
  return rows;
}

CFCOMM_INLINE Description describe(const Layout& layout) {
  const auto format_column = [&](std::optional<std::size_t> index) -> std::string {
    if (!index) return "none";
    return *index < layout.header.size() ? fmt::format("{} ({})", *index + 1, layout.header[*index])
                                         : fmt::to_string(*index + 1);
  };
  return {{"separator", detail::format_separator(layout.separator)},
          {"decimal_mark", layout.decimal == ',' ? "comma" : "point"},
          {"title_rows", fmt::to_string(layout.title_rows)},
          {"header", layout.header.empty() ? "no" : "yes"},
          {"columns", fmt::to_string(layout.columns)},
          {"user_column", format_column(layout.user)},
          {"item_column", format_column(layout.item)},
          {"rating_column", format_column(layout.rating)},
          {"time_column", format_column(layout.time)}};
}

}  // namespace cfcomm
