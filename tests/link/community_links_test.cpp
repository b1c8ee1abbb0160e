// The kernels of CoMembership and LocalRidge.

#include <algorithm>
#include <cmath>
#include <cstddef>
#include <numeric>
#include <span>
#include <string>
#include <vector>

#include <cfcomm/link/detail/hub_products.hpp>
#include <cfcomm/link/detail/panel_cholesky.hpp>
#include <cfcomm/link/link_predictor.hpp>

#include "reference/community_links.hpp"
#include "support/graphs.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace community_links_test {

using namespace cfcomm;
using reference::community_links::compute_weights;
using reference::community_links::Matrix;
using reference::community_links::Vector;

/// A random problem in which every seventh node is isolated, and every fifth has no gains.
struct Problem {
  Problem(Index node_count, Index edge_draws, double density, const EnsembleOptions& ensemble)
      : backbone(test::make_planted_graph(
                     {.node_count = node_count, .edges_per_node = edge_draws, .seed = node_count})
                     .filtered([](Index node, Entry edge) {
                       return node != edge.index && node % 7 != 6 && edge.index % 7 != 6;
                     })),
        partitions(detect_ensemble(backbone, ensemble)),
        gains(
            test::random_matrix(node_count, 30, density, 2).seen(Side::user).filtered([](Index node, Entry) {
              return node % 5 != 4;
            })),
        nodes(node_count) {
    std::iota(nodes.begin(), nodes.end(), Index{0});
  }

  CommunityLinkInput get_input(Side side = Side::item) const { return {backbone, partitions, gains, side}; }

  Graph backbone;
  std::vector<Partition> partitions;
  SparseRows gains;
  std::vector<Index> nodes;
};

constexpr link::CoMembership co_membership{
    .min_community_size = 3, .max_community_size = 20, .seed_count = 2};
constexpr link::LocalRidge local_ridge{.ridge = 0.5, .max_community_size = 19, .block_size = 35};

double compute_max_error(const SparseRows& links, const Matrix& expected) {
  links.check();
  REQUIRE(links.rows() == expected.size());
  double error = 0;
  for (Index from = 0; from < links.rows(); ++from) {
    for (Index to = 0; to < links.columns(); ++to) {
      const double difference = std::abs(links[from].find(to).value_or(0) - expected[from][to]);
      if (!(difference <= error)) error = std::isnan(difference) ? 1 : difference;
    }
  }
  return error;
}

/// Sets the solver's matrix to `gram`, and returns the inverse of `gram` + `ridge` I.
Matrix solve(detail::RidgeSolver& solver, const Matrix& gram, float ridge) {
  constexpr std::size_t width = detail::PanelRow::width;
  solver.reset(gram.size());
  for (std::size_t j = 0; j < gram.size(); ++j) {
    for (std::size_t i = 0; i <= j; ++i)
      solver.get_panel(j)[i].values[j % width] = static_cast<float>(gram[i][j]);
  }
  solver.factorise(ridge);
  Matrix inverse = gram;
  for (std::size_t j = gram.size(); j-- > 0;) {
    for (std::size_t i = 0; i < gram.size(); ++i) inverse[i][j] = solver.solve_panel(j)[i].values[j % width];
  }
  return inverse;
}

TEST_CASE("RidgeSolver equals Gauss-Jordan elimination, with identical bits at every vector width",
          "[kernel]") {
  const double density = GENERATE(0.0, 0.3, 1.0);
  std::vector<detail::RidgeSolver> solvers;
  for (const unsigned bits : {128U, 256U, 512U}) solvers.emplace_back(Execution{.vector_bits = bits});
  for (const Index size : {50U, 1U, 15U, 16U, 17U, 33U}) {  // in this order, so that stale memory is reused
    const SparseRows rows = test::random_matrix(size, 12, density, size).seen(Side::user);  // rank 12 at most
    Matrix gram(size, Vector(size));
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j)
        gram[i][j] = reference::community_links::compute_dot_product(rows, i, j) / 32;
    }
    const Matrix inverse = solve(solvers[0], gram, 1.5F);
    CHECK(solve(solvers[1], gram, 1.5F) == inverse);
    CHECK(solve(solvers[2], gram, 1.5F) == inverse);
    for (Index i = 0; i < size; ++i) gram[i][i] += 1.5;
    const Matrix expected = reference::community_links::invert(gram);
    for (Index i = 0; i < size; ++i) {
      for (Index j = 0; j < size; ++j) REQUIRE_THAT(inverse[i][j], test::near(expected[i][j], 1e-5));
    }
  }
}

