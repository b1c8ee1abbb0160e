#include <cmath>
#include <cstddef>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace evaluate_test {

using namespace cfcomm;
using test::contains_text;
using test::near;
using test::require_value;
using Table = std::vector<std::tuple<std::string, std::string, float>>;

/// Users a and b are correlated, and c has no neighbour. P is {(a, z)}, predicted as 4; the mean is 3.
auto fit_small_model() {
  return presets::paper().fit(
      Table{{"a", "x", 1}, {"a", "y", 5}, {"b", "x", 1}, {"b", "y", 5}, {"b", "z", 4}, {"c", "w", 2}});
}

auto make_sparse_split() {
  return holdout(generate({.users = 150, .items = 200, .ratings = 1800, .seed = 3}));
}

TEST_CASE("RMSE covers every test pair, and the paper's metrics only those that neighbours reach") {
  const Metrics metrics =
      evaluate(fit_small_model(), Table{{"a", "z", 5}, {"c", "x", 1}, {"new", "x", 3}, {"a", "new", 5}});
  CHECK_THAT(require_value(metrics.rmse), near(std::sqrt((1 + 4 + 0 + 4) / 4.0)));
  CHECK_THAT(require_value(metrics.mae), near(5 / 4.0));
  CHECK(metrics.evidence_share == 0.25);
  CHECK_THAT(require_value(metrics.reached_rmse), near(1));
  CHECK_THAT(require_value(metrics.sparsity_decay), near(6 / 7.0));
  CHECK(metrics.reach_coverage == 0.25);
  CHECK(metrics.reach_recall == 0.25);
  CHECK(metrics.reach_precision == 1);
  CHECK(metrics.test_ratings == 4);
  CHECK(metrics.reached_ratings == 1);
  CHECK(metrics.overlap == 0);
}

TEST_CASE("a metric that is undefined or disabled is nullopt") {
  const Table unreached{{"c", "x", 5}};
  const Metrics metrics = evaluate(fit_small_model(), unreached);
  CHECK(metrics.evidence_share == 0);
  CHECK_FALSE(metrics.reached_rmse);
  CHECK_FALSE(metrics.by_history[1].rmse);
  CHECK_FALSE(evaluate(fit_small_model(), Table{}).rmse);
  CHECK(evaluate(fit_small_model(), unreached, {.rating = false, .ranking = false, .reach = false})
            .rows()
            .empty());
}

TEST_CASE("test pairs with a training entry are counted in overlap") {
  const Metrics metrics = evaluate(fit_small_model(), Table{{"a", "x", 1}, {"a", "z", 5}});
  CHECK(metrics.overlap == 1);
  CHECK_THAT(fmt::format("{}", metrics), contains_text("overlap"));
}

TEST_CASE("a history group includes its upper limit") {
  const Table held_out{{"new", "x", 3}, {"c", "x", 1}, {"a", "z", 5}, {"b", "w", 3.5F}};
  const Metrics metrics = evaluate(fit_small_model(), held_out, {.history_limits = {0, 2}});
  REQUIRE(metrics.by_history.size() == 3);
  CHECK(metrics.by_history[0].label() == "0");
  CHECK(metrics.by_history[1].label() == "1-2");
  CHECK(metrics.by_history[2].label() == "3+");
  CHECK_THAT(require_value(metrics.by_history[0].mae), near(0));
  CHECK_THAT(require_value(metrics.by_history[1].mae), near(1.5));
  CHECK_THAT(require_value(metrics.by_history[2].mae), near(0.5));
  CHECK(metrics.by_history[1].sparsity_decay == 0.75);
  CHECK(evaluate(fit_small_model(), held_out).by_history[0].label() == "0-5");
}

TEST_CASE("Metrics formats as a table and converts to named rows") {
  const Metrics metrics =
      evaluate(fit_small_model(), Table{{"a", "z", 5}}, {.k = 3, .reach = false, .history_limits = {5}});
  CHECK_THAT(fmt::format("{}", metrics),
             contains_text("history                        all       0-5        6+\n"
                           "rmse                        1.0000    1.0000         -\n"));
  const auto rows = metrics.rows();
  CHECK(rows.size() == 2 * metrics.rows(false).size());
  CHECK(rows[6] == std::pair<std::string, double>("ndcg@3", 1));
  CHECK(rows[21] == std::pair<std::string, double>("ndcg@3[0-5]", 1));
}

