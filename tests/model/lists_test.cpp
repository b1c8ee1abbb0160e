// Attribute filters, caps per group, diversity and boosts.

#include <algorithm>
#include <array>
#include <functional>
#include <numeric>
#include <stdexcept>
#include <string>
#include <vector>

#include <cfcomm/model/update.hpp>
#include <cfcomm/predict/detail/list_builder.hpp>
#include <cfcomm/presets/fit.hpp>

#include "reference/lists.hpp"
#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace lists_test {

using namespace cfcomm;
using detail::Random;
using Options = ListOptions<std::string>;

Index draw_index(Random& random, Index bound) { return static_cast<Index>(random.draw_below(bound)); }

template <class T>
T draw_choice(Random& random, std::initializer_list<T> choices) {
  return choices.begin()[random.draw_below(choices.size())];
}

/// A node has at most one brand, of which "brand:0" is the most frequent, and up to three tags.
AttributeTable make_random_table(Index node_count, Random& random) {
  constexpr Index brand_count = 6;
  constexpr Index tag_count = 8;
  std::vector<std::string> names;
  names.reserve(brand_count + tag_count);
  for (Index i = 0; i < brand_count; ++i) names.push_back(fmt::format("brand:{}", i));
  for (Index i = 0; i < tag_count; ++i) names.push_back(fmt::format("tag:{}", i));
  std::vector<AttributeTable::Assignment> assignments;
  for (Index node = 0; node < node_count; ++node) {
    if (draw_index(random, 10) > 0)
      assignments.push_back({node, draw_index(random, 2) * draw_index(random, brand_count)});
    for (Index i = draw_index(random, 4); i > 0; --i)
      assignments.push_back({node, brand_count + draw_index(random, tag_count)});
  }
  return {node_count, names, assignments};
}

AttributeFilter draw_filter(Random& random) {
  return draw_choice<AttributeFilter>(random, {{},
                                               {},
                                               {.all_of = {"tag:1", "brand:0"}},
                                               {.any_of = {"tag:2", "tag:3", "brand:4"}},
                                               {.any_of = {"brand:0"}, .none_of = {"tag:0", "tag:5"}},
                                               {.none_of = {"brand:1"}}});
}

/// Values are multiples of 1/8, so that sums are exact in any order and ties are frequent.
OwnedRow draw_row(Random& random, Index column_count, double density) {
  OwnedRow row;
  for (Index column = 0; column < column_count; ++column) {
    if (random.draw_uniform() < density)
      row.push_back({column, static_cast<float>(1 + draw_index(random, 24)) / 8});
  }
  return row;
}

Popularity draw_prior(Random& random, Index item_count, double density) {
  const OwnedRow row = draw_row(random, item_count, density);
  Popularity prior{std::vector<float>(item_count), row.indices};
  for (const auto [item, value] : row.view()) prior.values[item] = value / 4;
  std::ranges::stable_sort(prior.order, std::greater(), [&](Index item) { return prior.values[item]; });
  return prior;
}

std::vector<Entry> score_all_candidates(const detail::RankingRequest& request,
                                        const CandidateFilter& filter) {
  std::vector<Entry> candidates;
  for (Index item = 0; item < request.candidates.size(); ++item) {
    float score = request.prior != nullptr ? request.prior->values[item] : 0;
    for (const WeightedRow& weighted : request.rows) score += weighted.row.find(item).value_or(0);
    if (score > 0 && !std::ranges::contains(request.excluded, item) &&
        !std::ranges::contains(filter.deny, item) &&
        (!filter.allow || std::ranges::contains(*filter.allow, item)) &&
        (!filter.accept || filter.accept(item)))
      candidates.push_back({item, score * filter.boosts.find(item).value_or(1)});
  }
  return candidates;
}

