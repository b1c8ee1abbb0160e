#include <array>
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/write.hpp>

#include "data/text.hpp"

namespace round_trip_test {

using namespace cfcomm;
using detail::Random;
using test::format_entries;
using Rows = std::vector<std::tuple<std::string, std::string, float, double>>;

template <class T>
T choose(Random& random, const std::vector<T>& choices) {
  return choices[random.draw_below(choices.size())];
}

Rows make_random_rows(Random& random, std::size_t count) {
  const std::vector<std::string> parts{"0",  "7",  "42", "a",  "Z",    "\xC3\xA9", ",",    ";",  "|",
                                       "\"", "\\", "'",  "\n", "\r\n", "a b",      "1\t2", "::", "#"};
  const auto part_count = choose<std::size_t>(random, {3, 6, parts.size()});
  const auto make_id = [&] {
    std::string text;
    for (std::size_t remaining = 1 + random.draw_below(5U); remaining > 0; --remaining)
      text += parts[random.draw_below(part_count)];
    return text;
  };
  Rows rows;
  while (rows.size() < count) {
    // Braces fix the order of the random draws.
    const Rows::value_type row{make_id(), make_id(), static_cast<float>(random.draw_below(41) - 20) / 4,
                               1e9 + random.draw_below(8000) / 8.0};
    rows.push_back(row);
  }
  return rows;
}

/// A random text dialect, with a writer that is independent of the library.
class Dialect {
 public:
  explicit Dialect(Random& random)
      : separator_(choose<std::string>(random, {",", "\t", ";", "|", "::", " "})),
        line_end_(choose<std::string>(random, {"\n", "\r\n", "\r"})),
        padding_(choose<std::string>(random, {"", "", " "})),
        always_quote_(random.draw_below(4) == 0),
        decimal_comma_(random.draw_below(2) == 0),
        header_(random.draw_below(2) == 0) {
    if (header_) order_.push_back(4);
    if (header_) random.shuffle(order_);
  }

  std::string format_rows(const Rows& rows, Random& random) const {
    auto text = choose<std::string>(random, {"", "\xEF\xBB\xBF"});
    if (header_)
      text += choose<std::string>(random, {"", "Spring ratings" + line_end_}) +
              format_line({"User-ID", "movieId", "RATING", "timestamp", "remark"});
    for (const auto& [user, item, value, time] : rows) {
      std::string number = fmt::to_string(value);
      if (decimal_comma_ && number.contains('.')) number[number.find('.')] = ',';
      text += format_line({user, item, number, fmt::to_string(time), "fine"});
      if (random.draw_below(10) == 0)
        text += choose<std::string>(random, {"", separator_ + separator_}) + line_end_;
    }
    return random.draw_below(2) == 0 ? text : text.substr(0, text.size() - line_end_.size());
  }

 private:
  std::string format_line(const std::array<std::string, 5>& fields) const {
    std::string text;
    for (const std::size_t column : order_) {
      const std::string& field = fields[column];
      const std::string quote =
          always_quote_ || field == "#" || field.find_first_of(separator_ + "\"\r\n\t") != std::string::npos
              ? "\""
              : "";
      text += (text.empty() ? "" : separator_) + padding_ + quote;
      for (const char c : field) text.append(c == '"' ? 2 : 1, c);
      text += quote + padding_;
    }
    return text + line_end_;
  }

