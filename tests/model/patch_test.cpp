#include <algorithm>
#include <cstddef>
#include <optional>
#include <string>
#include <thread>
#include <tuple>
#include <vector>

#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/link/co_membership.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/knn/detail/graph_patch.hpp>
#include <cfcomm/predict/temporal/repeat_purchases.hpp>
#include <cfcomm/predict/temporal/transitions.hpp>

#include "support/allocation.hpp"
#include "support/events.hpp"
#include "support/files.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace patch_test {

using namespace cfcomm;
using Changes = cfcomm::Changes<std::string, std::string>;
using test::get_saved_bytes;
using test::get_training_ratings;

constexpr double day = 86'400;

constexpr detail::PatchLimits small_limits{.min_entry_count = 0, .entries_per_pending_event = 4};

test::Model apply_patch(const test::Model& model, const Changes& changes, unsigned thread_count = 1) {
  return detail::update_model(model, changes, small_limits, {.threads = thread_count});
}

bool is_patched(const test::Model& model) { return model.engine().training().pending_event_count() > 0; }

const GraphTerm& get_graph_term(const test::Model& model, std::size_t position) {
  return dynamic_cast<const GraphTerm&>(*model.engine().terms().at(position).term);
}

Pipeline make_item_links(Index neighbours) {
  return {SimilarityGraph{similarity::Cosine{}, {.neighbours = neighbours}}, NoCommunities{},
          LinkPredictor{link::CoMembership{.seed_count = 1}, {.keep = 5}}, TransitiveWeighter<>{},
          ItemKNNPredictor{KNNOptions{.links_only = true}}};
}

test::Ratings generate_ratings(Values values = Values::stars, bool has_times = false) {
  return generate({.users = 100, .items = 100, .ratings = 700, .values = values, .times = has_times});
}

/// Every kind of term that supports patches, and every statistic of an engine.
test::Model fit_all_terms(const test::Ratings& ratings) {
  Pipeline users{SimilarityGraph{similarity::Cosine{}, {.neighbours = 8, .column_limit = 4}},
                 UserKNNPredictor{rule::Baseline{}}};
  users.communities = Louvain{};
  const Pipeline items{SimilarityGraph{similarity::Cosine{}, {.neighbours = 8}}, ItemKNNPredictor{}};
  const Weights weights{0.3, 1, -0.2, 0.1, {.item_half_life = 20, .time_half_life = 300 * day}};
  Blend blend(
      {{users, weights}, {items, weights}, {make_item_links(4), {0.1, 1}}, {AttributeNeighbours{}, {}}},
      {.weight = 0.05,
       .discount = 0.2,
       .appeal = 1,
       .trends = std::vector<Trend>(ratings.matrix().has_times() ? 1 : 0, {100 * day, 0.1, 1, 0.5})});
  blend.parts.emplace_back(Transitions{}, Weights{.ranking = 0});
  blend.parts.emplace_back(RepeatPurchases{}, Weights{.ranking = 0});
  blend.tasks = {{RankingTask::all_items, {{0, weights}, {4, weights}, {5, weights}}, {.weight = 0.01}}};
  blend.item_similarity = ItemSimilarity::cosine;
  std::vector<AttributeTable::Assignment> assignments(ratings.items().size());
  for (Index item = 0; item < assignments.size(); ++item) assignments[item] = {item, item % 3};
  blend.attributes.item = {ratings.items().size(), {"a", "b", "c"}, assignments};
  return blend.fit(ratings);
}

/// New and repeated entries, one new user and item that sort first, and an entry without a value.
Changes generate_batch(const test::Model& model, Index number) {
  const RatingMatrix& matrix = model.engine().ratings();
  detail::Random random(number);
  RatingsBuilder<std::string, std::string> builder({.feedback = matrix.feedback(), .allow_dislikes = true});
  const auto add = [&](const std::string& user, const std::string& item, std::optional<float> value) {
    const std::optional<double> latest_time = matrix.latest_time();
    latest_time ? builder.add(user, item, value, *latest_time + (random.draw_uniform() - 0.5) * day)
                : builder.add(user, item, value);
  };
  const auto draw_user = [&] { return model.users()[random.draw_below(matrix.users())]; };
  const auto draw_item = [&] { return model.items()[random.draw_below(matrix.items())]; };
  const std::string new_id = fmt::format("#{}", 9 - number);
  for (int i = 0; i < 3; ++i) {
    add(draw_user(), draw_item(), 2);
    add(draw_user(), new_id, 4);
    add(new_id, draw_item(), 3);
  }
  add(new_id, new_id, 1);
  add(draw_user(), draw_item(), std::nullopt);
  add(model.users()[number], model.items()[matrix.seen(Side::user)[number].indices.front()], 1);
  return {.add = builder.build()};
}

