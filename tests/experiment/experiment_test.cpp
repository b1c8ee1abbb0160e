#include <algorithm>
#include <cmath>
#include <cstddef>
#include <fstream>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <vector>

#include <fmt/ranges.h>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/data/read_tables.hpp>
#include <cfcomm/experiment/detail/user_evaluator.hpp>
#include <cfcomm/experiment/experiment.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "support/real_data.hpp"
#include "support/test.hpp"

namespace experiment_test {

using cfcomm::ErrorCode;
using cfcomm::Experiment;
using cfcomm::ExperimentRow;
using cfcomm::Fraction;
using cfcomm::Index;
using cfcomm::Node;
using cfcomm::Side;
using test::capture_error;
using test::near;
using Rows = std::vector<std::tuple<int, int, float>>;

/// Leicht, Holme and Newman (2006).
struct LeichtHolmeNewman {
  static constexpr std::string_view name = "lhn";
  double finish(double, Index shared, const Node& from, const Node& to) const {
    return shared / (static_cast<double>(from.degree) * to.degree);
  }
};

auto make_small_ratings() {
  return cfcomm::generate({.users = 70, .items = 120, .ratings = 800, .groups = 3});
}

const ExperimentRow& find_row(const Experiment& result, std::string_view method, unsigned percent) {
  const auto row = std::find_if(result.rows.begin(), result.rows.end(), [&](const ExperimentRow& candidate) {
    return candidate.method == method && candidate.percent == percent;
  });
  REQUIRE(row != result.rows.end());
  return *row;
}

std::string format_result(const Experiment& result) {
  std::string text = fmt::format("{}\n", result.modularity);
  for (const ExperimentRow& row : result.rows) {
    text += fmt::format("{}\n", std::tie(row.method, row.links, row.predictions, row.rmse, row.coverage,
                                         row.baseline_pairs_rmse, row.all_pairs_rmse));
  }
  return text;
}

TEST_CASE("candidate experiment row matches the predictions of the equivalent pipeline") {
  const auto split = cfcomm::holdout(make_small_ratings());
  const auto& train = split.train;
  const auto& test = split.test;
  const Experiment result = run_experiment(
      train, test,
      {.more_scores = {cfcomm::link::CoMembership{}, LeichtHolmeNewman{}, cfcomm::link::LocalRidge{}},
       .more_weights = {cfcomm::weight::RandomWalk{}}});

  const cfcomm::SimilarityGraph graph{cfcomm::similarity::Pearson{}, {.neighbours = cfcomm::unlimited}};
  const cfcomm::Louvain louvain{{.seed = 1}};
  const cfcomm::LinkPredictor all{{.keep = Fraction{1}}};
  const cfcomm::TransitiveWeighter weighter;
  const cfcomm::UserKNNPredictor mean{cfcomm::rule::WeightedMean{}, {.k = cfcomm::unlimited}};
  const cfcomm::UserKNNPredictor damped{cfcomm::rule::Baseline{}, {.k = cfcomm::unlimited, .damping = 30}};
  const auto baseline = cfcomm::Pipeline{graph, mean}.fit(train);

  const auto check_row = [&](std::string_view method, unsigned percent, const cfcomm::Pipeline& pipeline) {
    INFO(method);
    const auto model = pipeline.fit(train);
    cfcomm::detail::RuleErrorSums errors;
    for (Index row = 0; row < test.users().size(); ++row) {
      for (const auto [column, rating] : test.matrix().rated(Side::user)[row]) {
        const auto prediction = model.predict(test.users()[row], test.items()[column]);
        const cfcomm::detail::SquaredErrorSum error{1, std::pow(prediction.rating - rating, 2)};
        errors.all += error;
        if (has_evidence(prediction.basis)) errors.predicted += error;
        if (has_evidence(baseline.predict(test.users()[row], test.items()[column]).basis))
          errors.baseline += error;
      }
    }
    std::vector<Index> predicted_items;
    for (Index user = 0; user < train.users().size(); ++user) {
      for (Index item = 0; item < train.items().size(); ++item) {
        if (train.matrix().seen(Side::user)[user].find(item)) continue;
        if (has_evidence(model.predict(train.users()[user], train.items()[item]).basis))
          predicted_items.push_back(item);
      }
    }
    const ExperimentRow& row = find_row(result, method, percent);
    CHECK(row.predictions == predicted_items.size());
    CHECK_THAT(row.coverage * train.items().size(),
               near(static_cast<double>(std::set(predicted_items.begin(), predicted_items.end()).size())));
    CHECK(row.test_pairs == errors.predicted.pair_count);
    CHECK_THAT(row.recall * static_cast<double>(test.size()), near(static_cast<double>(row.test_pairs)));
    CHECK_THAT(row.rmse, near(errors.predicted.compute_rmse()));
    CHECK_THAT(row.baseline_pairs_rmse, near(errors.baseline.compute_rmse()));
    CHECK_THAT(row.all_pairs_rmse, near(errors.all.compute_rmse()));
  };
  check_row("user-knn", 0, {graph, mean});
  check_row("two-hop", 100, {graph, cfcomm::NoCommunities{}, all, weighter, mean});
  check_row("all-links", 100, {graph, louvain, all, weighter, mean});
  check_row("jaccard", 20, cfcomm::presets::paper());
  check_row("damped-knn", 0, {graph, damped});
  check_row("damped-all-links", 100, {graph, louvain, all, weighter, damped});
  check_row("co-membership", 20,
            {graph, louvain, cfcomm::LinkPredictor{cfcomm::link::CoMembership{}}, weighter, mean});
  check_row("local-ridge", 20,
            {graph, louvain, cfcomm::LinkPredictor{cfcomm::link::LocalRidge{}}, weighter, mean});
  check_row("lhn/random-walk", 40,
            {graph, louvain, cfcomm::LinkPredictor{LeichtHolmeNewman{}, {.keep = Fraction{0.4}}},
             cfcomm::TransitiveWeighter{cfcomm::weight::RandomWalk{}}, mean});
}

TEST_CASE("a community link score only appends one row per percentage to the experiment") {
  const auto [train, test] = cfcomm::holdout(make_small_ratings());
  Experiment result =
      run_experiment(train, test, {.percents = {10, 50}, .more_scores = {cfcomm::link::CoMembership{}}});
  CHECK(find_row(result, "co-membership", 10).links < find_row(result, "co-membership", 50).links);
  result.rows.resize(result.rows.size() - 2);
  CHECK(format_result(result) == format_result(run_experiment(train, test, {.percents = {10, 50}})));
}

TEST_CASE("the random control selects as many links as a score, but different ones") {
  const auto [train, test] = cfcomm::holdout(make_small_ratings());
  const Experiment result = run_experiment(train, test, {.percents = {25, 100}});
  CHECK(find_row(result, "random", 25).links == find_row(result, "jaccard", 25).links);
  CHECK(find_row(result, "random", 25).predictions != find_row(result, "jaccard", 25).predictions);
  CHECK(find_row(result, "random", 100).predictions == find_row(result, "all-links", 100).predictions);
}

TEST_CASE("the experiment depends neither on the thread count nor on the row order", "[threads]") {
  std::vector<std::tuple<Index, Index, float>> rows;
  const cfcomm::RatingMatrix matrix =
      cfcomm::generate({.users = 200, .items = 300, .ratings = 3000}).matrix();
  for (Index user = 0; user < matrix.users(); ++user) {
    for (const auto [item, rating] : matrix.rated(Side::user)[user]) rows.emplace_back(user, item, rating);
  }
  const auto run_with_threads = [&](unsigned threads) {
    return format_result(repeat_experiment(cfcomm::make_ratings(rows), 1, {}, {}, {.threads = threads})[0]);
  };
  const std::string expected = run_with_threads(1);
  cfcomm::detail::Random(1).shuffle(rows);
  CHECK(run_with_threads(2) == expected);
  CHECK(run_with_threads(7) == expected);
}

TEST_CASE("repeat_experiment increments the seed, and spread_of computes the sample deviation") {
  const auto ratings = make_small_ratings();
  const std::vector<Experiment> runs = repeat_experiment(ratings, 2, {.seed = 5});
  const auto [train, test] = cfcomm::holdout(ratings, {.seed = 6});
  CHECK(format_result(runs[1]) == format_result(run_experiment(train, test)));
  const auto [mean, deviation] = spread_of(runs);
  CHECK_THAT(mean.rows[4].rmse, near((runs[0].rows[4].rmse + runs[1].rows[4].rmse) / 2));
  CHECK_THAT(deviation.rows[4].rmse,
             near(std::abs(runs[0].rows[4].rmse - runs[1].rows[4].rmse) / std::sqrt(2)));

  const Experiment one_community = repeat_experiment(
      ratings, 1, {.test_share = 0.8}, {.partition = cfcomm::Partition::whole(ratings.users().size())})[0];
  CHECK(find_row(one_community, "all-links", 100).links == find_row(one_community, "two-hop", 100).links);
}

TEST_CASE("rmse is NaN if no test pair has a neighbour-based prediction") {
  const ExperimentRow row = run_experiment(cfcomm::make_ratings(Rows{{1, 1, 3.0F}}),
                                           cfcomm::make_ratings(Rows{{1, 2, 5.0F}, {2, 1, 5.0F}}))
                                .rows[2];
  CHECK(std::isnan(row.rmse));
  CHECK(row.recall == 0);
  CHECK(row.all_pairs_rmse == 2);
}

TEST_CASE("the experiment rejects invalid options and input") {
  const auto ratings = make_small_ratings();
  const auto get_invalid_option = [&](const cfcomm::ExperimentOptions& options) {
    return capture_error([&] { return run_experiment(ratings, ratings, options); }).option();
  };
  CHECK(get_invalid_option({.percents = {20, 10}}) == "percents");
  CHECK(get_invalid_option({.percents = {101}}) == "percents");
  CHECK(get_invalid_option({.percents = {}}) == "percents");
  CHECK(get_invalid_option({.damping = -1}) == "damping");
  CHECK(get_invalid_option({.partition = cfcomm::Partition::whole(3)}) == "partition");
  CHECK(capture_error([&] { return repeat_experiment(ratings, 0); }).option() == "repeats");
  CHECK(capture_error([&] { return run_experiment({}, ratings); }).code() == ErrorCode::invalid_input);
}

TEST_CASE("the experiment rejects a test part with no known user or no known item") {
  const auto train = cfcomm::make_ratings(Rows{{1, 1, 3.0F}, {2, 2, 4.0F}});
  const auto test = cfcomm::make_ratings(GENERATE(Rows{{7, 1, 5.0F}}, Rows{{1, 7, 5.0F}}));
  CHECK(capture_error([&] { return run_experiment(train, test); }).code() == ErrorCode::id_mismatch);
}

TEST_CASE("the experiment rejects test ids that are another spelling of training ids") {
  using TextRows = std::vector<std::tuple<std::string, std::string, float>>;
  const auto train = cfcomm::make_ratings(TextRows{{"1", "a", 3.0F}, {"2", "b", 4.0F}});
  const auto test = cfcomm::make_ratings(TextRows{{"1", "b", 5.0F}, {"2.0", "a", 5.0F}});
  CHECK(capture_error([&] { return run_experiment(train, test); }).code() == ErrorCode::id_mismatch);
}

TEST_CASE("the experiment interprets test values in the domain of the training ratings") {
  const auto train = cfcomm::make_ratings(Rows{{1, 1, 2.0F}, {2, 2, 4.0F}, {3, 3, 0.0F}}, {.unrated = 0});
  const auto test = cfcomm::make_ratings(Rows{{1, 2, 0.0F}, {2, 1, 4.0F}});
  CHECK(run_experiment(train, test).rows[0].all_pairs_rmse == 1);  // only the 4, against the mean of 3
}

TEST_CASE("the experiment on ml-7851 matches a dense NumPy implementation", "[data]") {
  const auto train = cfcomm::read_ratings(test::get_data_path("data/ml-7851/train.tsv"));
  const auto test = cfcomm::read_ratings(test::get_data_path("data/ml-7851/test.tsv"));
  CHECK(run_experiment(train, test).modularity >= 0.535);

  const cfcomm::Labels expected_labels =
      cfcomm::read_labels(test::get_data_path("expected/ml-7851-partition.tsv"));
  std::vector<std::string_view> labels(train.users().size());
  for (Index user = 0; user < labels.size(); ++user) labels[user] = expected_labels.find(train.users()[user]);
  const Experiment result = run_experiment(train, test, {.partition = cfcomm::Partition(labels)});

  std::ifstream file(test::get_data_path("expected/ml-7851-experiment.tsv"));
  std::string header;
  std::getline(file, header);
  std::size_t row_count = 0;
  for (ExperimentRow expected;
       file >> expected.method >> expected.percent >> expected.links >> expected.predictions >>
       expected.rmse >> expected.coverage >> expected.sparsity_decay >> expected.recall >> expected.precision;
       ++row_count) {
    const ExperimentRow& row = result.rows.at(row_count);
    INFO(expected.method << " " << expected.percent);
    CHECK(std::tie(row.method, row.percent, row.links, row.predictions) ==
          std::tie(expected.method, expected.percent, expected.links, expected.predictions));
    for (const auto field : {&ExperimentRow::rmse, &ExperimentRow::coverage, &ExperimentRow::sparsity_decay,
                             &ExperimentRow::recall, &ExperimentRow::precision}) {
      CHECK_THAT(row.*field, near(expected.*field, 1e-5));
    }
  }
  CHECK(row_count == 23);
}

}  // namespace experiment_test
