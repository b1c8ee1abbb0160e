#include <cstddef>
#include <cstdint>
#include <iterator>
#include <string>
#include <tuple>
#include <utility>
#include <vector>

#include <cfcomm/evaluate/compare.hpp>
#include <cfcomm/model/blend.hpp>

#include "support/test.hpp"

namespace test_set_test {

using namespace cfcomm;
using Rows = std::vector<std::tuple<std::string, std::string, float>>;

/// Ratings of 1 to 5 by the users "1" to "30" for the items "i0" to "i3".
Rows make_training_rows() {
  Rows rows;
  for (int user = 1; user <= 30; ++user) {
    for (int item = 0; item < 4; ++item) {
      rows.emplace_back(std::to_string(user), fmt::format("i{}", item),
                        static_cast<float>(1 + (user + item) % 5));
    }
  }
  rows.emplace_back("other", "held out", 5);
  return rows;
}

/// One test row per user for the item "held out", with the value `get_value(user)`.
template <class GetValue>
Rows make_test_rows(GetValue get_value) {
  Rows rows;
  for (int user = 1; user <= 30; ++user) rows.emplace_back(std::to_string(user), "held out", get_value(user));
  return rows;
}

/// Evaluates `rows` as a container, and checks that `Ratings` and a matrix give the same result.
template <class Container>
Metrics evaluate_in_every_form(const Model<std::string, std::string>& model, const Container& rows) {
  Metrics metrics = evaluate(model, rows);
  const auto ratings = make_ratings(rows);
  for (const Metrics& other :
       {evaluate(model, ratings), evaluate(model.engine(), align(ratings, model.users(), model.items()))}) {
    CHECK(other.rows() == metrics.rows());
    CHECK(other.basis() == metrics.basis());
  }
  return metrics;
}

/// A range whose iterators share one position, as those of a stream do.
struct SinglePassRows {
  struct Iterator {
    using value_type = Rows::value_type;
    using difference_type = std::ptrdiff_t;
    SinglePassRows* range;

    const value_type& operator*() const { return range->rows[range->position]; }
    Iterator& operator++() {
      ++range->position;
      return *this;
    }
    void operator++(int) { ++*this; }
    bool operator==(std::default_sentinel_t) const { return range->position == range->rows.size(); }
  };

  Iterator begin() { return {this}; }
  static std::default_sentinel_t end() { return {}; }

  Rows rows;
  std::size_t position = 0;
};

TEST_CASE("the unrated marker of the model applies to the test set") {
  const auto model =
      Blend().fit(make_ratings(Rows{{"a", "x", 3}, {"a", "y", 3}, {"b", "z", 3}}, {.unrated = 0}));
  const Metrics metrics = evaluate_in_every_form(model, Rows{{"a", "z", 0}, {"b", "y", 4}});
  CHECK(metrics.test_ratings == 1);
  CHECK(metrics.rmse == 1.0);
}

TEST_CASE("test ratings that look like counts remain ratings") {
  const Rows rows = make_test_rows([](int) { return 1.0F; });
  REQUIRE(make_ratings(rows).matrix().feedback() == Feedback::clicks);
  const Metrics metrics = evaluate_in_every_form(Blend().fit(make_training_rows()), rows);
  CHECK(metrics.test_ratings == 30);
  CHECK(metrics.ranked_users == 0);
}

TEST_CASE("test counts that look like ratings remain counts") {
  const auto model = Blend().fit(make_ratings(make_training_rows(), {.feedback = Feedback::clicks}));
  const Metrics metrics = evaluate_in_every_form(
      model, make_test_rows([](int user) { return static_cast<float>(1 + user % 5); }));
  CHECK_FALSE(metrics.rmse);
  CHECK(metrics.ranked_users == 30);
}

TEST_CASE("test pairs without values are relevant, and are not ratings") {
  const std::vector<std::pair<std::string, std::string>> pairs{{"1", "held out"}, {"2", "held out"}};
  const Metrics metrics = evaluate_in_every_form(Blend().fit(make_training_rows()), pairs);
  CHECK_FALSE(metrics.rmse);
  CHECK(metrics.ranked_users == 2);
  CHECK(metrics.recall == 1);
}

TEST_CASE("an outlier in the test set is unrated, and a test set on another scale is an error") {
  const auto model = Blend().fit(make_training_rows());
  const Rows with_outlier = make_test_rows([](int user) { return user == 7 ? 55.0F : 4.0F; });
  CHECK(evaluate_in_every_form(model, with_outlier).test_ratings == 29);

  const Rows percentages = make_test_rows([](int user) { return static_cast<float>(40 + 2 * user); });
  CHECK(test::capture_error([&] { return evaluate(model, percentages); }).code() == ErrorCode::invalid_input);
}

TEST_CASE("evaluate and compare reject test ids that are other spellings of known ones") {
  const auto model = Blend().fit(make_training_rows());
  // Each has a known user and a known item, so only the spelling check can reject it.
  const Rows rows = GENERATE(Rows{{"1.0", "held out", 4}, {"2", "held out", 4}},
                             Rows{{"1", "I0", 4}, {"1", "I1", 4}, {"2", "held out", 4}});
  CHECK(test::capture_error([&] { return evaluate(model, rows); }).code() == ErrorCode::id_mismatch);
  CHECK(test::capture_error([&] { return compare(model, model, make_ratings(rows)); }).code() ==
        ErrorCode::id_mismatch);
}

TEST_CASE("a test container of wider ids is converted, and an id that does not fit is an error") {
  const auto model = Blend().fit(std::vector<std::tuple<int, int, float>>{{7, 1, 3}, {8, 2, 3}});
  using WideRows = std::vector<std::tuple<std::int64_t, std::int64_t, float>>;
  CHECK(evaluate(model, WideRows{{7, 2, 5}}).rmse == 2.0);
  const WideRows out_of_range{{8, 1, 3}, {(std::int64_t{1} << 32) + 7, 2, 5}};
  CHECK(test::capture_error([&] { return evaluate(model, out_of_range); }).code() == ErrorCode::id_mismatch);
}

TEST_CASE("evaluate and compare read a single-pass range once") {
  const auto model = Blend().fit(make_training_rows());
  const Rows rows = make_test_rows([](int user) { return static_cast<float>(1 + user % 5); });
  CHECK(evaluate(model, SinglePassRows{rows}).test_ratings == rows.size());
  CHECK(compare(model, model, SinglePassRows{rows}, {}, {.resamples = 100}).rows() ==
        compare(model, model, make_ratings(rows), {}, {.resamples = 100}).rows());
}

}  // namespace test_set_test
