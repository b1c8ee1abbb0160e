#include <cmath>
#include <string>
#include <tuple>

#include <cfcomm/data/read.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/presets/accurate.hpp>

#include "support/models.hpp"
#include "support/real_data.hpp"
#include "support/test.hpp"

namespace accurate_test {

using namespace cfcomm;

TEST_CASE("accurate has a lower RMSE than the default model on clustered ratings") {
  const auto [train, test] = holdout(generate({.users = 200, .items = 100, .ratings = 5000, .groups = 4}));
  const EvaluationOptions rating{.ranking = false, .reach = false};
  CHECK(evaluate(presets::accurate().fit(train), test, rating).rmse <
        evaluate(fit(train), test, rating).rmse);
}

TEST_CASE("accurate is independent of the thread count", "[threads]") {
  const test::Ratings ratings = test::make_sparse_ratings();
  CHECK(test::collect_outputs(presets::accurate().fit(ratings, {.threads = 1})) ==
        test::collect_outputs(presets::accurate().fit(ratings, {.threads = 3})));
}

TEST_CASE("accurate gives finite outputs for tiny inputs, a negative scale and implicit feedback") {
  const Offset size = GENERATE(1U, 10U, 150U);
  const Values values = GENERATE(Values::stars, Values::continuous, Values::clicks);
  test::Ratings ratings = generate({.users = 20, .items = 20, .ratings = size, .values = values});
  if (values == Values::continuous) {
    test::Rows rows = test::make_rows(ratings);
    for (auto& row : rows) std::get<2>(row) = 5 * std::get<2>(row) - 30;
    ratings = make_ratings(rows);
  }
  const auto [predictions, lists] = test::collect_outputs(presets::accurate().fit(ratings, {.threads = 1}));
  const Scale scale = ratings.matrix().scale();
  for (const Prediction& prediction : predictions)
    CHECK((prediction.rating >= scale.low && prediction.rating <= scale.high));
  for (const auto& list : lists) {
    for (const auto& entry : list) CHECK(std::isfinite(entry.score));
  }
}

TEST_CASE("accurate meets its RMSE and nDCG targets on MovieLens 100K", "[data]") {
  const auto model = presets::accurate().fit(read_ratings(test::get_data_path("data/ml-100k/train.tsv")));
  const Metrics metrics =
      evaluate(model, read_ratings(test::get_data_path("data/ml-100k/test.tsv")), {.reach = false});
  CHECK(metrics.rmse.value_or(1) <= 0.910);
  CHECK(metrics.ndcg.value_or(0) >= 0.482);
}

}  // namespace accurate_test
