#include <algorithm>
#include <vector>

#include <cfcomm/similarity/similarity_graph.hpp>

#include "reference/similarity.hpp"
#include "similarity/cases.hpp"
#include "support/test.hpp"

namespace similarity_contract_test {

using namespace cfcomm;
using namespace cfcomm::similarity;
using namespace similarity_cases;

/// Checks every kind of row query against the reference implementation's matrix `expected`.
void check_rows(const SimilarityIndex& index, const std::vector<std::vector<double>>& expected) {
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  std::vector<std::vector<float>> outgoing;
  std::vector<std::vector<float>> incoming;
  SparseRows top_k(index.size());
  SparseRows queried_top_k(index.size());
  double max_error = 0;
  for (Index node = 0; node < index.size(); ++node) {
    const Profile profile = index.profiles().get_profile(index.side(), node);
    index.row(profile, workspace, row);
    outgoing.push_back(to_dense(row, index.size()));
    max_error = std::max(max_error, compute_max_error(outgoing.back(), expected[node]));
    top_k.append(select_top_k(row, index.options().neighbours));
    index.incoming(profile, workspace, row);
    incoming.push_back(to_dense(row, index.size()));
    index.best(profile, workspace, row);
    queried_top_k.append(row);
  }
  CHECK(max_error < 1e-5);
  CHECK(top_k.entries() > 0);
  CHECK(top_k == queried_top_k);
  CHECK(top_k == index.build({.threads = 1}));
  CHECK((outgoing == incoming) == index.symmetric());
  for (Index a = 0; a < index.size(); ++a) {
    for (Index b = 0; b < a; ++b) std::swap(incoming[a][b], incoming[b][a]);
  }
  CHECK((outgoing == incoming));
}

/// Checks serialization and degenerate inputs through the type-erased measure.
void check_stage(const AnyMeasure& measure) {
  const AnyMeasure restored = builtin_measures().restore(measure.record());
  CHECK(restored.record().same_as(builtin_measures()[measure.record().name].record()));

  const SimilarityGraph stage{measure};
  const Profiles profiles = make_long_tailed_profiles(40, 30, ValueKind::stars);
  CHECK(stage.build(profiles.ratings()) == SimilarityGraph{restored}.build(profiles));
  CHECK(stage.build(RatingMatrix()).size() == 0);
  CHECK(stage.build(test::matrix(3, {{}, {}})).entries() == 0);
  CHECK(stage.build(test::matrix(2, {{{0, 4}}, {{1, 5}}})).entries() == 0);
}

TEMPLATE_TEST_CASE("every built-in measure matches the reference implementation", "[kernel]", Pearson,
                   PearsonWholeMeans, PearsonBaseline, Cosine, CoratedCosine, AdjustedCosine, GainCosine,
                   AsymmetricCosine, MeanSquaredDifference, Jaccard, RP3beta, BM25, SharedTaste,
                   ChosenTogether, ResidualCosine) {
  STATIC_REQUIRE(Measure<TestType> && NamedPolicy<TestType>);
  check_stage(TestType{});
  for (const ValueKind kind : {ValueKind::half_stars, ValueKind::continuous, ValueKind::partly_unrated}) {
    const Profiles profiles = make_long_tailed_profiles(70, 50, kind);
    for (const Side side : {Side::user, Side::item}) {
      const SimilarityOptions options =
          side == Side::user ? SimilarityOptions{.neighbours = 5}
                             : SimilarityOptions{.neighbours = 9, .shrinkage = 3, .min_overlap = 2};
      CAPTURE(kind, side);
      check_rows(SimilarityIndex(profiles, side, TestType{}, options),
                 reference::compute_similarity_matrix(TestType{}, options, profiles, side));
    }
  }
}

}  // namespace similarity_contract_test
