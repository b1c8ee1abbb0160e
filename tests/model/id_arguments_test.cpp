// How ids reach a model: as integers of another width, and through single-pass ranges.

#include <cstdint>
#include <optional>
#include <ranges>
#include <sstream>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/model/update.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace id_arguments_test {

using namespace cfcomm;

constexpr int unknown = 99;
constexpr std::int64_t wide = (std::int64_t{1} << 32) + 7;  // truncates to 7, which is a user and an item

Model<int, int> fit_model() {
  return test::make_cosine_knn().fit(std::vector<std::tuple<int, int, float>>{
      {7, 1, 5}, {7, 2, 4}, {8, 1, 5}, {8, 2, 4}, {8, 7, 5}, {9, 1, 4}, {9, 7, 5}, {9, 3, 1}});
}

TEST_CASE("an integer that the id type cannot represent is unknown to every query") {
  const Model<int, int> model = fit_model();
  REQUIRE(model.recommend(7) != model.recommend(unknown));
  CHECK(model.recommend(std::int64_t{7}) == model.recommend(7));
  CHECK(model.recommend(wide) == model.recommend(unknown));
  CHECK(model.predict(wide, 1) == model.predict(unknown, 1));
  CHECK(model.predict(8, wide) == model.predict(8, unknown));
  CHECK(model.explain(wide, wide).total == model.explain(unknown, unknown).total);
  CHECK(model.explain_score(7, wide).reasons.empty());
  CHECK(model.similar_items(wide).empty());
  CHECK(model.similar_users(wide).empty());
  CHECK(model.audience(wide).empty());
  CHECK(model.bought_together({wide}).empty());
  CHECK_FALSE(model.community(wide));
  CHECK(model.recommend_batch({wide, 7}) == model.recommend_batch({unknown, 7}));
  CHECK(model.recommend_batch(std::vector{wide}) == model.recommend_batch({unknown}));
  CHECK(model.predict_batch({{wide, 1}}) == model.predict_batch({{unknown, 1}}));
  CHECK(model.predict_batch(std::vector{std::pair(8, wide)}) == model.predict_batch({{8, unknown}}));
  CHECK(model.visitor({wide}).unknown_items() == 1);
  CHECK(model.visitor({{wide, 5}, {1, 4}}).unknown_items() == 1);
  CHECK(model.visitor(std::vector{std::pair(wide, 5)}).unknown_items() == 1);
  CHECK(model.visitor({1, 2}).predict(wide) == model.visitor({1, 2}).predict(unknown));
}

TEST_CASE("an integer that the id type cannot represent is unknown to allow, deny and IdSet") {
  const Model<int, int> model = fit_model();
  REQUIRE(model.recommend(7).at(0).item == 7);
  CHECK(model.recommend(7, {.deny = {7}}).empty());
  CHECK(model.recommend(7, {.deny = {wide}}) == model.recommend(7));
  CHECK(model.recommend(7, {.allow = std::vector{7}}).size() == 1);
  CHECK(model.recommend(7, {.allow = {{wide, 3}}}).empty());
  ListOptions<int> options{.deny = std::vector{3}};
  options.deny.push_back(wide);
  options.deny.emplace_back(wide);
  CHECK(options.deny == std::vector{3});
  CHECK(IdSet(model.items(), {wide}).indices(model.items()).empty());
}

TEST_CASE("fallback never receives a truncated id") {
  const Model<int, int> model = fit_model();
  const PredictOptions<int, int> options{
      .fallback = [](const int* user, int /*item*/) { return std::optional(user == nullptr ? 2.0 : 3.0); }};
  CHECK(model.predict(unknown, 1, options).rating == 3);
  CHECK(model.predict(wide, 1, options).rating == 2);
  CHECK(model.predict_batch({{wide, 1}}, options)[0].rating == 2);
  CHECK(model.predict(8, wide, options).basis == Basis::global_mean);
}

TEST_CASE("Changes throws for an integer that the id type cannot represent") {
  using IntChanges = Changes<int, int>;
  const auto check_throws = [](const auto& call) {
    CHECK(test::capture_error(call).code() == ErrorCode::id_mismatch);
  };
  const std::vector ids{wide};
  check_throws([] { return IntChanges{.erase_users = {wide}}; });
  check_throws([] { return IntChanges{.erase_items = {1, wide}}; });
  check_throws([] { return IntChanges{.remove = {{wide, 1}}}; });
  check_throws([&] { return IntChanges{.erase_users = {ids.begin(), ids.end()}}; });
  check_throws([] { IntChanges{}.erase_users.push_back(wide); });
  check_throws([] { IntChanges{}.remove.emplace_back(8, wide); });

  const auto updated = update(fit_model(), {.remove = {{9, 3}}, .erase_users = {std::int64_t{7}}});
  CHECK(updated.users() == IdMap<int>({8, 9}));
  CHECK(updated.items() == IdMap<int>({1, 2, 7}));
}

TEST_CASE("every function that takes a range of ids accepts a single-pass range") {
  const Model<int, int> model = fit_model();
  std::istringstream stream;
  const auto read_ids = [&] {
    stream = std::istringstream("7 1 99 2");
    return std::views::istream<int>(stream);
  };
  const auto read_pairs = [&] {
    return read_ids() | std::views::transform([](int id) { return std::pair(7, id); });
  };
  const PredictOptions<int, int> options{
      .fallback = [](const int* /*user*/, int item) { return std::optional(item / 33.0); }};

  const std::vector<Prediction> predictions = model.predict_batch(read_pairs(), options);
  CHECK(predictions == model.predict_batch({{7, 7}, {7, 1}, {7, 99}, {7, 2}}, options));
  CHECK(predictions.at(2) == Prediction{3, 0, Basis::fallback});
  CHECK(model.recommend_batch(read_ids()) == model.recommend_batch({7, 1, 99, 2}));
  CHECK(model.bought_together(read_ids(), {.min_shared = 1}).at(0).id == 3);
  CHECK(model.visitor(read_ids()).recommend() == model.visitor({7, 1, 2}).recommend());
  CHECK(IdSet(model.items(), read_ids()).indices(model.items()).size() == 3);
}

}  // namespace id_arguments_test
