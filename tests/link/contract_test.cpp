#include <string>
#include <utility>
#include <vector>

#include <cfcomm/link/linker.hpp>

#include "reference/links.hpp"
#include "support/graphs.hpp"
#include "support/test.hpp"

namespace link_contract_test {

using cfcomm::Fraction;
using cfcomm::Graph;
using cfcomm::Index;
using cfcomm::LinkOptions;
using cfcomm::Links;
using cfcomm::Partition;

bool is_excluded(Index u, Index v) { return (u + v) % 7 == 0; }

/// One graph per path-counting method: the sparse accumulator, the dense accumulator, and bitsets.
std::vector<test::PlantedPartition> make_graph_shapes() {
  return {{.node_count = 150, .edges_per_node = 1},
          {.node_count = 60, .edges_per_node = 4, .group_count = 3, .mixing = 0.3},
          {.node_count = 70, .edges_per_node = 20}};
}

/// community_links_test.cpp covers the other scores.
std::vector<std::string> list_two_hop_scores() {
  const auto& scores = cfcomm::builtin_link_scores();
  std::vector<std::string> names = scores.names();
  std::erase_if(names, [&](const std::string& name) { return scores[name].community_method() != nullptr; });
  return names;
}

/// Repeats the enclosing test for each built-in two-hop score and weight.
struct Fixture {
  test::PlantedPartition shape;
  std::string score = GENERATE(from_range(list_two_hop_scores()));
  std::string weight = GENERATE(from_range(cfcomm::builtin_link_weights().names()));
  Graph graph = test::make_planted_graph(shape);
  Partition partition{test::make_planted_labels(shape)};
  cfcomm::TransitiveWeighter<cfcomm::AnyLinkWeight> weighter{cfcomm::builtin_link_weights()[weight]};

  auto make_predictor(const LinkOptions& options) const {
    return cfcomm::LinkPredictor{cfcomm::builtin_link_scores()[score], options};
  }

  std::vector<Index> list_excluded_nodes(Index node) const {
    std::vector<Index> excluded;
    for (Index other = 0; other < graph.size(); ++other) {
      if (is_excluded(node, other)) excluded.push_back(other);
    }
    return excluded;
  }

  Links predict(const LinkOptions& options, const cfcomm::Execution& execution) const {
    const auto exclude = [&](unsigned, Index node, std::vector<Index>& excluded) {
      excluded = list_excluded_nodes(node);
    };
    return make_predictor(options).predict(graph, partition, weighter, exclude, execution);
  }
};

std::vector<LinkOptions> make_option_sets() {
  return {{.keep = Fraction{1}},
          {.keep = Fraction{0.1}},
          {.keep = Fraction{0.6}, .order = cfcomm::LinkOrder::weight, .only_below = 8},
          {.keep = 3},
          {.keep = 2, .order = cfcomm::LinkOrder::weight, .only_below = 8}};
}

TEST_CASE("every two-hop link score and weight matches the reference implementation", "[kernel]") {
  const Fixture fixture{GENERATE(from_range(make_graph_shapes()))};
  INFO(fixture.score << ", " << fixture.weight << ", " << fixture.shape.node_count << " nodes");
  const reference::LinkRows candidates = reference::find_link_candidates(
      fixture.graph, fixture.partition, fixture.score, fixture.weight, is_excluded);
  std::vector<Index> degrees(fixture.graph.size());
  for (Index node = 0; node < fixture.graph.size(); ++node) degrees[node] = fixture.graph[node].size();
  unsigned vector_bits = 128;
  for (const LinkOptions& options : make_option_sets()) {
    const Links expected =
        reference::make_links(reference::select_links(candidates, fixture.partition, options, degrees));
    const Links links = fixture.predict(options, {.threads = 1, .vector_bits = vector_bits});
    CHECK(links.graph == expected.graph);
    CHECK(links.scores == expected.scores);
    vector_bits = vector_bits == 512 ? 128 : 2 * vector_bits;
  }
}

TEST_CASE("Linker matches LinkPredictor for every two-hop link score and weight") {
  const Fixture fixture{GENERATE(from_range(make_graph_shapes()))};
  const Graph backbone = link_backbone(fixture.graph, fixture.partition);
  cfcomm::LinkWorkspace workspace;
  for (const LinkOptions& options : make_option_sets()) {
    const Links expected = fixture.predict(options, {.threads = 1});
    const cfcomm::Linker linker(backbone, fixture.partition, expected.cutoffs,
                                fixture.make_predictor(options), fixture.weighter);
    reference::LinkRows rows;
    for (Index node = 0; node < fixture.graph.size(); ++node) {
      const auto links = linker.predict_links_for(node, fixture.graph[node], fixture.partition[node],
                                                  fixture.list_excluded_nodes(node), workspace);
      rows.emplace_back(links.begin(), links.end());
    }
    CHECK(reference::make_links(rows) == Links{expected.graph, expected.scores});
  }
}

TEST_CASE("TransitiveWeighter::compute_weights matches the reference implementation", "[kernel]") {
  const test::PlantedPartition shape = GENERATE(from_range(make_graph_shapes()));
  const std::string weight = GENERATE(from_range(cfcomm::builtin_link_weights().names()));
  const Graph graph = test::make_planted_graph(shape);
  const Partition partition(test::make_planted_labels(shape));
  const Graph candidates =
      reference::make_links(reference::find_link_candidates(graph, partition, "jaccard", weight)).graph;
  std::vector<std::pair<Index, Index>> pairs;
  std::vector<float> expected;
  for (Index from = 0; from < graph.size(); ++from) {
    for (Index to = 0; to < graph.size(); ++to) {
      if (from == to || graph[from].find(to)) continue;
      pairs.emplace_back(from, to);
      expected.push_back(candidates[from].find(to).value_or(0));
    }
  }
  const cfcomm::TransitiveWeighter weighter{cfcomm::builtin_link_weights()[weight]};
  CHECK(weighter.compute_weights(graph, partition, pairs, {.threads = 3}) == expected);
}

TEST_CASE("predicted links do not depend on the thread count", "[threads]") {
  const Fixture fixture{{.node_count = 600, .edges_per_node = 6, .group_count = 4, .mixing = 0.2}};
  for (const cfcomm::Keep keep : {cfcomm::Keep(Fraction{0.2}), cfcomm::Keep(5)}) {
    CHECK(fixture.predict({.keep = keep}, {.threads = 7}) == fixture.predict({.keep = keep}, {.threads = 1}));
  }
}

}  // namespace link_contract_test
