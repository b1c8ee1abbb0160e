#include <optional>
#include <stdexcept>
#include <string>
#include <vector>

#include <cfcomm/model/community_profiles.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace ranking_test {

using namespace cfcomm;
using test::get_ids;
using Ids = std::vector<std::string>;

/// For "me", who has p, the scores decrease from p to s.
test::Model fit_ordered_model() {
  return test::make_cosine_knn().fit(test::Rows{
      {"me", "p", 9}, {"v", "p", 10}, {"v", "q", 9}, {"v", "r", 8}, {"v", "s", 7}, {"w", "disliked", 0}});
}

TEST_CASE("ListOptions conditions apply before the top-k selection") {
  const test::Model model = fit_ordered_model();
  const IdSet stock(model.items(), {"p", "r", "s", "unknown"});
  CHECK(get_ids(model.recommend("me", {.count = 2, .deny = {"s"}})) == Ids{"q", "r"});
  CHECK(get_ids(model.recommend("me", {.count = 4, .deny = {"s"}})) == Ids{"q", "r"});
  CHECK(get_ids(model.recommend("me", {.count = 1, .allow = Ids{"s", "s"}})) == Ids{"s"});
  CHECK(get_ids(model.recommend("me", {.count = 1, .allow_set = &stock})) == Ids{"r"});
  CHECK(get_ids(model.recommend("me", {.allow = Ids{"q", "s"}, .allow_set = &stock})) == Ids{"s"});
  CHECK(get_ids(model.recommend("me", {.deny_set = &stock})) == Ids{"q"});
  CHECK(get_ids(model.recommend("me", {.count = 1, .accept = [](const auto& id) { return id > "q"; }})) ==
        Ids{"r"});
  CHECK(get_ids(model.recommend("me", {.count = 1, .include_seen = true})) == Ids{"p"});
  CHECK(model.recommend("me", {.allow = Ids{}}).empty());
  CHECK(model.recommend("me", {.count = 0}).empty());
  const test::Model other_model = fit_ordered_model();
  CHECK(test::capture_error([&] { other_model.recommend("me", {.allow_set = &stock}); }).option() ==
        "allow_set");
  CHECK(test::capture_error([&] { other_model.recommend("me", {.deny_set = &stock}); }).option() ==
        "deny_set");
}

TEST_CASE("an accept predicate may query the model or throw") {
  const test::Model model = fit_ordered_model();
  const auto expected = model.recommend("me");
  CHECK(model.recommend("me", {.accept = [&](const auto&) { return !model.recommend("w").empty(); }}) ==
        expected);
  CHECK_THROWS_WITH(
      model.recommend("me", {.accept = [](const auto&) -> bool { throw std::logic_error("no"); }}), "no");
  CHECK(model.recommend("me") == expected);
}

TEST_CASE("recommend sums the neighbours' clicks instead of averaging them") {
  const auto clicks =
      make_ratings(std::vector<std::pair<std::string, std::string>>{{"me", "a"}, {"p", "t"}, {"q", "s"}});
  const Pipeline pipeline{KnownLinks(clicks.users(), test::Rows{{"me", "p", 0.6F}, {"me", "q", 0.2F}}),
                          UserKNNPredictor{}};
  CHECK(pipeline.fit(clicks).recommend("me") ==
        test::Model::Picks{{"t", 0.6F, Basis::neighbours}, {"s", 0.2F, Basis::neighbours}});
}

TEST_CASE("recommend gives no score to an item with only low ratings") {
  const Side side = GENERATE(Side::user, Side::item);
  test::Rows rows{{"me", "a", 10}, {"other", "a", 10}, {"other", "t", 9}};
  for (int user = 0; user < 10; ++user) {
    rows.emplace_back(std::to_string(user), "a", 10);
    rows.emplace_back(std::to_string(user), "s", -9);
  }
  const auto ratings = make_ratings(rows, {.scale = Scale{-10, 10}});
  CHECK(get_ids(test::make_cosine_knn(side).fit(ratings).recommend("me")) == Ids{"t"});
}

