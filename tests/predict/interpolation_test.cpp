#include <cmath>
#include <vector>

#include <cfcomm/model/rating.hpp>
#include <cfcomm/predict/detail/target_grouped_term.hpp>
#include <cfcomm/predict/interpolation/detail/profile_kernel.hpp>
#include <cfcomm/predict/interpolation/interpolation.hpp>

#include "reference/regression.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace interpolation_test {

using namespace cfcomm;

Prediction estimate_rating(const Term& term, const Profile& node, const Profile& target) {
  Workspace workspace;
  Prediction estimate;
  dynamic_cast<const RatingTerm&>(term).estimate_ratings(node, {&target, 1}, {&estimate, 1}, workspace,
                                                         nullptr);
  return estimate;
}

/// The estimate minus the baseline.
double compute_correction(const Term& term, const Profiles& profiles, const Profile& node,
                          const Profile& target) {
  return estimate_rating(term, node, target).rating - profiles.mean() - node.summary.bias -
         target.summary.bias;
}

TEST_CASE("Interpolation converges to kernel ridge regression for training and fold-in profiles",
          "[kernel]") {
  const Side side = GENERATE(Side::user, Side::item);
  const double density = GENERATE(0.06, 0.5);
  const Training training{Profiles(test::random_matrix(25, 30, density, 3))};
  const Profiles& profiles = training.profiles();
  const InterpolationOptions options{
      .ridge = 0.7, .passes = 60, .kernel = {.residual_share = 0.6, .shrinkage = 2}};
  const auto term = Interpolation{side, options}.fit_term(training, {.threads = 1});

  const OwnedRow visitor{{1, 4, 5, 9, 20}, {5, 1, 4, 2, 5}};
  const auto sample_profiles = [&](Side row_side) {
    std::vector<Profile> sample{profiles.make_fold_in_profile(row_side, visitor.view(), visitor.view()),
                                profiles.get_profile(row_side, no_index)};
    for (Index index = 0; index < 25; index += 3) sample.push_back(profiles.get_profile(row_side, index));
    return sample;
  };
  for (const Profile& node : sample_profiles(side)) {
    for (const Profile& target : sample_profiles(other(side))) {
      CHECK_THAT(compute_correction(*term, profiles, node, target),
                 test::near(reference::compute_interpolation(profiles, side, options, node, target), 1e-5));
    }
  }
}

TEST_CASE("estimate_target_ratings is bit-identical to estimate_ratings", "[kernel]") {
  const Side side = GENERATE(Side::user, Side::item);
  const Training training{Profiles(test::random_matrix(30, 30, GENERATE(0.06, 0.5), 3))};
  const Profiles& profiles = training.profiles();
  const auto term =
      Interpolation{side, {.kernel = {.max_profile = GENERATE(4U, unlimited)}}}.fit_term(training);
  std::vector<Profile> nodes{profiles.get_profile(side, no_index), profiles.get_profile(side, 7)};
  for (Index index = 0; index < 30; ++index) nodes.push_back(profiles.get_profile(side, index));

  Workspace workspace;
  std::vector<Prediction> estimates(nodes.size());
  for (const Index index : {0U, 7U, no_index, 29U}) {
    const Profile target = profiles.get_profile(other(side), index);
    dynamic_cast<const detail::TargetGroupedTerm&>(*term).estimate_target_ratings(target, nodes, estimates,
                                                                                  workspace);
    for (std::size_t i = 0; i < nodes.size(); ++i)
      CHECK(estimates[i] == estimate_rating(*term, nodes[i], target));
  }
}

TEST_CASE("estimate_target_ratings splits nodes that exceed the size of its index") {
  const Training training{Profiles(test::random_matrix(4, 400, 0.9, 3))};
  const Profiles& profiles = training.profiles();
  const auto term = Interpolation{Side::user}.fit_term(training);
  const Profile target = profiles.get_profile(Side::item, 0);
  std::vector<Profile> nodes;
  nodes.reserve(500);
  for (Index i = 0; i < 500; ++i) nodes.push_back(profiles.get_profile(Side::user, i % 3));
  Workspace workspace;
  std::vector<Prediction> estimates(nodes.size());
  dynamic_cast<const detail::TargetGroupedTerm&>(*term).estimate_target_ratings(target, nodes, estimates,
                                                                                workspace);
  for (std::size_t i = 0; i < nodes.size(); ++i)
    CHECK(estimates[i] == estimate_rating(*term, nodes[i], target));
}

TEST_CASE("predict groups by item on both sides if users have short profiles, with unchanged results",
          "[threads]") {
  std::vector<std::vector<Entry>> rows(400);
  std::vector<BySide<Index>> pairs{{no_index, 0}, {0, no_index}};
  for (Index user = 0; user < rows.size(); ++user) {
    rows[user] = {{user % 5, static_cast<float>(1 + user % 3)},
                  {5 + user % 7, static_cast<float>(1 + user % 4)}};
    pairs.push_back({user, user % 11});
  }
  const Training training{Profiles(test::matrix(12, rows))};
  const Side side = GENERATE(Side::user, Side::item);
  const auto term = Interpolation{side}.fit_term(training);
  REQUIRE(dynamic_cast<const detail::TargetGroupedTerm&>(*term).should_group_by_target(pairs) ==
          (side == Side::user));

  const Engine engine{training, {{term}}};
  const std::vector<Prediction> batch = predict(engine, pairs, {.threads = 2});
  const Profiles& profiles = training.profiles();
  Workspace workspace;
  for (std::size_t i = 0; i < pairs.size(); ++i) {
    const BySide<Profile> pair{profiles.get_profile(Side::user, pairs[i].user),
                               profiles.get_profile(Side::item, pairs[i].item)};
    CHECK(batch[i] == predict(engine, pair, workspace));
  }
}

