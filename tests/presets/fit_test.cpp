#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/data/split.hpp>
#include <cfcomm/estimate/estimate_biases.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/fit.hpp>
#include <cfcomm/storage/model_file.hpp>

#include "support/files.hpp"
#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace fit_test {

using namespace cfcomm;
using test::near;

const GraphTerm& get_user_term(const test::Model& model) { return *model.engine().graph_term(Side::user); }

void check_outputs_in_range(const test::Model& model) {
  const auto [predictions, lists] = test::collect_outputs(model);
  const Scale scale = model.engine().ratings().scale();
  CHECK(std::all_of(predictions.begin(), predictions.end(), [&](const Prediction& prediction) {
    return prediction.rating >= scale.low && prediction.rating <= scale.high;
  }));
  for (const auto& list : lists) {
    CHECK(std::all_of(list.begin(), list.end(), [](const auto& pick) { return std::isfinite(pick.score); }));
  }
}

TEST_CASE("fit outperforms biases and popularity on stars, continuous values and implicit feedback") {
  const Values values = GENERATE(Values::stars, Values::continuous, Values::clicks);
  const auto [train, held_out] =
      holdout(generate({.users = 200, .items = 150, .ratings = 5000, .groups = 4, .values = values}));
  const Metrics standard = evaluate(fit(train), held_out, {.reach = false});
  const Blend without_neighbours({}, {.weight = 1}, estimate_bias_options(train.matrix()));
  const Metrics baseline = evaluate(without_neighbours.fit(train), held_out, {.reach = false});
  CHECK(standard.ndcg.value_or(0) > 1.1 * baseline.ndcg.value_or(1));
  if (values != Values::clicks) CHECK(standard.rmse.value_or(9) < baseline.rmse.value_or(0));
}

TEST_CASE("fit predicts from neighbours with only ten ratings") {
  const test::Model model = fit(test::Rows{{"ana", "Alien", 5},
                                           {"ana", "Amelie", 1},
                                           {"bob", "Alien", 5},
                                           {"bob", "Amelie", 2},
                                           {"bob", "Contact", 5},
                                           {"cy", "Amelie", 5},
                                           {"cy", "Chocolat", 5},
                                           {"cy", "Contact", 2},
                                           {"di", "Amelie", 4},
                                           {"di", "Chocolat", 4}});
  check_outputs_in_range(model);
  CHECK(model.recommend("ana").front().item == "Contact");
  CHECK(model.recommend("ana").front().basis == Basis::neighbours);
  CHECK(model.predict("ana", "Contact").basis == Basis::neighbours);
  CHECK(model.predict("ana", "Contact").rating > model.predict("di", "Contact").rating);
}

TEST_CASE("fit handles a single rating and constant ratings") {
  CHECK(fit(test::Rows{{"a", "x", 3}}).predict("a", "x").rating == 3);
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  for (auto& [user, item, rating] : rows) rating = 0.7F;
  const test::Model model = fit(rows);
  check_outputs_in_range(model);
  CHECK(model.recommend("1").size() == 10);
}

TEST_CASE("fit ranks when every entry is unrated") {
  const std::vector<std::tuple<std::string, std::string, std::optional<float>>> bought{
      {"a", "x", {}}, {"b", "x", {}}, {"b", "y", {}}, {"c", "z", {}}, {"d", "z", {}}};
  CHECK(fit(bought).recommend("a").front().item == "y");
}

TEST_CASE("an affine map of the ratings maps the predictions and preserves the rankings") {
  const test::Ratings stars = test::make_sparse_ratings();
  test::Rows rows = test::make_rows(stars);
  for (auto& [user, item, rating] : rows) rating = 64 * rating - 1024;
  const test::Model before = fit(stars);
  const test::Model after = fit(rows);
  for (const std::string& user : stars.users().ids()) {
    const std::string& item = stars.items()[7];
    CHECK_THAT(after.predict(user, item).rating, near(64 * before.predict(user, item).rating - 1024, 1e-2));
    CHECK(test::get_ids(after.recommend(user)) == test::get_ids(before.recommend(user)));
  }
}

TEST_CASE("fit gives no positive score to an item with only low ratings") {
  test::Rows rows{{"me", "x", 10}, {"fan", "x", 10}, {"fan", "t", 9}, {"other", "z", -10}};
  for (int critic = 0; critic < 10; ++critic) {
    rows.emplace_back(std::to_string(critic), "x", 10);
    rows.emplace_back(std::to_string(critic), "s", -9);
  }
  CHECK(test::get_ids(fit(rows).recommend("me", {.fill = false})) == std::vector<std::string>{"t"});
}

