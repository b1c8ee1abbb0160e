#include <algorithm>
#include <cmath>
#include <numeric>
#include <string>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/predict/attributes/attribute_neighbours.hpp>
#include <cfcomm/predict/attributes/detail/attribute_popularity.hpp>
#include <cfcomm/predict/attributes/detail/attribute_term.hpp>

#include "reference/attributes.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace attributes_test {

using namespace cfcomm;

/// One of 3 colours and up to 3 of 12 tags per node.
AttributeTable generate_table(Index node_count, std::uint64_t seed) {
  std::vector<std::string> names;
  names.reserve(15);
  for (int i = 0; i < 15; ++i) names.push_back(fmt::format("{}:{}", i < 3 ? "colour" : "tag", i));
  detail::Random random(seed);
  std::vector<AttributeTable::Assignment> assignments;
  for (Index node = 0; node < node_count; ++node) {
    assignments.push_back({node, random.draw_below(3U)});
    for (int i = 0; i < 3; ++i) assignments.push_back({node, 3 + random.draw_below(12U)});
  }
  return {node_count, names, assignments};
}

/// Every fifth user and item has no entries.
Training make_training(std::uint64_t seed) {
  const RatingMatrix all = test::make_sparse_ratings(seed).matrix();
  const RatingMatrix ratings(all.seen(Side::user).filtered([](Index user, Entry entry) {
    return user % 5 != 0 && entry.index % 5 != 0;
  }),
                             all.domain());
  return Training(Profiles(ratings),
                  {generate_table(all.users(), seed), generate_table(all.items(), seed + 1)});
}

std::vector<double> compute_scores(const Term& term, const Training& training, Index user) {
  Workspace workspace;
  std::vector<WeightedRow> rows;
  term.score_items(training.profiles().get_profile(Side::user, user), workspace, rows);
  std::vector<double> scores(training.ratings().items());
  for (const WeightedRow& weighted : rows) {
    for (const auto [item, value] : weighted.row) scores[item] += weighted.weight * value;
  }
  return scores;
}

TEST_CASE("an attribute table is sorted, has no repeats and drops unused names") {
  const std::vector<AttributeTable::Assignment> assignments{{2, 0}, {0, 3}, {0, 1}, {0, 0}, {0, 1}};
  const AttributeTable table(3, {"b", "a", "unused", "b"}, assignments);
  CHECK(std::ranges::equal(table.names().ids(), std::vector<std::string>{"a", "b"}));
  CHECK(std::ranges::equal(table.get_attributes(0), std::vector<Index>{0, 1}));
  CHECK(table.get_attributes(1).empty());
  CHECK(table.get_attributes(no_index).empty());
  const std::vector<AttributeTable::Assignment> remaining{{1, 0}};
  CHECK(table.renumber(std::vector<Index>{no_index, 0, 1}, 2) == AttributeTable(2, {"b"}, remaining));
  CHECK_THROWS_WITH(AttributeTable(2, {"a"}, assignments), test::contains_text("(2, 0) is outside 2 nodes"));
}

TEST_CASE("attribute scores equal the dense reference implementation", "[threads]") {
  const Training training = make_training(GENERATE(1U, 2U));
  const AttributeOptions options{.side = GENERATE(Side::user, Side::item),
                                 .neighbours = 10'000,
                                 .kind_weights = {{"colour", 2}},
                                 .similarity_exponent = 2,
                                 .rank_exponent = 0,
                                 .popularity_exponent = 0,
                                 .ranking_half_life = GENERATE(0.0, 1.0)};
  const auto term = AttributeNeighbours{options}.fit_term(training, {.threads = 3});
  const auto edges = reference::compute_attribute_edges(training, options);
  double max_error = 0;
  double total = 0;
  for (Index user = 0; user < 20; ++user) {
    const std::vector<double> scores = compute_scores(*term, training, user);
    for (Index item = 0; item < scores.size(); ++item) {
      double expected = 0;
      if (options.side == Side::item) {
        for (const auto [own_item, gain] : training.gains(Side::user, user))
          expected += edges[item][own_item] * gain * gain;
      } else {
        for (const auto [other_user, rating] : training.ratings().seen(Side::item)[item])
          expected += rating >= training.profiles().mean() ? edges[user][other_user] : 0;
      }
      max_error = std::max(max_error, std::abs(scores[item] - expected));
      total += expected;
    }
  }
  CHECK(total > 1);
  CHECK(max_error < 1e-5);
}

TEST_CASE("attribute neighbours are the most similar nodes with entries") {
  const Training training = make_training(3);
  const detail::AttributeIndex index(training, {});
  const auto cosines = reference::compute_attribute_cosines(training.attributes(Side::item), {});
  Workspace workspace;
  std::vector<Entry> row;
  for (Index item = 0; item < 20; ++item) {
    index.find_neighbours(training.attributes(Side::item).get_attributes(item), item, 5, workspace, row);
    std::vector<double> expected;
    for (Index other = 0; other < cosines.size(); ++other) {
      if (other != item && !training.ratings().seen(Side::item)[other].empty())
        expected.push_back(cosines[item][other]);
    }
    std::ranges::sort(expected, std::greater());
    detail::sort_by_value(row);
    REQUIRE(row.size() == 5);
    for (std::size_t i = 0; i < row.size(); ++i) {
      CHECK_THAT(row[i].value, test::near(expected[i] / std::sqrt(1 + static_cast<double>(i) / 20)));
      CHECK_THAT(cosines[item][row[i].index], test::near(expected[i]));
    }
  }
}