TEST_CASE("Interpolation with the default passes has a relative error below 0.1") {
  const Training training{Profiles(test::random_matrix(40, 40, 0.4, 5))};
  const Profiles& profiles = training.profiles();
  const auto approximate = Interpolation{}.fit_term(training, {.threads = 1});
  const auto exact = Interpolation{Side::item, {.passes = 60}}.fit_term(training, {.threads = 1});
  double error = 0;
  double squared_norm = 0;
  for (Index i = 0; i < 400; ++i) {
    const Profile item = profiles.get_profile(Side::item, i % 40);
    const Profile user = profiles.get_profile(Side::user, i / 10);
    squared_norm += std::pow(compute_correction(*exact, profiles, item, user), 2);
    error += std::pow(
        estimate_rating(*approximate, item, user).rating - estimate_rating(*exact, item, user).rating, 2);
  }
  CHECK(std::sqrt(error / squared_norm) < 0.1);
}

TEST_CASE("Interpolation splits a neighbour's weight between duplicates of it") {
  // No biases (the mean is 3), and only the binary cosine. User 0 rated item 0 and any duplicate of it.
  const InterpolationOptions options{.ridge = 0.5, .passes = 100, .kernel = {.residual_share = 0}};
  const auto fit_correction = [&](const RatingMatrix& ratings) {
    const Training training{Profiles(ratings, BiasOptions{.rounds = 0})};
    const Profiles& profiles = training.profiles();
    return compute_correction(*Interpolation{Side::item, options}.fit_term(training), profiles,
                              profiles.get_profile(Side::item, 2), profiles.get_profile(Side::user, 0));
  };
  // K(0, 0) = K(0, 1) = 1/2 through user 1, and K(2, 0) = 1/√2. With n copies α = 2 / (n/2 + 1/2).
  const double single = fit_correction(test::matrix(3, {{{0, 5}}, {{0, 1}, {2, 3}}}));
  const double duplicated = fit_correction(test::matrix(3, {{{0, 5}, {1, 5}}, {{0, 1}, {1, 1}, {2, 3}}}));
  CHECK_THAT(single, test::near(2 / std::sqrt(2), 1e-5));
  CHECK_THAT(duplicated, test::near(2 * (2 / 1.5) / std::sqrt(2), 1e-5));
}

TEST_CASE("ProfileKernel truncates a profile to the columns with the most ratings") {
  // Item 0 has four raters, of whom users 1 and 3 have rated more. Item 1 has the fewest.
  const Profiles profiles(
      test::matrix(3, {{{0, 5}}, {{0, 4}, {1, 2}}, {{0, 1}}, {{0, 2}, {2, 5}}, {{2, 1}}}));
  const detail::ProfileKernel kernel(profiles, Side::user, {.max_profile = 2}, {});
  const auto get_indices = [](Row row) { return std::vector(row.indices.begin(), row.indices.end()); };
  CHECK(get_indices(kernel.residuals(Side::item)[0]) == std::vector<Index>{1, 3});
  CHECK(kernel.residuals(Side::user)[0].empty());

  const OwnedRow all{{0, 1, 2}, {5, 1, 3}};
  OwnedRow storage;
  std::vector<Entry> buffer;
  const Profile visitor = profiles.make_fold_in_profile(Side::user, all.view(), all.view());
  CHECK(get_indices(kernel.get_residuals(Side::user, visitor, storage, buffer)) == std::vector<Index>{0, 2});
}

TEST_CASE("Interpolation is finite for constant and for extreme ratings") {
  const float high = GENERATE(1.0F, 1e30F);
  const Training training{Profiles(test::matrix(3, {{{0, high}, {1, 1}}, {{0, 1}, {1, high}, {2, 1}}}))};
  const Profiles& profiles = training.profiles();
  const auto term = Interpolation{Side::item, {.kernel = {.shrinkage = 0}}}.fit_term(training);
  const OwnedRow extreme{{0, 1}, {3e38F, -3e38F}};
  CHECK(std::isfinite(
      estimate_rating(*term, profiles.get_profile(Side::item, 2), profiles.get_profile(Side::user, 0))
          .rating));
  CHECK(
      std::isfinite(estimate_rating(*term, profiles.get_profile(Side::item, 2),
                                    profiles.make_fold_in_profile(Side::user, extreme.view(), extreme.view()))
                        .rating));
}

TEST_CASE("Interpolation reports the option that is out of range") {
  const Training training{Profiles(test::random_matrix(5, 5, 0.5, 1))};
  const auto get_invalid_option = [&](const InterpolationOptions& options) {
    return test::capture_error([&] { Interpolation{Side::user, options}.fit_term(training); }).option();
  };
  CHECK(get_invalid_option({.ridge = 0}) == "ridge");
  CHECK(get_invalid_option({.passes = 0}) == "passes");
  CHECK(get_invalid_option({.kernel = {.residual_share = 2}}) == "residual_share");
  CHECK(get_invalid_option({.kernel = {.shrinkage = -1}}) == "shrinkage");
  CHECK(get_invalid_option({.kernel = {.max_profile = 0}}) == "max_profile");
}

}  // namespace interpolation_test
