#include <cmath>
#include <cstddef>
#include <cstdint>
#include <sstream>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/read.hpp>
#include <cfcomm/model/update.hpp>
#include <cfcomm/presets/pipelines.hpp>

#include "support/test.hpp"

namespace input_equivalence_test {

using namespace cfcomm;
using detail::Random;
using TextRatings = Ratings<std::string, std::string>;
using TextModel = Model<std::string, std::string>;

struct InputRow {
  std::string user;
  std::string item;
  float value;
  double time;
};
using InputRows = std::vector<InputRow>;

enum class Kind : std::uint8_t { stars, outlier, code, percentages, thumbs, quantities, returns, hours };

float draw_value(Kind kind, std::size_t row, Random& random) {
  const auto stars = static_cast<float>(std::ceil(5 * std::sqrt(1 - random.draw_uniform())));
  const auto quantity = static_cast<float>(std::floor(std::pow(1 - random.draw_uniform(), -0.6)));
  switch (kind) {
    case Kind::stars:
      return stars;
    case Kind::outlier:
      return row == 20 || row == 330 ? 55 : stars;
    case Kind::code:
      return row % 20 == 0 ? 99 : stars;
    case Kind::percentages:
      return static_cast<float>(random.draw_below(101));
    case Kind::thumbs:
      return random.draw_below(4) == 0 ? -1 : 1;
    case Kind::quantities:
    case Kind::returns:
      return quantity;
    case Kind::hours:
      break;
  }
  return static_cast<float>(std::ceil(std::pow(1 - random.draw_uniform(), -0.9)) /
                            4);  // quarters sum exactly
}

/// 360 rows among 20 users and 40 items, so that about a fifth are repeats.
InputRows generate_rows(Kind kind, Random& random) {
  InputRows rows;
  for (std::size_t row = 0; row < 360; ++row) {
    rows.push_back({fmt::format("u{}", random.draw_below(20)), fmt::format("i{}", random.draw_below(40)),
                    draw_value(kind, row, random),
                    1.7e9 + random.draw_below(1'000'000) * 1000.0 + static_cast<double>(row)});
    if (kind == Kind::returns && row % 15 == 14)
      rows.back() = {rows[row - 9].user, rows[row - 9].item, -1, rows.back().time};
  }
  return rows;
}

TextRatings read_container(const InputRows& rows, bool has_times) {
  return has_times ? make_ratings(rows, &InputRow::user, &InputRow::item, &InputRow::value, &InputRow::time)
                   : make_ratings(rows, &InputRow::user, &InputRow::item, &InputRow::value);
}

TextRatings read_file(const InputRows& rows, bool has_times) {
  std::string text = has_times ? "user,item,value,timestamp\n" : "user,item,value\n";
  for (const auto& [user, item, value, time] : rows)
    text += fmt::format("{},{},{}{}\n", user, item, value, has_times ? fmt::format(",{}", time) : "");
  std::istringstream stream(text);
  return read_ratings({stream, "rows.csv"}, {.times = has_times}, {.threads = 1});
}

/// The entries, and a sample of predictions and lists.
std::string format_model(const TextModel& model) {
  std::string text;
  for (Index user = 0; user < model.users().size(); ++user) {
    for (const auto [item, value] : model.engine().ratings().seen(Side::user)[user])
      text += fmt::format("{}={} ", item, value);
    text += fmt::format("{:.4f} ", model.predict(model.users()[user], model.items()[user]).rating);
    for (const auto& pick : model.recommend(model.users()[user], {.count = 3})) text += pick.item;
  }
  return text;
}

TEST_CASE("a container, a file and an update of the same rows give the same domain and model") {
  const Kind kind = GENERATE(Kind::stars, Kind::outlier, Kind::code, Kind::percentages, Kind::thumbs,
                             Kind::quantities, Kind::returns, Kind::hours);
  const std::uint64_t seed = GENERATE(1U, 2U, 3U, 4U);
  const bool has_times = seed % 2 == 0;
  CAPTURE(kind, seed);
  Random random(seed);
  InputRows rows = generate_rows(kind, random);
  const Execution serial{.threads = 1};
  const Pipeline pipeline = presets::textbook();

  const TextModel expected = pipeline.fit(read_container(rows, has_times), serial);
  const ValueDomain& domain = expected.engine().ratings().domain();
  CHECK((domain.feedback == Feedback::clicks) == (kind >= Kind::quantities));
  const auto check_model = [&](const TextModel& model) {
    CHECK(model.engine().ratings().domain() == domain);
    CHECK(format_model(model) == format_model(expected));
  };
  check_model(pipeline.fit(read_file(rows, has_times), serial));

  // A batch of 8 rows is too small to show its domain; one of 120 shows it.
  const auto middle = rows.end() - (seed <= 2 ? 8 : 120);
  const TextModel earlier = pipeline.fit(read_container({rows.begin(), middle}, has_times), serial);
  check_model(update(earlier, {.add = read_container({middle, rows.end()}, has_times)}, serial));
  check_model(update(earlier, {.add = read_file({middle, rows.end()}, has_times)}, serial));

  if (has_times || domain.feedback == Feedback::clicks) {
    random.shuffle(rows);
    check_model(pipeline.fit(read_container(rows, has_times), serial));
  }
}

TEST_CASE("a column name settles the feedback of a few values, but does not make counts ratings") {
  const auto read_domain = [](const std::string& name, const std::vector<int>& values) {
    std::string text = "user,item," + name + "\n";
    for (std::size_t i = 0; i < values.size(); ++i)
      text += fmt::format("u{},i{},{}\n", i / 7, i % 7, values[i]);
    std::istringstream stream(text);
    return read_ratings({stream, "rows.csv"}, {.columns = {.rating = 3}}).matrix().domain();
  };
  for (const std::string name : {"Quantity", "play_count", "hours watched", "unit_price"})
    CHECK(read_domain(name, {3, 5, 4}).feedback == Feedback::clicks);
  for (const std::string name : {"rating", "Stars", "review_score", "value"})
    CHECK(read_domain(name, {3, 5, 4}).feedback == Feedback::ratings);

  std::vector<int> quantities;
  std::vector<int> ids;
  for (int i = 1; i <= 200; ++i) {
    quantities.push_back(1 + 40 / i);
    ids.push_back(5000 + 7 * (i % 90));
  }
  CHECK(read_domain("rating", quantities).feedback == Feedback::clicks);
  CHECK(test::capture_error([&] { return read_domain("value", ids); }).option() == "columns");
}

}  // namespace input_equivalence_test
