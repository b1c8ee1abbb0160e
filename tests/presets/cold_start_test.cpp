#include <algorithm>
#include <string>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/accurate.hpp>
#include <cfcomm/presets/fit.hpp>
#include <cfcomm/storage/model_file.hpp>

#include "support/events.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/temporary_directory.hpp"
#include "support/test.hpp"

namespace cold_start_test {

using namespace cfcomm;
using TextAttributes = Attributes<std::string>;

constexpr int group_count = 4;
constexpr int rated_user_count = 160;
constexpr int rated_item_count = 80;

int get_group(const std::string& id) { return std::stoi(id.substr(1)) % group_count; }

/// Each user rates about half of the items of their own group with 5, and two others with 1.
test::Rows generate_rows() {
  detail::Random random(1);
  test::Rows rows;
  for (int user = 0; user < rated_user_count; ++user) {
    for (int item = 0; item < rated_item_count; ++item) {
      const bool is_liked = user % group_count == item % group_count;
      if (random.draw_uniform() < (is_liked ? 0.5 : 0.03))
        rows.emplace_back(fmt::format("u{}", user), fmt::format("i{}", item), is_liked ? 5 : 1);
    }
  }
  return rows;
}

/// The ids from `begin` to `end`, each with its group and with `noise_count` random attributes.
TextAttributes generate_attributes(char prefix, int begin, int end, int noise_count = 1) {
  AttributesBuilder<std::string> builder;
  for (int i = begin; i < end; ++i) {
    const std::string id = fmt::format("{}{}", prefix, i);
    builder.add(id, fmt::format("group:{}", i % group_count));
    detail::Random random(static_cast<std::uint64_t>(i));
    for (int j = 0; j < noise_count; ++j)
      builder.add(id, fmt::format("noise:{}", random.draw_below(5 * noise_count)));
  }
  return builder.build();
}

/// The items i80 to i87 and the users u160 to u163 are new.
FitOptions make_options() {
  return {.item_attributes = generate_attributes('i', 0, rated_item_count + 8),
          .user_attributes = generate_attributes('u', 0, rated_user_count + 4)};
}

const test::Model& get_model() {
  static const test::Model model = fit(generate_rows(), make_options(), {.threads = 1});
  return model;
}

bool names_attribute(const Explanation<std::string, std::string>& explanation, const std::string& name) {
  return std::ranges::any_of(explanation.reasons, [&](const auto& reason) {
    return std::ranges::contains(reason.attributes, name);
  });
}

double sum_amounts(const Explanation<std::string, std::string>& explanation) {
  double sum = 0;
  for (const auto& reason : explanation.reasons) sum += reason.amount;
  return sum;
}

TEST_CASE("every query answers for a new item, and says that it used attributes") {
  const test::Model& model = get_model();
  const auto picks =
      model.recommend("u1", {.count = 2, .allow = {{"i80", "i81", "i82", "i83", "i84", "i85"}}});
  REQUIRE(picks.size() == 2);
  for (const auto& pick : picks) {
    CHECK(get_group(pick.item) == 1);
    CHECK(pick.basis == Basis::attributes);
    const auto explanation = model.explain_score("u1", pick.item, {.own_items_only = true});
    CHECK_THAT(explanation.total, test::near(pick.score, 1e-4 * pick.score));
    CHECK(names_attribute(explanation, "group:1"));
  }

  for (const auto& matches : {model.similar_items("i81", {.fill = false}), model.audience("i81")}) {
    REQUIRE(matches.size() == 10);
    CHECK(get_group(matches[0].id) == 1);
    CHECK(matches[0].basis == Basis::attributes);
  }

  const Prediction liked = model.predict("u1", "i81");
  CHECK(liked.basis == Basis::attributes);
  CHECK(liked.rating > model.predict("u1", "unknown").rating);
  const auto explanation = model.explain("u1", "i81");
  CHECK_THAT(sum_amounts(explanation), test::near(liked.rating));
  CHECK(names_attribute(explanation, "group:1"));
}

TEST_CASE("a new item reaches ordinary lists, and pads those that would be empty") {
  const test::Model& model = get_model();
  const auto is_new = [](const Pick<std::string>& pick) { return pick.basis == Basis::attributes; };
  int list_count = 0;
  for (const auto& list : model.recommend_all())
    list_count += int{!std::ranges::all_of(list, is_new) && std::ranges::any_of(list, is_new)};
  CHECK(list_count > rated_user_count / 4);
  CHECK(model.recommend("unknown", {.allow = {{"i80"}}}) ==
        test::Model::Picks{{"i80", 0, Basis::attributes}});
}

TEST_CASE("a new user, and a visitor with the same attributes, get their group's items and community") {
  const test::Model& model = get_model();
  const auto picks = model.recommend("u162", {.count = 5});
  for (const auto& pick : picks) {
    CHECK(get_group(pick.item) == 2);
    CHECK(pick.basis == Basis::attributes);
  }
  const auto explanation = model.explain_score("u162", picks[0].item, {.own_items_only = true});
  CHECK_THAT(sum_amounts(explanation), test::near(picks[0].score, 1e-4 * picks[0].score));
  CHECK(names_attribute(explanation, "group:2"));
  CHECK(model.community("u162") == model.community("u2"));
  CHECK(model.similar_users("u162").at(0).basis == Basis::attributes);

  std::vector<std::string_view> names = model.user_attributes().find("u162");
  names.emplace_back("unknown:1");
  const auto visitor = model.visitor({}).with_attributes(names);
  CHECK(visitor.unknown_attributes() == 1);
  CHECK(visitor.recommend({.count = 5}) == picks);
  CHECK(visitor.predict("i2") == model.predict("u162", "i2"));
  CHECK(visitor.community() == model.community("u2"));
}

TEST_CASE("attributes change no other setting, and the fit does not depend on the thread count",
          "[threads]") {
  const test::Ratings ratings = make_ratings(generate_rows());
  Settings settings = presets::standard(make_options()).settings(ratings, {.threads = 3});
  FitOptions options = make_options();
  options.settings = settings;
  CHECK(fit(ratings, options, {.threads = 3}).recommend_all() == get_model().recommend_all());
  REQUIRE(settings.attributes.size() == 2);
  settings.attributes.clear();
  CHECK(settings == presets::standard().settings(ratings));
}

TEST_CASE("a kind of attribute that predicts nothing gets less weight") {
  const Settings settings =
      presets::standard({.item_attributes = generate_attributes('i', 0, rated_item_count, 4)})
          .settings(make_ratings(generate_rows()));
  const auto get_weight = [&](const std::string& kind) {
    return std::ranges::find(settings.attributes.at(0).options.kind_weights, kind, &KindWeight::kind)->weight;
  };
  CHECK(get_weight("noise") < get_weight("group"));
}

TEST_CASE("update adds and replaces attributes, and a saved model keeps them") {
  AttributesBuilder<std::string> items;
  items.add("i90", "group:2");
  items.add("i80", "group:3");
  const test::Model updated = update(get_model(), {.remove = {{"u0", "i0"}},
                                                   .item_attributes = items.build(),
                                                   .user_attributes = generate_attributes('u', 170, 171)});
  CHECK(updated.recommend("u2", {.count = 1, .allow = {{"i81", "i90"}}}).at(0).item == "i90");
  CHECK(updated.item_attributes().find("i80") == std::vector<std::string_view>{"group:3"});
  CHECK(updated.item_attributes().find("i81") == get_model().item_attributes().find("i81"));
  CHECK(get_group(updated.recommend("u170").at(0).item) == 2);

  const test::TemporaryDirectory directory;
  save_model(updated, directory / "model");
  const auto loaded = load_model<std::string, std::string>(directory / "model");
  CHECK(loaded.recommend_all() == updated.recommend_all());
  CHECK(loaded.predict("u170", "i90") == updated.predict("u170", "i90"));
  CHECK(loaded.similar_items("i90") == updated.similar_items("i90"));
}

TEST_CASE("erasing an id erases its attributes from the model file") {
  AttributesBuilder<std::string> users;
  users.add("u170", "diagnosis:secret");
  users.add("u170", "group:1");
  const test::Model updated = update(
      get_model(), {.add = make_ratings(test::Rows{{"u170", "i1", 5}}), .user_attributes = users.build()});
  CHECK(test::get_saved_bytes(updated).contains("secret"));
  CHECK(test::get_saved_bytes(update(updated, {.erase_users = {"u170"}})) ==
        test::get_saved_bytes(get_model()));
}

TEST_CASE("attributes work with times, with the accurate preset and with very few entries") {
  AttributesBuilder<int> builder;
  for (int item = 0; item <= test::shop_item_count; ++item)
    builder.add(item, fmt::format("aisle:{}", item % 20));
  const FitOptions options{.item_attributes = builder.build()};
  const ListOptions<int> new_item{.allow = {{test::shop_item_count}}, .fill = false};

  const auto timed = fit(test::make_purchase_ratings(test::generate_purchases()), options);
  CHECK_FALSE(timed.engine().tasks().empty());
  CHECK(timed.visitor({20}).recommend(new_item).at(0).basis == Basis::attributes);

  const std::vector<std::pair<int, int>> clicks{{1, 20}, {1, 3}, {2, 3}};
  CHECK(presets::accurate(options).fit(clicks).recommend(1, new_item).at(0).basis == Basis::attributes);
}

TEST_CASE("attributes that cannot belong to the ratings or the model are errors") {
  const test::Rows rows{{"u1", "7", 5}, {"u2", "8", 3}};
  const auto fit_with = [&]<class Id>(const Id& id) {
    AttributesBuilder<Id> builder;
    builder.add(id, "a");
    return fit(rows, {.item_attributes = builder.build()});
  };
  CHECK_THROWS_WITH(fit_with(7), test::contains_text("ids of type int32"));
  CHECK_THROWS_WITH(fit_with(std::string("u1")), test::contains_text("none of the 1 items"));
  CHECK(test::capture_error([&] { return fit_with(std::string("7.0")); }).code() == ErrorCode::id_mismatch);

  const test::Model plain = fit(rows);
  CHECK_THROWS_WITH(update(plain, {.item_attributes = generate_attributes('i', 0, 1)}),
                    test::contains_text("without item attributes"));
  CHECK(test::capture_error([&] { return plain.visitor({}).with_attributes({"a"}); }).code() ==
        ErrorCode::unsupported);
}

}  // namespace cold_start_test
