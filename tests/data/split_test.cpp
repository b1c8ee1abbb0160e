#include <algorithm>
#include <cstdint>
#include <initializer_list>
#include <limits>
#include <ranges>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/generate.hpp>
#include <cfcomm/data/split.hpp>

#include "data/format_events.hpp"
#include "support/test.hpp"

namespace split_test {

using namespace cfcomm;
using test::capture_error;
using test::format_events;
using test::list_events;
using TextRatings = Ratings<std::string, std::string>;
using Rows = std::vector<std::tuple<std::string, std::string, float>>;
using TimedRows = std::vector<std::tuple<std::string, std::string, float, double>>;

TextRatings generate_ratings() { return generate({.users = 40, .items = 200, .ratings = 403}); }

/// 200 events of 96 pairs, with ties in time and one outlier.
TimedRows generate_events(detail::Random& random) {
  TimedRows rows{{"0", "0", 55, 3}};
  while (rows.size() < 200) {
    rows.emplace_back(fmt::to_string(random.draw_below(8)), fmt::to_string(random.draw_below(12)),
                      1 + random.draw_below(5), random.draw_below(150) / 4.0);
  }
  return rows;
}

std::vector<std::string> sort_events(std::initializer_list<TextRatings> parts) {
  std::vector<std::string> events;
  for (const TextRatings& part : parts) events.append_range(list_events(part));
  std::ranges::sort(events);
  return events;
}

/// The earliest and the latest time of the events of `user`, or of all users if it is empty.
std::pair<double, double> get_time_range(const TextRatings& ratings, const std::string& user = {}) {
  std::pair range(std::numeric_limits<double>::max(), std::numeric_limits<double>::lowest());
  std::vector<Event> events;
  for (Index index = 0; index < ratings.users().size(); ++index) {
    if (!user.empty() && ratings.users()[index] != user) continue;
    ratings.matrix().get_events_by_time(index, events);
    range = {std::min(range.first, events.front().time), std::max(range.second, events.back().time)};
  }
  return range;
}

TEST_CASE("no split loses or duplicates an event, or moves one across its cutoff") {
  const std::uint64_t seed = GENERATE(range(0U, 10U));
  detail::Random random(seed);
  const Feedback feedback = seed % 2 == 0 ? Feedback::ratings : Feedback::clicks;
  const TextRatings ratings = make_ratings(generate_events(random), {feedback});
  const std::vector<std::string> expected = sort_events({ratings});
  REQUIRE(expected.size() == 200);
  const auto check_partition = [&](const Split<TextRatings>& split) {
    CHECK(sort_events({split.train, split.test}) == expected);
    CHECK(split.test.size() > 0);
    CHECK(split.train.matrix().outlier_count() + split.test.matrix().outlier_count() ==
          ratings.matrix().outlier_count());
  };

  for (const auto& split : {holdout(ratings, {.seed = seed}), per_user_holdout(ratings, {.seed = seed}),
                            leave_one_out(ratings, {.seed = seed}), k_fold(ratings, {.seed = seed})[4]}) {
    check_partition(split);
    CHECK(split.train.size() + split.test.size() == ratings.size());  // no pair is in both parts
  }
  for (const auto& split : {per_user_holdout(ratings, {.seed = seed, .latest = true}),
                            leave_one_out(ratings, {.seed = seed, .latest = true})}) {
    check_partition(split);
    for (const std::string& user : ratings.users().ids())
      CHECK(get_time_range(split.train, user).second <= get_time_range(split.test, user).first);
  }
  const auto split = time_split(ratings);
  check_partition(split);
  CHECK(get_time_range(split.train).second < get_time_range(split.test).first);
  CHECK(split.test.matrix().event_count() <= 40);

  const Folds folds = k_fold(ratings, {.folds = 3, .seed = seed});
  CHECK(sort_events({folds[0].test, folds[1].test, folds[2].test}) == expected);
}

TEST_CASE("time_split keeps the earlier event of a repeated pair in training") {
  const TimedRows rows{
      {"a", "x", 1, 1}, {"b", "x", 1, 2}, {"b", "y", 1, 3}, {"a", "y", 1, 4}, {"a", "x", 1, 90}};
  const auto [train, test] = time_split(make_ratings(rows, {Feedback::clicks}));
  CHECK(format_events(train) == "a/x=1@1 a/y=1@4 b/x=1@2 b/y=1@3");
  CHECK(train.find("a", "x") == 1.0F);
  CHECK(format_events(test) == "a/x=1@90");
}

TEST_CASE("splits by time resolve fractions of a second, and keep simultaneous events together") {
  const TimedRows one_second{
      {"a", "x", 1, 1.7e9 + 0.4}, {"a", "y", 2, 1.7e9 + 0.7}, {"a", "z", 3, 1.7e9 + 0.1}};
  for (std::uint64_t seed = 0; seed < 8; ++seed)
    CHECK(leave_one_out(make_ratings(one_second), {.seed = seed, .latest = true}).test.find("a", "y") ==
          2.0F);

  const auto ratings = make_ratings(TimedRows{
      {"a", "x", 1, 10}, {"a", "y", 2, 40}, {"a", "z", 3, 20}, {"b", "x", 4, 20}, {"b", "y", 5, 15}});
  CHECK(format_events(leave_one_out(ratings, {.latest = true}).test) == "a/y=2@40 b/x=4@20");
  CHECK(format_events(per_user_holdout(ratings, {.test_share = 0.99, .latest = true}).train) ==
        "a/x=1@10 b/y=5@15");
  CHECK(format_events(time_split(ratings, {.test_share = 0.4}).test) == "a/y=2@40");
  CHECK_THROWS_WITH(time_split(make_ratings(Rows{{"a", "x", 1}})), test::contains_text("have no times"));
  CHECK(time_split(TextRatings()).train.size() == 0);
}

TEST_CASE("holdout tests the requested share, determined by the seed") {
  const TextRatings ratings = generate_ratings();
  CHECK(holdout(ratings, {.test_share = 0.1}).test.size() == 40);
  CHECK(list_events(holdout(ratings, {.seed = 1}).test) == list_events(holdout(ratings, {.seed = 1}).test));
  CHECK(list_events(holdout(ratings, {.seed = 1}).test) != list_events(holdout(ratings, {.seed = 2}).test));
}

TEST_CASE("parts keep the domain; those of a matrix keep its indices, and those of Ratings only their ids") {
  const auto ratings = make_ratings(Rows{{"a", "x", 1}, {"b", "y", 4.5F}, {"c", "z", 5}}, {.unrated = 0});
  const auto [train, test] = holdout(ratings);
  CHECK(train.matrix().domain() == ratings.matrix().domain());
  CHECK(test.matrix().domain() == ratings.matrix().domain());
  CHECK(train.items().size() == 2);
  CHECK(holdout(ratings.matrix()).test.items() == 3);
  CHECK(holdout(ratings.matrix()).test.domain() == ratings.matrix().domain());
}

TEST_CASE("leave_one_out of users with 1, 4, 1 and 2 ratings tests 2 and trains on 6, in any row order") {
  Rows rows{{"1", "1", 1}, {"2", "1", 2}, {"2", "2", 3}, {"2", "3", 4},
            {"2", "4", 5}, {"3", "1", 1}, {"4", "1", 2}, {"4", "2", 3}};
  const auto [train, test] = leave_one_out(make_ratings(rows));
  CHECK(test.size() == 2);
  CHECK(train.size() == 6);
  std::ranges::reverse(rows);
  CHECK(format_events(leave_one_out(make_ratings(rows)).test) == format_events(test));
}

TEST_CASE("Folds is a forward range that composes with std::views") {
  static_assert(std::ranges::forward_range<Folds<RatingMatrix>> &&
                std::ranges::sized_range<Folds<RatingMatrix>>);
  auto sizes = k_fold(generate_ratings(), {.folds = 4}) | std::views::drop(1) |
               std::views::transform([](const auto& split) { return split.test.size(); });
  CHECK(std::ranges::to<std::vector>(sizes) == std::vector<Offset>{101, 101, 100});
}

TEST_CASE("invalid split options are rejected") {
  const TextRatings ratings = generate_ratings();
  CHECK(capture_error([&] { return holdout(ratings, {.test_share = 1}); }).option() == "test_share");
  CHECK(capture_error([&] { return k_fold(ratings, {.folds = 1}); }).option() == "folds");
  CHECK(capture_error([&] { return k_fold(ratings, {.folds = 404}); }).option() == "folds");
  CHECK_THROWS_AS(k_fold(ratings)[5], OptionError);
}

TEST_CASE("align numbers unknown ids after the known ones") {
  const auto train = make_ratings(Rows{{"b", "y", 1}, {"c", "y", 2}});
  const RatingMatrix aligned =
      align(make_ratings(Rows{{"a", "y", 3}, {"c", "x", 4}, {"c", "y", 5}}), train.users(), train.items());
  CHECK(aligned.seen(Side::user) == SparseRows(2, {0, 0, 2, 3}, {0, 1, 0}, {5, 4, 3}));
}

TEST_CASE("filter keeps the selected entries, with all their events and only their ids") {
  const auto ratings = make_ratings(
      TimedRows{{"a", "x", 2, 1}, {"a", "x", 5, 2}, {"a", "y", 2, 3}, {"b", "y", 4, 4}, {"c", "z", 1, 5}});
  const auto selected =
      filter(ratings, [](const std::string&, const std::string&, float value) { return value >= 4; });
  CHECK(format_events(selected) == "a/x=2@1 a/x=5@2 b/y=4@4");
  CHECK(selected.users().size() == 2);
  CHECK(selected.items().size() == 2);
}

TEST_CASE("cold-start splits test all entries of their items or users") {
  const TextRatings ratings = generate_ratings();
  const auto check_split = [&](const Split<TextRatings>& split, Side side) {
    CHECK(sort_events({split.train, split.test}) == sort_events({ratings}));
    CHECK(split.train.matrix().count(side) + split.test.matrix().count(side) == ratings.matrix().count(side));
  };
  const Split<TextRatings> by_user = new_user_split(ratings, {.test_share = 0.25});
  check_split(by_user, Side::user);
  CHECK(by_user.test.users().size() == 10);
  CHECK(by_user.test.users() == new_user_split(ratings, {.test_share = 0.25}).test.users());
  CHECK(by_user.test.users() != new_user_split(ratings, {.test_share = 0.25, .seed = 1}).test.users());
  check_split(new_item_split(ratings), Side::item);

  const Folds<TextRatings> folds = new_item_folds(ratings, {.folds = 3});
  for (const Split<TextRatings>& split : folds) check_split(split, Side::item);
  CHECK(sort_events({folds[0].test, folds[1].test, folds[2].test}) == sort_events({ratings}));
  CHECK(new_user_folds(ratings)[4].test.users().size() == 8);
  CHECK(capture_error([&] { return new_user_folds(ratings, {.folds = 41}); }).option() == "folds");
  CHECK(capture_error([&] { return new_item_split(ratings, {.test_share = 1}); }).option() == "test_share");
}

}  // namespace split_test
