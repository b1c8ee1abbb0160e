#include <algorithm>
#include <cmath>
#include <vector>

#include <cfcomm/predict/item_weights/detail/item_regression.hpp>
#include <cfcomm/predict/item_weights/item_weights.hpp>

#include "reference/regression.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace item_weights_test {

using namespace cfcomm;

Graph fit_weights(const Training& training, const ItemWeightOptions& options,
                  const Execution& execution = {.threads = 1}) {
  return detail::regress_items(training, options, execution);
}

TEST_CASE("regress_items gives 3 / (3 + ridge) for two items that three users share") {
  const std::vector<Entry> profile{{0, 1}, {1, 1}};
  const Training training{Profiles(test::matrix(3, {profile, profile, profile}, Feedback::clicks))};
  const Graph weights = fit_weights(training, {.ridge = 2, .dropout = 0});
  REQUIRE(weights.entries() == 2);
  CHECK_THAT(weights[0].find(1).value_or(0), test::near(0.6));
  CHECK_THAT(weights[1].find(0).value_or(0), test::near(0.6));
}

TEST_CASE("regress_items equals the reference ridge regression of each item", "[kernel]") {
  const Index items = GENERATE(1U, 7U, 64U, 65U, 140U);  // around multiples of the tile size
  const Training training{Profiles(test::random_matrix(60, items, 0.2, items))};
  const ItemWeightOptions options{.ridge = 3, .dropout = 0.2, .neighbours = unlimited};
  const Graph weights = fit_weights(training, options);
  for (const Index item : {0U, items / 2, items - 1}) {
    const std::vector<double> expected = reference::regress_item(training, options, item);
    for (Index from = 0; from < items; ++from) {
      CHECK_THAT(weights[from].find(item).value_or(0), test::near(expected[from], 1e-5));
    }
  }
}

TEST_CASE("regress_items is bit-identical at every vector width and thread count", "[kernel][threads]") {
  const Training training{Profiles(test::random_matrix(50, 140, 0.2, 1))};
  const Graph expected = fit_weights(training, {}, {.threads = 1, .vector_bits = 128});
  CHECK(fit_weights(training, {}, {.threads = 2, .vector_bits = 256}) == expected);
  CHECK(fit_weights(training, {}, {.threads = 3, .vector_bits = 512}) == expected);
}

TEST_CASE("regress_items keeps the weights of largest magnitude in each row") {
  const Training training{Profiles(test::random_matrix(40, 30, 0.3, 2))};
  const Graph all = fit_weights(training, {.ridge = 1, .neighbours = unlimited});
  const Graph truncated = fit_weights(training, {.ridge = 1, .neighbours = 8});
  CHECK(std::any_of(truncated.values().begin(), truncated.values().end(),
                    [](float weight) { return weight < 0; }));
  for (Index item = 0; item < 30; ++item) {
    REQUIRE(truncated[item].size() == 8);
    for (const Entry kept : truncated[item]) {
      CHECK(all[item].find(kept.index) == kept.value);
      CHECK(std::count_if(all[item].values.begin(), all[item].values.end(),
                          [&](float weight) { return std::abs(weight) > std::abs(kept.value); }) < 8);
    }
  }
}

TEST_CASE("regress_items gives weights only to the most popular items") {
  const Training training{
      Profiles(test::matrix(4, {{{0, 1}, {1, 1}, {3, 1}}, {{1, 1}, {2, 1}, {3, 1}}}, Feedback::clicks))};
  const Graph weights = fit_weights(training, {.items = 2});
  CHECK(weights.entries() == 2);
  CHECK(weights[1].find(3).has_value());
  CHECK(weights[3].find(1).has_value());
}

TEST_CASE("regress_items throws if the Gram matrix is singular in single precision") {
  const std::vector<std::vector<Entry>> duplicates(100'000, {{0, 1}, {1, 1}});
  const Training training{Profiles(test::matrix(2, duplicates, Feedback::clicks), BiasOptions{.rounds = 0})};
  CHECK(test::capture_error([&] { fit_weights(training, {.ridge = 1e-3, .dropout = 0}); }).option() ==
        "ridge");
}

TEST_CASE("ItemWeights reports the option that is out of range") {
  const Training training{Profiles(test::random_matrix(5, 5, 0.5, 1))};
  const auto get_invalid_option = [&](const ItemWeightOptions& options) {
    return test::capture_error([&] { ItemWeights{options}.fit_term(training); }).option();
  };
  CHECK(get_invalid_option({.ridge = -1}) == "ridge");
  CHECK(get_invalid_option({.dropout = 1}) == "dropout");
  CHECK(get_invalid_option({.items = 0}) == "items");
  CHECK(get_invalid_option({.neighbours = 0}) == "neighbours");
}

}  // namespace item_weights_test