  std::string separator_;
  std::string line_end_;
  std::string padding_;
  bool always_quote_;
  bool decimal_comma_;
  bool header_;
  std::vector<std::size_t> order_{0, 1, 2, 3};
};

template <class Source>
std::string write_text(const Source& ratings, const WriteOptions& options = {}) {
  std::ostringstream text;
  write_ratings(text, ratings, options);
  return text.str();
}

TEST_CASE("ratings in any dialect are read without options", "[threads]") {
  for (std::uint64_t seed = 0; seed < 300; ++seed) {
    Random random(seed);
    const Rows rows =
        make_random_rows(random, seed % 50 == 0 ? 8000 : 3 + random.draw_below(20U));  // some span blocks
    const std::string text = Dialect(random).format_rows(rows, random);
    CAPTURE(seed, text.substr(0, 300));
    REQUIRE((format_entries(test::read_text(text, {}, 2)) == format_entries(make_ratings(rows))));
  }
}

TEST_CASE("written ratings are read back bit for bit") {
  for (std::uint64_t seed = 0; seed < 80; ++seed) {
    Random random(seed);
    Rows rows = make_random_rows(random, 10);
    for (auto& [user, item, value, time] : rows) {
      value = choose<float>(random, {unrated, 1.234F, static_cast<float>(random.draw_normal())});
      time = choose<double>(random, {time, random.draw_normal(), 1e17 * random.draw_normal()});
    }
    const auto ratings = make_ratings(rows, {.unrated = unrated});
    const std::string text = write_text(ratings, {.separator = choose<char>(random, {'\t', ',', ';', '|'})});
    REQUIRE(test::read_entries(text, {.unrated = unrated}) == format_entries(ratings));
  }
}

TEST_CASE("write_ratings writes every event, with its exact time") {
  const Rows rows{
      {"a", "x", 2, 1'700'000'000.7}, {"a", "x", 3, 1'700'000'000.1}, {"a", "x", -1, 1'800'000'000}};
  const std::string text = write_text(make_ratings(rows, {.feedback = Feedback::clicks}), {.separator = ','});
  CHECK(text == "user,item,count,time\na,x,3,1700000000.1\na,x,2,1700000000.7\na,x,-1,1800000000\n");
  CHECK(write_text(test::read_text(text), {.separator = ','}) == text);
}

TEST_CASE("write_ratings writes one row per entry without times, and an outlier with its input value") {
  CHECK(write_text(test::read_text("a,x,1\na,x,4\n"), {.header = false}) == "a\tx\t4\n");
  CHECK(write_text(test::read_text("a,x\na,x\n")) == "user\titem\tcount\na\tx\t2\n");
  std::string text = "z,0,55\n";
  for (int i = 0; i < 300; ++i) text += fmt::format("{},{},{}\n", i / 10, i % 17, 1 + i % 5);
  const auto ratings = test::read_text(text);
  REQUIRE(ratings.matrix().outlier_count() == 1);
  CHECK(test::read_entries(write_text(ratings)) == format_entries(ratings));
}

TEST_CASE("a written fraction is never read as thousands") {
  const auto counts = make_ratings(Rows{{"a", "x", 4.296F, 0}}, {.feedback = Feedback::clicks});
  const auto with_large_value = make_ratings(Rows{{"a", "x", 4.296F, 0}, {"a", "y", 228.0F, 0}});
  for (const auto& ratings : {counts, with_large_value}) {
    CHECK(test::read_entries(write_text(ratings)) == format_entries(ratings));
  }
}

TEST_CASE("quoted_field quotes only where necessary") {
  CHECK(quoted_field("Alien, The") == "Alien, The");
  CHECK(quoted_field("a\t\"b\"") == "\"a\t\"\"b\"\"\"");
}

TEST_CASE("write_ratings rejects an id that cannot be read back, a bad separator and a failed stream") {
  const auto ratings = make_ratings(Rows{{"a", "x", 1.0F, 0}});
  CHECK(test::capture_error([] { return write_text(make_ratings(Rows{{" a", "x", 1.0F, 0}})); }).code() ==
        ErrorCode::invalid_input);
  CHECK(test::capture_error([&] { return write_text(ratings, {.separator = ' '}); }).option() == "separator");
  std::ostream failed(nullptr);
  CHECK(test::capture_error([&] { write_ratings(failed, ratings); }).code() == ErrorCode::io_error);
}

}  // namespace round_trip_test