TEST_CASE("fit does not recommend an item whose only count is 0") {
  const auto plays = make_ratings(test::Rows{{"a", "x", 2}, {"b", "x", 1}, {"b", "y", 0}, {"b", "z", 1}},
                                  {.feedback = Feedback::clicks});
  CHECK(test::get_ids(fit(plays).recommend("a")) == std::vector<std::string>{"z"});
}

TEST_CASE("users with one popular item get neighbours who have other items") {
  test::Rows rows{{"critic", "popular", 5}, {"critic", "niche", 5}};
  for (int fan = 0; fan < 10'000; ++fan) rows.emplace_back(std::to_string(fan), "popular", 5);
  rows.emplace_back("other", "disliked", 1);
  const test::Model model = fit(rows);
  CHECK(get_user_term(model).graph().entries() == 10'000);
  CHECK(get_user_term(model).links().graph.entries() <=
        5000);  // 50 for each of the 100 edges that a hub keeps
  CHECK(model.recommend("9999").front().item == "niche");
  CHECK(model.recommend("9999").front().basis == Basis::neighbours);
}

TEST_CASE("LinkScope selects item links, two-hop user links or none") {
  const test::Ratings ratings = test::make_sparse_ratings();
  Settings settings = presets::standard().settings(ratings);
  for (TermSettings& term : settings.terms) term.weights = {};
  const auto count_links = [&](LinkScope scope) {
    const Engine engine = fit(ratings, {.links = scope, .settings = settings}).engine();
    BySide<Offset> counts;
    for (const WeightedTerm& weighted : engine.terms()) {
      const auto* const term = dynamic_cast<const GraphTerm*>(weighted.term.get());
      if (term != nullptr) counts[term->side()] += term->links().graph.entries();
    }
    return std::pair(counts.user > 0, counts.item > 0);
  };
  CHECK(count_links(LinkScope::none) == std::pair(false, false));
  CHECK(count_links(LinkScope::communities) == std::pair(false, true));
  CHECK(count_links(LinkScope::unbounded) == std::pair(true, false));
}

TEST_CASE("two-hop user links never replace a measured similarity") {
  const test::Model model = fit(test::make_sparse_ratings(), {.links = LinkScope::unbounded});
  const GraphTerm& term = get_user_term(model);
  const auto replaces_edge = [&](Index user, Entry link) {
    return term.graph()[user].find(link.index).has_value();
  };
  CHECK(term.links().graph.filtered(replaces_edge).entries() == 0);
}

TEST_CASE("a user with a full neighbour list gets no predicted links") {
  const test::Model model =
      fit(generate({.users = 220, .items = 150, .ratings = 2000}), {.links = LinkScope::unbounded});
  Index full_count = 0;
  for (Index user = 0; user < model.users().size(); ++user) {
    if (get_user_term(model).graph()[user].size() < 100) continue;
    ++full_count;
    CHECK(get_user_term(model).links().graph[user].empty());
  }
  CHECK(full_count > 0);
}

TEST_CASE("a known link personalises the list of a user with no co-rated item") {
  const auto ratings = make_ratings(test::Rows{{"isolated", "w", 4},
                                               {"friend", "niche", 5},
                                               {"a", "popular", 5},
                                               {"b", "popular", 5},
                                               {"b", "disliked", 1}});
  const std::vector<std::pair<std::string, std::string>> trust{{"isolated", "friend"}};
  CHECK(fit(ratings).recommend("isolated").front().item == "popular");
  const test::Model social = fit(ratings, {.known_links = KnownLinks(ratings.users(), trust)});
  CHECK(social.recommend("isolated").front().item == "niche");
}

TEST_CASE("KnownLinks are resolved by id against the fitted ratings") {
  const auto before = make_ratings(test::Rows{{"a", "x", 5}, {"b", "x", 5}, {"c", "x", 5}, {"d", "x", 5}});
  const KnownLinks links(before.users(), test::Rows{{"b", "c", 1}, {"b", "a", 1}});
  const test::Rows after{
      {"b", "own", 4}, {"c", "niche", 5}, {"d", "popular", 5}, {"e", "popular", 5}, {"e", "disliked", 1}};
  const Pipeline pipeline{links, UserKNNPredictor{}};
  CHECK(pipeline.fit(after).recommend("b").front().item == "niche");
  CHECK(fit(after, {.known_links = links}).recommend("b").front().item == "niche");
  CHECK(test::capture_error([&] { return pipeline.fit(std::vector{std::tuple(1, 1, 5)}); }).code() ==
        ErrorCode::id_mismatch);
}

TEST_CASE("fit uses the given Settings instead of estimating them") {
  const test::Ratings ratings = test::make_sparse_ratings();
  Settings settings = presets::standard().settings(ratings);
  CHECK(test::collect_outputs(fit(ratings, {.settings = settings})) == test::collect_outputs(fit(ratings)));

  settings.prior.discount = 0.5;
  const test::Model model = fit(ratings, {.settings = settings});
  CHECK(model.engine().prior() == settings.prior);
  CHECK(model.engine().profiles().biases().options == settings.biases);
}

TEST_CASE("fit rejects empty ratings and names an invalid option") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const auto capture_fit_error = [&](const FitOptions& options) {
    return test::capture_error([&] { return fit(ratings, options); });
  };
  CHECK(test::capture_error([] { return fit(test::Rows{}); }).code() == ErrorCode::invalid_input);
  CHECK(capture_fit_error({.column_limit = 0}).option() == "column_limit");
  CHECK(capture_fit_error({.settings = Settings{}}).option() == "settings");
  CHECK(capture_fit_error({.known_links = KnownLinks(Graph())}).code() == ErrorCode::id_mismatch);

  Settings settings = presets::standard().settings(ratings);
  settings.terms[0].damping = -1;
  CHECK(capture_fit_error({.settings = settings}).option() == "damping");
  settings.terms[0].name = "unknown term";
  CHECK(capture_fit_error({.settings = settings}).option() == "settings");
}

TEST_CASE("fit is independent of the thread count and the row order", "[threads]") {
  test::Rows rows = test::make_rows(generate({.users = 150, .items = 100, .ratings = 2000}));
  const auto expected = test::collect_outputs(fit(rows, {}, {.threads = 1}));
  std::reverse(rows.begin(), rows.end());
  CHECK(test::collect_outputs(fit(rows, {}, {.threads = 3})) == expected);
}

TEST_CASE("explain_score sums to the score of the default model") {
  const test::Model model = fit(test::make_sparse_ratings());
  for (const auto& pick : model.recommend("1")) {
    CHECK_THAT(model.explain_score("1", pick.item).total, near(pick.score, 1e-5 * pick.score));
  }
}

TEST_CASE("the default model supports serialization, updates and erasure") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const test::Model model = fit(ratings);
  const test::TemporaryDirectory directory;
  save_model(model, directory / "default.model");
  const test::Model loaded = load_model<std::string, std::string>(directory / "default.model");
  CHECK(test::collect_outputs(loaded) == test::collect_outputs(model));

  const std::string top_item = model.recommend("unknown").front().item;
  const test::Model updated = update(loaded, {.add = make_ratings(test::Rows{{"new", top_item, 5}})});
  CHECK(updated.recommend("new").front().basis == Basis::neighbours);

  test::Rows remaining = test::make_rows(ratings);
  std::erase_if(remaining, [](const auto& row) { return std::get<0>(row) == "1"; });
  CHECK(test::collect_outputs(update(loaded, {.erase_users = {"1"}})) ==
        test::collect_outputs(fit(remaining, {.settings = presets::standard().settings(ratings)})));
}

