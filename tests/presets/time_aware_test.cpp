#include <algorithm>
#include <cstddef>
#include <string>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/fit.hpp>
#include <cfcomm/storage/model_file.hpp>

#include "support/events.hpp"
#include "support/models.hpp"
#include "support/temporary_directory.hpp"
#include "support/test.hpp"

namespace time_aware_test {

using namespace cfcomm;
using test::generate_purchases;
using test::make_purchase_ratings;
using ShopModel = Model<int, int>;

constexpr int unknown_user = -1;

const Ratings<int, int>& get_ratings() {
  static const Ratings<int, int> ratings = make_purchase_ratings(generate_purchases());
  return ratings;
}

const Settings& get_settings() {
  static const Settings settings = presets::standard().settings(get_ratings(), {.threads = 1});
  return settings;
}

const ShopModel& get_model() {
  static const ShopModel model = fit(get_ratings(), {.settings = get_settings()});
  return model;
}

bool has_reason(const Explanation<int, int>& explanation, const std::string& label) {
  return std::ranges::any_of(explanation.reasons,
                             [&](const auto& reason) { return reason.term == label && reason.amount > 0; });
}

TEST_CASE("the default learns trends, transitions and repeats from times") {
  const ShopModel& model = get_model();
  REQUIRE(get_settings().time.tasks.size() == 4);
  CHECK(model.recommend(unknown_user).at(0).item == 79);
  CHECK(has_reason(model.explain_score(unknown_user, 79), "trending"));

  int successor_count = 0;
  int staple_count = 0;
  for (int i = 0; i < 40; ++i) {
    const auto next = model.visitor({i + 15, i}).recommend({.count = 2});
    successor_count += int{std::ranges::contains(test::get_ids(next), i + 1)};
    const auto history = model.get_history(i);
    const auto staple = std::ranges::find(history, i, &HistoryEntry<int>::item);
    if (staple == history.end() || staple->event_count < 5) continue;
    ++staple_count;
    CHECK(std::ranges::contains(test::get_ids(model.recommend(i, {.count = 3, .include_seen = true})), i));
  }
  CHECK(successor_count >= 36);
  CHECK(staple_count > 0);
  CHECK(has_reason(model.visitor({20}).explain_score(21), "often follows"));
  CHECK(has_reason(model.visitor({20, 20, 20}).explain_score(20, {.include_seen = true}), "bought 3 times"));
  CHECK_FALSE(model.audience(5).empty());
}

TEST_CASE("explanations sum to the scores of every task") {
  const bool include_seen = GENERATE(false, true);
  const auto visitor = get_model().visitor(7, {30, 31});
  for (const auto& [item, score, basis] : get_model().recommend(7, {.include_seen = include_seen})) {
    CHECK_THAT(get_model().explain_score(7, item, {.include_seen = include_seen}).total / score,
               test::near(1, 1e-4));
  }
  for (const auto& [item, score, basis] : visitor.recommend({.include_seen = include_seen})) {
    CHECK_THAT(visitor.explain_score(item, {.include_seen = include_seen}).total / score,
               test::near(1, 1e-4));
  }
}

TEST_CASE("lists depend on neither the unit and origin of time, the row order nor the thread count",
          "[threads]") {
  test::Purchases purchases = generate_purchases();
  for (test::Purchase& purchase : purchases) purchase.time = 1.7e9 + 3600 * purchase.time;
  std::ranges::reverse(purchases);
  const ShopModel model = fit(make_purchase_ratings(purchases), {}, {.threads = 3});
  CHECK(model.recommend_all() == get_model().recommend_all());
  CHECK(model.visitor({3, 4}).recommend() == get_model().visitor({3, 4}).recommend());
}

TEST_CASE("ignore_time, equal times and random splits give the time-blind model") {
  test::Purchases purchases = generate_purchases();
  purchases.resize(1200);
  const Ratings<int, int> ratings = make_purchase_ratings(purchases);
  const Settings expected =
      presets::standard().settings(make_ratings(purchases, &test::Purchase::user, &test::Purchase::item));
  CHECK(expected.time.tasks.empty());
  CHECK(presets::standard({.ignore_time = true}).settings(ratings) == expected);
  for (test::Purchase& purchase : purchases) purchase.time = 5;
  CHECK(presets::standard().settings(make_purchase_ratings(purchases)) == expected);

  const auto has_tasks = [](const Ratings<int, int>& part) {
    return !presets::standard({.settings = get_settings()}).settings(part).time.tasks.empty();
  };
  CHECK_FALSE(has_tasks(holdout(ratings).train));
  CHECK_FALSE(has_tasks(k_fold(ratings)[0].train));
  CHECK_FALSE(has_tasks(leave_one_out(ratings).train));
  CHECK_FALSE(has_tasks(time_split(holdout(ratings).train).train));
  CHECK(has_tasks(time_split(ratings).train));
  CHECK(has_tasks(leave_one_out(ratings, {.latest = true}).train));
}

TEST_CASE("half_lives fixes the trends' half-lives") {
  const Settings settings =
      presets::standard({.links = LinkScope::none, .half_lives = {48}}).settings(get_ratings());
  const std::vector<Trend>& trends = settings.time.tasks.at(0).prior.trends;
  REQUIRE(trends.size() == 1);
  CHECK(trends[0].half_life == 48);
  CHECK(test::capture_error([] { return presets::standard({.half_lives = {0}}); }).option() == "half_lives");
}

TEST_CASE("an update moves the trends at once, also after saving and loading") {
  const test::TemporaryDirectory directory;
  const auto path = directory / "shop.model";
  save_model(get_model(), path);
  const ShopModel loaded = load_model<int, int>(path);
  CHECK(loaded.get_history(3) == get_model().get_history(3));
  CHECK(loaded.recommend_all({.include_seen = true}) == get_model().recommend_all({.include_seen = true}));
  CHECK(loaded.visitor(3, {8, 9}).recommend() == get_model().visitor(3, {8, 9}).recommend());

  test::Purchases launch;
  for (int user = 0; user < 30; ++user) launch.push_back({user, 100, 2400.0 + 4 * user});
  const ShopModel updated = update(loaded, {.add = make_purchase_ratings(launch)});
  CHECK(updated.recommend(unknown_user).at(0).item == 100);
  CHECK(updated.recommend_all() ==
        update(get_model(), {.add = make_purchase_ratings(launch)}).recommend_all());
}

TEST_CASE("erasure removes a user's events from the trends and transitions") {
  test::Purchases purchases = generate_purchases();
  std::erase_if(purchases, [](const test::Purchase& purchase) { return purchase.user == 3; });
  const ShopModel expected = fit(make_purchase_ratings(purchases), {.settings = get_settings()});
  const ShopModel erased = update(get_model(), {.erase_users = {3}});
  CHECK(erased.get_history(3).empty());
  CHECK(erased.engine().ratings().event_count() == purchases.size());
  CHECK(erased.recommend_all({.include_seen = true}) == expected.recommend_all({.include_seen = true}));
  CHECK(erased.visitor({8, 9}).recommend() == expected.visitor({8, 9}).recommend());
}

}  // namespace time_aware_test
