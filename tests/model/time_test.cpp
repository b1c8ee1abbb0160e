#include <cmath>
#include <map>
#include <optional>
#include <string>
#include <tuple>
#include <vector>

#include <cfcomm/model/detail/time_statistics.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>

#include "reference/transitions.hpp"
#include "support/events.hpp"
#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace time_test {

using namespace cfcomm;
using test::make_purchase_ratings;
using test::near;
using Ids = std::vector<int>;

template <class Picks>
std::map<int, double> get_scores(const Picks& picks) {
  std::map<int, double> scores;
  for (const auto& pick : picks) scores[pick.item] = pick.score;
  return scores;
}

/// User 1 has item 10 three times, then 11, then 12 and 13 at once.
Ratings<int, int> make_orders() {
  return make_purchase_ratings(
      {{1, 10, 0}, {1, 10, 10}, {1, 10, 20}, {1, 11, 30}, {1, 12, 40}, {1, 13, 40}, {2, 10, 0}, {2, 14, 20}});
}

Model<int, int> fit_repeats(Decay decay) {
  return Blend({{RepeatPurchases{}, {.decay = decay}}}).fit(make_orders());
}

TEST_CASE("Transitions matches the reference implementation", "[threads]") {
  const auto [half_life, window, resolution] =
      GENERATE(table<double, Index, double>({{0, 10, 1}, {200, 3, 1}, {200, 10, 3}}));
  test::Purchases purchases = test::generate_purchases();
  purchases.resize(700);
  for (test::Purchase& purchase : purchases)
    purchase.time = std::floor(purchase.time / resolution) * resolution;
  const Ratings<int, int> ratings = make_purchase_ratings(purchases);
  const Transitions options{.window = window, .half_life = half_life};
  const auto expected = reference::compute_transitions(ratings.matrix(), options);
  const Model<int, int> model = Blend({options}).fit(ratings, {.threads = 3});
  for (Index source = 0; source < expected.size(); ++source) {
    auto scores =
        get_scores(model.visitor({ratings.items()[source]}).recommend({.count = unlimited, .fill = false}));
    for (Index target = 0; target < expected.size(); ++target) {
      REQUIRE_THAT(scores[ratings.items()[target]], near(expected[source][target], 1e-5));
    }
  }
}

TEST_CASE("time options reject values outside their ranges") {
  CHECK(test::capture_error([] { Transitions{.window = 0}.check(); }).option() == "window");
  CHECK(test::capture_error([] { Transitions{.half_life = -1}.check(); }).option() == "half_life");
  CHECK(test::capture_error([] { fit_repeats({.item_half_life = -1}); }).option() == "item_half_life");
  CHECK(test::capture_error([] { Blend({}, {.trends = {{.momentum = 3}}}).fit(make_orders()); }).option() ==
        "momentum");
  Blend blend;
  blend.tasks.push_back({.terms = {{.term_index = 0}}});
  CHECK(test::capture_error([&] { blend.fit(make_orders()); }).option() == "term_index");
}

TEST_CASE("a Decay weights the user's items by rank or by age") {
  auto scores = get_scores(fit_repeats({}).recommend(1, {.only_seen = true}));
  CHECK(scores == std::map<int, double>{{10, 3}, {11, 1}, {12, 1}, {13, 1}});

  scores = get_scores(fit_repeats({.item_half_life = 1}).recommend(1, {.only_seen = true}));
  CHECK_THAT(scores[10], near(3.0 / 8));
  CHECK_THAT(scores[11], near(1.0 / 4));
  CHECK_THAT(scores[12], near(0.75));  // ranks 0 and 1 are tied
  CHECK_THAT(scores[13], near(0.75));

  scores = get_scores(fit_repeats({.time_half_life = 10}).recommend(1, {.only_seen = true}));
  CHECK(scores == std::map<int, double>{{10, 0.75}, {11, 0.5}, {12, 1}, {13, 1}});
}

TEST_CASE("a Decay weights the neighbours' entries by age") {
  const auto compute_score = [](Decay decay) {
    return Blend({{test::make_cosine_knn(), {.decay = decay}}}).fit(make_orders()).explain_score(1, 14).total;
  };
  REQUIRE(compute_score({}) > 0);
  CHECK_THAT(compute_score({.time_half_life = 10}), near(compute_score({}) / 4));
}

