#include <cmath>
#include <string>
#include <vector>

#include <cfcomm/data/read.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/fit.hpp>

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/real_data.hpp"
#include "support/test.hpp"

namespace update_test {

using namespace cfcomm;
using Changes = cfcomm::Changes<std::string, std::string>;

using test::get_training_ratings;

TEST_CASE("update equals a refit if rows are not truncated, and leaves the old model unchanged",
          "[threads]") {
  const Side side = GENERATE(Side::user, Side::item);
  Pipeline pipeline = test::make_cosine_knn(side, rule::Baseline{});
  pipeline.graph = SimilarityGraph{similarity::AsymmetricCosine{}, {.neighbours = unlimited}};
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  const test::Model old = pipeline.fit(rows);
  const auto old_outputs = test::collect_outputs(old);

  const auto [user, item, rating] = rows[100];
  const test::Rows added{{"0", "5", 4}, {"0", "new", 2}, {"zzzz", "5", 1}, {user, item, rating == 1 ? 2 : 1}};
  const Changes changes{.add = make_ratings(added),
                        .remove = {{std::get<0>(rows[7]), std::get<1>(rows[7])}, {"unknown", "1"}}};
  rows.erase(rows.begin() + 7);
  rows.insert(rows.end(), added.begin(), added.end());
  CHECK(test::collect_outputs(update(old, changes, {.threads = 3})) ==
        test::collect_outputs(pipeline.fit(rows)));
  CHECK(test::collect_outputs(old) == old_outputs);
}

TEST_CASE("update adds a new user to truncated rows and to a community, and moves no other user") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const test::Model old = test::make_linked_knn(Side::user).fit(ratings);
  test::Rows duplicate;
  for (const auto& [user, item, rating] : test::make_rows(ratings)) {
    if (user == "3") duplicate.emplace_back("duplicate", item, rating);
  }
  const test::Model updated = update(old, {.add = make_ratings(duplicate)});
  CHECK(updated.engine().graph_term(Side::user)->graph() == test::make_linked_knn(Side::user)
                                                                .fit(get_training_ratings(updated))
                                                                .engine()
                                                                .graph_term(Side::user)
                                                                ->graph());
  CHECK(updated.community("duplicate") == old.community("3"));
  for (const std::string& user : old.users().ids()) CHECK(updated.community(user) == old.community(user));
}

TEST_CASE("update keeps a changed neighbour in other rows under any column limit") {
  const Index limit = GENERATE(2U, unlimited);
  test::Rows rows{{"active", "popular", 5},
                  {"active", "x", 4},
                  {"changed", "popular", 4},
                  {"changed", "x", 5},
                  {"changed", "y", 3}};
  for (int user = 0; user < 60; ++user) {
    rows.emplace_back(std::to_string(user), "popular", 5);
    rows.emplace_back(std::to_string(user), "own " + std::to_string(user), 1);
  }
  const Pipeline pipeline{SimilarityGraph{similarity::Cosine{}, {.neighbours = limit, .column_limit = limit}},
                          UserKNNPredictor{}};
  const test::Model updated =
      update(pipeline.fit(rows), {.add = make_ratings(test::Rows{{"changed", "z", 2}})});
  const Row row = updated.engine().graph_term(Side::user)->graph()[updated.users().find("59")];
  CHECK_THAT(row.find(updated.users().find("changed")).value_or(0), test::near(20 / std::sqrt(26.0 * 54)));
}

TEST_CASE("update sums clicks, and clicks do not overwrite a rating") {
  const auto clicks = make_ratings(std::vector<std::pair<std::string, std::string>>{{"a", "x"}, {"b", "x"}});
  CHECK(get_training_ratings(update(test::make_cosine_knn().fit(clicks), {.add = clicks})).find("a", "x") ==
        2.0F);
  const test::Ratings mixed =
      get_training_ratings(update(test::make_cosine_knn().fit(test::Rows{{"a", "x", 4}}), {.add = clicks}));
  CHECK(mixed.find("a", "x") == 4.0F);
  CHECK_FALSE(is_rated(mixed.find("b", "x").value_or(0)));
}

