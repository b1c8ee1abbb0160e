#include <string>
#include <vector>

#include <cfcomm/core/detail/random.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace pipeline_test {

using namespace cfcomm;

TEST_CASE("fit is bit-identical for any thread count and row order", "[threads]") {
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  const auto paper = test::collect_outputs(presets::paper().fit(rows, {.threads = 1}));
  const auto blend = test::collect_outputs(test::make_linked_blend().fit(rows, {.threads = 1}));
  const Execution execution{.threads = GENERATE(2U, 7U)};
  detail::Random(execution.threads).shuffle(rows);
  CHECK(test::collect_outputs(presets::paper().fit(rows, execution), execution) == paper);
  CHECK(test::collect_outputs(test::make_linked_blend().fit(rows, execution), execution) == blend);
}

TEST_CASE("item-based kNN equals user-based kNN on the transposed ratings") {
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  Pipeline by_item = test::make_linked_knn(Side::item);
  Pipeline by_user = test::make_linked_knn(Side::user);
  by_item.predictor.rule = by_user.predictor.rule = rule::ZScore{};
  const auto model = by_item.fit(rows);
  for (auto& [user, item, rating] : rows) std::swap(user, item);
  const auto transposed = by_user.fit(rows);
  for (const std::string& user : model.users().ids().first(10)) {
    for (const std::string& item : model.items().ids()) {
      REQUIRE_THAT(model.predict(user, item).rating, test::near(transposed.predict(item, user).rating, 1e-9));
    }
  }
}

TEST_CASE("a predicted link never replaces a similarity, including a negative or unstored one") {
  const test::Ratings ratings = generate({.users = 80, .items = 40, .ratings = 500});
  Pipeline pipeline = presets::paper();
  pipeline.graph = SimilarityGraph{similarity::Pearson{}, {.neighbours = 4}};
  pipeline.links = LinkPredictor{{.keep = Fraction{1}}};
  const test::Model model = pipeline.fit(ratings);
  const Graph& links = model.engine().graph_term(Side::user)->links().graph;
  REQUIRE(links.entries() > 0);
  const SimilarityIndex index = SimilarityGraph{similarity::Pearson{}}.index(model.engine().profiles());
  SimilarityWorkspace workspace;
  std::vector<Entry> measured;
  for (Index user = 0; user < links.size(); ++user) {
    index.row(index.profiles().get_profile(Side::user, user), workspace, measured);
    for (const Entry entry : measured) REQUIRE_FALSE(links[user].find(entry.index));
  }
}

TEST_CASE("links kept by Fraction replace no similarity that exists in one direction only") {
  Pipeline pipeline = test::make_linked_knn(Side::user);
  pipeline.graph = SimilarityGraph{similarity::Cosine{}, {.neighbours = 8, .column_limit = 2}};
  pipeline.links = LinkPredictor{link::Jaccard{}, {.keep = Fraction{1}}};
  pipeline.backbone = 2;
  const test::Model model = pipeline.fit(test::make_sparse_ratings());
  const GraphTerm& term = *model.engine().graph_term(Side::user);
  REQUIRE(term.links().graph.entries() > 0);
  for (Index user = 0; user < term.graph().size(); ++user) {
    for (const Index linked : term.links().graph[user].indices) CHECK_FALSE(term.graph()[user].find(linked));
  }
}

TEST_CASE("fit_term reuses the unchanged leading stages of the previous term") {
  const Training training{Profiles(test::make_sparse_ratings().matrix())};
  Pipeline pipeline = test::make_linked_knn(Side::user);
  std::shared_ptr<const Term> term = pipeline.fit_term(training);
  using Names = std::vector<std::string>;
  const auto refit_and_list_stages = [&] {
    Names names;
    const std::vector previous{term.get()};
    term = pipeline.fit_term(
        training, {.timing = [&](std::string_view stage, double) { names.emplace_back(stage); }}, previous);
    return names;
  };
  pipeline.predictor.options.k = 3;
  CHECK(refit_and_list_stages().empty());
  pipeline.weighter = TransitiveWeighter{weight::ProductOfMeans{}};
  CHECK(refit_and_list_stages() == Names{"links"});
  pipeline.communities = Louvain{{.resolution = 2}};
  CHECK(refit_and_list_stages() == Names{"communities", "links"});
  pipeline.graph = SimilarityGraph{similarity::Cosine{}, {.neighbours = 5}};  // truncates the previous graph
  CHECK(refit_and_list_stages() == Names{"communities", "links"});
  pipeline.graph = SimilarityGraph{similarity::Cosine{}, {.neighbours = 6}};
  CHECK(refit_and_list_stages() == Names{"similarity", "communities", "links"});

  struct UndeclaredParameter : similarity::Cosine {
    double setting = 0;  // not in parameters(), so equality cannot be established
  };
  pipeline.graph = SimilarityGraph{UndeclaredParameter{}, {.neighbours = 5}};
  CHECK(refit_and_list_stages().size() == 3);
  CHECK(refit_and_list_stages().size() == 3);
}

