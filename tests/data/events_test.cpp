#include <chrono>
#include <string>
#include <tuple>
#include <vector>

#include <cfcomm/data/events.hpp>
#include <cfcomm/data/split.hpp>

#include "data/text.hpp"

namespace events_test {

using namespace cfcomm;
using test::capture_error;
using test::format_entries;

struct LogRow {
  std::string user;
  int item;
  int time;
  std::string type = "view";
};

EventWeights make_shop_weights() {
  return {{"view", 1}, {"cart", 3}, {"purchase", 10}, {"return", -10}, {"scroll", 0}};
}

auto make_typed_events(const std::vector<LogRow>& rows, const EventWeights& weights = make_shop_weights()) {
  return make_events(rows, &LogRow::user, &LogRow::item, &LogRow::time, &LogRow::type, {weights});
}

/// One event per time from 1 to `count`, whose item is its time.
auto make_timeline(int count) {
  std::vector<LogRow> rows;
  for (int time = 1; time <= count; ++time) rows.push_back({"a", time, time});
  return make_events(rows, &LogRow::user, &LogRow::item, &LogRow::time);
}

TEST_CASE("make_events counts the events of a pair, and keeps each time") {
  const std::vector<LogRow> rows{{"a", 1, 30}, {"a", 1, 10}, {"b", 2, 20}};
  const auto events = make_events(rows, &LogRow::user, &LogRow::item, &LogRow::time);
  CHECK(events.matrix().feedback() == Feedback::clicks);
  CHECK(events.matrix().event_count() == 3);
  CHECK(format_entries(events) == "a/1=2@30 b/2=1@20 ");
}

TEST_CASE("make_events accepts time points, and any share of negative weights") {
  const std::vector<LogRow> rows{{"a", 1, 1}, {"a", 2, 2}};
  const auto events = make_events(
      rows, &LogRow::user, &LogRow::item,
      [](const LogRow& row) { return std::chrono::sys_days(std::chrono::days(row.time)); },
      [](const LogRow& row) { return row.item == 1 ? 4 : -1; });
  CHECK(format_entries(events) == "a/1=4@86400 a/2=0@172800 ");
  CHECK(events.matrix().domain().ambiguity == Ambiguity::none);
}

TEST_CASE("containers and files give event types the same weights") {
  const std::vector<LogRow> rows{{"a", 1, 101, "view"},   {"a", 1, 102, "cart"},   {"a", 2, 103, "purchase"},
                                 {"a", 2, 104, "return"}, {"b", 3, 105, "scroll"}, {"c", 1, 106, "return"}};
  const std::string expected = "a/1=4@102 a/2=0@104 c/1=0@106 ";
  CHECK(format_entries(make_typed_events(rows)) == expected);
  CHECK(make_typed_events(rows).users().size() == 2);

  std::string body;
  for (const LogRow& row : rows) body += fmt::format("{},{},{},{}\n", row.user, row.item, row.type, row.time);
  for (const std::string header : {"", "user,item,event_type,time\n", "customer,sku,Action,timestamp\n"}) {
    CAPTURE(header);
    const auto events = test::read_text(header + body, {.event_weights = make_shop_weights()});
    CHECK(format_entries(events) == expected);
    CHECK(events.matrix().domain().event_weights == make_shop_weights());
    CHECK(events.matrix().domain().ambiguity == Ambiguity::none);
  }
  CHECK(test::read_entries("user,item,step,time\n" + body,
                           {.columns = {.rating = "step"}, .event_weights = make_shop_weights()}) ==
        expected);
}

TEST_CASE("the event type column is found among other columns, and may hold numeric codes") {
  CHECK(test::read_entries("event_time,event_type,product_id,price,quantity,user_id\n"
                           "1970-01-02 00:00:00 UTC,4,p,2.5,7,u\n1970-01-03 00:00:00 UTC,,p,2.5,7,v\n",
                           {.feedback = Feedback::clicks, .event_weights = {{"1", 1}, {"4", 10}}}) ==
        "u/p=10@86400 ");
}

TEST_CASE("an event type without a weight is an error that names it") {
  const Error error = capture_error([] { return make_typed_events({{"a", 1, 1, "wishlist"}}); });
  CHECK(error.option() == "event_weights");
  CHECK(error.cause().contains("wishlist"));
  const std::string text = "user,item,event\na,1,view\nb,2,wishlist\n";
  test::check_read_error(text, {ErrorCode::invalid_input, 3, 3, "event_weights"},
                         {.event_weights = make_shop_weights()});
  test::check_read_error(text, {ErrorCode::ambiguous_input, 1, 3, "event_weights"});
  test::check_read_error("user,item,step\na,1,view\n", {ErrorCode::ambiguous_input, 1, 3, "columns"},
                         {.event_weights = make_shop_weights()});
  test::check_read_error("user,item,event\na,1,scroll\n", {ErrorCode::invalid_input, 1, 3, "event_weights"},
                         {.event_weights = make_shop_weights()});
}

TEST_CASE("invalid event_weights are rejected") {
  for (const EventWeights& weights : std::vector<EventWeights>{
           {{"view", 1}, {"view", 2}}, {{"", 1}}, {{"view", unrated}}, {{"view", 0}, {"return", -1}}}) {
    CHECK(capture_error([&] { return make_typed_events({}, weights); }).code() == ErrorCode::invalid_option);
  }
  CHECK_THROWS_AS((RatingsOptions{.scale = Scale{1, 5}, .event_weights = make_shop_weights()}.check()),
                  OptionError);
}

TEST_CASE("time_split tests the events at or after cutoff_time") {
  const auto [train, test] = time_split(make_timeline(4), {.cutoff_time = 3});
  CHECK(format_entries(train) == "a/1=1@1 a/2=1@2 ");
  CHECK(format_entries(test) == "a/3=1@3 a/4=1@4 ");
  const std::chrono::sys_seconds cutoff(std::chrono::seconds(4));
  CHECK(time_split(make_timeline(4), {.cutoff_time = cutoff}).test.size() == 1);
  for (const double time : {1.0, 4.5})
    CHECK(capture_error([&] { return time_split(make_timeline(4), {.cutoff_time = time}); }).option() ==
          "cutoff_time");
}

TEST_CASE("rolling_windows trains on the events before each window, and omits those after it") {
  for (const WindowOptions& options :
       {WindowOptions{.windows = 2, .test_share = 0.4}, WindowOptions{.windows = 2, .window_duration = 2}}) {
    std::vector<std::tuple<Offset, std::string>> splits;
    for (const auto& [train, test] : rolling_windows(make_timeline(10), options))
      splits.emplace_back(train.size(), format_entries(test));
    CHECK(splits == decltype(splits){{6, "a/7=1@7 a/8=1@8 "}, {8, "a/9=1@9 a/10=1@10 "}});
  }
}

TEST_CASE("rolling_windows rejects an empty window or training part") {
  for (const WindowOptions& options : {WindowOptions{.windows = 0}, WindowOptions{.windows = 5},
                                       WindowOptions{.windows = 2, .window_duration = 5}}) {
    CHECK(capture_error([&] { return rolling_windows(make_timeline(10), options); }).option() == "windows");
  }
  CHECK_THROWS_AS(rolling_windows(make_timeline(10), {.window_duration = 0}), OptionError);
  CHECK_THROWS_AS(rolling_windows(make_timeline(10), {.windows = 1})[1], OptionError);
  CHECK_THROWS_AS(rolling_windows(without_times(make_timeline(10)), {.windows = 1}), Error);
}

TEST_CASE("without_times keeps the latest rating of a repeated pair") {
  const std::vector<std::tuple<int, int, float, int>> rows{{1, 1, 5, 20}, {1, 1, 2, 10}, {2, 1, 3, 30}};
  CHECK(format_entries(without_times(make_ratings(rows))) == "1/1=5 2/1=3 ");
}

TEST_CASE("parse_timestamp inverts format_timestamp") {
  CHECK(parse_timestamp("2024-01-31").seconds == 1'706'659'200);
  for (const std::string text : {"2024-01-31", "2024-02-29T18:30:05Z", "42.5", "1706659200000"})
    CHECK(format_timestamp(parse_timestamp(text)) == text);
  for (const std::string text : {"", "yesterday", "01/02/2024"})
    CHECK_THROWS_AS(parse_timestamp(text), OptionError);
}

}  // namespace events_test