TEST_CASE("ListBuilder equals a greedy selection over all candidates, across scores and padding") {
  constexpr Index item_count = 150;
  Random random(15);
  const Profiles profiles(test::random_matrix(12, item_count, 0.3, 1));
  const std::array trainings{Training(profiles),
                             Training(profiles, {{}, make_random_table(item_count, random)})};
  const AttributeTable own_groups = make_random_table(item_count, random);
  detail::ListBuilder builder;  // shared, so that a score that one list leaves behind corrupts the next

  for (int trial = 0; trial < 250; ++trial) {
    const Training& training = trainings[trial % 4 == 0 ? 0 : 1];
    const AttributeTable& attributes = training.attributes(Side::item);
    const AttributeFilter attribute_filter = attributes.empty() ? AttributeFilter{} : draw_filter(random);
    const OwnedRow allowed = draw_row(random, item_count, 0.5);
    const OwnedRow denied = draw_row(random, item_count, 0.05);
    const OwnedRow boosts = draw_row(random, item_count, draw_choice(random, {0.0, 0.1}));
    CandidateFilter filter{.count = draw_choice<Index>(random, {0, 1, 3, 5, 10, 14}),
                           .deny = denied.indices,
                           .attributes = attribute_filter.empty() ? nullptr : &attribute_filter,
                           .max_per_group = draw_choice<Index>(random, {1, 2, unlimited}),
                           .group_by = draw_choice(random, {"brand", "tag", ""}),
                           .diversity = draw_choice(random, {0.0, 0.0, 0.25, 0.5, 1.0}),
                           .boosts = boosts.view()};
    if (attributes.empty() || filter.group_by.empty()) filter.groups = &own_groups;
    if (draw_index(random, 5) == 0) filter.allow = allowed.indices;
    if (draw_index(random, 3) == 0) filter.accept = [](Index item) { return item % 7 != 0; };

    INFO("trial " << trial);
    std::vector<Index> excluded = draw_row(random, item_count, 0.05).indices;
    std::vector<Entry> actual;
    std::vector<Entry> expected;
    builder.begin_list(training, Side::item, filter);
    for (const double density : {draw_choice(random, {0.02, 0.05, 0.6}), 0.03}) {
      const std::array owned_rows{draw_row(random, item_count, density),
                                  draw_row(random, item_count, density)};
      const std::array rows{WeightedRow{owned_rows[0].view()}, WeightedRow{owned_rows[1].view()}};
      const Popularity prior = draw_prior(random, item_count, draw_choice(random, {0.0, 0.9}));
      const detail::RankingRequest request{profiles.summaries(Side::item), rows,
                                           prior.order.empty() ? nullptr : &prior, excluded};
      reference::extend_greedily(
          score_all_candidates(request, filter), filter, attributes,
          attributes.empty() ? training.ratings().seen(Side::item) : attributes.by_node(), expected);
      for (const Entry entry :
           builder.rank(request, filter, filter.count - static_cast<Index>(actual.size()))) {
        actual.push_back(entry);
        excluded.push_back(entry.index);
      }
      REQUIRE(actual == expected);
    }
  }
}

TEST_CASE("Ranker applies each factor when two uses of a term share some of their rows") {
  constexpr Index item_count = 160;
  Random random(16);
  const std::vector<Summary> items(item_count);
  const std::array factors{draw_row(random, item_count, 1).values, draw_row(random, item_count, 1).values};
  detail::Ranker ranker;
  for (int trial = 0; trial < 40; ++trial) {
    std::array<OwnedRow, 6> term_rows;
    for (OwnedRow& row : term_rows) row = draw_row(random, item_count, trial % 4 == 0 ? 0.5 : 0.05);
    std::vector<WeightedRow> rows;
    std::vector<detail::ScaledRows> uses;
    std::vector<float> sums(item_count);
    for (const std::vector<float>& use_factors : factors) {
      const std::size_t begin = rows.size();
      for (const OwnedRow& row : term_rows) {
        if (draw_index(random, 4) == 0) continue;
        const auto values = draw_choice<std::span<const float>>(random, {row.values, use_factors});
        rows.push_back({{row.indices, values.first(row.indices.size())}, draw_choice(random, {0.5F, 2.0F})});
        for (const auto [item, value] : rows.back().row)
          sums[item] += rows.back().weight * value * use_factors[item];
      }
      uses.push_back({begin, rows.size(), use_factors, !uses.empty()});
    }
    std::vector<Entry> expected;
    for (Index item = 0; item < item_count; ++item) {
      if (sums[item] > 0) expected.push_back({item, sums[item]});
    }
    detail::sort_by_value(expected);
    REQUIRE(ranker.rank({.candidates = items, .rows = rows, .scaled_rows = uses}, {}, item_count) ==
            expected);
  }
}

