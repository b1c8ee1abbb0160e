#include <cmath>
#include <cstddef>
#include <initializer_list>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/data/convert.hpp>
#include <cfcomm/data/describe.hpp>
#include <cfcomm/data/profiles.hpp>

#include "data/format_events.hpp"
#include "support/test.hpp"

namespace value_domain_test {

using namespace cfcomm;
using test::capture_error;
using test::format_events;
using Floats = std::vector<float>;
using Rows = std::vector<std::tuple<int, int, float>>;
using Frequencies = std::initializer_list<std::pair<float, std::size_t>>;

/// `values`, followed by each value of `frequencies` as often as given.
Floats repeat_values(Frequencies frequencies, Floats values = {}) {
  for (const auto& [value, count] : frequencies) values.insert(values.end(), count, value);
  return values;
}

/// 400 values of `quantile(p)`, at evenly spaced p in (0, 1).
Floats sample_quantiles(double (*quantile)(double)) {
  Floats values;
  for (int i = 0; i < 400; ++i) values.push_back(static_cast<float>(quantile((i + 0.5) / 400)));
  return values;
}

Floats make_stars() { return repeat_values({{1, 15}, {2, 35}, {3, 80}, {4, 105}, {5, 65}}); }
Floats make_ten_points() {
  return sample_quantiles([](double p) { return std::ceil(10 * std::cbrt(p)); });
}
Floats make_percentages() {
  return sample_quantiles([](double p) { return std::floor(101 * p); });
}
Floats make_signed_ratings() {
  return sample_quantiles([](double p) { return std::round(2000 * p) / 100 - 10; });
}

Ratings<int, int> read_values(const Floats& values, const RatingsOptions& options = {}) {
  Rows rows;
  for (const float value : values) rows.emplace_back(rows.size() / 7, rows.size() % 7, value);
  return make_ratings(rows, options);
}

ValueDomain infer_domain(const Floats& values, const RatingsOptions& options = {}) {
  return read_values(values, options).matrix().domain();
}

TEST_CASE("values on a usual scale are ratings, and none is an outlier") {
  const std::vector<Floats> cases{
      make_stars(),
      make_ten_points(),
      make_percentages(),
      make_signed_ratings(),
      repeat_values({{1, 60}, {2, 25}, {3, 40}, {4, 90}, {5, 900}}),      // J-shaped
      repeat_values({{1, 550}, {2, 60}, {3, 40}, {4, 60}, {5, 290}}),     // polarised
      repeat_values({{1, 300}, {2, 250}, {3, 200}, {4, 150}, {5, 100}}),  // critical
      repeat_values({{1, 1}, {4, 300}, {5, 700}}),                        // a rare low rating
      repeat_values({{0, 1}, {6, 1}}, make_stars()),                      // adjacent to the scale
      repeat_values({{0, 3}}, make_ten_points()),                         // 0 to 10
      repeat_values({{1, 1}, {4, 250}, {5, 250}, {6, 250}, {7, 250}, {8, 1}, {9, 1}, {10, 1}}),
      repeat_values({{0, 900}, {1, 100}}),  // thumbs
      repeat_values({{-1, 100}, {1, 900}}),
      repeat_values({{-1, 100}, {0, 300}, {1, 600}}),
      repeat_values({{-2, 20}, {-1, 60}, {0, 100}, {1, 500}, {2, 200}}),
      repeat_values({{1, 200}, {2, 250}}),
      repeat_values({{0, 90}, {25, 100}, {50, 120}, {75, 150}, {100, 80}}),
      repeat_values({{2, 30}, {4, 60}, {6, 100}, {8, 120}, {10, 90}}),
      repeat_values({{5, 100}}),
      sample_quantiles([](double p) { return p * p * p; }),  // fractions
      sample_quantiles([](double p) { return 100 * p; }),
      sample_quantiles([](double p) { return std::ceil(20 * p); }),
      {1, 1, 1, 2},  // too few to classify
      {1, 1, 1, 1, 1, 2, 1, 1, 5},
      {4, 55}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(i);
    CHECK(infer_domain(cases[i]) == ValueDomain{.scale = Scale::from_values(cases[i])});
  }
}

TEST_CASE("quantities, play counts, durations and prices are implicit feedback") {
  const std::vector<Floats> cases{
      repeat_values({{1, 285}, {2, 14}}),
      repeat_values({{1, 100}}),
      repeat_values({{1, 700}, {2, 200}, {3, 60}, {4, 25}, {5, 15}}),
      repeat_values({{1, 500}, {2, 200}, {3, 60}, {6, 40}, {12, 30}, {24, 5}, {99, 3}}),
      repeat_values({{1, 900}, {3, 70}, {10, 25}}),  // event weights
      repeat_values({{0, 600}, {1, 250}, {2, 90}, {3, 40}, {4, 15}, {7, 5}}),
      sample_quantiles([](double p) { return std::floor(1 / p); }),
      sample_quantiles([](double p) { return -3 * std::log(p); }),           // hours
      sample_quantiles([](double p) { return std::floor(60 * p) + 0.99; }),  // prices
      {13883, 250, 41, 7, 1200, 96}};
  for (std::size_t i = 0; i < cases.size(); ++i) {
    CAPTURE(i);
    CHECK(infer_domain(cases[i]) == infer_domain(cases[i], {.feedback = Feedback::clicks}));
    CHECK(format_events(read_values(cases[i])) ==
          format_events(read_values(cases[i], {.feedback = Feedback::clicks})));
  }
}

TEST_CASE("quantities with returns are implicit feedback") {
  Rows rows{{0, 0, -1}, {1, 0, -1}, {2, 0, -2}, {500, 0, -1}};
  for (int user = 0; user < 200; ++user) rows.emplace_back(user, 0, user < 20 ? 2 + user % 3 : 1);
  const auto ratings = make_ratings(rows);
  CHECK(ratings.matrix().domain() == ValueDomain{Feedback::clicks, {0, 4, 1}});
  CHECK(ratings.find(2, 0) == 2.0F);
  CHECK(ratings.find(500, 0) == 0.0F);
}

TEST_CASE("ambiguous values can be inspected, but fitted only with the option that the error names") {
  const std::vector<std::pair<Floats, std::string>> cases{
      {repeat_values({{1, 400}, {2, 250}, {3, 170}, {4, 110}, {5, 70}}), "feedback"},
      {repeat_values({{1, 600}, {2, 200}, {3, 100}, {4, 60}, {5, 40}}), "feedback"},
      {repeat_values({{1, 600}, {2, 200}, {3, 200}}), "feedback"},
      {sample_quantiles([](double p) { return std::ceil(40 * p); }), "feedback"},
      {sample_quantiles([](double p) { return std::round(100 + 9873 * p) / 100; }), "feedback"},
      {repeat_values({{0, 650}}, make_ten_points()), "unrated"},
      {repeat_values({{0, 100}}, make_stars()), "unrated"},
      {repeat_values({{10, 20}}, make_stars()), "unrated"},
      {repeat_values({{-2, 20}}, make_stars()), "unrated"}};
  for (const auto& [values, option] : cases) {
    CAPTURE(values.back());
    const RatingMatrix matrix = read_values(values).matrix();
    CHECK(statistics(matrix).unrated == 0);
    const Error error = capture_error([&] { return Profiles(matrix); });
    CHECK(error.code() == ErrorCode::ambiguous_input);
    CHECK(error.option() == option);
    const RatingsOptions resolved =
        option == "feedback" ? RatingsOptions{Feedback::clicks} : RatingsOptions{.unrated = values.back()};
    CHECK(infer_domain(values, resolved).ambiguity == Ambiguity::none);
    CHECK(infer_domain(values, {.scale = Scale::from_values(values)}).ambiguity == Ambiguity::none);
  }
}

TEST_CASE("times, dates and years are rejected as values") {
  for (const Floats& values : {Floats{1.7e9F, 1.6e9F}, {20'240'100.0F, 20'231'224.0F}, {1994, 2003, 1977}}) {
    CHECK(capture_error([&] { return infer_domain(values); }).code() == ErrorCode::ambiguous_input);
    CHECK(infer_domain(values, {.feedback = Feedback::clicks}).feedback == Feedback::clicks);
  }
}

TEST_CASE("an outlier is seen but unrated, and is counted") {
  const auto check_outlier = [](const Floats& inliers, float outlier) {
    CAPTURE(outlier);
    const auto ratings = read_values(repeat_values({{outlier, 1}}, inliers));
    CHECK(ratings.matrix().domain() == infer_domain(inliers));
    CHECK(format_events(ratings) ==
          format_events(read_values(repeat_values({{unrated, 1}}, inliers), {.unrated = unrated})));
    CHECK(stray_ratings(ratings.matrix()) == 1);
  };
  for (const float outlier : {7.0F, 7.3F, 10.0F, 55.0F, -3.0F, -99.0F, 8.8e8F})
    check_outlier(make_stars(), outlier);
  check_outlier({1, 2, 3, 3, 4, 4, 4, 5, 5, 3, 2, 4}, 44);
  check_outlier(make_ten_points(), 77);
  check_outlier(make_percentages(), 850);
  check_outlier(make_signed_ratings(), -50);
  check_outlier(repeat_values({{0, 100}, {1, 100}}), 5);

  const RatingMatrix matrix(
      read_values(repeat_values({{55, 1}}, make_stars()), {.scale = Scale{1, 55}}).matrix().seen(Side::user));
  CHECK(matrix.domain() == infer_domain(make_stars()));
  CHECK(matrix.outlier_count() == 1);
}

TEST_CASE("a recurring no-answer code becomes the unrated marker") {
  const auto check_code = [](const Floats& inliers, float code, std::size_t count) {
    CAPTURE(code, count);
    const Floats values = repeat_values({{code, count}}, inliers);
    CHECK(infer_domain(values) == infer_domain(values, {.unrated = code}));
    CHECK(format_events(read_values(values)) == format_events(read_values(values, {.unrated = code})));
    CHECK(stray_ratings(read_values(values).matrix()) == 0);
  };
  for (const std::size_t count : {12U, 450U}) {
    for (const float code : {-1.0F, 9.0F, 99.0F, 999.0F, -999.0F}) check_code(make_stars(), code, count);
    for (const float code : {-1.0F, 99.0F}) check_code(make_ten_points(), code, count);
    for (const float code : {-1.0F, 999.0F}) check_code(make_percentages(), code, count);
    check_code(make_signed_ratings(), 99, count);
  }
  const RatingMatrix two_codes =
      read_values(repeat_values({{98, 10}, {99, 20}, {55, 1}}, make_stars())).matrix();
  CHECK(two_codes.domain() == ValueDomain{.scale = {1, 5, 1}, .unrated_marker = 99});
  CHECK(two_codes.outlier_count() == 11);
}

TEST_CASE("the gain of ratings of only 4 and 5 starts at 1, unless their scale is declared") {
  CHECK_THAT(infer_domain({4, 5}).get_gain()(4), test::near(std::sqrt(0.55 / 0.8)));
  CHECK(infer_domain({4, 5}, {.scale = Scale{4, 5}}).get_gain()(4) == 0);
}

TEST_CASE("convert_values discards what was inferred from the later rows alone") {
  const RatingMatrix stars = read_values(make_stars(), {.unrated = 0}).matrix();
  const RatingMatrix counts = read_values({1, 2, 80}, {.feedback = Feedback::clicks}).matrix();

  const auto few = make_ratings(Rows{{1, 1, 4}, {1, 1, 0}, {2, 1, 0}, {3, 1, 2}, {3, 1, 3}});
  CHECK(format_events(convert_values(few, stars)) == "1/1=4 2/1=nan 3/1=3");
  CHECK(convert_values(few.matrix(), stars).domain() == stars.domain());
  CHECK(format_events(convert_values(few, counts)) == "1/1=4 2/1=0 3/1=5");

  Rows mostly_ones{{0, 0, 2}};
  for (int user = 0; user < 100; ++user) mostly_ones.emplace_back(user, 0, 1);
  REQUIRE(make_ratings(mostly_ones).find(0, 0) == 3.0F);
  CHECK(convert_values(make_ratings(mostly_ones), stars).find(0, 0) == 1.0F);

  const Floats with_outlier = repeat_values({{55, 1}}, make_stars());
  CHECK(convert_values(read_values(with_outlier).matrix(), counts).range().high == 55);
  CHECK(convert_values(read_values(with_outlier).matrix(), stars).outlier_count() == 1);

  const RatingMatrix with_zeros = read_values(repeat_values({{0, 500}}, make_stars())).matrix();
  CHECK(statistics(convert_values(with_zeros, stars)).unrated == 500);
  const RatingMatrix unmarked = read_values(make_stars()).matrix();
  CHECK(capture_error([&] { return convert_values(with_zeros, unmarked); }).option() == "unrated");
}

TEST_CASE("convert_values turns known clicks into unrated entries for a model of ratings") {
  const RatingMatrix stars = read_values(make_stars()).matrix();
  CHECK(format_events(convert_values(make_ratings(std::vector<std::pair<int, int>>{{1, 2}, {1, 2}}),
                                     stars)) == "1/2=nan");
  CHECK(format_events(convert_values(read_values({3}, {.feedback = Feedback::clicks}), stars)) == "0/0=nan");
}

TEST_CASE("convert_values rejects rows on another scale") {
  const RatingMatrix inferred = read_values(make_stars()).matrix();
  CHECK(convert_values(read_values({0.5F}), inferred).find(0, 0) == 0.5F);
  for (const Floats& values : {Floats{10}, {99}, {-1}, make_ten_points(), make_percentages()})
    CHECK_THROWS_WITH(convert_values(read_values(values), inferred), test::contains_text("far outside"));
  const auto fractions = read_values(repeat_values({{0.4F, 10}, {0.8F, 10}, {1, 10}}));
  CHECK(capture_error([&] { return convert_values(fractions, inferred); }).code() ==
        ErrorCode::invalid_input);
  const RatingMatrix positive = read_values(repeat_values({{4, 60}, {5, 60}})).matrix();
  CHECK(convert_values(read_values(repeat_values({{1, 10}, {2, 10}, {3, 10}})), positive).size() == 30);
  const RatingMatrix declared = read_values(make_stars(), {.scale = Scale{1, 5}}).matrix();
  CHECK_THROWS_WITH(convert_values(read_values(repeat_values({{55, 1}}, make_stars())), declared),
                    test::contains_text("outside the scale 1 to 5"));
}

}  // namespace value_domain_test
