#include <cmath>
#include <limits>
#include <vector>

#include <cfcomm/similarity/similarity_graph.hpp>

#include "similarity/cases.hpp"
#include "support/test.hpp"

namespace similarity_measures_test {

using namespace cfcomm;
using namespace cfcomm::similarity;
using test::capture_error;
using test::near;

/// Returns the similarity of user `a` to user `b`.
float compute_similarity(const AnyMeasure& measure, const RatingMatrix& ratings, Index a = 0, Index b = 1,
                         const SimilarityOptions& options = {}) {
  const Profiles profiles(ratings);
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  SimilarityIndex(profiles, Side::user, measure, options)
      .row(profiles.get_profile(Side::user, a), workspace, row);
  return similarity_cases::to_dense(row, ratings.users())[b];
}

/// Returns a matrix in which user u gave `values[u][i]` to item i.
RatingMatrix make_ratings_matrix(const std::vector<std::vector<float>>& values,
                                 Feedback feedback = Feedback::ratings) {
  std::vector<std::vector<Entry>> rows;
  Index items = 0;
  for (const auto& user : values) {
    auto& row = rows.emplace_back();
    for (const float value : user) row.push_back({static_cast<Index>(row.size()), value});
    items = std::max(items, static_cast<Index>(row.size()));
  }
  return test::matrix(items, rows, feedback);
}

TEST_CASE("Pearson centres on the means of the co-rated entries") {
  CHECK(compute_similarity(Pearson{}, make_ratings_matrix({{4, 3, 3}, {4, 4, 3}})) == 0.5F);
  CHECK(compute_similarity(Pearson{}, make_ratings_matrix({{4, 3, 5, 1}, {5, 3, 4}})) == 0.5F);
  CHECK(compute_similarity(Pearson{}, make_ratings_matrix({{1, 2}, {5, 3}})) == -1);
}

TEST_CASE("a zero-variance profile has a Pearson similarity of exactly 0") {
  const float constant = GENERATE(1.7F, 0.7F, 3.0F, 1234.567F);
  const std::size_t size = GENERATE(3U, 1000U);
  std::vector<float> varied(size, 1);
  varied[1] = 2;
  varied[2] = 4;
  const RatingMatrix ratings =
      make_ratings_matrix({std::vector(size, constant), varied, std::vector(size, constant)});
  CHECK(compute_similarity(Pearson{}, ratings, 0, 1) == 0);
  CHECK(compute_similarity(Pearson{}, ratings, 1, 0) == 0);
  CHECK(compute_similarity(Pearson{}, ratings, 0, 2) == 0);
}

TEST_CASE("a zero norm gives a cosine of 0, and a rating of 0 is a stored entry") {
  CHECK(compute_similarity(Cosine{}, make_ratings_matrix({{0, 0}, {3, 4}})) == 0);
  CHECK(compute_similarity(CoratedCosine{}, make_ratings_matrix({{0, 0}, {3, 4}})) == 0);
  CHECK(compute_similarity(Jaccard{}, make_ratings_matrix({{0, 0}, {3, 4}})) == 1);
  CHECK_THAT(compute_similarity(MeanSquaredDifference{}, make_ratings_matrix({{0, 0}, {3, 4}})),
             near(1 / 13.5));
}

TEST_CASE("one co-rated item gives a Pearson similarity of 0") {
  CHECK(SimilarityGraph{}.build(make_ratings_matrix({{1}, {5}})).entries() == 0);
  CHECK(compute_similarity(PearsonBaseline{.shrinkage = 0}, make_ratings_matrix({{1}, {5}})) == 0);
}

TEST_CASE("row returns negative similarities, and build omits them") {
  CHECK(compute_similarity(Cosine{}, make_ratings_matrix({{1, -1}, {-1, 1}})) == -1);
  CHECK(SimilarityGraph{Cosine{}}.build(make_ratings_matrix({{1, -1}, {-1, 1}})).entries() == 0);
}

TEST_CASE("each measure has the value of its formula") {
  const RatingMatrix ratings = make_ratings_matrix({{1, 2, 3}, {4, 2}, {1, 5, 5, 2}});
  CHECK_THAT(compute_similarity(Cosine{}, ratings), near(8 / std::sqrt(14.0 * 20)));
  CHECK_THAT(compute_similarity(CoratedCosine{}, ratings), near(8 / std::sqrt(5.0 * 20)));
  CHECK_THAT(compute_similarity(MeanSquaredDifference{}, ratings), near(1 / (9.0 / 2 + 1)));
  CHECK_THAT(compute_similarity(Jaccard{}, ratings), near(2.0 / 3));
  CHECK_THAT(compute_similarity(AsymmetricCosine{.alpha = 1}, ratings), near(8.0 / 14));
  CHECK_THAT(compute_similarity(AsymmetricCosine{.alpha = 1}, ratings, 1, 0), near(8.0 / 20));
  CHECK_THAT(compute_similarity(PearsonWholeMeans{}, ratings),
             near(-1 / std::sqrt(2.0)));  // (-1, 0) and (1, -1)
  CHECK_THAT(compute_similarity(AdjustedCosine{}, ratings),
             near(-1 / std::sqrt(15.0)));  // (-1, -1, -1) and (2, -1)

  const RatingMatrix clicks = make_ratings_matrix({{1, 1, 1}, {1, 1}, {1}}, Feedback::clicks);
  CHECK_THAT(compute_similarity(GainCosine{}, clicks), near(2 / std::sqrt(6.0)));
  CHECK_THAT(compute_similarity(RP3beta{.alpha = 1, .beta = 1}, clicks), near((1.0 / 3 + 1.0 / 2) / 3 / 2));
  const double squared_idf_sum = std::pow(std::log(1 + 0.5 / 3.5), 2) + std::pow(std::log(1 + 1.5 / 2.5), 2);
  CHECK_THAT(compute_similarity(BM25{.k1 = 1, .b = 1}, clicks),
             near(squared_idf_sum * (2 / (1 + 1.5)) * (2 / (1 + 1.0))));
}

TEST_CASE("pearson-baseline is the shrunk cosine of the residuals") {
  const Biases biases{.mean = 3, .values = {{0, 1}, {0, 0, -1}}};
  const Profiles profiles(biases, make_ratings_matrix({{4, 5, 4}, {5, 4, 3}}));  // (1, 2, 2) and (1, 0, 0)
  CHECK_THAT(SimilarityGraph{PearsonBaseline{}}.build(profiles)[0][0].value, near(1.0 / 3 * 2 / 102));
}

TEST_CASE("only a measure with covers_unrated includes unrated entries") {
  const RatingMatrix ratings = make_ratings_matrix({{5, unrated, 1}, {5, 3}});
  CHECK_THAT(compute_similarity(Cosine{}, ratings), near(25 / std::sqrt(26.0 * 34)));
  CHECK_THAT(compute_similarity(Jaccard{}, ratings), near(2.0 / 3));
}

TEST_CASE("shrinkage and min_overlap apply to a dot-product measure") {
  const RatingMatrix ratings = make_ratings_matrix({{1, 2, 3}, {4, 2}});
  CHECK_THAT(compute_similarity(Jaccard{}, ratings, 0, 1, {.shrinkage = 6}), near(2.0 / 3 * 2 / 8));
  CHECK_THAT(compute_similarity(Jaccard{}, ratings, 0, 1, {.min_overlap = 2}), near(2.0 / 3));
  CHECK(compute_similarity(Jaccard{}, ratings, 0, 1, {.min_overlap = 3}) == 0);
}

/// Dice's coefficient: twice the shared entries over the entries of both.
struct Dice {
  static constexpr cfcomm::Needs needs = cfcomm::Needs::count;
  double transform(const cfcomm::Cell&) const { return 1; }
  double finish(const cfcomm::Sums& sums, const cfcomm::Totals& a, const cfcomm::Totals& b) const {
    return 2 * sums.count / (a.count + b.count);
  }
};

TEST_CASE("a user-defined measure builds the same graph when type-erased") {
  const RatingMatrix ratings = make_ratings_matrix({{1, 2, 3}, {4, 2}});
  const cfcomm::SimilarityGraph stage{Dice{}, {.neighbours = 50, .min_overlap = 2}};
  const cfcomm::Graph graph = stage.build(ratings, cfcomm::Side::user);
  CHECK(graph[0].find(1) == 0.8F);
  const SimilarityGraph<AnyMeasure> erased = stage;
  CHECK(erased.build(ratings) == graph);
  CHECK(erased.measure().record().name.empty());
  STATIC_REQUIRE(!Measure<int> && !std::constructible_from<AnyMeasure, SimilarityOptions>);
}

TEST_CASE("an invalid option or parameter is an OptionError that names it") {
  const auto get_option = [](const auto& call) {
    const Error error = capture_error(call);
    CHECK(error.code() == ErrorCode::invalid_option);
    return error.option();
  };
  CHECK(get_option([] { return SimilarityGraph({.neighbours = 0}); }) == "neighbours");
  CHECK(get_option([] { return SimilarityGraph({.shrinkage = -1}); }) == "shrinkage");
  CHECK(get_option([] { return SimilarityGraph({.min_overlap = 0}); }) == "min_overlap");
  CHECK(get_option([] { return SimilarityGraph({.column_limit = 0}); }) == "column_limit");
  CHECK(get_option([] { return SimilarityGraph(AsymmetricCosine{.alpha = 2}); }) == "alpha");
  CHECK(get_option([] { return AnyMeasure(BM25{.k1 = std::numeric_limits<double>::quiet_NaN()}); }) == "k1");
  CHECK(get_option([] {
          return SimilarityGraph{}.build(make_ratings_matrix({{1}}), Side::user, {.vector_bits = 64});
        }) == "vector_bits");
  CHECK_THROWS_AS(builtin_measures()["pearsn"], OptionError);
}

TEST_CASE("values whose dot product could overflow are an error") {
  const RatingMatrix ratings = make_ratings_matrix({{1e30F}, {1}});
  CHECK(capture_error([&] { return compute_similarity(Cosine{}, ratings); }).code() ==
        ErrorCode::invalid_input);
}

}  // namespace similarity_measures_test