TEST_CASE("a frequent attribute bounds the candidates, and still counts in their similarities") {
  constexpr Index item_count = 3 * detail::AttributeIndex::min_posting_limit;
  constexpr Index duplicate_item = item_count - 1;
  std::vector<AttributeTable::Assignment> assignments{{0, 1}, {duplicate_item, 1}};
  std::vector<Entry> entries;
  for (Index item = 0; item < item_count; ++item) {
    if (item % 2 == 0 || item == duplicate_item) assignments.push_back({item, 0});
    assignments.push_back({item, 2});
    entries.push_back({item, 1});
  }
  SparseRows rows(item_count);
  rows.append(entries);
  const AttributeTable table(item_count, {"frequent", "rare", "universal"}, assignments);
  const detail::AttributeIndex index(Training(Profiles(RatingMatrix(rows, Feedback::clicks)), {{}, table}),
                                     {});
  Workspace workspace;
  std::vector<Entry> row;
  index.find_neighbours(table.get_attributes(0), 0, 1, workspace, row);
  REQUIRE(row.size() == 1);
  CHECK(row[0].index == duplicate_item);
  CHECK_THAT(row[0].value, test::near(1));
}

TEST_CASE("a new item inherits the links to its attribute neighbours") {
  const Training training = make_training(4);
  const auto linked = test::make_linked_knn(Side::item).fit_term(training, {});
  const Graph& links = dynamic_cast<const GraphTerm&>(*linked).links().graph;
  const std::vector<const Term*> previous{nullptr, linked.get()};
  const AttributeOptions options{
      .neighbours = 10'000, .rank_exponent = 0, .popularity_exponent = 0, .link_weight = 2};
  const auto with_links = AttributeNeighbours{options}.fit_term(training, {}, previous);
  const auto without_links = AttributeNeighbours{options}.fit_term(training);
  const auto edges = reference::compute_attribute_edges(training, options);
  double total = 0;
  for (Index user = 1; user < 10; ++user) {
    constexpr Index new_item = 5;
    double expected = compute_scores(*without_links, training, user)[new_item];
    for (const auto [item, gain] : training.gains(Side::user, user)) {
      const double sum = std::accumulate(links[item].values.begin(), links[item].values.end(), 0.0);
      for (const auto [target, weight] : links[item]) {
        expected += 2 * gain * gain * weight / sum * edges[new_item][target];
        total += edges[new_item][target];
      }
    }
    CHECK_THAT(compute_scores(*with_links, training, user)[new_item], test::near(expected, 1e-5));
  }
  CHECK(total > 0);
}

TEST_CASE("attributes predict the popularity of a new item, and an item does not predict its own") {
  constexpr Index item_count = 402;  // the last two are new
  std::vector<AttributeTable::Assignment> assignments;
  assignments.reserve(item_count);
  for (Index item = 0; item < item_count; ++item) assignments.push_back({item, item % 2});
  SparseRows rows(item_count);
  for (Index user = 0; user < 8; ++user) {
    std::vector<Entry> entries;
    for (Index item = 0; item < 400; item += user == 0 ? 1 : 2) entries.push_back({item, 1});
    rows.append(entries);
  }
  const Profiles profiles(RatingMatrix(rows, Feedback::clicks));
  const auto compute_factors = [&](const AttributeTable& table) {
    return detail::compute_popularity_factors(Training(profiles, {{}, table}), {.popularity_exponent = 1});
  };
  const std::vector<float> factors = compute_factors({item_count, {"popular", "rare"}, assignments});
  CHECK_THAT(factors[400] / factors[401], test::near(8, 0.8));

  std::vector<std::string> unique_names;
  for (Index item = 0; item < item_count; ++item) {
    assignments[item].attribute = item;
    unique_names.push_back(std::to_string(item));
  }
  const std::vector<float> unique_factors = compute_factors({item_count, unique_names, assignments});
  CHECK_THAT(unique_factors[0] / unique_factors[1], test::near(1));
}

TEST_CASE("an attribute row is truncated separately for items with and without entries") {
  const std::vector<Summary> items{{0}, {1}, {0}, {1}, {1}, {0}};
  std::vector<Entry> row{{0, 1}, {1, 7}, {2, 3}, {3, 9}, {4, 8}, {5, 2}};
  detail::truncate_attribute_row(row, 2, items);
  CHECK(row == std::vector<Entry>{{2, 3}, {3, 9}, {4, 8}, {5, 2}});
}

TEST_CASE("invalid attribute options name their field") {
  const auto get_option = [](const AttributeOptions& options) {
    return std::string(test::capture_error([&] { options.check(); }).option());
  };
  CHECK(get_option({.neighbours = 0}) == "neighbours");
  CHECK(get_option({.kind_weights = {{"tag", 0}}}) == "kind_weights");
  CHECK(get_option({.ranking_half_life = -1}) == "ranking_half_life");
}

}  // namespace attributes_test