test::Model apply_batches(test::Model model, unsigned thread_count = 1) {
  for (Index number = 0; number < 4; ++number) {
    model = apply_patch(model, generate_batch(model, number), thread_count);
    REQUIRE(is_patched(model));
  }
  return model;
}

/// The results of every query, for a sample of the ids that includes the appended ones.
auto collect_results(const test::Model& model) {
  std::vector<Prediction> predictions;
  std::vector<test::Model::Picks> lists;
  std::vector<std::vector<Match<std::string>>> matches;
  std::vector<std::optional<Index>> communities;
  std::vector<double> totals;
  for (Index i = 1; i < model.items().size(); i += i < 6 ? 1 : 9) {
    const std::string& user = model.users()[model.users().size() - i];
    const std::string& item = model.items()[model.items().size() - i];
    predictions.insert(predictions.end(),
                       {model.predict(user, item), model.predict(user, "1"), model.predict("1", item)});
    lists.insert(lists.end(),
                 {model.recommend(user, {.count = unlimited}), model.recommend(user, {.include_seen = true}),
                  model.recommend("1", {.allow = {{item}}}), model.visitor({item}).recommend(),
                  model.visitor(user, {item}).recommend({.diversity = 0.5})});
    matches.insert(matches.end(), {model.similar_items(item, {.count = 50}), model.similar_users(user),
                                   model.audience(item)});
    communities.push_back(model.community(user));
    totals.insert(totals.end(), {model.explain(user, item).total, model.explain_score("1", item).total});
  }
  return std::tuple(predictions, lists, matches, communities, totals);
}

TEST_CASE("patches give the entries and events that copying updates give") {
  const test::Ratings ratings =
      generate_ratings(GENERATE(Values::stars, Values::clicks), GENERATE(false, true));
  test::Model patched = Blend().fit(ratings);
  test::Model copied = patched;
  for (Index number = 0; number < 4; ++number) {
    const Changes changes = generate_batch(patched, number);
    patched = apply_patch(patched, changes);
    copied = update(copied, changes);
    REQUIRE(is_patched(patched));
    REQUIRE(get_saved_bytes(Blend().fit(get_training_ratings(patched))) == get_saved_bytes(copied));
    const RatingMatrix& matrix = patched.engine().ratings();
    const Training expected(matrix);
    for (const Side side : {Side::user, Side::item}) {
      REQUIRE(matrix.rated(side) == expected.ratings().rated(side));
      for (Index node = 0; node < matrix.count(side); ++node) {
        REQUIRE(
            std::ranges::equal(patched.engine().training().gains(side, node), expected.gains(side, node)));
        REQUIRE(patched.engine().profiles().summaries(side)[node].rated == matrix.rated(side)[node].size());
      }
    }
  }
  CHECK(get_saved_bytes(apply_patch(patched, {.compact = true})) == get_saved_bytes(copied));
  for (const char* const user : {"1", "#6"}) {
    const double expected = copied.predict(user, "#7").rating;
    CHECK_THAT(patched.predict(user, "#7").rating, test::near(expected, 0.05 * expected));
  }
}

TEST_CASE("a patched model gives identical results after save_model and load_model") {
  const bool is_implicit = GENERATE(false, true);
  const test::Model old =
      fit_all_terms(generate_ratings(is_implicit ? Values::clicks : Values::stars, is_implicit));
  const test::Model patched = apply_batches(old);
  const test::TemporaryDirectory directory;
  save_model(patched, directory / "model");
  const test::Model loaded = load_model<std::string, std::string>(directory / "model");
  CHECK(collect_results(loaded) == collect_results(patched));
  for (const test::Model& model : {old, patched})
    CHECK(get_saved_bytes(apply_patch(model, {})) == get_saved_bytes(model));
  CHECK(get_saved_bytes(loaded) == test::read_bytes(directory / "model"));
  for (const Changes& changes : {generate_batch(patched, 4), Changes{.compact = true}})
    CHECK(get_saved_bytes(apply_patch(loaded, changes)) == get_saved_bytes(apply_patch(patched, changes)));
  CHECK(evaluate(loaded, generate_batch(patched, 5).add).ndcg ==
        evaluate(patched, generate_batch(patched, 5).add).ndcg);
}

