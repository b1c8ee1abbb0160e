#include <algorithm>
#include <cstddef>
#include <numeric>
#include <stop_token>
#include <vector>

#include <cfcomm/similarity/similarity_graph.hpp>

#include "reference/similarity.hpp"
#include "similarity/cases.hpp"
#include "support/test.hpp"

namespace similarity_graph_test {

using namespace cfcomm;
using namespace similarity_cases;
using similarity::Cosine;
using similarity::Pearson;
using test::capture_error;

/// Builds the graph by selecting the top-k of each full row.
SparseRows build_graph_from_rows(const SimilarityIndex& index, const Execution& execution) {
  std::vector<Index> all_rows(index.size());
  std::iota(all_rows.begin(), all_rows.end(), Index{0});
  std::vector<std::vector<Entry>> rows(index.size());
  index.for_each_row(all_rows, execution, [&](unsigned, std::size_t i, std::span<const Entry> row) {
    rows[i] = select_top_k({row.begin(), row.end()}, index.options().neighbours);
  });
  SparseRows graph(index.size());
  for (const auto& row : rows) graph.append(row);
  return graph;
}

/// Returns the largest error of every `step`th row against the reference implementation.
template <class M>
double compute_max_row_error(const M& measure, const SimilarityIndex& index, Index step) {
  const Profiles& profiles = index.profiles();
  std::vector<OwnedRow> rows(index.size());
  for (Index b = 0; b < index.size(); ++b) {
    rows[b] =
        reference::transform_profile(measure, profiles, Side::user, profiles.get_profile(Side::user, b));
  }
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  double max_error = 0;
  for (Index a = 0; a < index.size(); a += step) {
    std::vector<double> expected(index.size());
    for (Index b = 0; b < index.size(); ++b) {
      if (a != b)
        expected[b] = reference::compute_similarity(measure, index.options(), rows[a].view(), rows[b].view());
    }
    index.row(profiles.get_profile(Side::user, a), workspace, row);
    max_error = std::max(max_error, compute_max_error(to_dense(row, index.size()), expected));
  }
  return max_error;
}

template <class M>
void check_all_configurations(const M& measure, const Profiles& profiles, const SimilarityOptions& options) {
  const SimilarityIndex index(profiles, Side::user, measure, options);
  CHECK(compute_max_row_error(measure, index, 1 + index.size() / 10) < 1e-5);
  const SparseRows expected = build_graph_from_rows(index, {.threads = 2});
  CHECK(expected.entries() > 0);
  for (const Execution& execution :
       {Execution{.threads = 1, .vector_bits = 128}, Execution{.threads = 2, .vector_bits = 256},
        Execution{.threads = 7, .vector_bits = 512}}) {
    CHECK(SimilarityGraph(measure, options).build(profiles, Side::user, execution) == expected);
  }
}

TEST_CASE("build matches the reference implementation, bit-identically at every width and thread count",
          "[kernel][threads]") {
  const ValueKind kind =
      GENERATE(ValueKind::stars, ValueKind::half_stars, ValueKind::signed_integers, ValueKind::continuous);
  const bool dense = GENERATE(false, true);  // true selects `TriangularBuilder`
  CAPTURE(kind, dense);
  const Profiles profiles =
      dense ? make_long_tailed_profiles(290, 40, kind, 12) : make_long_tailed_profiles(300, 400, kind);
  check_all_configurations(Cosine{}, profiles, {.neighbours = 3});
  check_all_configurations(similarity::AsymmetricCosine{}, profiles, {.neighbours = 4, .shrinkage = 2});
  check_all_configurations(Pearson{}, profiles, {.neighbours = 7});
}

/// `M` without pruning, because its `finish` is not that of the class with `get_neighbour_factor`.
template <class M>
struct Unpruned : M {
  using Description = detail::RowDescription<M>;
  double finish(const Sums& sums, const Description& a, const Description& b) const {
    return M::finish(sums, a, b);
  }
};

TEMPLATE_TEST_CASE("pruning by neighbour factors does not change the graph", "[kernel]", Cosine,
                   similarity::AsymmetricCosine, similarity::RP3beta, similarity::BM25,
                   similarity::SharedTaste, similarity::ChosenTogether, similarity::ResidualCosine) {
  STATIC_REQUIRE(detail::HasNeighbourFactor<TestType>);
  STATIC_REQUIRE_FALSE(detail::HasNeighbourFactor<Unpruned<TestType>>);
  const ValueKind kind = GENERATE(ValueKind::signed_integers, ValueKind::continuous);
  const SimilarityOptions options{.neighbours = 3, .column_limit = GENERATE(Index{25}, unlimited)};
  const Profiles profiles = make_long_tailed_profiles(500, 200, kind);
  CHECK(SimilarityGraph(TestType{}, options).build(profiles) ==
        SimilarityGraph(Unpruned<TestType>{}, options).build(profiles));
}

/// Σab times `factor` times `scale`, either of which may exceed the range of a float.
struct ScaledDotProduct {
  static constexpr Needs needs = Needs::dot;
  double factor;
  double scale;
  double transform(const Cell& cell) const { return cell.value; }
  double finish(const Sums& sums, const Totals&, const Totals&) const { return sums.ab * factor * scale; }
  double get_neighbour_factor(const Totals&) const { return factor; }
};

TEST_CASE("pruning does not change the graph if factors, keys or similarities underflow or overflow") {
  const ScaledDotProduct measure = GENERATE(values<ScaledDotProduct>(
      {{1e-44, 1e44}, {1e44, 1e-44}, {2e-38, 1e38}, {3e38, 1e-38}, {1, 1e-45}, {1, 2e38}}));
  const Profiles profiles = make_long_tailed_profiles(300, 100, ValueKind::continuous);
  const SimilarityIndex index(profiles, Side::user, measure, {.neighbours = 3});
  CHECK(index.build() == build_graph_from_rows(index, {}));
}

TEST_CASE("16-bit sums do not overflow for long profiles", "[kernel][threads]") {
  std::vector<std::vector<Entry>> rows(6);
  for (Index user = 0; user < rows.size(); ++user) {
    for (Index item = 0; item < 700; ++item) {
      if ((item + user) % 11 != 0) rows[user].push_back({item, static_cast<float>(32 - item * user % 3)});
    }
  }
  const Profiles profiles(test::matrix(700, rows));
  check_all_configurations(Cosine{}, profiles, {.neighbours = 2});
  check_all_configurations(similarity::MeanSquaredDifference{}, profiles, {.neighbours = unlimited});
}

TEST_CASE("a few long rows give the graph of the inverted index, with integer sums or without", "[kernel]") {
  // 70,000 entries in 11 rows select `GramBuilder`, which must decline the continuous values.
  const ValueKind kind = GENERATE(ValueKind::half_stars, ValueKind::signed_integers, ValueKind::continuous);
  constexpr Index item_count = 14'100;
  detail::Random random(1);
  std::vector<std::vector<Entry>> rows(11);
  for (Index user = 1; user < 10; ++user) {
    for (Index item = 0; item < item_count; ++item) {
      if (10 * random.draw_uniform() < user) rows[user].push_back({item, draw_value(kind, random)});
    }
  }
  rows[10] = rows[5];
  const Profiles profiles(test::matrix(item_count, rows), {.rounds = 0});
  REQUIRE(profiles.ratings().size() >= detail::min_steps_per_thread);
  check_all_configurations(similarity::AsymmetricCosine{}, profiles, {.neighbours = 3});
  if (kind == ValueKind::continuous) return;
  check_all_configurations(Cosine{}, profiles, {.neighbours = unlimited, .shrinkage = 900});
  check_all_configurations(Pearson{}, profiles, {.neighbours = 4});
}

TEST_CASE("unlimited neighbours give a symmetric graph of all positive similarities", "[kernel]") {
  const SimilarityIndex index = SimilarityGraph(Cosine{}, {.neighbours = unlimited})
                                    .index(make_long_tailed_profiles(700, 12, ValueKind::continuous, 6));
  const Graph graph = index.build({.threads = 1});
  CHECK(graph == graph.transposed());
  CHECK(graph == build_graph_from_rows(index, {.threads = 1}));
  CHECK(SimilarityGraph(Cosine{}, {.neighbours = unlimited})
            .build(test::random_matrix(600, 4, 1, 1))[7]
            .size() == 599);
}

TEST_CASE("the graph has no self-loops, and ties go to the lower index") {
  const RatingMatrix ratings = test::matrix(4, {{{0, 1}, {1, 1}, {2, 1}, {3, 1}}});
  const Graph graph = SimilarityGraph(Cosine{}, {.neighbours = 2}).build(ratings, Side::item);
  CHECK(std::ranges::equal(graph.indices(), std::vector<Index>{1, 2, 0, 2, 0, 1, 0, 1}));
}

TEST_CASE("70,000 duplicate rows take linear work, and their co-rating count does not overflow") {
  std::vector<std::vector<Entry>> rows(70'000);
  for (Index user = 0; user < rows.size(); ++user) rows[user] = {{0, static_cast<float>(1 + user % 5)}};
  rows[1] = rows[69'999] = {{0, 1}, {1, 5}};
  const SimilarityIndex index =
      SimilarityGraph(Cosine{}, {.neighbours = 2}).index(Profiles(test::matrix(2, rows)));
  const std::vector<double> work = index.work();
  CHECK(std::accumulate(work.begin(), work.end(), 0.0) < 100.0 * index.size());
  const Graph graph = index.build({.threads = 1});
  CHECK(graph[69'999].find(1) == 1.0F);
  CHECK(graph[1].find(69'999) == 1.0F);
  CHECK(std::ranges::equal(graph[2].indices, std::vector<Index>{0, 3}));
  CHECK(std::ranges::equal(graph[50'000].indices, std::vector<Index>{0, 2}));
}

TEST_CASE("build_range and build_rows return the same rows as build") {
  const Index limit = GENERATE(Index{5}, unlimited);
  const Profiles profiles = make_long_tailed_profiles(200, 30, ValueKind::continuous, 8);
  const SimilarityGraph stage(Cosine{}, {.neighbours = 3, .column_limit = limit});
  const SimilarityIndex index = stage.index(profiles);
  const Graph graph = index.build();
  CHECK(graph == SparseRows::join(
                     {index.build_range(0, 77), index.build_range(77, 77), index.build_range(77, 200)}, 200));

  const std::vector<Index> rows{199, 8, 0, 8};
  const SparseRows subset = stage.build_rows(profiles, Side::user, rows);
  for (Index i = 0; i < rows.size(); ++i) {
    CHECK(std::ranges::equal(subset[i].indices, graph[rows[i]].indices));
    CHECK(std::ranges::equal(subset[i].values, graph[rows[i]].values));
  }
  CHECK(capture_error([&] { return index.build_range(5, 201); }).code() == ErrorCode::invalid_input);
  CHECK(capture_error([&] { return index.build_rows(std::vector<Index>{200}); }).code() ==
        ErrorCode::invalid_input);
}

TEST_CASE("column_limit keeps the longest rows of a popular column") {
  std::vector<std::vector<Entry>> rows(40, {{0, 1}});
  rows[20] = {{0, 1}, {1, 1}};
  rows[30] = {{0, 1}, {2, 1}, {3, 1}};
  const auto build_first_row = [&](Index limit) {
    const Graph graph = SimilarityGraph(Cosine{}, {.column_limit = limit}).build(test::matrix(4, rows));
    return std::vector(graph[0].indices.begin(), graph[0].indices.end());
  };
  CHECK(build_first_row(2) == std::vector<Index>{20, 30});
  CHECK(build_first_row(3).size() == 39);  // 40 nodes are no more than 16 × 3
}

SparseRows collect_best_rows(const SimilarityIndex& index) {
  SimilarityWorkspace workspace;
  std::vector<Entry> row;
  SparseRows rows(index.size());
  for (Index node = 0; node < index.size(); ++node) {
    index.best(index.profiles().get_profile(index.side(), node), workspace, row);
    rows.append(row);
  }
  return rows;
}

TEMPLATE_TEST_CASE("with column_limit, every pair that is found has its exact similarity", "[threads]",
                   Cosine, Pearson) {
  const Profiles profiles = make_long_tailed_profiles(300, 100, ValueKind::stars);
  const SimilarityIndex limited(profiles, Side::user, TestType{}, {.neighbours = 4, .column_limit = 10});
  const Graph exact = SimilarityGraph(TestType{}, {.neighbours = unlimited}).build(profiles);
  const Graph graph = limited.build({.threads = 3});
  const auto is_exact = [&](Index node, Entry entry) { return exact[node].find(entry.index) == entry.value; };
  CHECK(graph.entries() > 300);
  CHECK(graph == graph.filtered(is_exact));
  const SparseRows from_rows = build_graph_from_rows(limited, {});
  CHECK(from_rows == from_rows.filtered(is_exact));
  CHECK_FALSE(limited.symmetric());
  CHECK(graph == collect_best_rows(limited));
}

TEST_CASE("with column_limit, tied partial similarities go to the longer row, then to the lower index") {
  detail::Random random(GENERATE(1U, 2U));
  std::vector<std::vector<Entry>> rows(170);
  for (std::vector<Entry>& row : rows) {
    std::vector<Index> items = random.draw_permutation(60);
    items.resize(random.draw_below(2) == 0 ? 4 : 8);  // the pruner has a kernel for each length
    std::ranges::sort(items);
    for (const Index item : items) row.push_back({item, 1});
  }
  const Profiles profiles(test::matrix(60, rows, Feedback::clicks));
  const SimilarityIndex index(profiles, Side::user, Cosine{}, {.neighbours = 2, .column_limit = 10});
  REQUIRE_FALSE(index.symmetric());
  const SparseRows expected =
      reference::build_truncated_graph(Cosine{}, index.options(), profiles.ratings().rated(Side::user));
  CHECK(index.build() == expected);
  CHECK(collect_best_rows(index) == expected);
}

TEST_CASE("a measure that derives from Cosine and replaces transform gets the biases and summaries") {
  struct DerivedCosine : Cosine {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): policies are dispatched statically
    double transform(const Cell& cell) const { return cell.residual() / cell.column.deviation; }
  };
  const Profiles profiles = make_long_tailed_profiles(40, 30, ValueKind::stars);
  const SimilarityGraph stage{DerivedCosine{}};
  CHECK(stage.build(profiles.ratings()) == stage.build(profiles));
  CHECK(stage.build(profiles) != SimilarityGraph{Cosine{}}.build(profiles));
}

TEST_CASE("build checks the memory limit against a sampled estimate of the graph size") {
  const SimilarityGraph stage(Cosine{}, {.neighbours = unlimited});
  const Execution execution{.memory_limit = 200'000};
  const Error error =
      capture_error([&] { return stage.build(test::random_matrix(300, 10, 0.9, 1), Side::user, execution); });
  CHECK(error.code() == ErrorCode::memory_limit);
  CHECK(error.cause().contains("1.4 MB"));
  CHECK(stage.build(test::random_matrix(300, 900, 0.003, 1), Side::user, execution).entries() > 0);
}

TEST_CASE("build reports progress, and throws Cancelled after a stop request") {
  const Index neighbours = GENERATE(Index{1}, unlimited);
  const Profiles profiles = make_long_tailed_profiles(300, 40, ValueKind::stars, 12);
  std::stop_source source;
  const auto request_stop_halfway = [&](const Progress& progress) {
    if (progress.stage == "similarity" && progress.done > progress.total / 2) source.request_stop();
  };
  CHECK_THROWS_AS(SimilarityGraph({.neighbours = neighbours})
                      .build(profiles, Side::user,
                             {.threads = 1, .stop = source.get_token(), .progress = request_stop_halfway}),
                  Cancelled);
}

}  // namespace similarity_graph_test
