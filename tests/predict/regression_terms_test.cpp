// Interpolation and ItemWeights as terms of a model.

#include <algorithm>
#include <span>
#include <stop_token>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/serialization.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/interpolation/interpolation.hpp>
#include <cfcomm/predict/item_weights/item_weights.hpp>

#include "support/files.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace regression_terms_test {

using namespace cfcomm;

std::vector<BlendTerm> make_blend_terms(Index max_profile = unlimited) {
  const InterpolationOptions options{.kernel = {.max_profile = max_profile}};
  return {{Interpolation{Side::item, options}, {0.9, 1}},
          {Interpolation{Side::user, options}, {0.4, 1}},
          {ItemWeights{{.ridge = 5, .items = 30, .neighbours = 12}}, {1, 2}}};
}

test::Ratings make_small_ratings() {
  return generate({.users = 40, .items = 45, .ratings = 400, .groups = 3});
}

std::string serialize_term(const SerializableTerm& term) {
  std::string bytes;
  Writer writer([&](std::string_view chunk) { bytes += chunk; });
  term.save(writer);
  return bytes;
}

std::shared_ptr<const Term> deserialize_term(std::string_view kind, std::string_view bytes,
                                             const Training& training) {
  Reader reader(
      [&](std::span<char> output) { bytes.remove_prefix(bytes.copy(output.data(), output.size())); },
      bytes.size());
  return kind == Interpolation::kind ? Interpolation::load_term(reader, training, {})
                                     : ItemWeights::load_term(reader, training, {});
}

TEST_CASE("regression terms give identical results at any thread count and in a batch", "[threads]") {
  const Blend blend(make_blend_terms(12));
  const test::Model model = blend.fit(make_small_ratings(), {.threads = 1});
  const auto expected = test::collect_outputs(model);
  CHECK(test::collect_outputs(blend.fit(make_small_ratings(), {.threads = 3}), {.threads = 3}) == expected);
  CHECK(model.predict(model.users()[2], model.items()[5]) == expected.first[2 * model.items().size() + 5]);
}

TEST_CASE("the reasons of regression terms sum to the rating and to the score") {
  const test::Model model = Blend(make_blend_terms()).fit(make_small_ratings());
  const auto visitor = model.visitor({{"1", 5}, {"4", 4}, {"7", 1}, {"10", 5}});
  const auto check_explanation = [](const auto& explanation, double expected) {
    double sum = 0;
    for (const auto& reason : explanation.reasons) {
      sum += reason.amount;
      CHECK(!reason.term.ends_with("starting point"));
      if (reason.user || reason.item) CHECK(reason.rating.has_value());
    }
    CHECK(std::any_of(explanation.reasons.begin(), explanation.reasons.end(),
                      [](const auto& reason) { return reason.item.has_value(); }));
    CHECK_THAT(sum, test::near(expected));
  };
  const auto pick = model.recommend("3").front();
  check_explanation(model.explain("3", pick.item), model.predict("3", pick.item).rating);
  check_explanation(model.explain_score("3", pick.item), pick.score);
  const auto visitor_pick = visitor.recommend().front();
  check_explanation(visitor.explain(visitor_pick.item), visitor.predict(visitor_pick.item).rating);
  check_explanation(visitor.explain_score(visitor_pick.item), visitor_pick.score);
}

TEST_CASE("ItemWeights scores a pair equally in recommend, for an equal visitor and in audience") {
  const test::Ratings ratings = make_small_ratings();
  const test::Model model = Blend(make_blend_terms()).fit(ratings);
  std::vector<std::pair<std::string, float>> profile;
  for (const auto& [user, item, rating] : test::make_rows(ratings)) {
    if (user == "3") profile.emplace_back(item, rating);
  }
  CHECK(model.visitor(profile).recommend() == model.recommend("3"));
  const std::string item = model.recommend("3").front().item;
  const auto audience = model.audience(item);
  REQUIRE(!audience.empty());
  for (const auto& [user, score] : audience)
    CHECK_THAT(model.explain_score(user, item).total, test::near(score));
}

