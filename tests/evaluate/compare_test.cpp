#include <cmath>
#include <cstddef>
#include <vector>

#include <cfcomm/data/generate.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "support/matrices.hpp"
#include "support/test.hpp"

namespace compare_test {

using namespace cfcomm;
using test::contains_text;
using test::near;
using test::require_value;

auto generate_ratings() { return generate({.users = 150, .items = 100, .ratings = 2000, .seed = 5}); }

/// The metrics of a model that always predicts `prediction`, for users with one test rating each.
Metrics evaluate_constant(float prediction, const std::vector<float>& actual,
                          const EvaluationOptions& options = {.liked = 4}) {
  std::vector<std::vector<Entry>> test_rows;
  test_rows.reserve(actual.size());
  for (const float rating : actual) test_rows.push_back({{1, rating}});
  const Engine engine = Blend().fit_engine(test::matrix(2, {{{0, prediction}}, {{1, prediction}}}));
  return evaluate(engine, test::matrix(2, test_rows), options);
}

TEST_CASE("the bootstrap interval of a mean matches the normal approximation") {
  // From predicting 1 to predicting 5, 300 errors fall by 4 and 100 rise by 4: mean -2, deviation sqrt(12).
  std::vector<float> actual(400, 5);
  for (std::size_t user = 0; user < 400; user += 4) actual[user] = 1;
  const Difference mae = require_value(
      compare(evaluate_constant(1, actual), evaluate_constant(5, actual), {.resamples = 2000}).mae);
  CHECK(mae.change() == -2);
  CHECK_THAT(require_value(mae.interval).low, near(-2 - 1.96 * std::sqrt(12.0 / 400), 0.03));
  CHECK_THAT(require_value(mae.interval).high, near(-2 + 1.96 * std::sqrt(12.0 / 400), 0.03));
  CHECK(mae.is_clear());
}

TEST_CASE("the paired bootstrap cancels variance that both models share") {
  const std::vector<float> actual{2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13};
  CHECK(require_value(compare(evaluate_constant(1, actual), evaluate_constant(1, actual)).rmse).interval ==
        Interval{0, 0});
  const Difference mae =
      require_value(compare(evaluate_constant(1, actual), evaluate_constant(2, actual)).mae);
  CHECK_THAT(require_value(mae.interval).low, near(-1));
  CHECK_THAT(require_value(mae.interval).high, near(-1));
}

TEST_CASE("compare gives no interval for fewer than ten users") {
  const Comparison comparison = compare(evaluate_constant(1, {5, 5, 5}), evaluate_constant(5, {5, 5, 5}));
  CHECK(require_value(comparison.mae).change() == -4);
  CHECK_FALSE(require_value(comparison.mae).interval);
  CHECK_FALSE(require_value(comparison.mae).is_clear());
  CHECK_FALSE(comparison.by_history[1].mae);
}

TEST_CASE("intervals depend on the seed and not on the thread count", "[threads]") {
  const auto [train, held_out] = holdout(generate_ratings());
  const Metrics before = evaluate(Blend().fit(train), held_out);
  const Metrics after = evaluate(presets::textbook().fit(train), held_out);
  const Comparison expected = compare(before, after, {.resamples = 100}, {.threads = 1});
  CHECK(require_value(expected.by_history[0].rmse).interval);
  CHECK(compare(before, after, {.resamples = 100}, {.threads = 7}).rows() == expected.rows());
  CHECK(compare(before, after, {.resamples = 100, .seed = 1}).rows() != expected.rows());
  CHECK(
      compare(Blend().fit(train), presets::textbook().fit(train), held_out, {}, {.resamples = 100}).rows() ==
      expected.rows());
  CHECK_THAT(fmt::format("{}", expected), contains_text("\nevidence_share              0.0000"));
}

TEST_CASE("compare rejects metrics from different splits or options") {
  const Metrics metrics = evaluate_constant(1, {1, 2});
  const auto capture_compare_error = [&](const Metrics& other, const BootstrapOptions& options = {}) {
    return test::capture_error([&] { return compare(metrics, other, options); });
  };
  for (const Metrics& other : {evaluate_constant(1, {1, 3}), evaluate_constant(1, {1, 2, 3}), Metrics{},
                               evaluate_constant(1, {1, 2}, {.liked = 4, .include_seen = true})}) {
    CHECK(capture_compare_error(other).code() == ErrorCode::invalid_input);
  }
  CHECK(capture_compare_error(evaluate_constant(1, {1, 2}, {.k = 5, .liked = 4})).option() == "k");
  CHECK(capture_compare_error(evaluate_constant(1, {1, 2}, {.liked = 3})).option() == "liked");
  CHECK(capture_compare_error(evaluate_constant(1, {1, 2}, {.liked = 4, .history_limits = {5, 20, 99}}))
            .option() == "history_limits");
  CHECK(capture_compare_error(metrics, {.resamples = 5}).option() == "resamples");
  CHECK(capture_compare_error(metrics, {.confidence = 1}).option() == "confidence");
}

TEST_CASE("cross_validate returns the mean and standard deviation over the folds") {
  const auto data = generate_ratings();
  const CrossValidation result = cross_validate(presets::textbook(), data, {.folds = 2, .seed = 4});
  std::vector<double> errors;
  for (const auto& [train, held_out] : k_fold(data, {.folds = 2, .seed = 4})) {
    errors.push_back(require_value(evaluate(presets::textbook().fit(train), held_out).rmse));
  }
  CHECK(result.folds[0].test_ratings + result.folds[1].test_ratings == data.size());
  CHECK_THAT(require_value(result.rmse).mean, near((errors[0] + errors[1]) / 2, 1e-12));
  CHECK_THAT(require_value(require_value(result.rmse).deviation),
             near(std::abs(errors[0] - errors[1]) / std::sqrt(2), 1e-12));
  CHECK(result.by_history[0].ndcg);
  CHECK_THAT(fmt::format("{}", result),
             contains_text(fmt::format("{:.4f}", require_value(result.rmse).mean)));
}

TEST_CASE("cross_validate accepts an estimator or a function, and ratings or a matrix") {
  const auto data = generate_ratings();
  const auto compute_rmse = [](const auto& fit, const auto& source) {
    return require_value(cross_validate(fit, source).rmse).mean;
  };
  const double expected = compute_rmse(Blend(), data);
  CHECK(compute_rmse([](const auto& train) { return Blend().fit(train); }, data) == expected);
  CHECK(compute_rmse(
            [](const auto& train, const Execution& execution) { return Blend().fit(train, execution); },
            data) == expected);
  CHECK_THAT(compute_rmse(Blend(), data.matrix()), near(expected));
}

TEST_CASE("cross_validate requires a known user in some fold, but not in every fold") {
  const std::vector<std::vector<Entry>> single_ratings{{{0, 1}}, {{0, 2}}, {{0, 4}}, {{0, 5}}};
  CHECK(test::capture_error([&] {
          return cross_validate(Blend(), test::matrix(2, single_ratings), {.folds = 2});
        }).code() == ErrorCode::id_mismatch);

  std::vector<std::vector<Entry>> rows = single_ratings;
  rows[0].push_back({1, 3});
  CHECK(cross_validate(Blend(), test::matrix(2, rows), {.folds = 5}).folds.size() == 5);
}

TEST_CASE("average gives no deviation for one split, and rejects an empty list") {
  CHECK(require_value(average({evaluate_constant(1, {3})}).mae).mean == 2);
  CHECK_FALSE(require_value(average({evaluate_constant(1, {3})}).mae).deviation);
  CHECK(test::capture_error([] { return average({}); }).code() == ErrorCode::invalid_input);
}

}  // namespace compare_test
