#include <algorithm>
#include <cmath>
#include <cstddef>
#include <stop_token>
#include <string>
#include <type_traits>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/link/linker.hpp>

#include "support/allocation.hpp"
#include "support/graphs.hpp"
#include "support/test.hpp"

namespace link_predictor_test {

using cfcomm::ErrorCode;
using cfcomm::Fraction;
using cfcomm::Graph;
using cfcomm::Index;
using cfcomm::LinkPredictor;
using cfcomm::Links;
using cfcomm::Node;
using cfcomm::Partition;
using cfcomm::Path;
using test::capture_error;
using test::near;
using Edges = std::vector<cfcomm::Edge>;

static_assert(!std::is_constructible_v<cfcomm::Keep, double>);
static_assert(!std::is_constructible_v<cfcomm::AnyLinkScore, cfcomm::weight::RandomWalk>);
static_assert(!std::is_constructible_v<cfcomm::AnyLinkWeight, cfcomm::link::AdamicAdar>);

/// The sum over the paths of the smaller edge weight.
struct MinEdgeSum {
  double term(const Path& path) const { return std::min(path.first, path.second); }
  double finish(double sum, Index, const Node&, const Node&) const { return sum; }
};

struct NanScore {
  double finish(double, Index, const Node&, const Node&) const { return std::nan(""); }
};

/// Inflates the scores of the nodes from which provisional cutoffs are estimated.
struct SampleBiasedScore {
  double finish(double, Index, const Node& from, const Node& to) const {
    return to.index + (cfcomm::detail::mix_bits(from.index + 1) % 16 == 0 ? 1e6 : 0);
  }
};

Graph make_example_graph() {
  return Graph::from_edges(6,
                           {{0, 2, 0.5F}, {1, 2, 1}, {0, 3, 0.25F}, {1, 3, 0.5F}, {3, 4, 0.25F}, {0, 5, 1}});
}

Graph make_star(Index leaf_count) {
  Edges edges;
  for (Index leaf = 1; leaf <= leaf_count; ++leaf) edges.push_back({0, leaf, static_cast<float>(leaf)});
  return Graph::from_edges(leaf_count + 1, edges);
}

template <class Score = cfcomm::link::Jaccard, class Rule = cfcomm::weight::ProductOfMeans>
Links predict_all_links(const Graph& graph, const Score& score = {}, const Rule& rule = {}) {
  return LinkPredictor{score, {.keep = Fraction{1}}}.predict(graph, Partition::whole(graph.size()),
                                                             cfcomm::TransitiveWeighter{rule});
}

TEST_CASE("link scores have their textbook values") {
  const auto [name, value] = GENERATE(table<std::string, double>({{"common-neighbours", 2},
                                                                  {"jaccard", 2.0 / 3},
                                                                  {"adamic-adar", 2.352934},
                                                                  {"resource-allocation", 5.0 / 6},
                                                                  {"preferential-attachment", 6}}));
  const Links links = predict_all_links(make_example_graph(), cfcomm::builtin_link_scores()[name]);
  REQUIRE(links.graph[0].indices[0] == 1);
  CHECK_THAT(links.get_scores(0)[0], near(value));
}

TEST_CASE("link weights have their textbook values") {
  CHECK(predict_all_links(make_example_graph()).graph[0].find(1) == 0.375F * 0.75F);
  CHECK_THAT(predict_all_links(make_example_graph(), cfcomm::link::Jaccard{}, cfcomm::weight::RandomWalk{})
                 .graph[0]
                 .values[0],
             near(0.5 / 1.5 + 0.125 / 1));
}

TEST_CASE("TransitiveWeighter computes the weights of given pairs without a predictor") {
  const Graph graph = Graph::from_edges(4, {{0, 1, 0.5F}, {1, 2, 0.25F}, {0, 2, 1}, {2, 3, 0.5F}});
  const cfcomm::TransitiveWeighter weighter{cfcomm::weight::ProductOfMeans{}};
  const std::vector<float> weights =
      weighter.compute_weights(graph, Partition::whole(4), {{0, 3}, {0, 2}, {2, 3}});
  CHECK(weights == std::vector<float>{0.5F, 0.125F, 0});  // 2 and 3 have no common neighbour
  CHECK(weighter.compute_weights(graph, Partition{0, 1, 0, 0}, {{0, 3}, {0, 2}, {1, 3}}) ==
        std::vector<float>{0.5F, 0, 0});
}

TEST_CASE("a user-defined score receives both edge weights of each path") {
  CHECK(predict_all_links(make_example_graph(), MinEdgeSum{}).get_scores(0)[0] == 0.75F);
}

TEST_CASE("a self-loop is not a common neighbour") {
  CHECK(
      predict_all_links(Graph::from_edges(2, {{0, 1}, {1, 1}}), cfcomm::link::AdamicAdar{}).graph.entries() ==
      0);
  CHECK(predict_all_links(Graph()).graph == Graph());
}

TEST_CASE("a negative edge is neither part of a path nor a candidate") {
  CHECK(predict_all_links(Graph::from_edges(3, {{0, 1, -1}, {1, 2, -1}})).graph.entries() == 0);
  CHECK(predict_all_links(Graph::from_edges(3, {{0, 1}, {1, 2}, {0, 2, -1}})).graph.entries() == 0);
}

TEST_CASE("a fraction of the candidates is rounded up") {
  CHECK(Fraction{0.2}.of(5) == 1);
  CHECK(Fraction{0.3}.of(10) == 3);
  CHECK(Fraction{0.07}.of(100) == 7);
  CHECK(Fraction{0.2}.of(6) == 2);
  const Links links = LinkPredictor{{.keep = Fraction{0.3}}}.predict(make_star(5), Partition::whole(6));
  CHECK(links.graph.edges() == Edges{{3, 4, 12}, {3, 5, 15}, {4, 5, 20}});
  CHECK(links.cutoffs == std::vector<cfcomm::LinkCutoff>{{1, 12, 3, 4}});
}

TEST_CASE("the selected fraction is exact even if the sample is biased") {
  const Links links = LinkPredictor{SampleBiasedScore{}, {.keep = Fraction{0.2}}}.predict(
      make_star(200), Partition::whole(201));
  std::vector<float> scores = predict_all_links(make_star(200), SampleBiasedScore{}).scores;
  std::sort(scores.rbegin(), scores.rend());
  REQUIRE(links.scores.size() == 200 * 199 / 5);
  CHECK(*std::min_element(links.scores.begin(), links.scores.end()) == scores[links.scores.size() - 1]);
}

TEST_CASE("link prediction supports nodes whose index product exceeds 32 bits") {
  CHECK(predict_all_links(Graph::from_edges(70'000, {{69'999, 69'000}, {69'000, 1}})).graph.edges() ==
        Edges{{1, 69'999, 1}});
}

TEST_CASE("score_all stores each score in the row of the lower endpoint") {
  const Graph scores =
      LinkPredictor{cfcomm::link::CommonNeighbours{}}.score_all(make_example_graph(), Partition::whole(6));
  CHECK(scores.edges() == Edges{{0, 1, 2}, {0, 4, 1}, {1, 4, 1}, {2, 3, 2}, {2, 5, 1}, {3, 5, 1}});
  CHECK(scores.entries() == 6);
}

TEST_CASE("only nodes below only_below that have a candidate receive links and exclusion calls") {
  std::vector<Index> calls;
  const auto exclude = [&](unsigned, Index node, std::vector<Index>&) { calls.push_back(node); };
  const std::vector<Index> degrees{1, 9, 1, 9};
  const Links links = LinkPredictor{{.keep = 1, .only_below = 5}}.predict(
      make_star(3), Partition::whole(4), {}, exclude, {.threads = 1}, degrees);
  CHECK(calls == std::vector<Index>{2});
  CHECK(links.graph.entries() == 1);
  CHECK(links.graph[2].find(3) == 6.0F);
}

TEST_CASE("link_backbone symmetrises, drops edges between communities and limits the degree") {
  const Partition partition{0, 0, 0, 0, 1};
  const Graph directed = make_star(4).strongest(1);
  CHECK(link_backbone(directed, partition).edges() == Edges{{0, 1, 1}, {0, 2, 2}, {0, 3, 3}});
  CHECK(link_backbone(directed, partition, 2) == Graph::from_edges(5, {{0, 2, 2}, {0, 3, 3}}));
}

TEST_CASE("a fold-in node counts in the degree of its neighbours") {
  const cfcomm::Linker linker(Graph::from_edges(2, {{0, 1, 0.5F}}), Partition::whole(2), {},
                              LinkPredictor{cfcomm::link::AdamicAdar{}, {.keep = 5}},
                              cfcomm::TransitiveWeighter{});
  const cfcomm::OwnedRow neighbours{{0}, {0.25F}};
  cfcomm::LinkWorkspace workspace;
  const auto links = linker.predict_links_for(cfcomm::no_index, neighbours.view(), 0, {}, workspace);
  REQUIRE(links.size() == 1);
  CHECK(links[0] == cfcomm::Link{1, 1, static_cast<float>(1 / std::log(2)), 0.125F});
  CHECK(
      linker.predict_links_for(cfcomm::no_index, neighbours.view(), cfcomm::no_index, {}, workspace).empty());
}

TEST_CASE("Linker::paths returns one path per common neighbour") {
  const cfcomm::Linker linker(make_example_graph(), Partition::whole(6), {}, LinkPredictor{{.keep = 5}},
                              cfcomm::TransitiveWeighter{});
  cfcomm::LinkWorkspace workspace;
  Edges hops;
  for (const Path& path : linker.paths(0, linker.backbone()[0], 1, workspace)) {
    hops.insert(hops.end(), {{0, path.via.index, path.first}, {path.via.index, 1, path.second}});
  }
  CHECK(hops == Edges{{0, 2, 0.5F}, {2, 1, 1}, {0, 3, 0.25F}, {3, 1, 0.5F}});
}

TEST_CASE("a reused LinkWorkspace does not allocate") {
  const Graph backbone = link_backbone(test::make_planted_graph({.node_count = 200, .edges_per_node = 5}),
                                       Partition::whole(200));
  const cfcomm::Linker linker(backbone, Partition::whole(200), {},
                              LinkPredictor{cfcomm::link::AdamicAdar{}, {.keep = 40}},
                              cfcomm::TransitiveWeighter{});
  cfcomm::LinkWorkspace workspace;
  const auto predict_each_node = [&] {
    for (Index node = 0; node < backbone.size(); ++node) {
      linker.predict_links_for(node, backbone[node], 0, {}, workspace);
    }
  };
  predict_each_node();
  const std::size_t allocated_bytes = test::get_allocation_statistics().bytes;
  predict_each_node();
  CHECK(test::get_allocation_statistics().bytes == allocated_bytes);
}

TEST_CASE("link prediction rejects invalid options and input") {
  const Graph graph = make_example_graph();
  const Partition partition = Partition::whole(6);
  CHECK(capture_error([] { return LinkPredictor<>({.keep = Fraction{1.5}}); }).option() == "keep");
  CHECK(capture_error([] { return LinkPredictor<>({.keep = 0}); }).option() == "keep");
  CHECK(capture_error([] { return LinkPredictor<>({.only_below = 0}); }).option() == "only_below");
  CHECK(capture_error([&] { return link_backbone(graph, partition, 0); }).option() == "max_degree");
  const auto is_invalid_input = [](auto call) {
    return capture_error(call).code() == ErrorCode::invalid_input;
  };
  const cfcomm::TransitiveWeighter weighter;
  CHECK(is_invalid_input([&] { return LinkPredictor{}.predict(graph, Partition::whole(2)); }));
  CHECK(is_invalid_input([&] { return predict_all_links(graph.strongest(1)); }));
  CHECK(is_invalid_input([&] { return predict_all_links(graph, NanScore{}); }));
  CHECK(is_invalid_input([&] { return cfcomm::Linker(graph, partition, {}, LinkPredictor{}, weighter); }));
  CHECK(is_invalid_input([&] { return weighter.compute_weights(graph, partition, {{0, 6}}); }));
  CHECK(is_invalid_input([&] { return weighter.compute_weights(graph, partition, {{1, 1}}); }));
}

TEST_CASE("link prediction throws if the result would exceed the memory limit") {
  const cfcomm::Execution limited{.memory_limit = 100'000};
  const cfcomm::Error error = capture_error(
      [&] { return LinkPredictor{}.predict(make_star(300), Partition::whole(301), {}, {}, limited); });
  CHECK(error.code() == ErrorCode::memory_limit);
  CHECK(LinkPredictor{{.keep = 2}}
            .predict(make_star(300), Partition::whole(301), {}, {}, limited)
            .graph.entries() == 600);
}

TEST_CASE("link prediction checks for cancellation before each node") {
  std::stop_source source;
  int calls = 0;
  const auto exclude = [&](unsigned, Index, std::vector<Index>&) {
    ++calls;
    source.request_stop();
  };
  CHECK_THROWS_AS(LinkPredictor{}.predict(make_star(50), Partition::whole(51), {}, exclude,
                                          {.threads = 1, .stop = source.get_token()}),
                  cfcomm::Cancelled);
  CHECK(calls == 1);
}

}  // namespace link_predictor_test