TEST_CASE("update throws for a rating outside the declared scale, and for an empty result") {
  const test::Model model =
      test::make_cosine_knn().fit(make_ratings(test::Rows{{"a", "x", 4}}, {.scale = Scale{1, 5}}));
  const auto get_error = [&](const Changes& changes) {
    return test::capture_error([&] { update(model, changes); });
  };
  CHECK(get_error({.add = make_ratings(test::Rows{{"b", "x", 9}})}).option() == "unrated");
  CHECK(get_error({.erase_users = {"a"}}).code() == ErrorCode::invalid_input);
}

TEST_CASE("update and visitor throw for an outlier, but accept a value updated to the inferred scale") {
  const test::Model model = test::make_cosine_knn().fit(test::make_sparse_ratings());
  const Changes outlier{.add = make_ratings(test::Rows{{"new", "1", 10}})};
  CHECK(test::capture_error([&] { update(model, outlier); }).code() == ErrorCode::invalid_input);
  CHECK(test::capture_error([&] { model.visitor({{"1", 50}}); }).code() == ErrorCode::invalid_input);
  CHECK(get_training_ratings(update(model, {.add = make_ratings(test::Rows{{"new", "1", 0.5F}})}))
            .find("new", "1") == 0.5F);
}

TEST_CASE("an outlier in training remains unrated after an update") {
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  rows.emplace_back("buyer", "1", 20);
  const test::Ratings updated = get_training_ratings(
      update(test::make_cosine_knn().fit(rows), {.add = make_ratings(test::Rows{{"new", "1", 4}})}));
  CHECK(updated.matrix().scale().high == 5);
  CHECK_FALSE(is_rated(updated.find("buyer", "1").value_or(0)));
}

TEST_CASE("the unrated marker applies after an erasure, save_model and load_model") {
  const test::TemporaryDirectory directory;
  const auto ratings = make_ratings(test::Rows{{"a", "x", 4}, {"a", "y", 0}, {"b", "x", 2}}, {.unrated = 0});
  save_model(update(test::make_cosine_knn().fit(ratings), {.erase_users = {"b"}}), directory / "model");
  const test::Model model = load_model<std::string, std::string>(directory / "model");
  const test::Ratings updated =
      get_training_ratings(update(model, {.add = make_ratings(test::Rows{{"c", "x", 0}})}));
  CHECK_FALSE(is_rated(updated.find("c", "x").value_or(0)));
}

TEST_CASE("erasure gives the model file of a fit without the erased ids") {
  const test::Rows others = test::make_rows(test::make_sparse_ratings());
  test::Rows all = others;
  all.insert(all.end(), {{"erased user", "1", 5},
                         {"erased user", "77", 5},
                         {"erased user", "exclusive item", 2},
                         {"4", "erased item", 5}});
  const test::Model erased = update(test::make_linked_blend().fit(all),
                                    {.erase_users = {"erased user"}, .erase_items = {"erased item"}});
  CHECK(test::get_saved_bytes(erased) == test::get_saved_bytes(test::make_linked_blend().fit(others)));
}

TEST_CASE("KnownLinks keep their users through updates and erasures") {
  const test::Ratings ratings = make_ratings(test::Rows{{"b", "x", 1}, {"c", "y", 5}, {"d", "z", 5}});
  const Pipeline pipeline{KnownLinks(ratings.users(), test::Rows{{"b", "c", 1}, {"b", "d", 2}}),
                          UserKNNPredictor{}};
  const test::Model extended =
      update(pipeline.fit(ratings), {.add = make_ratings(test::Rows{{"a", "x", 3}})});
  CHECK(test::get_ids(extended.recommend("b", {.fill = false})) == std::vector<std::string>{"z", "y"});
  const test::Model erased = update(extended, {.erase_users = {"c"}});
  CHECK(erased.recommend("b", {.fill = false}) == test::Model::Picks{{"z", 2, Basis::neighbours}});
  CHECK(erased.engine().graph_term(Side::user)->graph().entries() == 1);
}

