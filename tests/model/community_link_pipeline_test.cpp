// CoMembership and LocalRidge as stages of a Pipeline.

#include <algorithm>
#include <cmath>
#include <string>
#include <vector>

#include <cfcomm/model/update.hpp>

#include "support/files.hpp"
#include "support/graphs.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace community_link_pipeline_test {

using namespace cfcomm;

test::Ratings make_small_ratings() {
  return generate({.users = 36, .items = 40, .ratings = 300, .groups = 3});
}

/// Generates each policy on each side.
Pipeline generate_pipeline(const LinkOptions& options = {.keep = 6}) {
  const AnyLinkScore score = GENERATE(false, true)
                                 ? AnyLinkScore(link::LocalRidge{.max_community_size = 8, .block_size = 20})
                                 : AnyLinkScore(link::CoMembership{
                                       .min_community_size = 4, .max_community_size = 16, .seed_count = 2});
  return {SimilarityGraph{similarity::Cosine{}, {.neighbours = 8}}, NoCommunities{},
          LinkPredictor(score, options), TransitiveWeighter<>{},
          KNNPredictor{GENERATE(Side::user, Side::item), rule::Baseline{}, {.damping = 0.5}}};
}

/// Also generates four combinations of `links_only`, bounds, kinds of `keep`, `only_below` and `KnownLinks`.
Pipeline generate_variant(const test::Ratings& ratings) {
  const int variant = GENERATE(0, 1, 2, 3);
  Pipeline pipeline = generate_pipeline(
      {.keep = variant < 2 ? Keep(6) : Keep(Fraction{0.5}), .only_below = variant == 3 ? 7 : unlimited});
  pipeline.predictor.options.links_only = variant % 2 == 1;
  if (variant == 2) pipeline.communities = Louvain{};
  if (variant == 3) {
    const Graph graph = test::make_planted_graph(
        {.node_count = ratings.matrix().count(pipeline.predictor.side), .edges_per_node = 3});
    pipeline.graph =
        KnownLinks(Graph(graph.filtered([](Index node, Entry edge) { return node != edge.index; })));
  }
  return pipeline;
}

const GraphTerm& get_term(const test::Model& model) {
  return dynamic_cast<const GraphTerm&>(*model.engine().terms()[0].term);
}

void check_sum(const Explanation<std::string, std::string>& explanation, double expected) {
  double sum = 0;
  for (const auto& reason : explanation.reasons) {
    sum += reason.amount;
    CHECK(reason.community.has_value() == reason.predicted);
  }
  CHECK_THAT(sum, test::near(expected, 1e-4));
}

TEST_CASE("the reasons of community links sum to the score and to the rating") {
  const test::Ratings ratings = make_small_ratings();
  const test::Model model = generate_variant(ratings).fit(ratings);
  Index pick_count = 0;
  for (const std::string user : {"1", "2", "3", "4"}) {
    for (const auto& pick : model.recommend(user, {.count = 2, .fill = false})) {
      check_sum(model.explain_score(user, pick.item), pick.score);
      check_sum(model.explain(user, pick.item), model.predict(user, pick.item).rating);
      ++pick_count;
    }
  }
  CHECK(pick_count > 0);
  const auto visitor = model.visitor({{"1", 5}, {"4", 4}, {"7", 1}, {"10", 5}});
  for (const auto& pick : visitor.recommend({.count = 2, .fill = false})) {
    check_sum(visitor.explain_score(pick.item), pick.score);
    check_sum(visitor.explain(pick.item), visitor.predict(pick.item).rating);
  }
}

TEST_CASE("community links give identical results after save_model and load_model") {
  const test::Ratings ratings = make_small_ratings();
  const test::Model model = update(generate_variant(ratings).fit(ratings),
                                   {.add = make_ratings(test::Rows{{"0", "1", 5}, {"1", "0", 4}})});
  const test::TemporaryDirectory directory;
  save_model(model, directory / "model");
  const test::Model loaded = load_model<std::string, std::string>(directory / "model");
  CHECK(get_term(loaded).links() == get_term(model).links());
  CHECK(test::collect_outputs(loaded) == test::collect_outputs(model));
  CHECK(loaded.visitor({{"1", 5}, {"4", 4}}).recommend() == model.visitor({{"1", 5}, {"4", 4}}).recommend());
}

