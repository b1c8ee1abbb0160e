// Takes a shop from its event log to an evaluated model, serving, a daily update and an erasure.

#include <chrono>
#include <cstdio>
#include <exception>
#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/cfcomm.hpp>

using namespace std::chrono_literals;

struct LogRow {
  std::string customer;
  std::string product;
  std::chrono::sys_seconds time;
  std::string type;
};

constexpr std::chrono::sys_days opening_day = 2024y / 1 / 1;

/// Simulates a database query: 30 visits a day to one of three departments, whose range changes weekly.
std::vector<LogRow> load_log(int first_day, int day_count) {
  std::vector<LogRow> log;
  for (int visit = 30 * first_day; visit < 30 * (first_day + day_count); ++visit) {
    const int customer = visit * 37 % 211;
    const int day = visit / 30;
    const std::string product = fmt::format("p{}", 100 * (customer % 3) + day / 7 + visit % 4);
    const auto time = opening_day + std::chrono::days(day) + visit % 30 * 20min;
    log.push_back({fmt::format("c{}", customer), product, time, "view"});
    if (visit % 5 == 0) log.push_back({log.back().customer, product, time + 5min, "purchase"});
  }
  return log;
}

auto make_shop_events(const std::vector<LogRow>& log) {
  return cfcomm::make_events(
      log, &LogRow::customer, &LogRow::product, &LogRow::time, &LogRow::type,
      {.event_weights = {{"view", 1}, {"cart", 3}, {"purchase", 10}, {"return", -10}}});
}

void print_list(std::string_view title, const std::vector<cfcomm::Pick<std::string>>& list) {
  fmt::print("{}:", title);
  for (const auto& pick : list) fmt::print(" {}", pick.item);
  fmt::print("\n");
}

int main() try {
  const auto events = make_shop_events(load_log(0, 60));

  const auto [past, future] =
      cfcomm::time_split(events, {.cutoff_time = std::chrono::sys_days(2024y / 2 / 27)});
  const cfcomm::Comparison comparison =
      cfcomm::compare(cfcomm::baselines::trending(), cfcomm::fit(past), future, {.include_seen = true});
  fmt::print("{}\n\n", comparison);

  const auto windows = cfcomm::rolling_windows(events, {.windows = 2, .window_duration = 3 * 86'400});
  fmt::print("{}\n\n", cfcomm::cross_validate(cfcomm::presets::standard(), windows, {.reach = false}));

  const std::filesystem::path path = "shop.model";
  cfcomm::save_model(cfcomm::fit(events), path);
  auto model = cfcomm::load_model<std::string, std::string>(path);

  print_list("discover", model.recommend("c7", {.count = 5}));
  print_list("for you", model.recommend("c7", {.count = 5, .include_seen = true}));
  print_list("buy it again", model.recommend("c7", {.count = 5, .only_seen = true}));
  print_list("not yet bought", model.recommend("c7", {.count = 5, .hide_from_weight = 10}));
  print_list("anonymous session", model.visitor({"p108", "p109"}).recommend({.count = 5}));
  print_list("signed-in session", model.visitor("c7", {"p208"}).recommend({.count = 5}));

  model = cfcomm::update(model, {.add = make_shop_events(load_log(60, 1))});
  cfcomm::save_model(model, path);

  model = cfcomm::update(model, {.erase_users = {"c7"}});
  cfcomm::save_model(model, path);

  print_list("after the erasure", model.recommend("c7", {.count = 5}));
  std::filesystem::remove(path);
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