const test::Model& get_model() {
  static const test::Model model = [] {
    const test::Ratings ratings = test::make_sparse_ratings();
    Random random(3);
    const Attributes items(ratings.items(), make_random_table(ratings.items().size(), random));
    const Attributes users(ratings.users(), make_random_table(ratings.users().size(), random));
    return fit(ratings, {.item_attributes = items, .user_attributes = users});
  }();
  return model;
}

struct Query {
  Side side;
  std::function<std::vector<Entry>(const Options&)> run;
};

/// Every kind of list, for ids that `random` selects.
std::vector<Query> draw_queries(const test::Model& model, Random& random) {
  const std::string user = model.users()[draw_index(random, model.users().size())];
  const std::string item = model.items()[draw_index(random, model.items().size())];
  std::vector<Query> queries;
  const auto add_query = [&](Side side, const auto& query) {
    queries.emplace_back(side, [=, &model](const Options& options) {
      const auto list = query(options);
      std::vector<Entry> entries;
      for (const std::string& id : test::get_ids(list))
        entries.push_back(
            {(side == Side::item ? model.items() : model.users()).find(id), list[entries.size()].score});
      return entries;
    });
  };
  add_query(Side::item, [=](const Options& options) { return model.recommend(user, options); });
  add_query(Side::item, [=](const Options& options) { return model.visitor({item}).recommend(options); });
  add_query(Side::item, [=](const Options& options) { return model.similar_items(item, options); });
  add_query(Side::item,
            [=](const Options& options) { return model.bought_together({item, model.items()[0]}, options); });
  add_query(Side::user, [=](const Options& options) { return model.similar_users(user, options); });
  add_query(Side::user, [=](const Options& options) { return model.audience(item, options); });
  return queries;
}

std::vector<Index> get_indices(const std::vector<Entry>& entries) {
  std::vector<Index> indices(entries.size());
  std::ranges::transform(entries, indices.begin(), &Entry::index);
  return indices;
}

TEST_CASE("every query applies filters, caps, diversity and boosts to its whole ranking") {
  const test::Model& model = get_model();
  Random random(4);
  for (int trial = 0; trial < 12; ++trial) {
    for (const auto& [side, run] : draw_queries(model, random)) {
      const AttributeTable& attributes = model.engine().attributes(side);
      const IdMap<std::string>& ids = side == Side::item ? model.items() : model.users();
      const Boosts boosts(ids,
                          {{ids[draw_index(random, 10)], 8.0}, {ids[10 + draw_index(random, 10)], 0.25}});
      // Padding does not report the scores that order it, so only a filter and a cap are checked with it.
      const bool is_padded = trial % 2 == 0;
      const Options options{.fill = is_padded,
                            .attributes = draw_filter(random),
                            .max_per_group = 2,
                            .group_by = draw_choice(random, {"brand", "tag"}),
                            .diversity = is_padded ? 0 : 0.5,
                            .boosts = is_padded ? nullptr : &boosts};
      std::vector<Entry> ranking = run({.count = unlimited, .fill = is_padded});
      for (std::size_t i = 0; i < ranking.size(); ++i) {
        ranking[i].value =
            is_padded ? static_cast<float>(ranking.size() - i)
                      : ranking[i].value * boosts.get_factors(ids).find(ranking[i].index).value_or(1);
      }
      std::vector<Entry> expected;
      reference::extend_greedily(ranking,
                                 {.attributes = &options.attributes,
                                  .max_per_group = 2,
                                  .group_by = options.group_by,
                                  .diversity = options.diversity},
                                 attributes, attributes.by_node(), expected);
      INFO("trial " << trial);
      CHECK(get_indices(run(options)) == get_indices(expected));
    }
  }
}

