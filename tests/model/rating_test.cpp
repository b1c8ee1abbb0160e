#include <cmath>
#include <fstream>
#include <optional>
#include <string>
#include <vector>

#include <cfcomm/data/read.hpp>

#include "support/models.hpp"
#include "support/real_data.hpp"
#include "support/test.hpp"

namespace rating_test {

using namespace cfcomm;
using test::near;

/// The neighbours of "me" are "p" with weight 0.8 and "q" with weight 0.2.
test::Model fit_with_known_links(const test::Rows& rows, const KNNPredictor& predictor) {
  const test::Ratings ratings = make_ratings(rows);
  const test::Rows links{{"me", "p", 0.8F}, {"me", "q", 0.2F}};
  return Pipeline{KnownLinks(ratings.users(), links), predictor}.fit(ratings);
}

test::Rows make_example_rows() {
  return {{"me", "a", 2}, {"me", "b", 4}, {"p", "a", 1}, {"p", "x", 5}, {"q", "a", 3},
          {"q", "x", 2},  {"q", "z", 4},  {"q", "b", 3}, {"r", "y", 3}};
}

TEST_CASE("predict excludes a neighbour who did not rate the item from the divisor") {
  const auto model = fit_with_known_links({{"me", "a", 1}, {"p", "x", 4}, {"q", "a", 5}},
                                          UserKNNPredictor{rule::WeightedMean{}});
  CHECK_THAT(model.predict("me", "x").rating, near(4));
  CHECK(model.predict("me", "x").support == 1);
}

TEST_CASE("each rating rule gives the value of its formula") {
  const auto predict_with = [](const KNNPredictor& predictor) {
    return fit_with_known_links(make_example_rows(), predictor).predict("me", "x").rating;
  };
  // Every mean is 3. The deviations are 1 for me, 2 for p and sqrt(0.5) for q.
  CHECK_THAT(predict_with(UserKNNPredictor{rule::WeightedMean{}}), near(0.8 * 5 + 0.2 * 2));
  CHECK_THAT(predict_with(UserKNNPredictor{rule::Centred{}, {.damping = 1}}), near(3 + (0.8 * 2 - 0.2) / 2));
  CHECK_THAT(predict_with(UserKNNPredictor{rule::ZScore{}}), near(3 + 0.8 - 0.2 * std::sqrt(2)));
  CHECK_THAT(predict_with(UserKNNPredictor{rule::WeightedMean{}, {.k = 1}}), near(5));
}

TEST_CASE("every built-in rule reports its fallback basis, and reproduces a constant rating") {
  const std::string name = GENERATE(from_range(builtin_rules().names()));
  const Side side = GENERATE(Side::user, Side::item);
  const Pipeline pipeline = test::make_cosine_knn(side, builtin_rules()[name]);
  const auto model = pipeline.fit(make_example_rows());
  CHECK(model.predict("me", "x").basis == Basis::neighbours);
  CHECK_FALSE(has_evidence(model.predict("me", "y").basis));
  CHECK_FALSE(has_evidence(model.predict("99", "x").basis));
  CHECK(model.predict("99", "99") == Prediction{3, 0, Basis::global_mean});
  const auto constant = pipeline.fit(test::Rows{{"a", "x", 2}, {"b", "x", 2}, {"b", "y", 2}});
  CHECK(constant.predict("a", "y", {.clip = false}) == Prediction{2, 1, Basis::neighbours});
}

TEST_CASE("predict falls back below min_k neighbours, and uses fewer than k") {
  const auto predict = [](Index min_k) {
    return fit_with_known_links(make_example_rows(), UserKNNPredictor{rule::Centred{}, {.min_k = min_k}})
        .predict("me", "x");
  };
  CHECK(predict(2).support == 2);
  CHECK(predict(3) == Prediction{3, 0, Basis::profile_mean});
}

TEST_CASE("predict does not use the user as their own neighbour") {
  const auto model =
      test::make_cosine_knn().fit(test::Rows{{"a", "x", 1}, {"a", "y", 3}, {"b", "x", 5}, {"b", "y", 3}});
  CHECK_THAT(model.predict("a", "x").rating, near(5));
}

TEST_CASE("Centred uses the item means on the item side") {
  const auto model = test::make_cosine_knn(Side::item, rule::Centred{})
                         .fit(test::Rows{{"u", "near", 3}, {"v", "near", 1}, {"v", "target", 4}});
  CHECK_THAT(model.predict("u", "target", {.clip = false}).rating, near(5));
  CHECK_THAT(model.predict("u", "target").rating, near(4));
}

TEST_CASE("PredictOptions rounds, and calls fallback only if no neighbour contributed") {
  const auto model = fit_with_known_links(make_example_rows(), UserKNNPredictor{rule::WeightedMean{}});
  const PredictOptions<std::string, std::string> options{
      .round = true, .fallback = [](const std::string* user, const std::string& item) {
        return *user == "me" && item != "declined" ? std::optional(1.7) : std::nullopt;
      }};
  CHECK(model.predict("me", "x", options) == Prediction{4, 2, Basis::neighbours});
  CHECK(model.predict("me", "new", options) == Prediction{2, 0, Basis::fallback});
  CHECK(model.predict_batch({{"me", "new"}}, options)[0].basis == Basis::fallback);
  CHECK(model.predict("me", "declined", options).basis == Basis::global_mean);
}

TEST_CASE("predict_batch and recommend_batch equal the single queries") {
  const auto model = test::make_linked_blend().fit(test::make_sparse_ratings());
  const std::vector<std::pair<std::string, std::string>> pairs{
      {"3", "9"}, {"new", "1"}, {"7", "new"}, {"3", "2"}, {"3", "9"}};
  const std::vector<Prediction> batch = model.predict_batch(pairs);
  for (std::size_t i = 0; i < pairs.size(); ++i)
    CHECK(batch[i] == model.predict(pairs[i].first, pairs[i].second));
  CHECK(model.recommend_batch({"3"}) == std::vector(1, model.recommend("3")));
}

TEST_CASE("fit throws for empty ratings") {
  CHECK(test::capture_error([] { presets::paper().fit(test::Rows{}); }).code() == ErrorCode::invalid_input);
}

/// The rows of a whitespace-separated file, without its header.
std::vector<std::vector<std::string>> read_table(std::string_view file, std::size_t columns) {
  std::ifstream input(test::get_data_path(file));
  std::vector<std::vector<std::string>> rows;
  for (std::vector<std::string> row(columns);; rows.push_back(row)) {
    for (std::string& field : row) input >> field;
    if (!input) return {rows.begin() + 1, rows.end()};
  }
}

TEST_CASE("the textbook preset matches Surprise in all 32 configurations", "[data]") {
  const test::Ratings train = read_ratings(test::get_data_path("data/ml-100k/train.tsv"));
  std::vector<std::pair<std::string, std::string>> pairs;
  const auto expected = read_table("expected/ml-100k-surprise-predictions.tsv", 34);
  pairs.reserve(expected.size());
  for (const auto& row : expected) pairs.emplace_back(row[0], row[1]);
  const auto configurations = read_table("expected/ml-100k-surprise-rmse.tsv", 4);
  REQUIRE(configurations.size() == 32);

  const Training training{Profiles(train.matrix())};
  std::shared_ptr<const Term> term;
  for (std::size_t column = 0; column < 32; ++column) {
    const auto& configuration = configurations[column];
    Pipeline pipeline = presets::textbook(configuration[0] == "user" ? Side::user : Side::item);
    pipeline.graph = SimilarityGraph{builtin_measures()[configuration[1]]};
    pipeline.predictor.rule = builtin_rules()[configuration[2]];
    std::vector<const Term*> previous;
    if (term) previous.push_back(term.get());
    term = pipeline.fit_term(training, {}, previous);
    const auto actual = test::Model(train.users(), train.items(), {training, {{term}}}).predict_batch(pairs);
    std::size_t match_count = 0;
    for (std::size_t i = 0; i < actual.size(); ++i) {
      match_count +=
          static_cast<std::size_t>(std::abs(actual[i].rating - std::stod(expected[i][column + 2])) <= 1e-4);
    }
    INFO(configuration[0] << " " << configuration[1] << " " << configuration[2]);
    CHECK(match_count * 100 >= actual.size() * 97);
  }
}

}  // namespace rating_test