TEST_CASE("an update with the latest 5% of MovieLens is about as accurate as a refit", "[data]") {
  const auto [rest, test] =
      holdout(read_ratings(test::get_data_path("data/raw/ml-100k.data"), {.times = true}));
  const auto [earlier, latest] = time_split(rest, {.test_share = 0.05});
  const Metrics updated = evaluate(update(fit(earlier), {.add = latest}), test, {.reach = false});
  const Metrics refitted = evaluate(fit(rest), test, {.reach = false});
  CHECK_THAT(updated.rmse.value_or(0) / refitted.rmse.value_or(1), test::near(1, 0.005));
  CHECK_THAT(updated.ndcg.value_or(0) / refitted.ndcg.value_or(1), test::near(1, 0.02));
}

TEST_CASE("an empty batch changes nothing, and does not prevent an erasure") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  CHECK(test::get_saved_bytes(update(model, {})) == test::get_saved_bytes(model));
  CHECK(test::get_saved_bytes(update(model, {.add = make_ratings(test::Rows{}), .erase_users = {"3"}})) ==
        test::get_saved_bytes(update(model, {.erase_users = {"3"}})));
}

TEST_CASE("update throws for ids that differ from the model's only in spelling") {
  const test::Model model = test::make_cosine_knn().fit(test::make_sparse_ratings());
  for (const Changes& changes : {Changes{.add = make_ratings(test::Rows{{"7.0", "1", 5}})},
                                 Changes{.add = make_ratings(test::Rows{{"7", "1.0", 5}})},
                                 Changes{.remove = {{"7.0", "1"}}}, Changes{.remove = {{"7", "1.0"}}},
                                 Changes{.erase_users = {"7.0"}}, Changes{.erase_items = {"1.0"}}}) {
    CHECK(test::capture_error([&] { update(model, changes); }).code() == ErrorCode::id_mismatch);
  }
}

TEST_CASE("update resolves a repeated pair by time, as a fit of all events does") {
  struct TimedRow {
    std::string user, item;
    float rating;
    double time;
  };
  const auto make_events = [](const std::vector<TimedRow>& rows) {
    return make_ratings(rows, &TimedRow::user, &TimedRow::item, &TimedRow::rating, &TimedRow::time);
  };
  std::vector<TimedRow> rows{{"a", "x", 5, 200}, {"a", "y", 2, 200}, {"b", "x", 3, 200}, {"b", "y", 1, 200}};
  const std::vector<TimedRow> added{{"a", "x", 1, 100}, {"a", "y", 4, 300}, {"b", "x", 2, 200}};
  const test::Model updated =
      update(test::make_cosine_knn().fit(make_events(rows)), {.add = make_events(added)});
  CHECK(get_training_ratings(updated).find("a", "x") == 5.0F);  // the added event is older
  CHECK(get_training_ratings(updated).find("a", "y") == 4.0F);
  CHECK(get_training_ratings(updated).find("b", "x") == 2.0F);  // a tie goes to the added event
  rows.insert(rows.end(), added.begin(), added.end());
  CHECK(test::get_saved_bytes(updated) ==
        test::get_saved_bytes(test::make_cosine_knn().fit(make_events(rows))));
}

TEST_CASE("update and visitor read values as counts if the model has clicks") {
  const test::Model model = test::make_cosine_knn().fit(
      make_ratings(test::Rows{{"a", "x", 1}, {"b", "x", 1}, {"b", "y", 9}}, {.feedback = Feedback::clicks}));
  // Taken alone, these rows would be ratings, of which the last wins.
  const test::Model updated = update(model, {.add = make_ratings(test::Rows{{"a", "x", 2}, {"a", "x", 3}})});
  CHECK(updated.engine().ratings().feedback() == Feedback::clicks);
  CHECK(get_training_ratings(updated).find("a", "x") == 6.0F);
  CHECK(model.visitor({{"x", 2}, {"x", 3}}).recommend() == model.visitor({{"x", 5}}).recommend());
}

}  // namespace update_test
