#include <string>

#include "support/models.hpp"
#include "support/test.hpp"

namespace explanation_test {

using namespace cfcomm;

double sum_amounts(const Explanation<std::string, std::string>& explanation) {
  double sum = 0;
  for (const auto& reason : explanation.reasons) sum += reason.amount;
  return sum;
}

TEST_CASE("the reasons of an explanation sum to the prediction and to the score") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const ExplainOptions options{.own_items_only = GENERATE(false, true), .popularity_penalty = 0.3};
  for (const test::Model& model :
       {test::make_linked_blend().fit(ratings), presets::textbook(Side::item).fit(ratings)}) {
    for (const std::string& user : model.users().ids().first(30)) {
      for (const auto& [item, score, basis] :
           model.recommend(user, {.count = 4, .popularity_penalty = 0.3, .fill = false})) {
        const auto rating = model.explain(user, item, options);
        CHECK(rating.total == model.predict(user, item).rating);
        CHECK_THAT(sum_amounts(rating), test::near(rating.total, 1e-9));
        const auto ranking = model.explain_score(user, item, options);
        CHECK_THAT(ranking.total, test::near(score, 1e-5));
        CHECK_THAT(sum_amounts(ranking), test::near(ranking.total, 1e-9));
      }
    }
  }
}

TEST_CASE("own_items_only names no other user, and only the user's own items") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const test::Model model = test::make_linked_blend().fit(ratings);
  int item_reason_count = 0;
  for (const std::string& user : model.users().ids().first(20)) {
    const std::string item = model.recommend(user).at(0).item;
    for (const auto& explanation : {model.explain(user, item, {.own_items_only = true}),
                                    model.explain_score(user, item, {.own_items_only = true})}) {
      for (const auto& reason : explanation.reasons) {
        CHECK((!reason.user && reason.common_users.empty() && reason.common_items.empty()));
        CHECK(reason.rating == ratings.find(user, reason.item.value_or("")));
        item_reason_count += static_cast<int>(reason.item.has_value());
      }
    }
  }
  CHECK(item_reason_count > 20);
}

TEST_CASE("own_items_only merges the other users of all terms into one reason") {
  const test::Ratings ratings =
      make_ratings(test::Rows{{"me", "x", 5}, {"similar", "x", 5}, {"similar", "y", 5}, {"friend", "y", 5}});
  const Pipeline trust{KnownLinks(ratings.users(), test::Rows{{"me", "friend", 1}}), UserKNNPredictor{}};
  const test::Model model = Blend({test::make_cosine_knn(), trust}).fit(ratings);
  CHECK(model.explain_score("me", "y").reasons.size() == 2);
  const auto merged = model.explain_score("me", "y", {.own_items_only = true});
  REQUIRE(merged.reasons.size() == 1);
  CHECK(merged.reasons[0].term == "other people");
}

TEST_CASE("explanations list the common neighbours of every predicted link") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  int link_count = 0;
  for (const std::string& user : model.users().ids().first(30)) {
    for (const auto& pick : model.recommend(user)) {
      for (const auto& explanation : {model.explain(user, pick.item), model.explain_score(user, pick.item)}) {
        for (const auto& reason : explanation.reasons) {
          CHECK(reason.predicted == !(reason.common_users.empty() && reason.common_items.empty()));
          link_count += static_cast<int>(reason.predicted);
        }
      }
    }
  }
  CHECK(link_count > 20);
}

}  // namespace explanation_test
