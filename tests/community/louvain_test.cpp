#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <stop_token>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/community/detail/local_moving.hpp>
#include <cfcomm/community/louvain.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/policy.hpp>
#include <cfcomm/data/read_tables.hpp>

#include "reference/communities.hpp"
#include "support/graphs.hpp"
#include "support/real_data.hpp"
#include "support/test.hpp"

namespace louvain_test {

using cfcomm::ErrorCode;
using cfcomm::Graph;
using cfcomm::Index;
using cfcomm::Louvain;
using cfcomm::Partition;
using test::capture_error;
using test::near;

static_assert(cfcomm::CommunityDetector<Louvain> && cfcomm::CommunityDetector<cfcomm::NoCommunities>);

Graph make_two_triangles() {
  return Graph::from_edges(6, {{0, 1}, {1, 2}, {0, 2}, {3, 4}, {4, 5}, {3, 5}, {2, 3}});
}

TEST_CASE("Partition::append equals a partition of all labels") {
  const Partition appended =
      Partition{0, 1, 0}.append(std::vector<Index>{1, cfcomm::no_index, 0, cfcomm::no_index});
  const Partition expected{0, 1, 0, 1, 2, 0, 3};
  REQUIRE(appended == expected);
  REQUIRE(appended.communities() == 4);
  for (Index community = 0; community < 4; ++community)
    CHECK(std::ranges::equal(appended.members(community), expected.members(community)));
}

TEST_CASE("Partition numbers communities in order of their first member") {
  const Partition partition{4'000'000'000, 7, 4'000'000'000, 0};
  CHECK(std::vector(partition.labels().begin(), partition.labels().end()) == std::vector<Index>{0, 1, 0, 2});
  CHECK(std::vector(partition.members(0).begin(), partition.members(0).end()) == std::vector<Index>{0, 2});
  CHECK(partition == Partition(std::vector<std::string>{"z", "b", "z", "a"}));
  CHECK(Partition::whole(3).communities() == 1);
  CHECK(Partition::whole(0).communities() == 0);
}

TEST_CASE("assign_community returns the community with the largest edge weight") {
  const auto assign_row = [](const cfcomm::OwnedRow& row) {
    cfcomm::CommunityWorkspace workspace;
    return cfcomm::assign_community(row.view(), Partition{0, 1, 1, 2}, workspace);
  };
  CHECK(assign_row({{0, 1, 2}, {0.5F, 0.3F, 0.3F}}) == 1);
  CHECK(assign_row({{1, 3}, {0.5F, 0.5F}}) == 1);
  CHECK(assign_row({{0, 9}, {-1, 1}}) == cfcomm::no_index);
}

TEST_CASE("modularity equals the sum over all pairs") {
  const test::PlantedPartition shape{.node_count = 60, .edges_per_node = 5, .group_count = 3, .mixing = 0.3};
  std::vector<cfcomm::Edge> edges = test::make_planted_graph(shape).edges();
  edges[3].weight = -2;
  const Graph graph = Graph::from_edges(shape.node_count, edges);
  const Partition partition(test::make_planted_labels(shape));
  CHECK_THAT(modularity(graph, partition, 1.7),
             near(reference::compute_modularity(graph, partition, 1.7), 1e-12));
}

TEST_CASE("Louvain finds the optimal partition of a ring with equal weights") {
  const Graph ring = Graph::from_edges(
      6, {{0, 1, 0.1F}, {1, 2, 0.1F}, {2, 3, 0.1F}, {3, 4, 0.1F}, {4, 5, 0.1F}, {5, 0, 0.1F}});
  CHECK_THAT(modularity(ring, Louvain{}.detect(ring)), near(1.0 / 6));
}

TEST_CASE("Louvain returns singletons with modularity 0 if no weight is positive") {
  const Graph graph = Graph::from_edges(3, {{0, 1, 0}, {1, 2, GENERATE(0.0F, -1.0F)}});
  CHECK(Louvain{}.detect(graph) == Partition{0, 1, 2});
  CHECK(modularity(graph, Partition{0, 1, 2}) == 0);
  CHECK(Louvain{}.hierarchy(Graph()) == std::vector{Partition()});
}

TEST_CASE("resolution scales the null model of Louvain and modularity") {
  const auto [resolution, community_count, expected_modularity] =
      GENERATE(std::tuple(0.1, 1U, 0.9), std::tuple(1.0, 2U, 0.357143), std::tuple(5.0, 6U, -0.867347));
  const Partition partition =
      Louvain{{.resolution = resolution, .refine = GENERATE(false, true)}}.detect(make_two_triangles());
  CHECK(partition.communities() == community_count);
  CHECK_THAT(modularity(make_two_triangles(), partition, resolution), near(expected_modularity));
}

TEST_CASE("a self-loop counts twice in Louvain and modularity") {
  const Graph coarsened = Graph::from_edges(2, {{0, 0, 3}, {1, 1, 3}, {0, 1, 1}});
  CHECK(Louvain{}.detect(coarsened) == Partition{0, 1});
  CHECK_THAT(modularity(coarsened, Partition{0, 1}), near(5.0 / 14));
}

TEST_CASE("Louvain is invariant under scaling of the weights") {
  const float weight = GENERATE(1e-40F, 3e38F);
  std::vector<cfcomm::Edge> edges = make_two_triangles().edges();
  for (cfcomm::Edge& edge : edges) edge.weight = weight;
  CHECK(Louvain{}.detect(Graph::from_edges(6, edges)) == Partition{0, 0, 0, 1, 1, 1});
}

TEST_CASE("Louvain recovers planted partitions of sparse and dense graphs") {
  const test::PlantedPartition shape{
      .node_count = 400, .edges_per_node = GENERATE(10U, 150U), .group_count = 5, .mixing = 0.2};
  CHECK(Louvain{{.refine = GENERATE(false, true)}}.detect(test::make_planted_graph(shape)) ==
        Partition(test::make_planted_labels(shape)));
}

TEST_CASE("no single move increases the modularity of Louvain's partition of a dense graph") {
  const Graph graph = test::make_planted_graph({.node_count = 80, .edges_per_node = 40});
  const Partition partition = Louvain{}.detect(graph);
  double max_modularity = -1;
  for (Index node = 0; node < graph.size(); ++node) {
    std::vector labels(partition.labels().begin(), partition.labels().end());
    for (labels[node] = 0; labels[node] < partition.communities(); ++labels[node])
      max_modularity = std::max(max_modularity, modularity(graph, Partition(labels)));
  }
  CHECK_THAT(max_modularity, near(modularity(graph, partition), 1e-5));
}

TEST_CASE("Louvain::hierarchy returns nested, connected levels that end in the result of detect") {
  const std::uint64_t seed = GENERATE(range(0U, 6U));
  const Graph graph = test::make_planted_graph({.node_count = 600, .edges_per_node = 2, .seed = seed});
  const Louvain louvain{{.seed = seed, .refine = GENERATE(false, true)}};
  const std::vector<Partition> levels = louvain.hierarchy(graph);
  REQUIRE(levels.size() > 1);
  CHECK(levels.back() == louvain.detect(graph));
  for (std::size_t depth = 0; depth < levels.size(); ++depth) {
    CHECK(reference::are_communities_connected(graph, levels[depth]));
    if (depth == 0) continue;
    CHECK(reference::is_nested(levels[depth - 1], levels[depth]));
    CHECK(levels[depth].communities() < levels[depth - 1].communities());
  }
}

TEST_CASE("split_into_components splits a disconnected community") {
  const Partition components =
      cfcomm::detail::split_into_components(make_two_triangles(), Partition{0, 0, 1, 1, 0, 0}, {});
  CHECK(components == Partition{0, 0, 1, 1, 2, 2});
}

TEST_CASE("Louvain does not depend on the thread count", "[threads]") {
  const Graph graph = test::make_planted_graph({.node_count = 2000, .edges_per_node = 8});
  const Partition expected = Louvain{}.detect(graph, {.threads = 1});
  CHECK(Louvain{}.detect(graph, {.threads = GENERATE(2U, 7U)}) == expected);
}

TEST_CASE("batched local moving respects the size limit and does not depend on the thread count",
          "[threads]") {
  namespace detail = cfcomm::detail;
  const test::PlantedPartition shape{
      .node_count = 2000, .edges_per_node = 12, .group_count = 40, .mixing = 0.2};
  const Graph graph = test::make_planted_graph(shape);
  const Index limit = GENERATE(as<Index>{}, cfcomm::unlimited, 10U);
  const auto run_local_moving = [&](const cfcomm::Execution& execution) {
    const detail::Level level(graph, execution);
    return detail::LocalMoving(level, detail::make_singleton_labels(shape.node_count),
                               {.max_community_size = limit, .entries_per_batch = 2048}, execution)
        .run(detail::Random(0).draw_permutation(shape.node_count));
  };
  const Partition expected = run_local_moving({.threads = 1});
  CHECK(run_local_moving({.threads = 7}) == expected);
  if (limit == cfcomm::unlimited) {
    CHECK(modularity(graph, expected) > 0.9 * modularity(graph, Partition(test::make_planted_labels(shape))));
  } else {
    CHECK(reference::get_max_community_size(expected) == limit);
  }
}

TEST_CASE("every level of Louvain is connected and within max_community_size") {
  const Index limit = GENERATE(1U, 2U, 7U, 60U);
  const Index edges_per_node = GENERATE(3U, 60U);  // the dense graph uses the weight table
  const Graph graph = test::make_planted_graph(
      {.node_count = 240, .edges_per_node = edges_per_node, .group_count = 2, .seed = limit});
  const Louvain louvain{{.refine = GENERATE(false, true), .max_community_size = limit}};
  const std::vector<Partition> levels = louvain.hierarchy(graph);
  for (const Partition& level : levels) {
    CHECK(reference::get_max_community_size(level) <= limit);
    CHECK(reference::are_communities_connected(graph, level));
  }
  CHECK(2 * reference::get_max_community_size(levels.back()) > limit);
}

TEST_CASE("max_community_size prevents a merge that would increase modularity") {
  const auto detect_with_limit = [](Index limit) {
    return Louvain{{.resolution = 0.1, .max_community_size = limit}}.detect(make_two_triangles());
  };
  CHECK(detect_with_limit(6) == Partition::whole(6));
  CHECK(detect_with_limit(5) == Partition{0, 0, 0, 1, 1, 1});
}

TEST_CASE("Louvain's policy record preserves all options, and omits an unlimited size") {
  namespace detail = cfcomm::detail;
  const auto [limit, parameter_count] = GENERATE(std::pair(cfcomm::unlimited, 4U), std::pair(9U, 5U));
  const cfcomm::LouvainOptions options{0.3, 0xFFFF'FFFF'FFFF'FFFD, true, limit};
  cfcomm::PolicyRecord record = detail::make_policy_record(Louvain{options});
  CHECK(record.parameters.size() == parameter_count);
  CHECK(detail::restore_policy(Louvain{{.max_community_size = 2}}, record).options() == options);
  record.parameters.resize(GENERATE(3U, 6U));
  CHECK(capture_error([&] { return detail::restore_policy(Louvain{}, record); }).code() ==
        ErrorCode::invalid_model_file);
}

TEST_CASE("Louvain and modularity reject invalid options and graphs") {
  const Graph graph = make_two_triangles();
  CHECK(capture_error([] { return Louvain({.resolution = -1}); }).option() == "resolution");
  CHECK(capture_error([] { return Louvain({.max_community_size = 0}); }).option() == "max_community_size");
  CHECK(capture_error([&] { return modularity(graph, Partition::whole(6), 0); }).option() == "resolution");
  CHECK(capture_error([&] { return Louvain{}.detect(graph.strongest(1)); }).code() ==
        ErrorCode::invalid_input);
  CHECK(capture_error([&] { return modularity(graph, Partition::whole(2)); }).code() ==
        ErrorCode::invalid_input);
}

TEST_CASE("Louvain throws Cancelled after a stop request") {
  std::stop_source source;
  const auto request_stop = [&](const cfcomm::Progress& progress) {
    if (progress.stage == "communities") source.request_stop();
  };
  CHECK_THROWS_AS(
      Louvain{}.detect(make_two_triangles(), {.stop = source.get_token(), .progress = request_stop}),
      cfcomm::Cancelled);
}

TEST_CASE("Louvain is within 0.002 of igraph's median modularity on real graphs", "[data]") {
  const auto [name, min_modularity] = GENERATE(table<std::string, double>({{"karate", 0.4136},
                                                                           {"dolphins", 0.5181},
                                                                           {"football", 0.6024},
                                                                           {"lesmis", 0.5634},
                                                                           {"eu-core", 0.4124},
                                                                           {"pgp", 0.8804},
                                                                           {"astro-ph", 0.7291}}));
  cfcomm::EdgeList list = cfcomm::read_edges(test::get_data_path("data/graphs/" + name + ".edges"));
  std::erase_if(list.edges, [](cfcomm::Edge edge) { return edge.from == edge.to; });
  const Graph graph = Graph::from_edges(list.nodes.size(), list.edges);
  INFO(name);
  CHECK(modularity(graph, Louvain{}.detect(graph)) >= min_modularity);
}

}  // namespace louvain_test
