#include <algorithm>
#include <cstdint>
#include <set>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/evaluate/cross_validation.hpp>
#include <cfcomm/presets/tune.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace tune_test {

using namespace cfcomm;

Dimension vary_damping() {
  return vary("damping", {0.0, 0.5, 8.0},
              [](Pipeline& pipeline, double value) { pipeline.predictor.options.damping = value; });
}

Dimension vary_side() {
  return vary("side", {Side::user, Side::item},
              [](Pipeline& pipeline, Side side) { pipeline.predictor.side = side; });
}

auto collect_results(const Tuning& tuning) {
  std::vector<std::pair<std::vector<std::string>, double>> results;
  results.reserve(tuning.trials.size());
  for (const TuningTrial& trial : tuning.trials) results.emplace_back(trial.choices, trial.score);
  return results;
}

TEST_CASE("tune scores a sample of users above validation_limit, as a stored graph would") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const auto compute_score = [&](Index validation_limit, bool stores_graph) {
    Pipeline start = test::make_cosine_knn();
    if (stores_graph)
      start.links.emplace(link::Jaccard{}, LinkOptions{.keep = 1, .only_below = 1});  // no links
    const TuneOptions options{
        .trials = 1, .space = {vary_damping()}, .start = start, .validation_limit = validation_limit};
    return tune(ratings, options).trials[0].score;
  };
  CHECK(compute_score(15, false) == compute_score(15, true));
  CHECK(compute_score(15, false) != compute_score(unlimited, false));
  CHECK(test::capture_error([&] { compute_score(0, false); }).option() == "validation_limit");
}

TEST_CASE("tune returns the pipeline of its best trial, and a refit reproduces its score") {
  const Objective objective = GENERATE(Objective::rmse, Objective::ndcg);
  const test::Ratings ratings = test::make_sparse_ratings();
  const Tuning tuning = tune(ratings, {.objective = objective, .trials = 30, .seed = 4}, {.threads = 1});
  REQUIRE(tuning.trials.size() == 30);
  const double best = tuning.trials[tuning.best_trial].score;
  for (const TuningTrial& trial : tuning.trials)
    CHECK((objective == Objective::rmse ? best <= trial.score : best >= trial.score));
  CHECK(best != tuning.trials[0].score);

  const auto [train, test] = holdout(ratings.matrix(), {.seed = 4});
  const Metrics metrics = evaluate(tuning.best.fit_engine(train), test, {.reach = false});
  CHECK((objective == Objective::rmse ? metrics.rmse : metrics.ndcg) == best);
}

TEST_CASE("tune visits each point of a small space once, starting from the first choices") {
  const Tuning tuning =
      tune(test::make_sparse_ratings(), {.trials = unlimited, .space = {vary_side(), vary_damping()}});
  CHECK(tuning.dimensions == std::vector<std::string>{"side", "damping"});
  CHECK(tuning.trials[0].choices == std::vector<std::string>{"user", "0"});
  std::set<std::vector<std::string>> distinct;
  for (const TuningTrial& trial : tuning.trials) distinct.insert(trial.choices);
  CHECK(tuning.trials.size() == 6);
  CHECK(distinct.size() == 6);
}

TEST_CASE("the seed determines every trial at any thread count", "[threads]") {
  const auto run = [](std::uint64_t seed, unsigned threads) {
    return collect_results(
        tune(test::make_sparse_ratings(), {.trials = 8, .seed = seed}, {.threads = threads}));
  };
  CHECK(run(1, 1) == run(1, 3));
  CHECK(run(1, 1) != run(2, 1));
}

TEST_CASE("trials that vary only the predictor reuse the graph, the partition and the links") {
  std::vector<std::string> stages;
  const auto record_stage = [&](std::string_view stage, double) { stages.emplace_back(stage); };
  const Tuning tuning =
      tune(test::make_sparse_ratings(),
           {.space = {vary_damping()}, .start = test::make_linked_knn(Side::item)}, {.timing = record_stage});
  CHECK(std::count(stages.begin(), stages.end(), "predict") == 3);
  for (const std::string_view stage : {"similarity", "communities", "links"})
    CHECK(std::count(stages.begin(), stages.end(), stage) == 1);
  CHECK(tuning.best.predictor.side == Side::item);
}

