#include <set>
#include <utility>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/detail/aggregation.hpp>
#include <cfcomm/evaluate/detail/reach_metrics.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "reference/model_reach.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace reach_test {

using namespace cfcomm;
using detail::Reach;
using detail::ReachCounter;

Pipeline make_sparse_knn(Side side) {
  return {SimilarityGraph{similarity::Cosine{}, {.neighbours = 3}}, KNNPredictor{side}};
}

Split<RatingMatrix> make_split() { return holdout(test::random_matrix(40, 150, 0.1, 2)); }

TEST_CASE("ReachCounter counts the unseen pairs that a neighbour has rated, in any item range", "[kernel]") {
  const RatingMatrix ratings = test::random_matrix(70, 200, GENERATE(0.01, 0.3), 1);
  const auto range = GENERATE(detail::ColumnRange{0, 200}, detail::ColumnRange{37, 170});
  std::vector counters(2, ReachCounter(ratings, range, {.vector_bits = GENERATE(128U, 256U, 512U)}));
  ReachCounter::Reached row;
  std::set<std::pair<Index, Index>> pairs;
  std::set<Index> items;
  for (Index user = 0; user < ratings.users(); ++user) {
    ReachCounter& counter = counters[user % 2];
    counter.start(row);
    for (const Index neighbour : {(user + 1) % 70, user * 7 % 70}) {
      counter.add(row, neighbour);
      for (const Index item : ratings.rated(Side::user)[neighbour].indices) {
        if (item < range.begin || item >= range.end || ratings.seen(Side::user)[user].find(item)) continue;
        pairs.insert({user, item});
        items.insert(item);
      }
    }
    counter.count(user, row);
  }
  CHECK((counters[0] += counters[1]).total() == Reach{pairs.size(), static_cast<Index>(items.size())});
}

TEST_CASE("ReachCounter excludes the unrated entries of both the user and the neighbour") {
  const RatingMatrix ratings = test::matrix(3, {{{0, unrated}}, {{0, 5}, {1, unrated}, {2, 1}}});
  ReachCounter counter(ratings, {});
  ReachCounter::Reached row;
  counter.start(row);
  counter.add(row, 1);
  CHECK(counter.count(0, row) == 1);
  CHECK(counter.total() == Reach{1, 1});
}

TEST_CASE("the reach metrics match the reference implementation on either side and for blends") {
  const auto [train, held_out] = make_split();
  const Blend blend = GENERATE(
      Blend({presets::paper()}), Blend({make_sparse_knn(Side::item)}), Blend({presets::textbook(Side::item)}),
      Blend({make_sparse_knn(Side::user), make_sparse_knn(Side::item), presets::paper()}),
      Blend({make_sparse_knn(Side::user), {make_sparse_knn(Side::item), {.rating = 0}}}));
  const Engine engine = blend.fit_engine(train);
  const Reach expected = reference::count_model_reach(engine);
  REQUIRE(expected.pairs > 0);
  double item_count = 0;
  for (const Summary& item : engine.profiles().summaries(Side::item)) item_count += item.seen > 0 ? 1 : 0;

  const Metrics metrics = evaluate(engine, held_out);
  const auto pair_count = static_cast<double>(expected.pairs);
  const auto training_count = static_cast<double>(train.size());
  CHECK(metrics.sparsity_decay == training_count / (training_count + pair_count));
  CHECK(metrics.reach_coverage == expected.items / item_count);
  CHECK(metrics.reach_recall == metrics.evidence_share);
  CHECK(metrics.reach_precision == static_cast<double>(metrics.reached_ratings) / pair_count);
}

TEST_CASE("the reach metrics do not depend on the block size") {
  const auto [train, held_out] = make_split();
  const Engine engine = Blend({make_sparse_knn(Side::user), make_sparse_knn(Side::item)}).fit_engine(train);
  const EvaluationOptions options{.rating = false, .ranking = false, .history_limits = {10, 13}};
  const Execution execution;
  const detail::TestSet test_set{held_out};
  const detail::EvaluationContext context{engine, test_set, options, execution};
  std::vector<detail::UserMetrics> users = detail::make_user_metrics(context);
  const detail::ItemCoverage coverage = detail::ReachEvaluator(context, 1).run(users);
  Metrics blocked = detail::aggregate_metrics(context, users);
  detail::set_reach_coverage(context, coverage, blocked);
  CHECK(blocked.rows() == evaluate(engine, held_out, options).rows());
}

TEST_CASE("a model without terms reaches no pair") {
  const auto [train, held_out] = make_split();
  const Metrics metrics = evaluate(Blend().fit_engine(train), held_out);
  CHECK(metrics.sparsity_decay == 1);
  CHECK(metrics.reach_recall == 0);
  CHECK_FALSE(metrics.reach_precision);
}

}  // namespace reach_test