TEST_CASE("erasure gives the community links of a fit without the erased ids") {
  const test::Ratings ratings = make_small_ratings();
  Pipeline pipeline = generate_variant(ratings);
  const test::Model erased = update(pipeline.fit(ratings), {.erase_users = {"3"}, .erase_items = {"1"}});
  if (pipeline.similarity() == nullptr) pipeline.graph = KnownLinks(get_term(erased).graph());
  CHECK(test::get_saved_bytes(erased) ==
        test::get_saved_bytes(pipeline.fit(test::get_training_ratings(erased))));
}

TEST_CASE("links_only serves visitors and audiences from the links alone") {
  Pipeline pipeline = generate_pipeline();
  pipeline.predictor.options.links_only = true;
  const test::Model model = pipeline.fit(make_small_ratings());
  const auto picks = model.visitor({{"1", 5}, {"4", 4}, {"10", 5}}).recommend({.fill = false});
  REQUIRE(!picks.empty());
  for (const auto& pick : picks) CHECK(pick.basis == Basis::predicted_links);

  const std::string item = model.recommend("3", {.fill = false}).at(0).item;
  const auto audience = model.audience(item, {.count = unlimited});
  REQUIRE(!audience.empty());
  // As with similarities, the roles are swapped: links lead away from the item, or from the users who have
  // it.
  const Side side = pipeline.predictor.side;
  const Graph& links = get_term(model).links().graph;
  const Index query = model.items().find(item);
  for (const auto& [id, score] : audience) {
    const Index user = model.users().find(id);
    double expected = 0;
    for (const auto [node, gain] :
         model.engine().training().gains(other(side), side == Side::item ? user : query)) {
      expected += gain * (side == Side::item ? links[query].find(node) : links[node].find(user)).value_or(0);
    }
    CHECK_THAT(score, test::near(expected, 1e-4));
  }
}

TEST_CASE("update gives a new node community links in both directions") {
  const test::Rows added{{"new", "1", 5},   {"new", "4", 5}, {"new", "10", 5},
                         {"new", "new", 5}, {"2", "new", 5}, {"3", "new", 5}};
  const test::Model model =
      update(generate_pipeline({.keep = unlimited}).fit(make_small_ratings()), {.add = make_ratings(added)});
  const Graph& links = get_term(model).links().graph;
  const Index node = (get_term(model).side() == Side::user ? model.users() : model.items()).find("new");
  CHECK(!links[node].empty());
  CHECK(std::count(links.indices().begin(), links.indices().end(), node) > 0);
}

TEST_CASE("weight_bits rounds each link to the nearest number with that many significant bits") {
  const test::Ratings ratings = make_small_ratings();
  Pipeline pipeline = generate_pipeline();
  const Graph exact = get_term(pipeline.fit(ratings)).links().graph;
  pipeline.links = LinkPredictor(test::require_value(pipeline.links).score(), {.keep = 6, .weight_bits = 3});
  const Graph rounded = get_term(pipeline.fit(ratings)).links().graph;
  REQUIRE(exact.entries() > 0);
  REQUIRE(std::ranges::equal(rounded.indices(), exact.indices()));
  for (Offset i = 0; i < exact.entries(); ++i) {
    int exponent = 0;
    const float significand = std::frexp(exact.values()[i], &exponent);
    REQUIRE(rounded.values()[i] == std::ldexp(std::round(8 * significand) / 8, exponent));
  }
  for (const unsigned bits : {0U, 25U})
    CHECK(test::capture_error([&] { LinkOptions{.weight_bits = bits}.check(); }).option() == "weight_bits");
}

