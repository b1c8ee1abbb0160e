#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <limits>
#include <numbers>
#include <string>
#include <string_view>
#include <vector>

#include "chart.hpp"
#include "number_format.hpp"
#include "report_data.hpp"

namespace cfcomm::cli::report {

/// Returns the colour of the community with the given size `rank`. White text is legible on each.
inline std::string_view get_community_colour(std::size_t rank) {
  constexpr std::array<std::string_view, CommunitySummary::max_count> colours{
      "#1f6feb", "#bc5710", "#13805f", "#8957e5", "#c2357d", "#0e7c93",
      "#93700a", "#cf3b3b", "#5563d6", "#4f8018", "#a349b5", "#68727d"};
  return colours[rank];
}

struct Circle {
  Point centre;
  double radius;

  double compute_distance(Point other) const { return std::hypot(centre.x - other.x, centre.y - other.y); }
};

/// Greedy layout: each circle takes the free position adjacent to an earlier circle that minimizes the
/// similarity-weighted distance to all earlier circles.
inline std::vector<Circle> compute_layout(const CommunitySummary& communities) {
  constexpr int direction_count = 72;
  constexpr double gap = 0.42;  // the largest circle has radius 1
  constexpr double min_radius = 0.17;
  std::vector<Circle> circles;
  for (const auto& community : communities.largest) {
    const std::vector<double>& similarity_sums = communities.similarity_sums[circles.size()];
    const double centre_weight = *std::max_element(similarity_sums.begin(), similarity_sums.end()) + 1e-9;
    const double relative_size = static_cast<double>(community.size) / communities.largest.front().size;
    Circle best{{}, std::max(std::sqrt(relative_size), min_radius)};
    double min_cost = std::numeric_limits<double>::infinity();
    for (const Circle& anchor : circles) {
      for (int direction = 0; direction < direction_count; ++direction) {
        const double angle = 2 * std::numbers::pi * direction / direction_count;
        const double distance = anchor.radius + best.radius + gap;
        const Point position{anchor.centre.x + distance * std::cos(angle),
                             anchor.centre.y + distance * std::sin(angle)};
        double cost = centre_weight * circles.front().compute_distance(position);
        bool is_free = true;
        for (std::size_t i = 0; i < circles.size(); ++i) {
          cost += similarity_sums[i] * circles[i].compute_distance(position);
          is_free =
              is_free && circles[i].compute_distance(position) > circles[i].radius + best.radius + 0.99 * gap;
        }
        if (!is_free || cost >= min_cost) continue;
        min_cost = cost;
        best.centre = position;
      }
    }
    circles.push_back(best);
  }
  return circles;
}

/// Translates and scales `circles` into a box of the given `width`, and returns its height.
inline double scale_to_width(std::vector<Circle>& circles, double width) {
  constexpr double max_radius = 90;
  Point low;
  Point high;
  for (const auto& [centre, radius] : circles) {
    low = {std::min(low.x, centre.x - radius), std::min(low.y, centre.y - radius)};
    high = {std::max(high.x, centre.x + radius), std::max(high.y, centre.y + radius)};
  }
  const double scale = std::min((width - 4) / std::max(high.x - low.x, high.y - low.y), max_radius);
  for (auto& [centre, radius] : circles) {
    centre = {width / 2 + scale * (centre.x - (low.x + high.x) / 2), 2 + scale * (centre.y - low.y)};
    radius *= scale;
  }
  return 4 + scale * (high.y - low.y);
}

/// Draws a circle per community, and lines for the summed similarity between communities.
inline Markup render_community_map(const CommunitySummary& communities) {
  constexpr double width = 400;
  std::vector<Circle> circles = compute_layout(communities);
  const double height = scale_to_width(circles, width);
  double max_similarity = 0;
  for (const auto& similarity_sums : communities.similarity_sums)
    max_similarity =
        std::max(max_similarity, *std::max_element(similarity_sums.begin(), similarity_sums.end()));

  Markup body;
  for (std::size_t a = 0; a < circles.size(); ++a) {
    for (std::size_t b = 0; b < a; ++b) {
      if (communities.similarity_sums[a][b] <= max_similarity / 8) continue;
      body += format_markup(
          R"(<path d="M{:.1f} {:.1f}L{:.1f} {:.1f}" stroke="currentColor" opacity=".3" stroke-width="{:.1f}"/>)",
          circles[a].centre.x, circles[a].centre.y, circles[b].centre.x, circles[b].centre.y,
          9 * communities.similarity_sums[a][b] / max_similarity);
    }
  }
  for (std::size_t i = 0; i < circles.size(); ++i) {
    const auto& [centre, radius] = circles[i];
    const std::string users = format_count(communities.largest[i].size, "user");
    const std::string label = radius > 42 ? users : format_integer(communities.largest[i].size);
    const bool label_fits = radius > 12 + 2 * static_cast<double>(label.size());
    body += format_markup(
        R"(<g transform="translate({:.1f} {:.1f}) " text-anchor="middle" fill="#fff"><title>{}</title>)"
        R"(<circle r="{:.1f}" fill="{}"/><text y="{}" font-size="15" font-weight="700">{:c}</text>{}</g>)",
        centre.x, centre.y, users, radius, get_community_colour(i), label_fits ? -3 : 5,
        'A' + static_cast<int>(i),
        label_fits ? format_markup(R"(<text y="13" font-size="12">{}</text>)", label) : Markup{});
  }
  return render_svg({width, height}, "A map of the largest communities", body);
}

}  // namespace cfcomm::cli::report