TEST_CASE("the caller's groups apply by id, also to an updated model") {
  const test::Model model = test::make_linked_blend().fit(test::make_sparse_ratings());
  const std::string& user = model.users()[0];
  const std::vector<std::string> top = test::get_ids(model.recommend(user, {.count = 5}));
  AttributesBuilder<std::string> builder;
  for (const std::string& item : {top[0], top[1], top[3], std::string("unknown")}) builder.add(item, "shelf");
  const Attributes groups = builder.build();
  const Options options{.count = 3, .max_per_group = 1, .groups = &groups};
  CHECK(test::get_ids(model.recommend(user, options)) == std::vector{top[0], top[2], top[4]});
  CHECK(model.recommend_all(options)[0] == model.recommend(user, options));

  const test::Model updated =
      update(model, {.add = make_ratings(test::Rows{{model.users()[1], "-", 3}})});  // shifts every index
  std::vector<std::string> expected = test::get_ids(updated.recommend(user));
  bool has_member = false;
  std::erase_if(expected, [&](const std::string& item) {
    return !groups.find(item).empty() && std::exchange(has_member, true);
  });
  expected.resize(3);
  CHECK(test::get_ids(updated.recommend(user, options)) == expected);
}

TEST_CASE("an unknown attribute throws unless allow_unknown is set") {
  const test::Model& model = get_model();
  const std::string& user = model.users()[0];
  for (const auto names : {&AttributeFilter::all_of, &AttributeFilter::any_of, &AttributeFilter::none_of}) {
    Options options;
    options.attributes.*names = {"brnad:2"};
    const Error error = test::capture_error([&] { return model.recommend(user, options); });
    CHECK(error.option() == "attributes");
    CHECK_THAT(error.what(), test::contains_text("\"brand:2\""));
    options.attributes.allow_unknown = true;
    CHECK(model.recommend(user, options) ==
          (names == &AttributeFilter::none_of ? model.recommend(user) : test::Model::Picks()));
  }
}

TEST_CASE("invalid list options throw an error that names the option") {
  const test::Model& model = get_model();
  const auto get_option = [&](const Options& options) {
    return std::string(
        test::capture_error([&] { return model.recommend(model.users()[0], options); }).option());
  };
  CHECK(get_option({.max_per_group = 2}) == "max_per_group");
  CHECK(get_option({.max_per_group = 0, .group_by = "brand"}) == "max_per_group");
  CHECK(get_option({.max_per_group = 2, .group_by = "brands"}) == "group_by");
  CHECK(get_option({.diversity = 1.5}) == "diversity");
  AttributesBuilder<std::string> builder;
  builder.add("unknown", "shelf");
  const Attributes unrelated = builder.build();
  CHECK(get_option({.max_per_group = 2, .groups = &unrelated}) == "groups");
  const Boosts stale(model.users(), {{model.users()[0], 2.0}});
  CHECK(get_option({.boosts = &stale}) == "boosts");
  const IdMap<int> ids({1, 2});
  CHECK_THROWS_AS(Boosts(ids, {{1, 0.0}}), OptionError);
  CHECK_THROWS_AS(Boosts(ids, {{1, 2.0}, {1, 3.0}}), OptionError);
}

TEST_CASE("a predicate that throws under a cap leaves the workspace usable") {
  const test::Model& model = get_model();
  Options options{.max_per_group = 1, .group_by = "brand"};
  const test::Model::Picks expected = model.recommend(model.users()[0], options);
  int call_count = 0;
  options.accept = [&](const std::string&) {
    return ++call_count < 5 ? true : throw std::runtime_error("failure");
  };
  CHECK_THROWS_AS(model.recommend(model.users()[0], options), std::runtime_error);
  options.accept = nullptr;
  CHECK(model.recommend(model.users()[0], options) == expected);
}

}  // namespace lists_test