TEST_CASE("patches do not depend on the thread count, and old versions remain valid", "[threads]") {
  const test::Model old = fit_all_terms(generate_ratings(Values::clicks, true));
  const std::string old_bytes = get_saved_bytes(old);
  const test::Model first = apply_patch(old, generate_batch(old, 5));
  const auto results = collect_results(apply_patch(old, generate_batch(old, 5)));
  bool has_same_results = false;
  std::jthread server([&] { has_same_results = collect_results(first) == results; });
  CHECK(get_saved_bytes(apply_batches(first, 3)) == get_saved_bytes(apply_batches(first, 1)));
  server.join();
  CHECK(has_same_results);
  CHECK(get_saved_bytes(old) == old_bytes);
}

TEST_CASE("a patch gives a changed or new node the edges of a fit if rows are not truncated") {
  const Side side = GENERATE(Side::user, Side::item);
  const std::string id = GENERATE("7", "new");
  Pipeline pipeline = test::make_cosine_knn(side);
  pipeline.graph = SimilarityGraph{similarity::AsymmetricCosine{}, {.neighbours = unlimited}};
  const test::Model old = pipeline.fit(generate_ratings());
  const Changes changes{.add = make_ratings(side == Side::user ? test::Rows{{id, "2", 5}, {id, "30", 4}}
                                                               : test::Rows{{"2", id, 5}, {"30", id, 4}})};
  const test::Model patched = apply_patch(old, changes);
  REQUIRE(is_patched(patched));
  // "new" sorts last, so the indices agree.
  CHECK(get_graph_term(patched, 0).graph() ==
        get_graph_term(pipeline.fit(get_training_ratings(patched)), 0).graph());
}

TEST_CASE("a patch keeps the edges to appended nodes, and gives a new user a community") {
  const test::Model old = fit_all_terms(generate_ratings());
  test::Rows duplicate;
  for (const auto& [user, item, rating] : test::make_rows(get_training_ratings(old))) {
    if (user == "3") duplicate.emplace_back("duplicate", item, rating);
  }
  const test::Model first = apply_patch(old, {.add = make_ratings(duplicate)});
  const test::Model second = apply_patch(first, {.add = make_ratings(test::Rows{{"3", "new", 5}})});
  for (const test::Model& model : {first, second}) {
    REQUIRE(is_patched(model));
    CHECK(model.similar_users("3", {.min_shared = 1}).at(0).id == "duplicate");
    CHECK(model.community("duplicate") == old.community("3"));
  }
  CHECK(second.recommend("duplicate", {.allow = {{"new"}}, .fill = false}).size() == 1);
  CHECK(second.similar_items("new", {.min_shared = 1}).at(0).score <= 1);
}

TEST_CASE("a patch decays a changed neighbour's gains as a fit does") {
  const Blend blend({{test::make_cosine_knn(), {.decay = {.time_half_life = 10}}}});
  using TimedRow = std::tuple<std::string, std::string, float, double>;
  std::vector<TimedRow> rows{{"a", "x", 1, 0}, {"a", "y", 1, 10}, {"b", "x", 1, 30}, {"c", "z", 1, 30}};
  const auto make_timed = [](const std::vector<TimedRow>& input) {
    RatingsBuilder<std::string, std::string> builder({.feedback = Feedback::clicks});
    for (const auto& [user, item, value, time] : input) builder.add(user, item, value, time);
    return builder.build();
  };
  const test::Model patched =
      apply_patch(blend.fit(make_timed(rows)), {.add = make_timed({{"a", "z", 1, 20}})});
  REQUIRE(is_patched(patched));
  rows.emplace_back("a", "z", 1, 20);
  CHECK(patched.recommend("b") == blend.fit(make_timed(rows)).recommend("b"));
}

TEST_CASE("a patch gives the popularity and trends of a fit, until a half-life has passed") {
  const bool has_trend = GENERATE(false, true);
  Blend blend({}, {.weight = 1, .discount = 0.5});
  if (has_trend) blend.prior.trends = {{.half_life = 10, .weight = 1}};
  test::Purchases purchases{{0, 1, 0}};
  for (int user = 0; user < 40; ++user)
    purchases.append_range(test::Purchases{{user, 0, 100}, {user, user + 1, 2.0 * user}});
  const auto add = [](const Model<int, int>& model, const test::Purchases& added) {
    return detail::update_model(model, {.add = test::make_purchase_ratings(added)}, small_limits, {});
  };
  const test::Purchases added{{1, 2, 100}, {5, 1, 90}, {6, 1, 95}, {7, 50, 99}};
  const Model<int, int> patched = add(blend.fit(test::make_purchase_ratings(purchases)), added);
  REQUIRE(patched.engine().training().pending_event_count() == 4);
  purchases.append_range(added);
  const auto expected = blend.fit(test::make_purchase_ratings(purchases)).recommend(-1, {.count = unlimited});
  const auto actual = patched.recommend(-1, {.count = unlimited});
  REQUIRE(test::get_ids(actual) == test::get_ids(expected));
  for (std::size_t i = 0; i < actual.size(); ++i) CHECK_THAT(actual[i].score, test::near(expected[i].score));
  CHECK(add(patched, {{1, 3, 110}}).engine().training().pending_event_count() == 5);
  CHECK(add(patched, {{1, 3, 111}}).engine().training().pending_event_count() == (has_trend ? 0 : 5));
}

