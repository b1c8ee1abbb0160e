// similar_items and bought_together under ItemSimilarity::cosine.

#include <algorithm>
#include <cmath>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/model/update.hpp>

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace similar_items_test {

using namespace cfcomm;
using Ids = std::vector<std::string>;

/// One user per basket.
test::Ratings make_clicks(const std::vector<Ids>& baskets) {
  std::vector<std::pair<std::string, std::string>> rows;
  for (std::size_t user = 0; user < baskets.size(); ++user) {
    for (const std::string& item : baskets[user]) rows.emplace_back(std::to_string(user), item);
  }
  return make_ratings(rows);
}

Blend make_cosine_blend(std::vector<BlendTerm> terms = {}) {
  Blend blend(std::move(terms));
  blend.item_similarity = ItemSimilarity::cosine;
  return blend;
}

/// A term whose only partition has a community per connected component.
BlendTerm make_link_term() {
  struct Components : link::CoMembership {
    // NOLINTNEXTLINE(bugprone-derived-method-shadowing-base-method): policies are dispatched statically
    EnsembleOptions get_ensemble_options() const {
      return {.max_community_sizes = {64}, .seed_count = 1, .resolution = 1e-3};
    }
  };
  return Pipeline{SimilarityGraph{similarity::Cosine{}}, NoCommunities{}, LinkPredictor{Components{}},
                  TransitiveWeighter<>{}, ItemKNNPredictor{{.links_only = true}}};
}

Index count_common_users(const test::Model& model, const std::string& a, const std::string& b) {
  const SparseRows& users = model.engine().ratings().seen(Side::item);
  Index count = 0;
  for (const Index user : users[model.items().find(a)].indices) {
    count += Index{users[model.items().find(b)].find(user).has_value()};
  }
  return count;
}

TEST_CASE("similar_items scores a pair by its shrunk, weighted cosine, and bought_together by the mean") {
  const test::Model model =
      make_cosine_blend().fit(make_clicks({{"a", "b"}, {"a", "b", "c"}, {"a"}, {"c", "b"}, {"c", "d"}}));
  const double two = std::pow(2, -0.4);
  const double three = std::pow(3, -0.4);
  const double ab = (two + three) / std::sqrt((two + three + 1) * (2 * two + three)) * 2 / (2 + 2);
  const double cb = (two + three) / (2 * two + three) * 2 / (2 + 2);
  REQUIRE(test::get_ids(model.similar_items("a")) == Ids{"b"});
  CHECK_THAT(model.similar_items("a")[0].score, test::near(ab));
  REQUIRE(test::get_ids(model.bought_together({"a", "c"})) == Ids{"b"});
  CHECK_THAT(model.bought_together({"a", "c"})[0].score, test::near((ab + cb) / 2));
  CHECK(test::get_ids(model.similar_items("a", {.min_shared = 1})) == Ids{"b", "c"});
  CHECK(model.similar_items("unknown").empty());
}

TEST_CASE("similar_items ranks a niche companion above a bestseller with more common users") {
  std::vector<Ids> baskets(60, Ids{"bestseller"});
  baskets.insert(baskets.end(), 4, {"kettle", "filter", "bestseller"});
  baskets.insert(baskets.end(), 3, {"kettle", "bestseller"});
  CHECK(test::get_ids(make_cosine_blend().fit(make_clicks(baskets)).similar_items("kettle")) ==
        Ids{"filter", "bestseller"});
}

TEST_CASE("a dislike does not count towards min_shared") {
  const test::Rows rows{{"u", "a", 5}, {"u", "b", 5}, {"v", "a", 5}, {"v", "b", 1}};
  CHECK(make_cosine_blend().fit(rows).similar_items("a").empty());
}

TEST_CASE("predicted links pad a list after the measured pairs, and never with one user's history") {
  const test::Model model = make_cosine_blend({make_link_term()})
                                .fit(make_clicks({{"a", "b"},
                                                  {"a", "b"},
                                                  {"b", "c"},
                                                  {"b", "c"},
                                                  {"a", "d"},
                                                  {"c", "d", "rare"},
                                                  {"x", "y", "z"}}));
  const auto list = model.similar_items("a");
  REQUIRE(test::get_ids(list) == Ids{"b", "c"});  // "d" has one common user, and "rare" has one user
  CHECK(list[1].score > 0);
  CHECK(list[1].score < list[0].score);
  CHECK(test::get_ids(model.similar_items("rare")) == Ids{"b", "a"});
  CHECK(test::get_ids(model.similar_items("rare", {.count = 1, .deny = {"b"}})) == Ids{"a"});
  CHECK(test::get_ids(model.similar_items("a", {.fill = false})) == Ids{"b"});
  CHECK(test::get_ids(model.bought_together({"a", "rare"})) == Ids{"b"});
  CHECK(model.similar_items("x").empty());
}

TEST_CASE("a community pads a list only if min_shared users have two of its members") {
  std::vector<Ids> baskets{{"a", "b"}, {"b", "c"}, {"c"}, {"c"}};
  const Blend blend = make_cosine_blend({make_link_term()});
  CHECK(blend.fit(make_clicks(baskets)).similar_items("a", {.min_shared = 3}).empty());
  baskets.push_back({"b", "c"});
  CHECK(test::get_ids(blend.fit(make_clicks(baskets)).similar_items("a", {.min_shared = 3})) == Ids{"c"});
}

TEST_CASE("similar_items has descending scores from 0 to 1, and lists no pair below min_shared") {
  const test::Model model = make_cosine_blend({make_link_term()}).fit(test::make_sparse_ratings());
  Index padded_count = 0;
  for (const std::string& item : model.items().ids()) {
    float previous_score = 1;
    for (const auto& [other, score] : model.similar_items(item)) {
      CHECK((score > 0 && score <= std::exchange(previous_score, score)));
      const Index user_count = count_common_users(model, item, other);
      CHECK(user_count != 1);
      padded_count += Index{user_count == 0};
    }
  }
  CHECK(padded_count > 0);
}

TEST_CASE("update, save_model and load_model keep the item similarity") {
  const test::Model model =
      update(make_cosine_blend({test::make_cosine_knn(Side::item)}).fit(test::make_sparse_ratings()),
             {.add = make_ratings(test::Rows{{"new", "1", 5}})});
  const test::TemporaryDirectory directory;
  save_model(model, directory / "model");
  const auto expected =
      make_cosine_blend().fit(test::get_training_ratings(model)).similar_items("1", {.min_shared = 1});
  REQUIRE(!expected.empty());
  CHECK(load_model<std::string, std::string>(directory / "model").similar_items("1", {.min_shared = 1}) ==
        expected);
}

}  // namespace similar_items_test
