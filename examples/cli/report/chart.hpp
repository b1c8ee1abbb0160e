#pragma once

#include <algorithm>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "axis.hpp"
#include "markup.hpp"

namespace cfcomm::cli::report {

/// The colour and marker of a series. The colours suit light and dark themes, and the markers are
/// distinguishable without colour.
struct LineStyle {
  std::string_view colour;
  std::string_view marker;  ///< SVG path data, relative to the marker's centre.
};

namespace styles {
inline constexpr std::string_view circle = "m-3.6 0a3.6 3.6 0 1 0 7.2 0a3.6 3.6 0 1 0-7.2 0";
inline constexpr std::string_view square = "m-3.4-3.4h6.8v6.8h-6.8z";

inline constexpr LineStyle blue{"#2f81f7", circle};
inline constexpr LineStyle orange{"#e0731d", square};
inline constexpr LineStyle purple{"#a371f7", "m0-4.4l4.2 7.4h-8.4z"};
inline constexpr LineStyle pink{"#db4b91", "m0 4.4l4.2-7.4h-8.4z"};
inline constexpr LineStyle green{"#1a9e77", "m0-4.8l4.8 4.8-4.8 4.8-4.8-4.8z"};
inline constexpr LineStyle grey{"#8b949e", "m-1.6-4.8h3.2v3.2h3.2v3.2h-3.2v3.2h-3.2v-3.2h-3.2v-3.2h3.2z"};
}  // namespace styles

struct Point {
  double x = 0;
  double y = 0;
};

/// Wraps `body` in an SVG element that scales with its container and inherits its text colour.
inline Markup render_svg(Point size, std::string_view description, const Markup& body,
                         const Markup& attributes = {}) {
  return format_markup(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 {:.0f} {:.0f}" role="img" aria-label="{}" )"
      R"(font-family="system-ui,sans-serif" font-size="13" fill="currentColor"{}>{}</svg>)",
      size.x, size.y, description, attributes, body);
}

/// An SVG chart with two axes and a legend below. Arguments are in data coordinates.
class Chart {
 public:
  static constexpr Point default_size{400, 280};  ///< Narrow enough for its text to be legible on a phone.

  Chart(Axis x, Axis y, Point size = default_size) : x_(std::move(x)), y_(std::move(y)), size_(size) {
    for (const Axis::Tick& tick : y_.ticks)
      left_margin_ = std::max(left_margin_, 10 + estimate_text_width(tick.label));
    legend_cursor_ = {2, size_.y + 16};
    draw_axes();
  }

  void add_line(std::span<const Point> points, LineStyle style) {
    body_ += format_markup(
        R"(<polyline points="{}" fill="none" stroke="{}" stroke-width="1.8" stroke-linejoin="round"/>)",
        format_points(points), style.colour);
  }

  /// Adds a line and shades the area under it.
  void add_area(std::vector<Point> points, LineStyle style) {
    add_line(points, style);
    points.push_back({points.back().x, y_.low});
    points.push_back({points.front().x, y_.low});
    body_ += format_markup(R"(<polygon points="{}" fill="{}" opacity=".16"/>)", format_points(points),
                           style.colour);
  }

  void add_marker(Point point, LineStyle style, std::string_view tooltip) {
    body_ += render_marker(to_pixels(point), style, tooltip);
  }

  /// Adds a dashed vertical line, labelled `name`.
  void add_reference_line(double x, std::string_view name) {
    const Point upper_end = to_pixels({x, y_.high});
    body_ += format_markup(
        R"(<path d="M{:.1f} {:.1f}V{:.1f}" stroke="currentColor" opacity=".5" stroke-dasharray="3 3"/>)"
        R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle" font-size="12">{}</text>)",
        upper_end.x, upper_end.y, size_.y - bottom_margin, upper_end.x, upper_end.y - 10, name);
  }

  /// Adds a bar from the x axis up to `peak`.
  void add_bar(Point peak, double width, LineStyle style, std::string_view tooltip) {
    const Point from = to_pixels({peak.x - width / 2, peak.y});
    const Point to = to_pixels({peak.x + width / 2, y_.low});
    body_ += format_markup(
        R"(<rect x="{:.1f}" y="{:.1f}" width="{:.1f}" height="{:.1f}" rx="1.5" fill="{}"><title>{}</title></rect>)",
        from.x, from.y, to.x - from.x, to.y - from.y, style.colour, tooltip);
  }