TEST_CASE("a patched model has the item cosines, user factors and metrics of a fit") {
  Blend blend({{RepeatPurchases{}, {.history_exponent = -0.5}}}, {.weight = 1});
  blend.item_similarity = ItemSimilarity::cosine;
  const test::Model patched = apply_batches(blend.fit(generate_ratings()));
  const test::Model refitted = blend.fit(get_training_ratings(patched));
  for (const char* const id : {"1", "#9", "#6"}) {
    const auto get_factor = [&](const test::Model& model) {
      return model.engine().get_count_factors(0, Side::user)[model.users().find(id)];
    };
    CHECK(get_factor(patched) == get_factor(refitted));
    const auto actual = patched.similar_items(id, {.count = unlimited, .min_shared = 1});
    const auto expected = refitted.similar_items(id, {.count = unlimited, .min_shared = 1});
    REQUIRE(actual.size() == expected.size());
    for (std::size_t i = 0; i < actual.size(); ++i)
      CHECK_THAT(actual[i].score, test::near(expected[i].score));
  }
  const test::Ratings held_out = generate_batch(patched, 5).add;
  CHECK_NOTHROW(compare(evaluate(refitted, held_out), evaluate(patched, held_out)));
}

TEST_CASE("KnownLinks by the ids of a patched model are sorted for a fit") {
  const test::Model patched = apply_batches(Blend().fit(generate_ratings()));
  const Pipeline pipeline{
      KnownLinks(patched.users(), test::Rows{{"1", "#9", 1}, {"1", "#6", 2}, {"1", "#8", 3}}),
      UserKNNPredictor{}};
  const test::Model model = pipeline.fit(get_training_ratings(patched));
  const Graph& graph = get_graph_term(model, 0).graph();
  CHECK_NOTHROW(graph.check());
  CHECK(graph[model.users().find("1")].find(model.users().find("#6")) == 2.0F);
}