TEST_CASE("4 stars have a positive gain in data of only 4 and 5, unless the scale is declared") {
  const test::Rows rows{{"me", "a", 5}, {"other", "a", 5}, {"other", "b", 4}};
  CHECK(get_ids(test::make_cosine_knn().fit(rows).recommend("me")) == Ids{"b"});
  CHECK(test::make_cosine_knn().fit(make_ratings(rows, {.scale = Scale{4, 5}})).recommend("me").empty());
}

TEST_CASE("a pick's basis is the source of most of its score") {
  const test::Rows rows{{"me", "a", 5}, {"other", "a", 5}, {"other", "b", 5}};
  const auto get_basis = [&](double popularity) {
    return Blend({test::make_cosine_knn()}, {.weight = popularity}).fit(rows).recommend("me").at(0).basis;
  };
  CHECK(get_basis(1) == Basis::neighbours);
  CHECK(get_basis(2) == Basis::popularity);
}

TEST_CASE("an unrated entry is excluded from recommend and ignored by predict") {
  const std::vector<std::tuple<std::string, std::string, std::optional<float>>> rows{
      {"a", "x", 8}, {"a", "y", std::nullopt}, {"b", "x", 8}, {"b", "y", 9}, {"b", "z", 9}, {"c", "w", 1}};
  const auto model = test::make_cosine_knn(Side::user, rule::Centred{}).fit(rows);
  CHECK(model.predict("a", "w") == Prediction{8, 0, Basis::profile_mean});
  CHECK(get_ids(model.recommend("a")) == Ids{"z"});
}

TEST_CASE("recommend is empty for a user who has every item") {
  CHECK(test::make_linked_blend()
            .fit(test::Rows{{"a", "x", 5}, {"a", "y", 4}, {"b", "x", 3}})
            .recommend("a")
            .empty());
}

/// Two disconnected components of known links: the path a-b-c and the triangle x-y-z.
test::Model fit_two_communities(bool has_links) {
  const test::Ratings ratings = make_ratings(test::Rows{{"a", "own", 5},
                                                        {"b", "next", 5},
                                                        {"c", "far", 5},
                                                        {"x", "popular", 5},
                                                        {"y", "popular", 5},
                                                        {"z", "popular", 5},
                                                        {"z", "disliked", 1}});
  const std::vector<std::pair<std::string, std::string>> edges{
      {"a", "b"}, {"b", "c"}, {"x", "y"}, {"y", "z"}, {"z", "x"}};
  Pipeline pipeline{KnownLinks(ratings.users(), edges), Louvain{}, NoLinks{}, UserKNNPredictor{}};
  if (has_links) pipeline.links = LinkPredictor{{.keep = 5}};
  return pipeline.fit(ratings);
}

TEST_CASE("recommend pads a short list by community popularity, then by global popularity") {
  CHECK(fit_two_communities(false).recommend("a") ==
        test::Model::Picks{{"next", 1, Basis::neighbours},
                           {"far", 0, Basis::community_popularity},
                           {"popular", 0, Basis::popularity}});
  CHECK(get_ids(fit_two_communities(false).recommend("a", {.fill = false})) == Ids{"next"});
  CHECK(fit_two_communities(false).recommend("unknown", {.count = 1}) ==
        test::Model::Picks{{"popular", 0, Basis::popularity}});
}

TEST_CASE("results from a predicted link have that basis, and name the common neighbour") {
  const test::Model model = fit_two_communities(true);
  CHECK(model.recommend("a")[0] == Pick<std::string>{"far", 1, Basis::predicted_links});
  CHECK(model.predict("a", "far").basis == Basis::predicted_links);
  const auto reason = model.explain_score("a", "far").reasons.at(0);
  CHECK(reason.user == "c");
  CHECK(reason.predicted);
  CHECK(reason.common_users == Ids{"b"});
}

TEST_CASE("community_profiles reports size, cohesion and typical items") {
  const auto profiles = community_profiles(fit_two_communities(false));
  REQUIRE(profiles.size() == 2);
  CHECK(profiles[0].typical.empty());  // each of its items has one user, which is below min_fans
  CHECK(profiles[1].size == 3);
  CHECK(profiles[1].cohesion == 1);
  REQUIRE(profiles[1].typical.size() == 1);
  CHECK(profiles[1].typical[0].id == "popular");
  CHECK(profiles[1].typical[0].inside == 1);
  CHECK(profiles[1].typical[0].outside == 0);
  CHECK(item_community_profiles(fit_two_communities(false)).empty());
}

