#include <algorithm>
#include <chrono>
#include <cstdint>
#include <limits>
#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/ratings.hpp>

#include "data/format_events.hpp"
#include "support/test.hpp"

namespace ratings_test {

using namespace cfcomm;
using test::capture_error;
using test::contains_text;
using test::format_events;
using Rows = std::vector<std::tuple<const char*, std::string_view, std::optional<double>>>;
using TimedRows = std::vector<std::tuple<std::string, std::string, float, double>>;

TEST_CASE("without times, the last rating of a pair wins and clicks are summed") {
  const Rows rows{{"a", "x", 1}, {"a", "y", 2}, {"a", "x", 5}};
  CHECK(format_events(make_ratings(rows)) == "a/x=5 a/y=2");
  CHECK(make_ratings(rows).repeated() == 1);
  CHECK(make_ratings(rows).matrix().event_count() == 2);
  CHECK(make_ratings(rows, {.repeats = Repeats::first}).find("a", "x") == 1.0F);
  CHECK(make_ratings(rows, {.repeats = Repeats::mean}).find("a", "x") == 3.0F);
  CHECK(make_ratings(rows, {.feedback = Feedback::clicks}).find("a", "x") == 6.0F);
  const Error error = capture_error([&] { return make_ratings(rows, {.repeats = Repeats::error}); });
  CHECK(error.option() == "repeats");
  CHECK_THAT(error.cause(), contains_text("user \"a\" and item \"x\" occur together 2 times"));
  CHECK_THROWS_AS(make_ratings(rows, {.repeats = Repeats::sum}), OptionError);
}

TEST_CASE("with times, the latest rating wins, and row order only breaks ties") {
  const TimedRows rows{
      {"a", "x", 5, 20.5}, {"a", "y", 3, 15}, {"a", "x", 1, 20.25}, {"b", "x", 4, 7}, {"b", "x", 2, 7}};
  const auto ratings = make_ratings(rows);
  CHECK(ratings.find("a", "x") == 5.0F);
  CHECK(ratings.find("b", "x") == 2.0F);
  CHECK(std::ranges::equal(ratings.matrix().times(), std::vector{20.5, 15.0, 7.0}));
  CHECK(make_ratings(rows, {.repeats = Repeats::first}).find("a", "x") == 1.0F);

  CHECK(ratings.matrix().event_count() == 5);
  CHECK(format_events(ratings) == "a/x=1@20.25 a/x=5@20.5 a/y=3@15 b/x=4@7 b/x=2@7");
  std::vector<Event> events;
  ratings.matrix().get_events_by_time(0, events);
  CHECK(std::ranges::equal(events, std::vector{3.0F, 1.0F, 5.0F}, {}, &Event::value));
}

TEST_CASE("a rating overrides an unrated row of the same pair, in either order") {
  const Rows rows{{"a", "x", 8}, {"a", "x", {}}, {"a", "y", {}}, {"a", "y", 2}, {"a", "z", {}}};
  for (const Repeats rule : {Repeats::last, Repeats::first, Repeats::mean})
    CHECK(format_events(make_ratings(rows, {.repeats = rule})) == "a/x=8 a/y=2 a/z=nan");
}

TEST_CASE("a return is subtracted from its purchase, in either order") {
  const Rows rows{{"a", "x", -1}, {"a", "x", 3}, {"b", "x", 2}, {"b", "x", -2}, {"b", "y", 6}};
  const auto ratings = make_ratings(rows, {.feedback = Feedback::clicks});
  CHECK(format_events(ratings) == "a/x=2 b/x=0 b/y=6");
  CHECK(ratings.matrix().domain().ambiguity == Ambiguity::none);

  const auto dislikes = make_ratings(Rows{{"a", "x", 1}, {"a", "y", -1}}, {.feedback = Feedback::clicks});
  CHECK(capture_error([&] { dislikes.matrix().domain().check(); }).option() == "feedback");
}

TEST_CASE("0 is a rating unless it is declared to mean unrated") {
  const Rows rows{{"a", "x", 0}, {"a", "y", 4}};
  CHECK(statistics(make_ratings(rows).matrix()).mean == 2);
  const RatingMatrix marked = make_ratings(rows, {.scale = Scale{1, 5}, .unrated = 0}).matrix();
  CHECK(statistics(marked).mean == 4);
  CHECK(statistics(marked).unrated == 1);
}

TEST_CASE("the error for an invalid value names its user and item") {
  const auto get_error = [](double value, const RatingsOptions& options) {
    return capture_error([&] { return make_ratings(Rows{{"a", "x", value}}, options); });
  };
  CHECK_THAT(get_error(unrated, {}).cause(), contains_text("user \"a\" and item \"x\""));
  CHECK(get_error(std::numeric_limits<double>::infinity(), {}).code() == ErrorCode::invalid_input);
  CHECK(get_error(6, {.scale = Scale{1, 5}}).option() == "unrated");
  CHECK(get_error(3, {.scale = Scale{5, 1}}).option() == "scale");
  CHECK(get_error(3, {.scale = Scale{1, 5, 9}}).code() == ErrorCode::invalid_option);
}

TEST_CASE("the pair (69999, 1) among 70000 users does not overflow") {
  RatingsBuilder<int, int> builder;
  for (int id = 0; id < 70'000; ++id) builder.add(id, id, 3);
  builder.add(69'999, 1, 5);
  const auto ratings = builder.build();
  CHECK(ratings.size() == 70'001);
  CHECK(ratings.find(69'999, 1) == 5.0F);
  CHECK(builder.build().size() == 0);
}

TEST_CASE("make_ratings agrees with a std::map of the rows, in any row order") {
  detail::Random random(1);
  std::map<std::pair<int, int>, int> reference;
  while (reference.size() < 9000)
    reference[{random.draw_below(200) - 100, random.draw_below(300)}] = random.draw_below(5);
  std::vector<std::tuple<int, int, int, int>> rows;
  std::vector<std::string> expected;
  for (const auto& [pair, value] : reference) {
    expected.push_back(fmt::format("{}/{}={}@{}", pair.first, pair.second, value, rows.size()));
    rows.emplace_back(pair.first, pair.second, value, static_cast<int>(rows.size()));
  }
  CHECK(test::list_events(make_ratings(rows)) == expected);
  random.shuffle(rows);
  CHECK(test::list_events(make_ratings(rows)) == expected);
}

TEST_CASE("a time is a finite number or a time point, and all rows or none have one") {
  using namespace std::chrono;
  RatingsBuilder<int, int> builder;
  builder.add(1, 1, 3, sys_days(year(1970) / 1 / 2));
  builder.add(1, 2, 3, sys_time<nanoseconds>(1'700'000'000s + 250ms));
  CHECK_THROWS_WITH(builder.add(2, 1, 5, 1e30), contains_text("a time must be"));
  CHECK(format_events(builder.build()) == "1/1=3@86400 1/2=3@1700000000.25");
  builder.add(1, 1, 3, 5);
  builder.add(1, 2, 3);
  CHECK_THROWS_WITH(builder.build(), contains_text("1 of 2 do"));
}

TEST_CASE("rows without values are clicks, whose duplicates take no memory") {
  const auto baskets =
      make_ratings(std::map<std::string, std::multiset<std::string>>{{"a", {"x", "x", "y"}}});
  CHECK(format_events(baskets) == "a/x=2 a/y=1");
  CHECK(baskets.matrix().feedback() == Feedback::clicks);
  CHECK(baskets.matrix().input_record().retained_rows.triplets.empty());
}

TEST_CASE("statistics computes the density and the distribution of entries") {
  const Statistics result =
      statistics(make_ratings(Rows{{"a", "x", 1}, {"a", "y", 2}, {"a", "z", 3}, {"b", "x", 4}}).matrix());
  CHECK_THAT(result.density, test::near(4.0 / 6));
  CHECK(result.tail.user.most == 3);
  CHECK(result.tail.user.head_share == 0.75);
  CHECK(result.tail.item.median == 1);
  CHECK_THAT(result.tail.item.singles, test::near(2.0 / 3));
}

}  // namespace ratings_test