TEST_CASE("CoMembership equals its reference implementation", "[kernel]") {
  const Problem problem(GENERATE(1U, 2U, 53U), GENERATE(0U, 4U), GENERATE(0.0, 0.2),
                        co_membership.get_ensemble_options());
  const CommunityLinkInput input = problem.get_input(GENERATE(Side::user, Side::item));
  CHECK(compute_max_error(co_membership.predict(input, problem.nodes, unlimited, {}),
                          compute_weights(co_membership, input)) < 1e-6);
}

TEST_CASE("LocalRidge equals its reference implementation", "[kernel]") {
  const Problem problem(GENERATE(1U, 2U, 17U, 70U), GENERATE(0U, 4U), GENERATE(0.0, 0.2),
                        local_ridge.get_ensemble_options());
  const CommunityLinkInput input = problem.get_input();
  CHECK(compute_max_error(local_ridge.predict(input, problem.nodes, unlimited, {}),
                          compute_weights(local_ridge, input, problem.partitions[0])) < 1e-5);
}

TEST_CASE("LocalRidge gives identical bits with and without precomputed hub products", "[kernel]") {
  Problem problem(70, 4, 0, local_ridge.get_ensemble_options());
  const SparseRows values = test::random_matrix(70, 700, 0.9, 3).seen(Side::user);
  problem.gains =
      values.filtered([](Index node, Entry entry) { return node % 20 == 1 || entry.index % 50 == node % 3; });
  REQUIRE(detail::HubProducts(problem.gains, std::vector<float>(70, 1), {}).get_hub_count() == 4);
  const SparseRows links = local_ridge.predict(problem.get_input(), problem.nodes, unlimited, {});
  CHECK(compute_max_error(links, compute_weights(local_ridge, problem.get_input(), problem.partitions[0])) <
        1e-5);
  const std::span<const Index> few_nodes = std::span(problem.nodes).first(30);  // too few to use hubs
  const SparseRows expected = local_ridge.predict(problem.get_input(), few_nodes, unlimited, {});
  for (const Index node : few_nodes) REQUIRE(std::ranges::equal(links[node], expected[node]));
}

TEST_CASE("LocalRidge averages the weights of several partitions", "[kernel]") {
  const link::LocalRidge policy{.max_community_size = 8, .block_size = 14, .seed_count = 2};
  const Problem problem(40, 4, 0.3, policy.get_ensemble_options());
  const Matrix first = compute_weights(policy, problem.get_input(), problem.partitions[0]);
  const Matrix second = compute_weights(policy, problem.get_input(), problem.partitions[1]);
  REQUIRE(first != second);
  const SparseRows links = policy.predict(problem.get_input(), problem.nodes, unlimited, {});
  CHECK(links.entries() > 100);
  for (const Index from : problem.nodes) {
    for (const auto [to, weight] : links[from]) {
      CHECK_THAT(weight, test::near((first[from][to] + second[from][to]) / 2, 1e-5));
    }
  }
}

TEST_CASE("LocalRidge splits a community that exceeds max_community_size", "[kernel]") {
  const link::LocalRidge policy{.max_community_size = 5, .block_size = 9};
  Problem problem(12, 4, 0.5, {});
  problem.partitions = {Partition::whole(12)};
  const Partition blocks{0, 0, 0, 0, 0, 1, 1, 1, 1, 1, 2, 2};
  CHECK(compute_max_error(policy.predict(problem.get_input(), problem.nodes, unlimited, {}),
                          compute_weights(policy, problem.get_input(), blocks)) < 1e-5);
}

/// `rank_exponent` is that of the factor on a target's degree that `keep` disregards.
void check_selection(const auto& policy, double rank_exponent) {
  const Problem problem(70, 4, 0.2, policy.get_ensemble_options());
  const Vector degrees = reference::community_links::compute_degrees(problem.gains);
  const SparseRows all = policy.predict(problem.get_input(), problem.nodes, unlimited, {});
  const std::vector<Index> nodes{0, 3, 4, 6, 21, 22, 68};
  for (const Keep keep : {Keep(1), Keep(6), Keep(Fraction{0.3})}) {
    const SparseRows kept = policy.predict(problem.get_input(), nodes, keep, {});
    REQUIRE(kept.rows() == nodes.size());
    for (Index i = 0; i < nodes.size(); ++i) {
      const Row candidates = all[nodes[i]];
      CHECK(kept[i].size() == std::min<Offset>(keep.count(), keep.fraction().of(candidates.size())));
      double min_kept = 1e30;
      double max_dropped = 0;
      for (const auto [to, weight] : candidates) {
        const double key = std::abs(weight) * std::pow(degrees[to], -rank_exponent);
        kept[i].find(to) == weight ? min_kept = std::min(min_kept, key)
                                   : max_dropped = std::max(max_dropped, key);
      }
      CHECK(max_dropped <= min_kept * (1 + 1e-5));
    }
  }
}