TEST_CASE("only_below refers to the whole graph despite a backbone, also after update") {
  Pipeline pipeline = generate_pipeline({.keep = 6, .only_below = 8});
  pipeline.backbone = 3;
  const test::Model fitted = pipeline.fit(generate({.users = 60, .items = 60, .ratings = 190}));
  test::Rows added;
  for (int id = 1; id < 8; ++id)
    added.insert(added.end(), {{"9", std::to_string(id), 5}, {std::to_string(id), "9", 5}});
  for (const test::Model& model : {fitted, update(fitted, {.add = make_ratings(added)})}) {
    const GraphTerm& term = get_term(model);
    CHECK(term.links().graph.entries() > 0);
    for (Index node = 0; node < term.graph().size(); ++node) {
      if (term.graph()[node].size() >= 8) CHECK(term.links().graph[node].empty());
    }
  }
}

TEST_CASE("the communities of a link score lie inside those of the pipeline") {
  Pipeline pipeline = generate_pipeline();
  pipeline.communities = Louvain{{.max_community_size = 5}};
  const test::Model model = pipeline.fit(make_small_ratings());
  const Partition& bounds = get_term(model).partition();
  REQUIRE(!get_term(model).links().partitions.empty());
  for (const Partition& partition : get_term(model).links().partitions) {
    for (Index node = 0; node < bounds.size(); ++node)
      CHECK(bounds[node] == bounds[partition.members(partition[node])[0]]);
  }
}

TEST_CASE("a neighbour with both a similarity and a community link counts as measured") {
  Pipeline pipeline = generate_pipeline();
  const test::Model linked = pipeline.fit(make_small_ratings());
  pipeline.links.reset();
  const std::vector<Prediction> expected = test::collect_outputs(pipeline.fit(make_small_ratings())).first;
  const std::vector<Prediction> predictions = test::collect_outputs(linked).first;
  CHECK(
      std::equal(predictions.begin(), predictions.end(), expected.begin(), [](const auto& a, const auto& b) {
        return (a.basis == Basis::neighbours) == (b.basis == Basis::neighbours);
      }));
}

TEST_CASE("a lazy term ignores its community link score") {
  const test::Ratings ratings = make_small_ratings();
  const Training training(ratings.matrix());
  const auto predict = [&](const Pipeline& pipeline) {
    return test::Model(ratings.users(), ratings.items(),
                       Engine(training, {{pipeline.fit_lazy_term(training)}}))
        .predict("3", "5");
  };
  Pipeline pipeline = generate_pipeline();
  const Prediction prediction = predict(pipeline);
  pipeline.links.reset();
  CHECK(prediction == predict(pipeline));
}

TEST_CASE("a reason names the smallest community that contains its link") {
  Pipeline pipeline = generate_pipeline();
  pipeline.predictor.options.links_only = true;
  const test::Model model = Blend({{test::make_cosine_knn(), {0, 0}}, {pipeline}}).fit(make_small_ratings());
  const std::string item = model.recommend("3", {.fill = false}).at(0).item;
  const auto reasons = model.explain_score("3", item).reasons;
  REQUIRE(!reasons.empty());
  for (const auto& reason : reasons) {
    const LinkCommunity named = test::require_value(reason.community);
    REQUIRE(named.term == 1);
    const auto& partitions =
        dynamic_cast<const GraphTerm&>(*model.engine().terms()[1].term).links().partitions;
    const Index source =
        reason.user ? model.users().find("3") : model.items().find(test::require_value(reason.item));
    const Index target = reason.user ? model.users().find(*reason.user) : model.items().find(item);
    const Partition& partition = partitions.at(named.partition);
    CHECK(partition[source] == named.community);
    CHECK(partition.members(named.community).size() == named.size);
    for (const Partition& other : partitions) {
      if (other[source] != other[target]) continue;
      CHECK(partition[target] == named.community);
      CHECK(other.members(other[source]).size() >= named.size);
    }
  }
  for (const auto& reason : model.explain_score("3", item, {.own_items_only = true}).reasons) {
    CHECK(!reason.user);
    CHECK(reason.community.has_value() == (pipeline.predictor.side == Side::item));
  }
}

}  // namespace community_link_pipeline_test
