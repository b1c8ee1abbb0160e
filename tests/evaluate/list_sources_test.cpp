// Lists from other recommenders, the metrics beyond accuracy, and cold-start test sets.

#include <cmath>
#include <map>
#include <sstream>
#include <string>
#include <vector>

#include <cfcomm/data/read_recommendations.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/evaluate/baselines.hpp>
#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/presets/fit.hpp>

#include "reference/lists.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace list_sources_test {

using namespace cfcomm;
using test::near;
using test::require_value;
using Lists = std::map<std::string, std::vector<std::string>>;

Metrics evaluate_lists(const Lists& lists, const EvaluationOptions& options = {.k = 3}) {
  const test::Rows train{{"ann", "a", 5}, {"bob", "b", 1}, {"cy", "b", 4},
                         {"cy", "c", 4},  {"cy", "d", 3},  {"di", "c", 2}};
  const test::Rows test_rows{{"ann", "c", 5}, {"ann", "new", 4}, {"bob", "d", 5}, {"eve", "a", 5}};
  return evaluate(lists, make_ratings(train), make_ratings(test_rows), options);
}

TEST_CASE("ready lists have the metrics that their definitions give") {
  const Metrics metrics =
      evaluate_lists({{"ann", {"b", "new", "c", "d"}}, {"bob", {"c", "other"}}, {"eve", {"b", "a"}}});
  const double second = 1 / std::log2(3);
  CHECK_THAT(require_value(metrics.ndcg), near((second + 0.5) / (1 + second) / 2));
  CHECK_THAT(require_value(metrics.new_user_ndcg), near(second));
  CHECK(metrics.recall == 0.5);
  CHECK(metrics.catalogue_coverage == 0.5);
  CHECK_THAT(require_value(metrics.novelty), near((1 + 2 + 1 + 1 + 2) / 5.0));
  CHECK_THAT(require_value(metrics.intra_list_diversity), near((1 - 0.5 / 3 + 1) / 2));
  CHECK_THAT(require_value(metrics.gini), near((1 + 1 + 2 + 2 + 1) / (4.0 * 3)));  // counts 0, 0, 1 and 2
  CHECK_FALSE(metrics.rmse);

  CHECK(evaluate_lists({{"bob", {"d"}}}).recall == 0.5);
  CHECK(evaluate_lists({{"ann", {"new"}}}, {.only_new_items = true}).ndcg == 1);
}

TEST_CASE("invalid lists throw an error that names the cause") {
  const auto get_error = [](const Lists& lists, const EvaluationOptions& options = {}) {
    return test::capture_error([&] { return evaluate_lists(lists, options); });
  };
  CHECK(get_error({{"ann", {"b", "a"}}}).option() == "include_seen");
  CHECK(get_error({{"ann", {"b"}}}, {.only_new_items = true}).option() == "only_new_items");
  CHECK_THAT(get_error({{"ann", {"b", "c", "b"}}}).what(),
             test::contains_text(R"("ann" and item "b" is listed twice)"));
  CHECK(get_error({{"zoe", {"b"}}}).code() == ErrorCode::id_mismatch);
  CHECK(get_error({{"ann", {"z"}}}).code() == ErrorCode::id_mismatch);
  CHECK(evaluate_lists({{"ann", {"a", "c"}}}, {.include_seen = true}).mrr == 0.25);
}

TEST_CASE("a callable has the metrics of the model that it wraps") {
  const auto [train, test_part] = holdout(test::make_sparse_ratings());
  const test::Model model = test::make_linked_blend().fit(train);
  const EvaluationOptions options{.rating = false, .reach = false, .diversity = 0.3};
  double diversity_sum = 0;
  const SparseRows& users_by_item = train.matrix().seen(Side::item);
  const auto recommend_items = [&](const std::string& user) {
    const test::Model::Picks picks = model.recommend(user, {.diversity = 0.3});
    if (train.users().find(user) == no_index) return picks;
    const auto get_users = [&](std::size_t i) {
      return users_by_item[train.items().find(picks[i].item)].indices;
    };
    for (std::size_t i = 0; i < picks.size(); ++i) {
      for (std::size_t j = 0; j < i; ++j)
        diversity_sum += (1 - reference::compute_set_cosine(get_users(i), get_users(j))) / 45;
    }
    return picks;
  };
  const Metrics metrics = evaluate(recommend_items, train, test_part, options, {.threads = 3});
  CHECK_THAT(require_value(metrics.intra_list_diversity), near(diversity_sum / metrics.ranked_users));
  CHECK(metrics.rows() == evaluate(model, test_part, options, {.threads = 1}).rows());
  CHECK(metrics.intra_list_diversity > evaluate(model, test_part).intra_list_diversity);
  CHECK(require_value(compare(recommend_items, model, test_part, options).ndcg).interval == Interval{0, 0});
}

TEST_CASE("new items are ranked among themselves, and compared with a model that does not know them") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const auto is_new = [&](const std::string& item) { return ratings.items().find(item) % 4 == 0; };
  const test::Ratings train =
      filter(ratings, [&](const auto&, const auto& item, float) { return !is_new(item); });
  const test::Ratings test_part =
      filter(ratings, [&](const auto&, const auto& item, float) { return is_new(item); });
  AttributesBuilder<std::string> attributes;
  for (const std::string& item : ratings.items().ids())
    attributes.add(item, fmt::format("genre:{}", ratings.items().find(item) % 5));
  const test::Model model = fit(train, {.item_attributes = attributes.build()});

  const EvaluationOptions options{.k = 3, .rating = false, .reach = false, .only_new_items = true};
  const Metrics metrics = evaluate(model, test_part, options);
  const IdSet new_items(model.items(), test_part.items().ids());
  const auto recommend_new = [&](const std::string& user) {
    return model.recommend(user, {.count = 3, .allow_set = &new_items});
  };
  CHECK(metrics.rows() == evaluate(recommend_new, model, test_part, options).rows());
  CHECK(require_value(metrics.recall) > 0);

  const test::Model popular = baselines::popular().fit(train);
  CHECK(test::capture_error([&] { return evaluate(popular, test_part); }).option() == "cold_start");
  CHECK(evaluate(popular, test_part, {.cold_start = true}).recall == 0);
  const Comparison comparison = compare(popular, model, test_part, options);
  CHECK(require_value(comparison.recall).change() == metrics.recall);
  CHECK_FALSE(compare(popular, model, test_part).intra_list_diversity);
}

TEST_CASE("read_recommendations orders a list by rank, else by score, else by row") {
  const auto read_lists = [](const std::string& text) {
    std::istringstream stream(text);
    const RecommendationsFile file = read_recommendations(stream);
    return Lists(file.lists.begin(), file.lists.end());
  };
  const Lists expected{{"1", {"7", "5"}}, {"2", {"6"}}};
  CHECK(read_lists("user\trank\titem\tscore\n1\t10\t5\t0.9\n2\t1\t6\t0\n1\t9\t7\t0.1\n") == expected);
  CHECK(read_lists("userId,movieId,score\n1,5,-2\n2,6,0\n1,7,1e-3\n") == expected);
  CHECK(read_lists("1,7\n2,6\n1,5\n") == expected);
  CHECK(test::capture_error([&] { return read_lists("1,1,7\n1,2,5\n"); }).code() ==
        ErrorCode::ambiguous_input);
  CHECK(test::capture_error([&] { return read_lists("user,item,rank\n1,7,1\n1,5,next\n"); }).line() == 3);
}

}  // namespace list_sources_test
