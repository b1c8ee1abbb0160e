#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <vector>

#include <cfcomm/community/detail/multilevel.hpp>
#include <cfcomm/community/louvain.hpp>
#include <cfcomm/community/partition_ensemble.hpp>
#include <cfcomm/core/detail/random.hpp>

#include "reference/communities.hpp"
#include "support/graphs.hpp"
#include "support/test.hpp"

namespace partition_ensemble_test {

using cfcomm::EnsembleOptions;
using cfcomm::ErrorCode;
using cfcomm::Graph;
using cfcomm::Index;
using cfcomm::Partition;
using test::capture_error;

/// Returns a graph without self-loops whose random weights make ties between gains improbable.
Graph make_graph_without_ties(Index node_count, std::uint64_t seed) {
  cfcomm::detail::Random random(seed);
  std::vector<cfcomm::Edge> edges =
      test::make_planted_graph({.node_count = node_count, .edges_per_node = 5, .seed = seed}).edges();
  std::erase_if(edges, [](cfcomm::Edge edge) { return edge.from == edge.to; });
  for (cfcomm::Edge& edge : edges) edge.weight = static_cast<float>(0.1 + random.draw_uniform());
  return Graph::from_edges(node_count, edges);
}

TEST_CASE("detect_ensemble matches the reference implementation", "[kernel]") {
  const std::uint64_t seed = GENERATE(range(0U, 8U));
  const Graph graph = make_graph_without_ties(150, seed);
  const EnsembleOptions options{{3, 6, 12}, 2, seed, 1, 1};  // later sweeps skip inactive nodes
  std::vector<Partition> expected;
  for (Index run = 0; run < 6; ++run) {
    cfcomm::detail::Random random(seed, run);
    const Index limit = options.max_community_sizes[run % 3];
    Partition partition(cfcomm::detail::make_singleton_labels(graph.size()));
    Index previous_count = 0;
    do {
      previous_count = partition.communities();
      const std::vector<Index> order = cfcomm::detail::make_visiting_order(previous_count, random);
      partition = reference::move_groups(graph, partition, partition, order, limit, 1);
    } while (partition.communities() < previous_count &&
             graph.size() < 0.6 * limit * partition.communities());
    expected.push_back(partition);
  }
  CHECK(detect_ensemble(graph, options) == expected);
}

TEST_CASE("every community of an ensemble is connected and within its size limit") {
  const Index edges_per_node = GENERATE(1U, 4U, 40U);
  std::vector<cfcomm::Edge> edges =
      test::make_planted_graph({.node_count = 300, .edges_per_node = edges_per_node}).edges();
  for (std::size_t i = 0; i < edges.size(); i += 7) edges[i].weight = -1;
  const Graph graph = Graph::from_edges(320, edges);  // with isolated nodes
  const EnsembleOptions options{.max_community_sizes = {1, 2, 9, 100, cfcomm::unlimited}, .seed_count = 2};
  const std::vector<Partition> partitions = detect_ensemble(graph, options);
  REQUIRE(partitions.size() == 10);
  for (std::size_t i = 0; i < partitions.size(); ++i) {
    INFO("partition " << i);
    REQUIRE(partitions[i].size() == graph.size());
    CHECK(reference::get_max_community_size(partitions[i]) <= options.max_community_sizes[i % 5]);
    CHECK(reference::are_communities_connected(graph, partitions[i]));
  }
}

TEST_CASE("an ensemble reaches 80% of the modularity of size-limited Louvain") {
  const Graph graph =
      test::make_planted_graph({.node_count = 800, .edges_per_node = 6, .group_count = 20, .mixing = 0.3});
  const std::vector<Index> limits = GENERATE(std::vector<Index>{8, 32, 128}, std::vector<Index>{128});
  const std::vector<Partition> partitions =
      detect_ensemble(graph, {.max_community_sizes = limits, .seed_count = 1});
  for (std::size_t k = 0; k < limits.size(); ++k) {
    const Partition louvain = cfcomm::Louvain{{.max_community_size = limits[k]}}.detect(graph);
    CHECK(modularity(graph, partitions[k]) > 0.8 * modularity(graph, louvain));
  }
}

TEST_CASE("an ensemble depends on the seed and the resolution, but not on the thread count", "[threads]") {
  const Graph graph = test::make_planted_graph({.node_count = 600, .edges_per_node = 5});
  const std::vector<Partition> expected = detect_ensemble(graph, {.seed_count = 3}, {.threads = 1});
  CHECK(detect_ensemble(graph, {.seed_count = 3}, {.threads = GENERATE(2U, 7U)}) == expected);
  CHECK(expected[0] != expected[4]);
  CHECK(detect_ensemble(graph, {.seed_count = 1}) == std::vector(expected.begin(), expected.begin() + 4));
  CHECK(detect_ensemble(graph, {.seed_count = 1, .seed = 1})[0] != expected[0]);
  CHECK(detect_ensemble(graph, {.seed_count = 1, .resolution = 5})[3].communities() >
        expected[3].communities());
}

TEST_CASE("an ensemble of a graph without edges consists of singletons") {
  CHECK(detect_ensemble(Graph::from_edges(3, {})) == std::vector(24, Partition{0, 1, 2}));
  CHECK(detect_ensemble(Graph()) == std::vector(24, Partition()));
}

TEST_CASE("detect_ensemble rejects invalid options and a directed graph, and respects its resources") {
  const Graph graph = make_graph_without_ties(20, 0);
  const auto capture_ensemble_error = [&](const EnsembleOptions& options,
                                          const cfcomm::Execution& execution = {}) {
    return capture_error([&] { return detect_ensemble(graph, options, execution); });
  };
  for (const std::vector<Index>& sizes : {std::vector<Index>{}, {0}, {8, 8}, {32, 8}}) {
    CHECK(capture_ensemble_error({.max_community_sizes = sizes}).option() == "max_community_sizes");
  }
  CHECK(capture_ensemble_error({.seed_count = 0}).option() == "seed_count");
  CHECK(capture_ensemble_error({.resolution = 0}).option() == "resolution");
  CHECK(capture_error([&] { return detect_ensemble(graph.strongest(1)); }).code() ==
        ErrorCode::invalid_input);
  CHECK(capture_ensemble_error({}, {.memory_limit = 1000}).code() == ErrorCode::memory_limit);
  std::stop_source source;
  source.request_stop();
  CHECK(capture_ensemble_error({}, {.stop = source.get_token()}).code() == ErrorCode::cancelled);
}

}  // namespace partition_ensemble_test
