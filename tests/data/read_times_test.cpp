#include <string>
#include <utility>
#include <vector>

#include "data/text.hpp"

namespace read_times_test {

using namespace cfcomm;
using enum ErrorCode;
using test::check_read_error;
using test::read_entries;
using Times = std::vector<double>;

constexpr double march_first = 951'868'800;  // 2000-03-01T00:00:00Z
constexpr double day = 86'400;

/// A file with one item for each of `times`.
std::string make_file(const std::vector<std::string>& times) {
  std::string text = "user\titem\trating\ttime\n";
  for (std::size_t i = 0; i < times.size(); ++i) text += fmt::format("a\t{}\t1\t{}\n", i, times[i]);
  return text;
}

Times read_times(const std::vector<std::string>& times, const ReadOptions& options = {},
                 unsigned thread_count = 1) {
  const auto ratings = test::read_text(make_file(times), options, thread_count);
  return {ratings.matrix().times().begin(), ratings.matrix().times().end()};
}

TEST_CASE("all supported spellings of a time give the same seconds") {
  for (const std::string time : {"951868800",
                                 "951868800.0",
                                 "9.518688e8",
                                 "951,868,800",
                                 "2000-03-01",
                                 "2000/3/1",
                                 "2000.03.01",
                                 "2000-03-01T00:00:00Z",
                                 "2000-03-01 00:00:00",
                                 "2000-03-01 00:00:00 UTC",
                                 "2000-03-01 01:30+01:30",
                                 "2000-02-29T19:00:00-0500",
                                 "2000-03-01 02:00:00+02",
                                 "20000301T000000Z",
                                 "1 Mar 2000",
                                 "01-MAR-00",
                                 "1st March 2000",
                                 "2000-Mar-01",
                                 "March 1, 2000",
                                 "Mar 1 2000 12:00AM",
                                 "Feb 29, 2000 at 7:00 PM EST",
                                 "Wed, 01 Mar 2000 01:00:00 +0100",
                                 "Wed Mar 01 00:00:00 +0000 2000",
                                 "Wed Mar  1 00:00:00 2000",
                                 "2000-03-01 01:00:00 +0100 CET",
                                 "29/Feb/2000:16:00:00 -0800",
                                 "29.02.2000 24:00",
                                 "2/29/00 11:00 pm GMT-1"}) {
    CAPTURE(time);
    CHECK(read_times({time}) == Times{march_first});
  }
  CHECK(read_times({"0", "-1", "7", "12345678", "1700000000123456", "1969-12-31 23:59:58"}) ==
        Times{0, -1, 7, 12'345'678, 1'700'000'000'123'456, -2});
}

TEST_CASE("times keep their fractions of a second") {
  CHECK(read_times({"951868800.25", "951868800,5", "2000-03-01T00:00:00.750Z", "2000-03-01 00:00:01,125"}) ==
        Times{march_first + 0.25, march_first + 0.5, march_first + 0.75, march_first + 1.125});
  CHECK(read_entries("user,item,rating,time\na,x,1,2000-03-01T00:00:00.4\na,x,2,2000-03-01T00:00:00.5\n"
                     "a,x,3,2000-03-01T00:00:00.1\n") == "a/x=2@951868800.5 ");
}

TEST_CASE("the order of day and month is settled by any date of the column", "[threads]") {
  CHECK(read_times({"01/03/2000", "13/03/2000"}) == Times{march_first, march_first + 12 * day});
  CHECK(read_times({"3/1/2000", "2000-03-02", "3/13/2000"}) ==
        Times{march_first, march_first + day, march_first + 12 * day});
  CHECK(read_times({"01.03.00", "13.03.00"}) == Times{march_first, march_first + 12 * day});
  CHECK(read_times({"03/03/2000"}) == Times{march_first + 2 * day});
  std::vector<std::string> dates(12'000, "01/03/2000 00:00");
  dates.emplace_back("13/03/2000");
  CHECK(read_times(dates, {}, 3)[11'999] == march_first);
  dates.emplace_back("03/13/2000");
  test::check_error([&] { return read_times(dates, {.times = true}, 3); },
                    {parse_error, 12'003, 4, "date_order"});
}

TEST_CASE("an unsettled order of day and month needs the date_order option") {
  check_read_error(make_file({"03/03/2000", "01/03/2000"}), {ambiguous_input, 3, 4, "date_order"},
                   {.times = true});
  check_read_error(make_file({"24/01/05", "24/01/31"}), {ambiguous_input, 2, 4, "date_order"},
                   {.times = true});
  CHECK(read_times({"01/03/2000"}, {.date_order = DateOrder::day_first}) == Times{march_first});
  CHECK(read_times({"03/01/2000"}, {.date_order = DateOrder::month_first}) == Times{march_first});
  CHECK(read_times({"00/03/01"}, {.date_order = DateOrder::year_first}) == Times{march_first});
}

TEST_CASE("an unreadable time column is ignored unless times are required") {
  for (const std::string time :
       {"2001-02-29", "2000-03-01T25:00", "2000-03-01 00:61:00", "2000-03-01 00:00 XYZ", "10:30",
        "2000-03-01 00:00:0x", "2000-0:-01", "12345678x", "inf", "soon", ""}) {
    const std::string text = make_file({"5", time});
    check_read_error(text, {parse_error, 3, 4, "columns"}, {.times = true});
    const RatingsFile file = test::read_text_file(text);
    CHECK(test::format_entries(file.ratings) == "a/0=1 a/1=1 ");
    CHECK(test::require_value(file.time_error).line() == 3);
  }
}

TEST_CASE("the latest of repeated ratings wins, and row order decides only a tie") {
  CHECK(read_entries("user,item,rating,timestamp\na,x,5,2000-03-01\na,x,1,1999-01-01\n") ==
        "a/x=5@951868800 ");
  CHECK(read_entries("user,item,rating,Datum\na,x,5,1 Mar 2000\na,x,1,1 Jan 1999\n") == "a/x=5@951868800 ");
  CHECK(read_entries("a,x,5,951868800\na,x,1,951868800\n") == "a/x=1@951868800 ");
  CHECK(read_entries("user,item,rating,release_date\na,x,5,2000-03-01\n") == "a/x=5 ");
}

TEST_CASE("an unreadable time column is an error if repeated ratings depend on it") {
  const std::string text = "user,item,rating,date\na,x,5,01/02/2024\na,x,1,02/01/2024\n";
  check_read_error(text, {ambiguous_input, 2, 4, "date_order"});
  check_read_error("user,item,rating,date\na,x,5,2024-01-02\na,x,1,today\n", {parse_error, 3, 4, "columns"});
  check_read_error("user,item,rating,start_date,end_date\na,x,5,1,4\na,x,1,2,3\n",
                   {ambiguous_input, 1, 5, "columns"});
  CHECK(read_entries(text, {.columns = {.time = "none"}}) == "a/x=1 ");
  CHECK(read_entries(text, {.repeats = Repeats::mean}) == "a/x=3 ");
  CHECK(read_entries(text, {.feedback = Feedback::clicks}) == "a/x=6 ");
  CHECK(read_entries("user,item,rating,date\na,x,5,today\na,x,5,yesterday\n") == "a/x=5 ");
}

}  // namespace read_times_test