TEST_CASE("the measures of the default model match their formulas") {
  // On 0..5 a 5 has squared gain 1, a 3 has 0.5, and a 0 is a dislike.
  const RatingMatrix ratings = test::matrix(3, {{{0, 5}, {1, 3}}, {{0, 3}, {1, 5}, {2, 0}}, {{0, 5}}});

  const Graph users = SimilarityGraph{similarity::SharedTaste{}}.build(ratings);
  const double first = std::pow(3, -0.25);  // the weights of items 0 and 1
  const double second = std::pow(2, -0.25);
  const double cosine = (first + second) / 2 / std::pow((first + second / 4) * (1 + 4.0 / 2), 0.3) /
                        std::pow((first / 4 + second) * (1 + 4.0 / 3), 0.7);
  CHECK_THAT(users[0].find(1).value_or(0), near(cosine * cosine));
  CHECK(users[2].size() == 2);
  CHECK(!users[0].find(2));

  const Graph items = SimilarityGraph{similarity::ChosenTogether{}}.build(ratings, Side::item);
  const double share = (std::pow(2, -0.4) + std::pow(3, -0.4)) / 23 / std::pow(22, 0.4);
  CHECK_THAT(items[0].find(1).value_or(0), near(std::pow(share, 1.5), 1e-8));
  CHECK(!items[0].find(2));

  // Without biases the residuals are the ratings minus 3.5, divided by 5.
  const Graph by_residual =
      SimilarityGraph{similarity::ResidualCosine{}}.build(Profiles(ratings, {.rounds = 0}));
  CHECK_THAT(by_residual[0].find(2).value_or(0), near(0.09 / std::sqrt(1.1 * 1.09)));
}

}  // namespace fit_test
