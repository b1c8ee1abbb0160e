#pragma once

#include <cfcomm/evaluate/metrics.hpp>

namespace cfcomm {

CFCOMM_INLINE std::vector<std::pair<std::string, double>> Metrics::basis() const {
  std::vector<std::pair<std::string, double>> result;
  if (rmse) result.emplace_back("test_ratings", static_cast<double>(test_ratings));
  if (rmse) result.emplace_back("reached_ratings", static_cast<double>(reached_ratings));
  if (ndcg) result.emplace_back("ranked_users", ranked_users);
  if (new_user_ndcg) result.emplace_back("new_users", new_users);
  if ((ndcg || new_user_ndcg) && liked) result.emplace_back("liked", *liked);
  if (overlap > 0) result.emplace_back("overlap", static_cast<double>(overlap));
  return result;
}

CFCOMM_INLINE std::string format_table(const Metrics& metrics) {
  constexpr int name_width = detail::metric_name_width;
  std::string table = fmt::format("{:<{}}{:>10}", "history", name_width, "all");
  for (const auto& group : metrics.by_history) table += fmt::format("{:>10}", group.label());
  for (const auto& metric : detail::metric_definitions<double>) {
    const std::optional<double>& overall = metrics.*metric.field;
    if (!overall) continue;
    table += fmt::format("\n{:<{}}{:>10.4f}", metric.format_name(metrics.k), name_width, *overall);
    for (const auto& group : metrics.by_history) {
      const std::optional<double>& value = group.*metric.field;
      table += value ? fmt::format("{:>10.4f}", *value) : fmt::format("{:>10}", "-");
    }
  }
  for (const auto& [name, value] : metrics.basis()) {
    table += fmt::format("\n{:<{}}{:>10.10g}", name, name_width, value);
  }
  return table;
}

}  // namespace cfcomm