TEST_CASE("a community link score keeps the top candidates of the requested nodes", "[kernel]") {
  check_selection(co_membership, 0);
  check_selection(local_ridge, 0.15);
}

TEST_CASE("community links are identical at any thread count and vector width", "[threads][kernel]") {
  const RatingMatrix ratings = test::random_matrix(600, 40, 0.1, 3);
  const Graph graph =
      test::make_planted_graph({.node_count = 600, .edges_per_node = 3, .group_count = 6, .mixing = 0.2});
  link::LocalRidge two_seeds = local_ridge;
  two_seeds.seed_count = 2;
  for (const AnyLinkScore& score : std::vector<AnyLinkScore>{co_membership, two_seeds}) {
    const auto predict = [&](const Execution& execution) {
      return LinkPredictor(score, {.keep = 7})
          .predict(ratings, Side::user, graph, Partition::whole(600), execution);
    };
    const Links expected = predict({.threads = 1, .vector_bits = 128});
    CHECK(expected.graph.entries() > 600);
    CHECK(predict({.threads = 2, .vector_bits = 256}) == expected);
    CHECK(predict({.threads = 5, .vector_bits = 512}) == expected);
  }
}

TEST_CASE("community link scores reject a field that is outside its range") {
  const auto get_invalid_option = [](const auto& policy) {
    return std::string(test::capture_error([&] { return AnyLinkScore(policy); }).option());
  };
  CHECK(get_invalid_option(link::CoMembership{.min_community_size = 1}) == "min_community_size");
  CHECK(get_invalid_option(link::CoMembership{.max_community_size = 15}) == "max_community_size");
  CHECK(get_invalid_option(link::CoMembership{.seed_count = 0}) == "seed_count");
  CHECK(get_invalid_option(link::CoMembership{.popularity_exponent = 2}) == "popularity_exponent");
  CHECK(get_invalid_option(link::CoMembership{.backbone = 0}) == "backbone");
  CHECK(get_invalid_option(link::LocalRidge{.ridge = 0}) == "ridge");
  CHECK(get_invalid_option(link::LocalRidge{.max_community_size = 449}) == "max_community_size");
  CHECK(get_invalid_option(link::LocalRidge{.block_size = 4097}) == "block_size");
  CHECK(get_invalid_option(link::LocalRidge{.seed_count = 257}) == "seed_count");
}

/// A user-defined policy that returns `row` for every node.
struct ConstantRow {
  std::vector<Entry> row{};
  std::vector<Index> sizes{4};
  Index backbone = 5;

  EnsembleOptions get_ensemble_options() const { return {.max_community_sizes = sizes}; }
  SparseRows predict(const CommunityLinkInput& input, std::span<const Index> nodes, Keep,
                     const Execution&) const {
    SparseRows rows(input.backbone.size());
    for (std::size_t i = 0; i < nodes.size(); ++i) rows.append(row);
    return rows;
  }
};

TEST_CASE("LinkPredictor rejects invalid options and results of a user-defined community link score") {
  const auto predict = [](const ConstantRow& policy) {
    return LinkPredictor(policy).predict(test::random_matrix(3, 3, 1, 0), Side::user,
                                         Graph::from_edges(3, {{0, 1}}), Partition::whole(3));
  };
  CHECK(predict({.row = {{2, 1}}}).graph.entries() == 3);
  CHECK_THROWS_AS(predict({.sizes = {}}), OptionError);
  CHECK_THROWS_AS(predict({.row = {{3, 1}}}), Error);
  CHECK_THROWS_AS(predict({.row = {{2, 1}, {1, 1}}}), Error);
  CHECK_THROWS_AS(predict({.row = {{2, unrated}}}), Error);
}

}  // namespace community_links_test