std::vector<std::pair<std::string, std::string>> make_baskets() {
  return {{"a", "x"}, {"a", "y"}, {"a", "single"}, {"b", "x"}, {"b", "y"},
          {"b", "z"}, {"c", "z"}, {"c", "w"},      {"d", "z"}, {"d", "w"}};
}

TEST_CASE("similar_items excludes the query and pairs with fewer than min_shared users") {
  const auto model = test::make_cosine_knn(GENERATE(Side::user, Side::item)).fit(make_baskets());
  CHECK(get_ids(model.similar_items("x")) == Ids{"y"});
  CHECK_THAT(model.similar_items("x")[0].score, test::near(1));
  CHECK(get_ids(model.similar_items("x", {.min_shared = 1})) == Ids{"y", "single", "z"});
  CHECK(get_ids(model.bought_together({"x", "w"})) == Ids{"y", "z"});
  CHECK(get_ids(model.similar_users("c")) == Ids{"d"});
  CHECK(model.similar_items("unknown").empty());
}

TEST_CASE("audience lists the users with a positive score who lack the item") {
  const auto model = test::make_cosine_knn(GENERATE(Side::user, Side::item)).fit(make_baskets());
  CHECK(get_ids(model.audience("single")) == Ids{"b"});
  CHECK(model.audience("unknown").empty());
}

TEST_CASE("popularity_penalty promotes items with few entries") {
  const auto model =
      test::make_cosine_knn().fit(std::vector<std::pair<std::string, std::string>>{{"me", "a"},
                                                                                   {"p", "a"},
                                                                                   {"p", "popular"},
                                                                                   {"p", "rare"},
                                                                                   {"q", "a"},
                                                                                   {"q", "popular"},
                                                                                   {"r", "popular"},
                                                                                   {"s", "popular"}});
  CHECK(get_ids(model.recommend("me")) == Ids{"popular", "rare"});
  CHECK(get_ids(model.recommend("me", {.popularity_penalty = 1})) == Ids{"rare", "popular"});
  CHECK(test::capture_error([&] { model.recommend("me", {.popularity_penalty = -1}); }).option() ==
        "popularity_penalty");
}

TEST_CASE("every list query returns a prefix of its full list for a count of 0, 1 and unlimited",
          "[kernel]") {
  const test::Ratings ratings = generate({.users = 300, .items = 300, .ratings = 4500, .groups = 2});
  const Pipeline pipeline = test::make_cosine_knn(GENERATE(Side::user, Side::item));
  const PopularityPrior prior{.weight = GENERATE(0.0, 0.1)};  // 0 selects the vectorized top-k
  const test::Model model = Blend({pipeline}, prior).fit(ratings);
  const auto& item = model.items()[model.engine().training().popularity().order[0]];
  const std::string user = model.audience(item).at(0).id;
  const auto check_counts = [](const auto& query) {
    const auto all = query({.count = unlimited, .min_shared = 1});
    REQUIRE(all.size() >= 68);  // enough candidates for the vectorized selection
    CHECK(query({.count = 0, .min_shared = 1}).empty());
    CHECK(query({.count = 1, .min_shared = 1}) == std::vector{all[0]});
    CHECK(query({.count = 10, .min_shared = 1}) == std::vector(all.begin(), all.begin() + 10));
  };
  using Options = const ListOptions<std::string>&;
  check_counts([&](Options options) { return model.recommend(user, options); });
  check_counts([&](Options options) { return model.recommend("unknown", options); });
  check_counts([&](Options options) { return model.recommend_batch({user}, options)[0]; });
  check_counts([&](Options options) { return model.visitor({{item, 5}}).recommend(options); });
  check_counts([&](Options options) { return model.similar_items(item, options); });
  check_counts([&](Options options) { return model.bought_together({item, "1"}, options); });
  check_counts([&](Options options) { return model.similar_users(user, options); });
  check_counts([&](Options options) { return model.audience(item, options); });
  CHECK(model.recommend_all({.count = 0}) == std::vector<test::Model::Picks>(model.users().size()));
}

}  // namespace ranking_test
