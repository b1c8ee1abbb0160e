#include <vector>

#include <cfcomm/predict/knn/knn_predictor.hpp>

#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace knn_predictor_test {

using namespace cfcomm;

TEST_CASE("UserKNNPredictor predicts and recommends from ratings and a graph alone") {
  const RatingMatrix ratings = test::matrix(3, {{{0, 1}}, {{1, 5}, {2, 5}}, {{1, 1}}, {{2, 1}}});
  const Graph graph = Graph::from_edges(4, {{0, 1, 0.75F}, {0, 2, 0.25F}, {0, 3, -1}});
  const Training training(ratings);
  const UserKNNPredictor predictor{rule::WeightedMean{}};
  const Prediction prediction = predictor.predict(training, graph, 0, 1);
  const std::vector<Entry> top_items = predictor.recommend(training, graph, 0, {.count = 2});

  CHECK_THAT(prediction.rating, test::near(0.75 * 5 + 0.25 * 1));
  CHECK(prediction.support == 2);
  CHECK(top_items == std::vector<Entry>{{1, 0.75F}, {2, 0.75F}});  // 5 stars have gain 1, and 1 star gain 0
  CHECK(predictor.predict(training, graph, 0, 2).support == 1);    // the negative edge is ignored
  CHECK(predictor.predict(training, graph, no_index, 1).basis == Basis::global_mean);
  CHECK(predictor.recommend(training, graph, no_index).empty());
}

TEST_CASE("KNNPredictor alone equals a pipeline on the same graph") {
  const Side side = GENERATE(Side::user, Side::item);
  Pipeline pipeline = test::make_cosine_knn(side, rule::Baseline{});
  pipeline.predictor.options = {.k = 3, .damping = 0.5, .normalisation = 0.5};
  const test::Model model = pipeline.fit(test::make_sparse_ratings());
  const Training& training = model.engine().training();
  const Graph& graph = model.engine().graph_term(side)->graph();
  for (Index user = 0; user < 20; ++user) {
    std::vector<Entry> expected;
    for (const auto& pick : model.recommend(model.users()[user], {.fill = false})) {
      const Index item = model.items().find(pick.item);
      expected.push_back({item, pick.score});
      const Prediction prediction = model.predict(model.users()[user], pick.item);
      CHECK_THAT(pipeline.predictor.predict(training, graph, user, item).rating,
                 test::near(prediction.rating, 1e-12));
    }
    CHECK(pipeline.predictor.recommend(training, graph, user) == expected);
  }
}

TEST_CASE("KNNPredictor throws for a graph of the wrong size or an index out of range") {
  const Training training(test::matrix(3, {{{0, 1}}, {{1, 5}}}));
  const Graph users = Graph::from_edges(2, {{0, 1}});
  CHECK(test::capture_error([&] { ItemKNNPredictor{}.recommend(training, users, 0); }).code() ==
        ErrorCode::id_mismatch);
  CHECK(test::capture_error([&] { UserKNNPredictor{}.predict(training, users, 0, 3); }).code() ==
        ErrorCode::invalid_input);
  CHECK(test::capture_error([&] { UserKNNPredictor{}.recommend(training, users, 2); }).code() ==
        ErrorCode::invalid_input);
}

TEST_CASE("the kNN predictors report the option that is out of range") {
  CHECK(test::capture_error([] { return UserKNNPredictor({.k = 0}); }).option() == "k");
  CHECK(test::capture_error([] { return ItemKNNPredictor({.k = 2, .min_k = 3}); }).option() == "min_k");
  CHECK(test::capture_error([] { return UserKNNPredictor({.damping = -1}); }).option() == "damping");
  CHECK(test::capture_error([] { return UserKNNPredictor({.normalisation = 2}); }).option() ==
        "normalisation");
}

}  // namespace knn_predictor_test
