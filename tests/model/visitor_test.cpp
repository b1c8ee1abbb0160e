#include <limits>
#include <map>
#include <string>
#include <vector>

#include "support/models.hpp"
#include "support/test.hpp"

namespace visitor_test {

using namespace cfcomm;
using Ids = std::vector<std::string>;

TEST_CASE("a visitor gets the results of a model that was fitted with that user") {
  const test::Rows rows = test::make_rows(test::make_sparse_ratings());
  const std::string user = std::get<0>(rows[200]);
  test::Rows others;
  std::map<std::string, float> profile;
  for (const auto& [row_user, item, rating] : rows) {
    if (row_user != user) others.emplace_back(row_user, item, rating);
    if (row_user == user) profile[item] = rating;
  }
  // A similarity over co-rated items does not depend on the rest of the training data.
  Pipeline pipeline = presets::textbook();
  pipeline.graph = SimilarityGraph{similarity::CoratedCosine{}};
  const test::Model with_user = pipeline.fit(rows);
  const test::Model without_user = pipeline.fit(others);
  const auto visitor = without_user.visitor(profile);
  REQUIRE(visitor.unknown_items() == 0);
  for (const std::string& item : without_user.items().ids()) {
    if (!profile.contains(item))
      CHECK_THAT(visitor.predict(item).rating, test::near(with_user.predict(user, item).rating));
  }
  CHECK(visitor.recommend() == with_user.recommend(user));
}

TEST_CASE("a visitor is assigned a community and gets predicted links") {
  const test::Model model = test::make_linked_knn(Side::user).fit(test::make_sparse_ratings());
  const auto visitor = model.visitor({{"20", 5}, {"23", 4}});
  const auto community = visitor.community();
  REQUIRE(community);
  int link_count = 0;
  for (const auto& pick : visitor.recommend({.count = unlimited, .fill = false})) {
    const auto explanation = visitor.explain_score(pick.item);
    CHECK_THAT(explanation.total, test::near(pick.score, 1e-5));
    CHECK(visitor.explain(pick.item).total == visitor.predict(pick.item).rating);
    if (pick.basis != Basis::predicted_links) continue;
    ++link_count;
    CHECK(model.community(explanation.reasons.at(0).user.value_or("")) == community);
    CHECK_FALSE(explanation.reasons.at(0).common_users.empty());
  }
  CHECK(link_count > 0);
}

TEST_CASE("visitor merges and validates entries as make_ratings does") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  const auto repeated = model.visitor({{"2", 1}, {"1", 4}, {"new", 3}, {"2", 5}, {"2", std::nullopt}});
  CHECK(repeated.unknown_items() == 1);
  CHECK(repeated.recommend() == model.visitor({{"1", 4}, {"2", 5}}).recommend());
  CHECK(model.visitor(Ids{"1"}).recommend({.allow = Ids{"1"}}).empty());
  CHECK(model.visitor(Ids{}).recommend() == model.recommend("unknown"));
  CHECK_FALSE(model.visitor(Ids{}).community());
  const Error error =
      test::capture_error([&] { model.visitor({{"1", std::numeric_limits<float>::infinity()}}); });
  CHECK(error.option() == "unrated");
  CHECK_THAT(error.cause(), test::contains_text("item \"1\""));
}

TEST_CASE("visitor accepts a braced list of items of any length") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  CHECK(model.visitor({"20"}).recommend() == model.visitor(Ids{"20"}).recommend());
  CHECK(model.visitor({"20", "3"}).recommend() == model.visitor(Ids{"20", "3"}).recommend());
  CHECK(model.visitor({"20", "3", "new"}).unknown_items() == 1);
  CHECK(model.visitor({}).recommend() == model.recommend("unknown"));
  CHECK(model.visitor({{"20", 2}}).recommend() ==
        model.visitor(std::map<std::string, int>{{"20", 2}}).recommend());
}

TEST_CASE("visitor applies the model's unrated marker") {
  const test::Model model = test::make_linked_blend().fit(
      make_ratings(test::make_rows(test::make_sparse_ratings()), {.unrated = 0}));
  CHECK(model.visitor({{"20", 0}}).recommend() == model.visitor({"20"}).recommend());
  CHECK(model.visitor({{"20", 0}}).predict("3") == model.visitor({"20"}).predict("3"));
}

}  // namespace visitor_test
