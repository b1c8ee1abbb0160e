// The ablation of the default model's predicted links, as a Markdown table.
//
//   links_table [--svg FILE] DIRECTORY[=LIKED]...
//
// Each directory holds train.tsv and test.tsv. LIKED is the lowest test rating that is relevant. --svg also
// plots the change in nDCG that all links bring.

#include <algorithm>
#include <array>
#include <exception>
#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/data/read.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/presets/fit.hpp>
#include <cfcomm/storage/atomic_file.hpp>

namespace {

struct Variant {
  std::string_view label;
  std::string_view omitted_suffix;  ///< Components whose name ends with it are omitted; none if it is empty.
};

constexpr std::array variants{Variant{"none", " links"}, Variant{"local ridge", "co-membership links"},
                              Variant{"co-membership", "local ridge links"}, Variant{"both", ""}};

struct Result {
  std::string name;
  cfcomm::Difference ndcg;
};

cfcomm::EstimatedBlend make_estimator(const Variant& variant) {
  return cfcomm::EstimatedBlend([suffix = variant.omitted_suffix](const cfcomm::RatingMatrix& ratings) {
    std::vector<cfcomm::Component> components = cfcomm::presets::standard_components(ratings);
    std::erase_if(components, [&](const cfcomm::Component& component) {
      return !suffix.empty() && component.name.ends_with(suffix);
    });
    return components;
  });
}

/// The relative change in percent, with its 95% interval; empty if too few users contribute.
std::string format_change(const std::optional<cfcomm::Difference>& metric) {
  if (!metric || !metric->interval || metric->before == 0) return "";
  const double scale = 100 / metric->before;
  return fmt::format("{:+.1f} ({:+.1f}, {:+.1f})", metric->change() * scale, metric->interval->low * scale,
                     metric->interval->high * scale);
}

Result print_rows(const std::string& argument) {
  const std::size_t equals = argument.rfind('=');
  const std::filesystem::path directory = std::filesystem::canonical(argument.substr(0, equals));
  cfcomm::EvaluationOptions options{.k = 20, .rating = false, .reach = false, .history_limits = {5, 20, 50}};
  if (equals != std::string::npos) options.liked = std::stod(argument.substr(equals + 1));
  const auto train = cfcomm::read_ratings(directory / "train.tsv");
  const auto test = cfcomm::read_ratings(directory / "test.tsv");

  Result result{directory.filename().string(), {}};
  std::optional<cfcomm::Metrics> baseline;
  for (const Variant& variant : variants) {
    const cfcomm::Metrics metrics = cfcomm::evaluate(make_estimator(variant).fit(train), test, options);
    fmt::print("| {} | {} | {:.4f} | {:.4f} |", baseline ? "" : result.name, variant.label,
               metrics.recall.value_or(0), metrics.ndcg.value_or(0));
    if (!baseline) {
      baseline = metrics;
      fmt::print(" | | | | |\n");
      continue;
    }
    const cfcomm::Comparison comparison = cfcomm::compare(*baseline, metrics);
    fmt::print(" {} |", format_change(comparison.ndcg));
    for (const auto& group : comparison.by_history) fmt::print(" {} |", format_change(group.ndcg));
    fmt::print("\n");
    result.ndcg = comparison.ndcg.value_or(cfcomm::Difference{});
  }
  return result;
}

std::string escape_xml(std::string_view text) {
  std::string escaped;
  for (const char c : text) escaped += c == '<' ? "&lt;" : c == '&' ? "&amp;" : std::string(1, c);
  return escaped;
}

/// A horizontal bar per data set, with its interval.
std::string plot_changes(std::span<const Result> results) {
  constexpr double origin = 170;
  constexpr double pixels_per_percent = 30;
  constexpr std::size_t row_height = 28;
  const std::size_t height = row_height * (results.size() + 2);
  std::string svg = fmt::format(
      R"(<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 640 {0}" width="640" font-family="sans-serif" )"
      R"(font-size="14"><rect width="640" height="{0}" fill="white"/><text x="10" y="24" font-weight="bold">)"
      "Change in nDCG@20 from predicted links, with its 95% interval</text>\n",
      height);
  std::size_t y = 2 * row_height;
  for (const auto& [name, ndcg] : results) {
    if (!ndcg.interval || ndcg.before == 0) continue;
    const auto get_x = [&](double change) {
      return origin + 100 * change / ndcg.before * pixels_per_percent;
    };
    svg += fmt::format(R"(<text x="10" y="{1}">{0}</text><path d="M{2} {3}H{4:.0f}" stroke="#4c8bc4" )"
                       R"(stroke-width="18"/><path d="M{5:.0f} {3}H{6:.0f}" stroke="black"/>)"
                       R"(<text x="{7:.0f}" y="{1}">{8:+.1f}%</text>)"
                       "\n",
                       escape_xml(name), y + 5, origin, y, get_x(ndcg.change()), get_x(ndcg.interval->low),
                       get_x(ndcg.interval->high), std::max(get_x(ndcg.interval->high), origin) + 8,
                       100 * ndcg.change() / ndcg.before);
    y += row_height;
  }
  return svg + fmt::format(R"(<path d="M{} 40V{}" stroke="gray"/></svg>)", origin, height - 10) + '\n';
}

}  // namespace

int main(int argc, char** argv) try {
  std::vector<std::string> arguments(argv + 1, argv + argc);
  std::optional<cfcomm::AtomicFile> plot;
  if (arguments.size() >= 2 && arguments[0] == "--svg") {
    plot.emplace(arguments[1]);
    arguments.erase(arguments.begin(), arguments.begin() + 2);
  }
  if (arguments.empty()) throw cfcomm::OptionError("usage: links_table [--svg FILE] DIRECTORY[=LIKED]...");
  fmt::print(
      "| Set | Links | Recall@20 | nDCG@20 | All users | History 0-5 | 6-20 | 21-50 | 51+ |\n"
      "|---|---|---|---|---|---|---|---|---|\n");
  std::vector<Result> results;
  results.reserve(arguments.size());
  for (const std::string& argument : arguments) results.push_back(print_rows(argument));
  if (plot) {
    plot->write(plot_changes(results));
    plot->commit();
  }
} catch (const std::exception& error) {
  fmt::print(stderr, "links_table: {}\n", error.what());
  return 1;
}