TEST_CASE("fit_lazy_term gives the results of fit_term for its own side") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const Training training{Profiles(ratings.matrix())};
  const test::Model lazy(ratings.users(), ratings.items(),
                         {training, {{test::make_cosine_knn().fit_lazy_term(training)}}});
  CHECK(test::collect_outputs(lazy) == test::collect_outputs(test::make_cosine_knn().fit(ratings)));
  CHECK(test::capture_error([&] { lazy.audience("1"); }).code() == ErrorCode::unsupported);
}

struct ParityDetector {
  Partition detect(const Graph& graph, const Execution& /*execution*/) const {
    std::vector<Index> labels(graph.size());
    for (Index node = 0; node < graph.size(); ++node) labels[node] = node % 2;
    return Partition(labels);
  }
};

TEST_CASE("a user-defined community detector confines the predicted links") {
  Pipeline pipeline = test::make_linked_knn(Side::user);
  pipeline.communities = ParityDetector{};
  const test::Model model = pipeline.fit(test::make_sparse_ratings());
  CHECK(model.community(model.users()[5]) == 1U);
  CHECK_FALSE(model.community("unknown"));
  const Graph& links = model.engine().graph_term(Side::user)->links().graph;
  REQUIRE(links.entries() > 0);
  for (Index user = 0; user < links.size(); ++user) {
    for (const Index linked : links[user].indices) CHECK(linked % 2 == user % 2);
  }
}

TEST_CASE("Blend weights each term's difference from the baseline") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const std::string item = test::make_linked_knn(Side::user).fit(ratings).recommend("3").at(0).item;
  const auto predict_with = [&](const auto& estimator) {
    return estimator.fit(ratings).predict("3", item, {.clip = false}).rating;
  };
  const double biases = predict_with(Blend());
  const double users = predict_with(test::make_linked_knn(Side::user));
  const double items = predict_with(test::make_linked_knn(Side::item));
  CHECK(users != biases);
  CHECK_THAT(predict_with(test::make_linked_blend()),
             test::near(biases + 0.6 * (users - biases) + 0.5 * (items - biases), 1e-12));
  CHECK(test::capture_error([&] { Blend({{presets::paper(), {1, -1}}}).fit(ratings); }).option() ==
        "ranking");
}

TEST_CASE("fit throws before building a graph that exceeds the memory limit") {
  CHECK(test::capture_error([] { presets::paper().fit(generate({}), {.memory_limit = 1000}); }).code() ==
        ErrorCode::memory_limit);
}

TEST_CASE("KnownLinks are matched by id to the ratings of each fit") {
  const test::Ratings all =
      make_ratings(test::Rows{{"a", "x", 5}, {"b", "x", 1}, {"c", "y", 5}, {"d", "z", 5}});
  const Pipeline pipeline{KnownLinks(all.users(), test::Rows{{"b", "c", 1}, {"b", "a", 2}}),
                          UserKNNPredictor{}};
  const test::Model::Picks expected{{"y", 1, Basis::neighbours}};
  // Without "a" every index shifts; with "e" in its place, the user count is also unchanged.
  test::Rows rows{{"b", "x", 1}, {"c", "y", 5}, {"d", "z", 5}};
  if (GENERATE(false, true)) rows.emplace_back("e", "z", 5);
  CHECK(pipeline.fit(rows).recommend("b", {.fill = false}) == expected);
  CHECK(Blend({pipeline}).fit(rows).recommend("b", {.fill = false}) == expected);
}

TEST_CASE("KnownLinks throws for another id type, another node count or an invalid weight") {
  const test::Ratings ratings = make_ratings(test::Rows{{"a", "x", 5}, {"b", "x", 1}});
  const auto get_fit_error = [&](const KnownLinks& links) {
    return test::capture_error([&] { Pipeline{links, UserKNNPredictor{}}.fit(ratings); }).code();
  };
  CHECK(get_fit_error(KnownLinks(IdMap<int>({1, 2}), std::vector{std::pair(1, 2)})) ==
        ErrorCode::id_mismatch);
  CHECK(get_fit_error(KnownLinks(Graph())) == ErrorCode::id_mismatch);
  for (const float weight : {0.0F, -1.0F, unrated}) {
    CHECK_THROWS_AS(KnownLinks(ratings.users(), test::Rows{{"a", "b", weight}}), Error);
  }
}

}  // namespace pipeline_test
