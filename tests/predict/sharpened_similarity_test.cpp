#include <cmath>
#include <limits>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/sharpened/sharpened_similarity.hpp>

#include "reference/sharpened_similarity.hpp"
#include "support/files.hpp"
#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace sharpened_similarity_test {

using namespace cfcomm;

/// Random real counts, so that no cosines tie. User 0 and item 0 have no entries, and user 1 only zero gains.
Training make_training() {
  detail::Random random(5);
  std::vector<std::vector<Entry>> rows{{}, {{1, 0}, {2, 0}}};
  while (rows.size() < 23) {
    std::vector<Entry>& row = rows.emplace_back();
    for (Index item = 1; item < 19; ++item) {
      if (random.draw_uniform() < 0.35)
        row.push_back({item, static_cast<float>(1 + 9 * random.draw_uniform())});
    }
  }
  return Training(test::matrix(19, rows, Feedback::clicks));
}

std::vector<double> compute_scores(const Term& term, Side query_side, const Profile& query, Index count) {
  Workspace workspace;
  std::vector<WeightedRow> rows;
  query_side == Side::user ? term.score_items(query, workspace, rows)
                           : term.score_users(query, workspace, rows);
  std::vector<double> scores(count);
  for (const WeightedRow& weighted : rows) {
    for (const auto [index, value] : weighted.row) scores[index] += weighted.weight * value;
  }
  return scores;
}

Blend make_blend() {
  return Blend({{SharpenedSimilarity{.side = Side::item, .neighbours = 6}, {0, 1}},
                {SharpenedSimilarity{.side = Side::user, .neighbours = 9, .power = 2}, {0, 2}}});
}

TEST_CASE("SharpenedSimilarity equals its reference implementation for users, visitors and audiences") {
  const SharpenedSimilarity options{.side = GENERATE(Side::user, Side::item),
                                    .neighbours = GENERATE(1U, 5U, unlimited),
                                    .power = GENERATE(0.5, 3.0)};
  const Training training = make_training();
  const Profiles& profiles = training.profiles();
  const auto term = options.fit_term(training);
  const OwnedRow history{{2, 5, 6, 11, 17}, {1, 4, 2.5F, 7, 1.5F}};
  std::vector<Profile> users{profiles.make_fold_in_profile(Side::user, history.view(), history.view()),
                             profiles.get_profile(Side::user, no_index)};
  for (Index user = 0; user < 23; ++user) users.push_back(profiles.get_profile(Side::user, user));

  const std::vector<double> audience =
      compute_scores(*term, Side::item, profiles.get_profile(Side::item, 7), 23);
  for (const Profile& user : users) {
    const std::vector<double> expected = reference::sharpened::score_items(training, user, options);
    const std::vector<double> scores = compute_scores(*term, Side::user, user, 19);
    for (Index item = 0; item < 19; ++item) CHECK_THAT(scores[item], test::near(expected[item], 1e-4));
    if (user.index != no_index) CHECK_THAT(audience[user.index], test::near(expected[7], 1e-4));
  }
}

TEST_CASE("SharpenedSimilarity gives identical models at any thread count", "[threads]") {
  CHECK(test::get_saved_bytes(make_blend().fit(test::make_sparse_ratings(), {.threads = 3})) ==
        test::get_saved_bytes(make_blend().fit(test::make_sparse_ratings(), {.threads = 1})));
}

TEST_CASE("the reasons of SharpenedSimilarity name a user or an item, and sum to the score") {
  const test::Model model = make_blend().fit(test::make_sparse_ratings());
  const auto visitor = model.visitor({{"1", 5}, {"4", 4}, {"10", 5}});
  const auto pick = model.recommend("3", {.fill = false}).at(0);
  const auto visitor_pick = visitor.recommend({.fill = false}).at(0);
  CHECK_THAT(visitor.explain_score(visitor_pick.item).total, test::near(visitor_pick.score, 1e-5));
  const auto explanation = model.explain_score("3", pick.item);
  CHECK_THAT(explanation.total, test::near(pick.score, 1e-5));
  for (const auto& reason : explanation.reasons) {
    CHECK(reason.term == (reason.user ? "sharpened user similarity" : "sharpened item similarity"));
    CHECK(reason.user.has_value() != reason.item.has_value());
  }
}

TEST_CASE("SharpenedSimilarity scores new users and items after update, and is restored by load_model") {
  const test::Rows added{{"0", "1", 5}, {"0", "4", 5}, {"0", "new", 5}, {"3", "new", 5}};
  const test::Model updated =
      update(make_blend().fit(test::make_sparse_ratings()), {.add = make_ratings(added)});
  CHECK(!updated.recommend("0", {.fill = false}).empty());
  CHECK(!updated.audience("new").empty());

  const test::TemporaryDirectory directory;
  save_model(updated, directory / "model");
  const test::Model loaded = load_model<std::string, std::string>(directory / "model");
  CHECK(loaded.recommend_all() == updated.recommend_all());
  CHECK(loaded.audience("new") == updated.audience("new"));
  CHECK(loaded.visitor({{"1", 5}}).recommend() == updated.visitor({{"1", 5}}).recommend());
}

TEST_CASE("erasure gives the SharpenedSimilarity terms of a fit without the erased ids") {
  const test::Model erased =
      update(make_blend().fit(test::make_sparse_ratings()), {.erase_users = {"3"}, .erase_items = {"1"}});
  CHECK(test::get_saved_bytes(erased) ==
        test::get_saved_bytes(make_blend().fit(test::get_training_ratings(erased))));
}

TEST_CASE("SharpenedSimilarity rejects a field that is outside its range") {
  const Training training = make_training();
  const auto get_invalid_option = [&](SharpenedSimilarity options) {
    return std::string(test::capture_error([&] { return options.fit_term(training); }).option());
  };
  CHECK(get_invalid_option({.neighbours = 0}) == "neighbours");
  CHECK(get_invalid_option({.column_limit = 0}) == "column_limit");
  for (const double power : {0.0, 9.0, std::numeric_limits<double>::quiet_NaN()}) {
    CHECK(get_invalid_option({.power = power}) == "power");
  }
}

TEST_CASE("SharpenedSimilarity::load_term rejects a stored cosine that is outside its range") {
  const Training training(test::matrix(2, {{{0, 1}, {1, 1}}}, Feedback::clicks));
  std::string bytes;
  Writer writer([&](std::string_view chunk) { bytes += chunk; });
  writer.write_numbers(Side::item, Index{5}, 3.0, unlimited);
  writer.write_rows(Graph::from_edges(2, {{0, 1, GENERATE(-0.5F, 1e30F)}}));
  std::string_view remaining = bytes;
  Reader reader(
      [&](std::span<char> output) { remaining.remove_prefix(remaining.copy(output.data(), output.size())); },
      bytes.size());
  CHECK(test::capture_error([&] { return SharpenedSimilarity::load_term(reader, training, {}); }).code() ==
        ErrorCode::invalid_model_file);
}

}  // namespace sharpened_similarity_test