TEST_CASE("a Trend adds recent popularity, and its momentum multiplies by growth") {
  // With a half-life of 20, items 10 to 14 have the recent popularities 0.75, 2^-0.5, 1, 1 and 0.5.
  const double expected_share = (3.25 + std::sqrt(0.5)) / 6;
  const Model<int, int> model =
      Blend({}, {.trends = {{.half_life = 20, .weight = 2, .exponent = 2}}}).fit(make_orders());
  CHECK_THAT(get_scores(model.recommend(99))[10], near(2 * 0.75 * 0.75));
  CHECK(model.explain_score(99, 14).reasons.at(0).term == "trending");

  const Model<int, int> multiplied =
      Blend({RepeatPurchases{}}, {.trends = {{.half_life = 20, .momentum = 1}}}).fit(make_orders());
  CHECK_THAT(get_scores(multiplied.recommend(1, {.include_seen = true}))[10],
             near(3 * 1.75 / (2 * expected_share + 1), 1e-5));
}

TEST_CASE("TimeStatistics counts each entry once when workers divide the items", "[threads]") {
  const Training training{Profiles(test::random_matrix(200, 500, 0.8, 1), {.rounds = 0})};
  REQUIRE(training.ratings().size() > detail::min_steps_per_thread + 10'000);
  detail::TimeStatistics statistics(training, {.threads = 2});
  const detail::TrendStatistics trend = statistics.compute_trends(std::vector{1.0}).at(0);
  // Without times, nothing decays.
  for (Index item = 0; item < training.ratings().items(); ++item)
    REQUIRE_THAT(trend.popularity[item], near(training.popularity().values[item], 1e-6));
}

TEST_CASE("one event in the far future does not erase the trends") {
  test::Purchases purchases = test::generate_purchases();
  purchases.push_back({0, 5, 1e9});
  const Blend blend({}, {.trends = {{.half_life = 40, .weight = 1}}});
  CHECK(blend.fit(make_purchase_ratings(purchases)).recommend(-1).at(0).item == 79);
}

TEST_CASE("only_seen lists the query's own entries, within the other filters") {
  const Model<int, int> model = test::make_cosine_knn().fit(make_orders());
  CHECK(test::get_ids(model.recommend(2, {.only_seen = true})) == Ids{10, 14});
  CHECK(test::get_ids(model.recommend(1, {.allow = {{11, 12, 14}}, .deny = {12}, .only_seen = true})) ==
        Ids{11});
  CHECK(model.recommend(99, {.only_seen = true}).empty());
  CHECK(test::get_ids(model.audience(10, {.only_seen = true})).size() == 2);
  CHECK(model.audience(14, {.deny = {2}, .only_seen = true}).empty());
}

TEST_CASE("get_history returns entries latest first, with their event counts") {
  using History = std::vector<HistoryEntry<int>>;
  CHECK(fit_repeats({}).get_history(1) ==
        History{{12, 1, 1, 40}, {13, 1, 1, 40}, {11, 1, 1, 30}, {10, 3, 3, 20}});
  CHECK(fit_repeats({}).get_history(99).empty());
  const std::vector<std::tuple<int, int, float>> untimed{{1, 11, 4}, {1, 10, 5}};
  CHECK(Blend().fit(untimed).get_history(1) == History{{10, 5, 1, std::nullopt}, {11, 4, 1, std::nullopt}});
}

TEST_CASE("a session is ordered by its times or positions, and follows the user's stored events") {
  const Model<int, int> model = fit_repeats({.item_half_life = 1});
  const ListOptions<int> own{.only_seen = true};
  CHECK(test::get_ids(model.visitor({12, 10, 11}).recommend(own)) == Ids{11, 10, 12});
  const std::vector<std::tuple<int, float, double>> timed{{12, 1, 70}, {10, 1, 50}, {11, 1, 60}};
  CHECK(test::get_ids(model.visitor(timed).recommend(own)) == Ids{12, 11, 10});
  CHECK(get_scores(model.visitor(2, {11, 10}).recommend(own)) ==
        std::map<int, double>{{10, 2}, {11, 0.5}, {14, 0.25}});
  CHECK(model.visitor(99, {11, 10}).recommend(own) == model.visitor({11, 10}).recommend(own));
  CHECK(model.visitor(1, Ids{}).recommend(own) == model.recommend(1, own));
  CHECK(model.visitor(1, {10}).explain_score(10).reasons.at(0).term == "bought 4 times");
}

TEST_CASE("an update without times dates its rows at the model's latest time") {
  const std::vector<std::pair<int, int>> clicks{{2, 11}};
  const Model<int, int> updated = update(fit_repeats({.time_half_life = 10}), {.add = make_ratings(clicks)});
  CHECK(updated.get_history(2).at(0) == HistoryEntry<int>{11, 1, 1, 40});
}

}  // namespace time_test