TEST_CASE("tune runs one trial when seconds is 0") {
  CHECK(tune(test::make_sparse_ratings(), {.seconds = 0}).trials.size() == 1);
}

TEST_CASE("tune reports progress per trial and can be cancelled") {
  std::stop_source source;
  std::vector<std::uint64_t> done;
  const auto report = [&](const Progress& progress) {
    done.push_back(progress.done);
    if (progress.done == 2) source.request_stop();
  };
  CHECK_THROWS_AS(tune(test::make_sparse_ratings(), {}, {.stop = source.get_token(), .progress = report}),
                  Cancelled);
  CHECK(done == std::vector<std::uint64_t>{0, 1, 2});
}

TEST_CASE("tune optimises nDCG for implicit feedback and rejects RMSE") {
  const auto clicks = generate({.users = 40, .items = 40, .ratings = 300, .values = Values::clicks});
  CHECK(tune(clicks, {.trials = 2}).objective == Objective::ndcg);
  CHECK(test::capture_error([&] { return tune(clicks, {.objective = Objective::rmse}); }).option() ==
        "objective");
}

TEST_CASE("tune and cross_validate resolve KnownLinks by id, as Pipeline::fit does") {
  const test::Ratings all = generate({.users = 40, .items = 30, .ratings = 500});
  std::vector<std::pair<std::string, std::string>> links;
  for (Index user = 0; user + 1 < all.users().size(); ++user) {
    links.emplace_back(all.users()[user], all.users()[user + 1]);
  }
  const Pipeline by_id{KnownLinks(all.users(), links), UserKNNPredictor{}};
  const auto make_by_index = [&](const test::Ratings& ratings) {
    return Pipeline{KnownLinks(*KnownLinks(ratings.users(), links).graph()), UserKNNPredictor{}};
  };

  // Removing a user shifts the later indices. Adding one back restores the user count, but not the indices.
  test::Rows rows = test::make_rows(all);
  std::erase_if(rows, [&](const auto& row) { return std::get<0>(row) == all.users()[3]; });
  if (GENERATE(false, true)) rows.emplace_back("999", all.items()[0], 3);
  const test::Ratings ratings = make_ratings(rows);

  const Tuning tuning = tune(ratings, {.trials = 4, .start = by_id});
  CHECK(tuning.dimensions ==
        std::vector<std::string>{"bias-regularisation", "damping", "k", "rule", "links"});
  CHECK(collect_results(tuning) ==
        collect_results(tune(ratings, {.trials = 4, .start = make_by_index(ratings)})));
  CHECK(tuning.best.fit(all).engine().graph_term(Side::user)->graph().entries() == links.size());

  const auto compute_rmse = [&](const auto& estimator) {
    return test::require_value(cross_validate(estimator, ratings, {.folds = 2}, {.reach = false}).rmse).mean;
  };
  CHECK(compute_rmse(by_id) ==
        compute_rmse([&](const test::Ratings& train) { return make_by_index(train).fit(train); }));
}

TEST_CASE("tune names an invalid option, and rejects an undefined objective") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const auto get_invalid_option = [&](const TuneOptions& options) {
    return test::capture_error([&] { return tune(ratings, options); }).option();
  };
  CHECK(get_invalid_option({.trials = 0}) == "trials");
  CHECK(get_invalid_option({.seconds = -1}) == "seconds");
  CHECK(get_invalid_option({.validation_share = 1}) == "validation_share");
  CHECK(get_invalid_option({.space = {{"no choices"}}}) == "space");
  CHECK(get_invalid_option({.space = {{"no apply function", {{"label"}}}}}) == "space");
  CHECK(test::capture_error([] { return tune(make_ratings(test::Rows{{"a", "x", 1}})); }).code() ==
        ErrorCode::invalid_input);
}

}  // namespace tune_test
