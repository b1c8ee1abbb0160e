#include <vector>

#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/model/blend.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace top_n_test {

using namespace cfcomm;
using test::near;
using test::require_value;
using Rows = std::vector<std::vector<Entry>>;

/// A popularity model that ranks items 0 to `items - 1` in that order. Users 0 and 1 have only item `items`.
Engine make_ordered_model(Index items, Feedback feedback = Feedback::ratings) {
  Rows rows{{{items, 1}}, {{items, 1}}};
  for (Index user = 0; user < items; ++user) {
    auto& row = rows.emplace_back();
    for (Index item = 0; item <= user; ++item) row.push_back({item, 5});
  }
  return Blend().fit_engine(test::matrix(items + 1, rows, feedback));
}

Metrics evaluate_rows(const Rows& test_rows, const EvaluationOptions& options, Index items = 10) {
  return evaluate(make_ordered_model(items), test::matrix(items + 5, test_rows), options);
}

TEST_CASE("precision divides by k even if the list is shorter") {
  CHECK_THAT(require_value(evaluate_rows({{{2, 5}}}, {.k = 5}).precision), near(0.2));
  CHECK_THAT(require_value(evaluate_rows({{{1, 5}}}, {.k = 5}, 2).precision), near(0.2));
}

TEST_CASE("nDCG and MAP normalise by at most k relevant items, and recall by all") {
  const Metrics metrics = evaluate_rows({{{0, 5}, {1, 5}, {2, 5}}}, {.k = 1});
  CHECK(metrics.ndcg == 1);
  CHECK(metrics.map == 1);
  CHECK_THAT(require_value(metrics.recall), near(1.0 / 3));
}

TEST_CASE("the ideal DCG includes relevant items that were not listed") {
  CHECK_THAT(require_value(evaluate_rows({{{0, 5}, {7, 5}}}, {.k = 3}).ndcg), near(0.613147));
}

TEST_CASE("the top-N metrics match their formulas for hits at ranks 2 and 4 of three relevant items") {
  const Metrics metrics = evaluate_rows({{{0, 2}, {1, 5}, {3, 4}, {9, 5}}}, {.k = 5});
  CHECK_THAT(require_value(metrics.precision), near(0.4));
  CHECK_THAT(require_value(metrics.recall), near(2.0 / 3));
  CHECK_THAT(require_value(metrics.ndcg), near((0.630930 + 0.430677) / (1 + 0.630930 + 0.5)));
  CHECK_THAT(require_value(metrics.map), near((0.5 + 0.5) / 3));
  CHECK(metrics.mrr == 0.5);
  CHECK(metrics.hit_rate == 1);
}

TEST_CASE("a user with an empty list is included with a score of 0") {
  const Engine engine = Blend().fit_engine(test::matrix(2, {{{0, 5}}, {{0, 5}, {1, 5}}}));
  const Metrics metrics = evaluate(engine, test::matrix(3, {{{1, 5}}, {{2, 5}}}));
  CHECK(metrics.ranked_users == 2);
  CHECK(metrics.recall == 0.5);
}

TEST_CASE("evaluate ranks all items, not only the test items") {
  CHECK(evaluate_rows({{{99, 5}}}, {.k = 1}, 100).hit_rate == 0);
  CHECK_THAT(require_value(evaluate_rows({{{99, 5}}}, {.k = 100}, 100).mrr), near(0.01));
}

TEST_CASE("k can be 1 or exceed the item count, but cannot be 0 or unlimited") {
  constexpr Index item_count = 100;  // enough for the vectorised top-k selection
  const Rows test_rows{{{0, 5}, {99, 5}}};
  CHECK(evaluate_rows(test_rows, {.k = 1}, item_count).recall == 0.5);
  CHECK(evaluate_rows(test_rows, {.k = unlimited - 1}, item_count).recall == 1);
  for (const Index k : {Index{0}, unlimited}) {
    CHECK(test::capture_error([&] { return evaluate_rows(test_rows, {.k = k}, item_count); }).option() ==
          "k");
  }
}