TEST_CASE("a patch raises the largest count, and a return that lowers it compacts") {
  const auto make_counts = [](const test::Rows& rows) {
    return make_ratings(rows, {.feedback = Feedback::clicks, .allow_dislikes = true});
  };
  const test::Model old = Blend().fit(generate_ratings(Values::clicks));
  const test::Model patched = apply_patch(old, {.add = make_counts({{"new", "1", 10'000}, {"new", "2", 1}})});
  CHECK(is_patched(patched));
  CHECK(patched.engine().ratings().scale().high == 10'000);
  const test::Model returned = apply_patch(patched, {.add = make_counts({{"new", "1", -1}})});
  CHECK(returned.engine().ratings().scale().high == patched.engine().ratings().scale().high - 1);
}

TEST_CASE("a compaction equals a refit if rows are not truncated") {
  Pipeline pipeline = test::make_cosine_knn(GENERATE(Side::user, Side::item), rule::Baseline{});
  pipeline.graph = SimilarityGraph{similarity::AsymmetricCosine{}, {.neighbours = unlimited}};
  const test::Model old =
      pipeline.fit(generate({.users = 300, .items = 400, .ratings = 1500, .times = false}));
  const test::Model patched = apply_batches(old);
  CHECK(get_saved_bytes(apply_patch(patched, {.compact = true})) ==
        get_saved_bytes(pipeline.fit(get_training_ratings(patched))));
}

TEST_CASE("a compaction links the items that patches added, and terms share their graphs again") {
  const Blend blend({make_item_links(20), make_item_links(10), make_item_links(10)});
  const test::Model patched = apply_batches(blend.fit(generate_ratings()));
  CHECK(get_graph_term(patched, 0).links().graph[patched.items().find("#9")].empty());
  for (const test::Model& model :
       {apply_patch(patched, {.compact = true}), apply_patch(patched, {.erase_users = {"5"}})}) {
    CHECK_FALSE(get_graph_term(model, 0).links().graph[model.items().find("#9")].empty());
    CHECK(get_graph_term(model, 1).graph() == get_graph_term(model, 0).graph().strongest(10));
    CHECK(&get_graph_term(model, 2).graph() == &get_graph_term(model, 1).graph());
  }
}

TEST_CASE("an erasure after patches gives the model file of a fit without the erased ids") {
  const Blend blend({test::make_cosine_knn(Side::user), make_item_links(10), Transitions{}}, {.weight = 0.1});
  const test::Model patched = apply_batches(blend.fit(generate_ratings(Values::stars, true)));
  const test::Ratings others = filter(
      get_training_ratings(patched),
      [](const auto& user, const auto& item, float) { return user != "#8" && user != "2" && item != "#7"; });
  CHECK(get_saved_bytes(apply_patch(patched, {.erase_users = {"#8", "2"}, .erase_items = {"#7"}})) ==
        get_saved_bytes(blend.fit(others)));
}

TEST_CASE("an update compacts if a patch cannot represent its result") {
  const test::Model model = apply_batches(test::make_cosine_knn().fit(generate_ratings()));
  test::Rows many_entries;
  for (int i = 1; i <= 140; ++i)
    many_entries.emplace_back(std::to_string(1 + i % 50), std::to_string(1 + i / 50), 3);
  const test::Rows new_pair{{"new", "new", 3}};
  for (const Changes& changes :
       {Changes{.add = make_ratings(many_entries)},
        Changes{.add = make_ratings(test::Rows{{"1", "1", 0.5F}})},
        Changes{.add = make_ratings(test::Rows{{"1", "1", 2.5F}})}, Changes{.remove = {{"#9", "#9"}}}}) {
    const test::Model updated = apply_patch(model, changes);
    CHECK_FALSE(is_patched(updated));
    CHECK(get_saved_bytes(updated) == get_saved_bytes(update(model, changes)));
  }
  CHECK_FALSE(is_patched(apply_patch(test::make_linked_knn(Side::user).fit(generate_ratings()),
                                     {.add = make_ratings(new_pair)})));
}

TEST_CASE("a patch may double the items, and a filled list may be restricted to the appended ones") {
  const test::Model model = fit_all_terms(generate_ratings());
  test::Rows rows;
  std::vector<std::string> items;
  for (int i = 0; i < 100; ++i) rows.emplace_back("new", items.emplace_back(fmt::format("#{}", i)), 1);
  const test::Model patched = apply_patch(model, {.add = make_ratings(rows)});
  REQUIRE(is_patched(patched));
  CHECK(patched.items().size() == model.items().size() + 100);
  CHECK(patched.recommend("1", {.allow = items}).empty());  // disliked items are not popular
}

TEST_CASE("a patch throws for ids that differ from the model's only in spelling") {
  const test::Model model =
      apply_patch(Blend().fit(generate_ratings()), {.add = make_ratings(test::Rows{{"500", "1", 5}})});
  for (const char* const user : {"7.0", "500.0"}) {
    CHECK(test::capture_error([&] {
            apply_patch(model, {.add = make_ratings(test::Rows{{user, "1", 5}})});
          }).code() == ErrorCode::id_mismatch);
  }
  CHECK(test::capture_error([&] {
          return test::Model(model.users(), model.items(), Blend().fit_engine(model.engine().ratings()));
        }).code() == ErrorCode::id_mismatch);
}

TEST_CASE("a patch shares the storage of unchanged profiles") {
  const test::Model old = test::make_cosine_knn(Side::item)
                              .fit(generate({.users = 200, .items = 200, .ratings = 16'000, .times = false}));
  const Changes changes{.add = make_ratings(test::Rows{{"5", "new", 5}})};
  const auto measure_retained_bytes = [&](const Changes& batch) {
    const std::ptrdiff_t before = test::get_allocation_statistics().live_bytes;
    const test::Model updated = apply_patch(old, batch);
    return test::get_allocation_statistics().live_bytes - before;
  };
  const RatingMatrix matrix = apply_patch(old, changes).engine().ratings();
  CHECK(matrix.seen(Side::user)[0].indices.data() ==
        old.engine().ratings().seen(Side::user)[0].indices.data());
  CHECK(5 * measure_retained_bytes(changes) < measure_retained_bytes({.compact = true}));
}

TEST_CASE("a long profile is refreshed before its entry count has grown by an eighth") {
  Index last_count = 0;
  Index due_count = 0;
  for (Index count = 1; count <= 1U << 12U; ++count) {
    if (!detail::needs_recomputation(count - 1, count)) continue;
    REQUIRE(count - last_count <= std::max(last_count / 8, 1U));
    last_count = count;
    ++due_count;
  }
  CHECK(due_count == 256 + 4 * 8);
}

}  // namespace patch_test