TEST_CASE("update solves changed profiles as a refit does, and keeps the other weights") {
  const Index max_profile = GENERATE(8U, unlimited);
  const Blend blend({make_blend_terms(max_profile)[0], make_blend_terms()[2]});
  const test::Model old = blend.fit(make_small_ratings());
  const test::Rows added{{"0", "1", 5}, {"0", "4", 4}, {"0", "0", 1}, {"3", "0", 2}};  // ids that sort first
  const test::Model updated = update(old, {.add = make_ratings(added)});
  const test::Model refit = blend.fit(test::get_training_ratings(updated));
  for (const std::string& item : old.items().ids()) {
    CHECK(updated.predict("0", item) == refit.predict("0", item));
    CHECK(updated.predict("3", item) == refit.predict("3", item));
    CHECK_THAT(updated.predict("5", item).rating, test::near(refit.predict("5", item).rating, 0.02));
  }
  CHECK(updated.recommend("5", {.fill = false}) == old.recommend("5", {.fill = false}));
  CHECK(updated.recommend("0", {.fill = false}) ==
        old.visitor({{"1", 5}, {"4", 4}}).recommend({.fill = false}));
}

TEST_CASE("erasure gives the regression terms of a fit without the erased ids") {
  const Blend blend(make_blend_terms(12));
  const test::Model erased =
      update(blend.fit(make_small_ratings()), {.erase_users = {"3"}, .erase_items = {"1"}});
  CHECK(test::get_saved_bytes(erased) ==
        test::get_saved_bytes(blend.fit(test::get_training_ratings(erased))));
}

TEST_CASE("regression terms give identical results after save_model and load_model") {
  const test::Model model = update(Blend(make_blend_terms(12)).fit(make_small_ratings()),
                                   {.add = make_ratings(test::Rows{{"new", "1", 5}})});
  const test::TemporaryDirectory directory;
  save_model(model, directory / "model");
  const test::Model loaded = load_model<std::string, std::string>(directory / "model");
  CHECK(test::collect_outputs(loaded) == test::collect_outputs(model));
  CHECK(loaded.audience("1") == model.audience("1"));
}

TEST_CASE("a truncated regression term is rejected, and a corrupt one is rejected or safe to query") {
  const test::Model model = Blend(make_blend_terms()).fit(generate({.users = 6, .items = 6, .ratings = 16}));
  const Training& training = model.engine().training();
  for (const WeightedTerm& weighted : model.engine().terms()) {
    const auto& term = dynamic_cast<const SerializableTerm&>(*weighted.term);
    const std::string bytes = serialize_term(term);
    std::size_t rejected_count = 0;
    for (std::size_t i = 0; i < bytes.size(); ++i) {
      CHECK_THROWS_AS(deserialize_term(term.kind(), bytes.substr(0, i), training), Error);
      std::string corrupt = bytes;
      corrupt[i] = static_cast<char>(~corrupt[i]);
      try {
        const test::Model loaded(model.users(), model.items(),
                                 Engine(training, {{deserialize_term(term.kind(), corrupt, training)}}));
        CHECK(test::collect_outputs(loaded).second.size() == model.users().size());
      } catch (const Error&) {
        ++rejected_count;
      }
    }
    CHECK(rejected_count > 0);
  }
}

TEST_CASE("fitting a regression term can be cancelled, and respects the memory limit") {
  const test::Ratings ratings = make_small_ratings();
  for (const BlendTerm& part : make_blend_terms()) {
    const Blend blend({part});
    std::stop_source source;
    const auto request_stop = [&](const Progress&) { source.request_stop(); };
    CHECK_THROWS_AS(blend.fit(ratings, {.threads = 1, .stop = source.get_token(), .progress = request_stop}),
                    Cancelled);
    CHECK(test::capture_error([&] { blend.fit(ratings, {.memory_limit = 1000}); }).code() ==
          ErrorCode::memory_limit);
  }
}

}  // namespace regression_terms_test