TEST_CASE("a training item is relevant only with include_seen") {
  // User 0 has item 0 in training. Item 1 is the only other one.
  const Engine engine = Blend().fit_engine(test::matrix(2, {{{0, 1}}, {{0, 1}, {1, 1}}}, Feedback::clicks));
  const RatingMatrix both = test::matrix(2, {{{0, 1}, {1, 1}}}, Feedback::clicks);
  const Metrics metrics = evaluate(engine, both);
  CHECK(metrics.recall == 1);
  CHECK(metrics.ndcg == 1);
  CHECK(metrics.map == 1);
  CHECK(metrics.overlap == 1);
  CHECK(evaluate(engine, both, {.k = 1, .include_seen = true}).recall == 0.5);

  const RatingMatrix repeat_only = test::matrix(2, {{{0, 1}}}, Feedback::clicks);
  CHECK(evaluate(engine, repeat_only).ranked_users == 0);
  CHECK(evaluate(engine, repeat_only, {.include_seen = true}).recall == 1);
}

TEST_CASE("an unknown relevant item is a miss") {
  CHECK(evaluate_rows({{{0, 5}, {13, 5}}}, {}).recall == 0.5);
}

TEST_CASE("users without a relevant item or a training entry are not ranked") {
  Rows test_rows(14);
  test_rows[0] = {{0, 3}};
  test_rows[13] = {{0, 5}};
  const Metrics metrics = evaluate_rows(test_rows, {});
  CHECK(metrics.ranked_users == 0);
  CHECK_FALSE(metrics.ndcg);
  CHECK_FALSE(metrics.catalogue_coverage);
  CHECK(metrics.test_ratings == 2);
  CHECK(evaluate_rows(test_rows, {.liked = 3}).ndcg == 1);
}

TEST_CASE("default_liked is the start of the top quarter of the scale") {
  const auto get_threshold = [](Scale scale) {
    return default_liked(RatingMatrix(SparseRows(), Feedback::ratings, scale));
  };
  CHECK(get_threshold({1, 5, 1}) == 4);
  CHECK(get_threshold({0, 10, 1}) == 8);
  CHECK(get_threshold({0.5, 4, 0.5}) == 3.5);
  CHECK(get_threshold({-10, 10, 0}) == 5);
  CHECK(get_threshold({0, 1, 1}) == 1);
  CHECK(get_threshold({3, 3, 1}) == 3);
}

TEST_CASE("a rating equal to liked is relevant despite float rounding") {
  CHECK(evaluate_rows({{{0, 3.3F}}}, {.liked = 3.3}).hit_rate == 1);
}

TEST_CASE("an unrated test entry is relevant but is not a rating") {
  const Metrics metrics = evaluate_rows({{{0, unrated}}}, {});
  CHECK(metrics.ndcg == 1);
  CHECK(metrics.test_ratings == 0);
  CHECK_FALSE(metrics.rmse);
  CHECK_FALSE(metrics.reach_recall);
}

TEST_CASE("implicit feedback has no relevance threshold and no rating metrics") {
  const Metrics metrics =
      evaluate(make_ordered_model(10, Feedback::clicks), test::matrix(11, {{{0, 1}}}, Feedback::clicks));
  CHECK(metrics.ndcg == 1);
  CHECK_FALSE(metrics.liked);
  CHECK_FALSE(metrics.rmse);
  CHECK_FALSE(metrics.mae);
  CHECK_FALSE(metrics.evidence_share);
}

TEST_CASE("catalogue coverage counts distinct items, and the long tail excludes the top 20%") {
  const Metrics metrics = evaluate_rows({{{0, 5}}, {{1, 5}}}, {.k = 5}, 9);
  CHECK(metrics.catalogue_coverage == 0.5);
  CHECK_THAT(require_value(metrics.long_tail_share), near(0.6));
  CHECK(metrics.by_history[0].catalogue_coverage == 0.5);
  CHECK_FALSE(metrics.by_history[1].catalogue_coverage);
}

}  // namespace top_n_test
