#include <string>
#include <tuple>
#include <vector>

#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/model/update.hpp>

#include "support/files.hpp"
#include "support/test.hpp"

namespace baselines_test {

using namespace cfcomm;
using test::near;
using test::require_value;
using Rows = std::vector<std::tuple<int, int, float, double>>;

Ratings<int, int> make_counts(const Rows& rows) {
  return make_ratings(rows, {.feedback = Feedback::clicks, .allow_dislikes = true});
}

std::vector<int> get_items(const Model<int, int>::Picks& picks) {
  std::vector<int> items;
  for (const auto& pick : picks) items.push_back(pick.item);
  return items;
}

/// 20 users have item 0 at time 0. In each of 10 periods, they then choose the period's item one by one.
Ratings<int, int> make_changing_trends() {
  Rows rows;
  for (int user = 0; user < 20; ++user) {
    rows.emplace_back(user, 0, 1, 0);
    for (int period = 1; period <= 10; ++period) {
      if (period < 10 || user < 12) rows.emplace_back(user, period, 1, 20 * period + user);
    }
  }
  return make_counts(rows);
}

TEST_CASE("popular ranks by all entries, and trending by decayed ones") {
  // With a half-life of 10, the sums are 3/8 for item 1, 2/2 for item 2 and 1 + 1/1024 for item 3.
  const auto events = make_counts({{1, 1, 1, 70},
                                   {2, 1, 1, 70},
                                   {3, 1, 1, 70},
                                   {1, 2, 1, 90},
                                   {2, 2, 1, 90},
                                   {1, 3, 1, 100},
                                   {2, 3, 1, 0}});
  CHECK(get_items(baselines::popular().fit(events).recommend(9)) == std::vector{1, 2, 3});
  const auto trending = baselines::trending({.half_life = 10}).fit(events);
  CHECK(get_items(trending.recommend(9)) == std::vector{3, 2, 1});
  CHECK(get_items(trending.recommend(3)) == std::vector{3, 2});
  CHECK_THROWS_AS(baselines::trending({.half_life = 0}), OptionError);
  CHECK_THROWS_AS(baselines::trending().fit(without_times(events)), Error);
}

TEST_CASE("the estimated half-life follows the latest trend, for any unit and origin of time") {
  Rows rows;
  for (int time = 0; time < 100; ++time) {  // the current item changes at time 85
    rows.emplace_back(time, 0, 1, 0);
    rows.emplace_back(time, time < 85 ? 1 : 2, 1, time);
  }
  for (int time = 70; time < 100; ++time) rows.emplace_back(time - 70, 3 + time / 10, 1, time);
  const auto list = get_items(baselines::trending().fit(make_counts(rows)).recommend(-1));
  CHECK((list.front() == 2 || list.front() == 12));
  for (auto& [user, item, count, time] : rows) time = 1e9 + 1000 * time;
  CHECK(get_items(baselines::trending().fit(make_counts(rows)).recommend(-1)) == list);
}

TEST_CASE(
    "history ranks own items by decayed events, omits returned ones, and continues with popular items") {
  const auto events =
      make_counts({{1, 1, 1, 0}, {1, 1, 1, 1}, {1, 2, 1, 50}, {1, 3, 1, 40}, {1, 3, -1, 45}, {2, 4, 1, 0}});
  const auto recommend_with = [&](const auto& estimator, const auto& ratings) {
    return get_items(estimator.fit(ratings).recommend(1, {.include_seen = true}));
  };
  CHECK(recommend_with(baselines::history({.half_life = 10}), events) == std::vector{2, 1, 4});
  CHECK(recommend_with(baselines::history({.half_life = 1000}), events) == std::vector{1, 2, 4});
  CHECK(recommend_with(baselines::history(), without_times(events)) == std::vector{1, 2, 4});
}

TEST_CASE("compare fits a baseline to the training ratings of the model") {
  const auto [train, test] = time_split(make_changing_trends(), {.cutoff_time = 206});
  const auto model = baselines::trending({.half_life = 1}).fit(train);
  const EvaluationOptions options{.k = 1, .include_seen = true};
  const Difference ndcg = require_value(compare(baselines::popular(), model, test, options).ndcg);
  CHECK(ndcg.before == 0);
  CHECK(ndcg.after == 1);
}

TEST_CASE("users without a training entry have separate top-N metrics") {
  const auto model = baselines::popular().fit(make_counts({{1, 1, 1, 0}, {2, 1, 1, 0}, {2, 2, 1, 0}}));
  const Metrics metrics = evaluate(model, make_counts({{1, 2, 1, 1}, {8, 2, 1, 1}, {9, 7, 1, 1}}));
  CHECK(metrics.ranked_users == 1);
  CHECK(metrics.ndcg == 1);
  CHECK(metrics.new_users == 2);
  CHECK(metrics.new_user_recall == 0.5);
  CHECK_THAT(require_value(metrics.new_user_ndcg), near(0.630930 / 2));
  CHECK(!evaluate(model, make_counts({{1, 2, 1, 1}})).new_user_ndcg);
}

TEST_CASE("cross_validate fits rolling windows with their times, and marks random folds") {
  std::vector<bool> has_times;
  const auto fit = [&](const Ratings<int, int>& train) {
    has_times.push_back(train.matrix().has_times() && !train.matrix().is_random_part());
    return baselines::popular().fit(train);
  };
  const auto windows = rolling_windows(make_changing_trends(), {.windows = 2, .window_duration = 5});
  const CrossValidation result = cross_validate(fit, windows, {.k = 1});
  cross_validate(fit, make_changing_trends(), {.folds = 2});
  CHECK(has_times == std::vector{true, true, false, false});
  CHECK(result.folds.at(1).ranked_users == 5);
  CHECK(require_value(result.ndcg).mean == 1);
}

TEST_CASE("a model keeps its event weights through updates and files, and evaluate applies them") {
  using TypedRows = std::vector<std::tuple<int, int, std::string>>;
  const EventWeights weights{{"view", 1}, {"purchase", 10}};
  const auto events = make_ratings(TypedRows{{1, 1, "view"}, {2, 2, "purchase"}}, {.event_weights = weights});
  const test::TemporaryDirectory directory;
  save_model(update(Blend().fit(events), {.add = make_counts({{3, 1, 1, 0}})}), directory / "model");
  const auto model = load_model<int, int>(directory / "model");
  CHECK(model.engine().ratings().domain().event_weights == weights);
  CHECK(evaluate(model, TypedRows{{1, 2, "purchase"}, {2, 1, "view"}}, {.liked = 10}).ranked_users == 1);
}

TEST_CASE("hide_from_weight excludes purchases and dislikes, but not views that sum to a purchase") {
  Rows rows{{1, 1, 10, 0}, {1, 2, 1, 0}, {1, 3, -5, 0}, {2, 3, 1, 0}, {2, 1, 1, 0}};
  for (int time = 0; time < 4; ++time) rows.emplace_back(1, 4, 3, time);
  const auto model = Blend().fit(make_counts(rows));
  const ListOptions<int> options{.hide_from_weight = 10};
  CHECK(get_items(model.recommend(1, options)) == std::vector{4, 2});
  CHECK(get_items(update(model, {.add = make_counts({{1, 2, 10, 9}})}).recommend(1, options)) ==
        std::vector{4});
  CHECK(get_items(model.visitor({{1, 10}, {2, 1}, {4, 0}}).recommend(options)) == std::vector{2, 3});
  CHECK(get_items(Blend().fit(without_times(make_counts(rows))).recommend(1, options)) == std::vector{2});
  CHECK(get_items(model.visitor({{1, 10}, {2, 5}, {2, 5}, {4, 0}}).recommend(options)) == std::vector{2, 3});
  CHECK(get_items(model.visitor(1, {{2, 10}}).recommend(options)) == std::vector{4});
  CHECK_THROWS_AS(model.recommend(1, {.hide_from_weight = 0}), OptionError);
}

}  // namespace baselines_test