  void add_error_bar(double x, double low, double high, LineStyle style) {
    const Point lower_end = to_pixels({x, low});
    body_ += format_markup(
        R"(<path d="M{:.1f} {:.1f}m-5 0h10m-5 0V{:.1f}m-5 0h10" fill="none" stroke="{}" stroke-width="1.8"/>)",
        lower_end.x, lower_end.y, to_pixels({x, high}).y, style.colour);
  }

  /// Entries with equal `min_width` are aligned in columns.
  void add_legend_entry(std::string_view name, LineStyle style, double min_width = 0) {
    const double width = std::max(14 + estimate_text_width(name), min_width);
    if (legend_cursor_.x + width > size_.x) legend_cursor_ = {2, legend_cursor_.y + 20};
    body_ += render_marker({legend_cursor_.x + 5, legend_cursor_.y - 4.5}, style, name);
    body_ += format_markup(R"(<text x="{:.1f}" y="{:.1f}">{}</text>)", legend_cursor_.x + 14,
                           legend_cursor_.y, name);
    legend_cursor_.x += width + 8;
  }

  /// Adds a line of text under the legend.
  void add_footnote(std::string_view text) {
    legend_cursor_ = {size_.x, legend_cursor_.y + 22};
    body_ += format_markup(R"(<text y="{:.1f}">{}</text>)", legend_cursor_.y, text);
  }

  Markup render(const Markup& attributes = {}) const {
    return render_svg({size_.x, legend_cursor_.x > 2 ? legend_cursor_.y + 6 : size_.y},
                      fmt::format("{} against {}", y_.title, x_.title), body_, attributes);
  }

 private:
  static constexpr double top_margin = 46;
  static constexpr double right_margin = 26;
  static constexpr double bottom_margin = 44;

  static double estimate_text_width(std::string_view text) { return 7.5 * static_cast<double>(text.size()); }

  static Markup render_marker(Point point, LineStyle style, std::string_view tooltip) {
    return format_markup(R"(<path d="M{:.1f} {:.1f}{}" fill="{}"><title>{}</title></path>)", point.x, point.y,
                         style.marker, style.colour, tooltip);
  }

  Point to_pixels(Point point) const {
    return {left_margin_ + x_.normalize(point.x) * (size_.x - left_margin_ - right_margin),
            size_.y - bottom_margin - y_.normalize(point.y) * (size_.y - top_margin - bottom_margin)};
  }

  std::string format_points(std::span<const Point> points) const {
    std::string list;
    for (const Point point : points)
      list += fmt::format("{:.1f},{:.1f} ", to_pixels(point).x, to_pixels(point).y);
    return list;
  }

  void draw_axes() {
    body_ += format_markup(R"(<text y="14" font-weight="600">{}</text>)", y_.title);
    for (const auto& [value, label] : y_.ticks) {
      const double y = to_pixels({x_.low, value}).y;
      body_ += format_markup(R"(<path d="M{:.1f} {:.1f}H{:.1f}" stroke="currentColor" opacity="{}"/>)"
                             R"(<text x="{:.1f}" y="{:.1f}" text-anchor="end">{}</text>)",
                             left_margin_, y, size_.x - right_margin, value == 0 ? 0.7 : 0.2,
                             left_margin_ - 7, y + 4.5, label);
    }
    for (const auto& [value, label] : x_.ticks) {
      body_ += format_markup(R"(<path d="M{0:.1f} {1:.1f}v4" stroke="currentColor" opacity=".5"/>)"
                             R"(<text x="{0:.1f}" y="{1:.1f}" dy="19" text-anchor="middle">{2}</text>)",
                             to_pixels({value, y_.low}).x, size_.y - bottom_margin, label);
    }
    body_ += format_markup(R"(<text x="{:.1f}" y="{:.1f}" text-anchor="middle">{}</text>)",
                           (left_margin_ + size_.x - right_margin) / 2, size_.y - 6, x_.title);
  }

  Axis x_;
  Axis y_;
  Point size_;
  double left_margin_ = 0;
  Point legend_cursor_;
  Markup body_;
};

inline Markup render_figure(const Chart& chart, const Markup& caption = {}) {
  return format_markup(
      "<figure>{}{}</figure>", chart.render(),
      caption.source.empty() ? caption : format_markup("<figcaption>{}</figcaption>", caption));
}

}  // namespace cfcomm::cli::report