TEST_CASE("evaluate gives the same metrics by index and by id") {
  const auto ratings = generate({.users = 150, .items = 200, .ratings = 1800, .seed = 3});
  const auto [train, held_out] = holdout(ratings.matrix());
  const auto by_id = holdout(ratings);
  const auto actual = evaluate(presets::textbook().fit_engine(train), held_out).rows(false);
  const auto expected = evaluate(presets::textbook().fit(by_id.train), by_id.test).rows(false);
  REQUIRE(actual.size() == 21);
  REQUIRE(expected.size() == 21);
  for (std::size_t i = 0; i < actual.size(); ++i) CHECK_THAT(actual[i].second, near(expected[i].second));
}

TEST_CASE("test values do not leak into the biases, the graph or the communities") {
  const auto ratings = test::random_matrix(60, 40, 0.2, 1);
  const RatingMatrix held_out = holdout(ratings).test;
  // Both parts of a split keep the domain of the whole, so the changed values stay on its scale.
  const float mirror = ratings.scale().low + ratings.scale().high;
  SparseRows changed(ratings.items());
  for (Index user = 0; user < ratings.users(); ++user) {
    std::vector<Entry> row;
    for (const auto [item, value] : ratings.seen(Side::user)[user]) {
      row.push_back({item, held_out.seen(Side::user)[user].find(item) ? mirror - value : value});
    }
    changed.append(row);
  }
  const Engine first = presets::paper().fit_engine(holdout(ratings).train);
  const Engine second = presets::paper().fit_engine(holdout(RatingMatrix(changed)).train);
  CHECK(first.profiles().biases().values.user == second.profiles().biases().values.user);
  CHECK(first.profiles().biases().values.item == second.profiles().biases().values.item);
  CHECK(first.graph_term(Side::user)->graph() == second.graph_term(Side::user)->graph());
  CHECK(first.graph_term(Side::user)->partition() == second.graph_term(Side::user)->partition());
  CHECK(evaluate(first, held_out).rows() == evaluate(second, held_out).rows());
}

TEST_CASE("evaluate is independent of the thread count", "[threads]") {
  const auto [train, held_out] = make_sparse_split();
  const auto model = Blend({presets::paper(), presets::textbook(Side::item)}).fit(train);
  const auto expected = evaluate(model, held_out, {}, {.threads = 1}).rows();
  for (const unsigned threads : {2U, 7U})
    CHECK(evaluate(model, held_out, {}, {.threads = threads}).rows() == expected);
}

TEST_CASE("evaluate rejects a test set without a known user or without a known item") {
  const auto model = fit_small_model();
  const Table rows = GENERATE(Table{{"p", "x", 4}, {"q", "y", 2}}, Table{{"a", "p", 4}, {"b", "q", 2}},
                              Table{{"x", "a", 4}, {"y", "b", 2}});
  CHECK(test::capture_error([&] { return evaluate(model, rows); }).code() == ErrorCode::id_mismatch);
  CHECK(test::capture_error([&] { return evaluate(model, make_ratings(rows)); }).code() ==
        ErrorCode::id_mismatch);
}

TEST_CASE("evaluate treats an index without a training entry as unknown") {
  const Engine engine = Blend().fit_engine(test::matrix(2, {{{0, 1}, {1, 5}}, {}}));
  CHECK(test::capture_error([&] { return evaluate(engine, test::matrix(2, {{}, {{0, 3}}})); }).code() ==
        ErrorCode::id_mismatch);
}

TEST_CASE("evaluate names an invalid option") {
  const auto get_invalid_option = [](const EvaluationOptions& options) {
    return test::capture_error([&] { return evaluate(fit_small_model(), Table{}, options); }).option();
  };
  CHECK(get_invalid_option({.liked = std::nan("")}) == "liked");
  CHECK(get_invalid_option({.history_limits = {5, 5}}) == "history_limits");
  CHECK(get_invalid_option({.history_limits = {5, unlimited}}) == "history_limits");
  CHECK(get_invalid_option({.popularity_penalty = 3}) == "popularity_penalty");
}

}  // namespace evaluate_test
