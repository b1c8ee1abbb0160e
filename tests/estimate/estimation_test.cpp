#include <optional>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/estimate/detail/user_sample.hpp>
#include <cfcomm/estimate/detail/validation.hpp>
#include <cfcomm/estimate/estimate_biases.hpp>
#include <cfcomm/presets/fit.hpp>

#include "support/matrices.hpp"
#include "support/models.hpp"
#include "support/test.hpp"

namespace estimation_test {

using namespace cfcomm;
using test::near;

/// A matrix of density 0.05: normal biases with the given standard deviations, plus standard normal noise.
RatingMatrix make_biased_ratings(BySide<double> deviations) {
  constexpr Index size = 600;
  detail::Random random(3);
  std::vector<double> item_biases(size);
  for (double& bias : item_biases) bias = deviations.item * random.draw_normal();
  std::vector<std::vector<Entry>> rows(size);
  for (auto& row : rows) {
    const double bias = deviations.user * random.draw_normal();
    for (Index item = 0; item < size; ++item) {
      if (random.draw_below(20) == 0)
        row.push_back({item, static_cast<float>(bias + item_biases[item] + random.draw_normal())});
    }
  }
  return test::matrix(size, rows);
}

Offset count_held_out_entries(const RatingMatrix& ratings) {
  const detail::Validation validation(ratings, 0);
  Offset entries = 0;
  for (unsigned fold = 0; fold < validation.fold_count(); ++fold) {
    const detail::Trial trial = validation.fit_trial(fold, {}, {.rounds = 0}, {});
    CHECK(trial.training.ratings().size() + trial.held_out.entries() == ratings.size());
    entries += trial.held_out.entries();
  }
  return entries;
}

Settings estimate_generated(const GeneratorOptions& options) {
  return presets::standard({.ignore_time = true}).settings(generate(options));
}

TEST_CASE("estimate_bias_options returns the noise variance over the bias variance") {
  const BiasOptions options = estimate_bias_options(make_biased_ratings({.user = 1.0 / 3, .item = 1}));
  CHECK_THAT(options.user_regularisation, near(9, 1.5));
  CHECK_THAT(options.item_regularisation, near(1, 0.15));
}

TEST_CASE("estimate_bias_options regularises strongly when the true biases are 0") {
  CHECK(estimate_bias_options(make_biased_ratings({.user = 0, .item = 1})).user_regularisation > 40);
}

TEST_CASE("a sample of the users gives about the same bias options") {
  const RatingMatrix ratings = make_biased_ratings({.user = 1.0 / 3, .item = 1});
  const RatingMatrix sample = detail::sample_users(ratings, 0.5, {});
  CHECK_THAT(static_cast<double>(sample.size()) / static_cast<double>(ratings.size()), near(0.5, 0.05));
  const BiasOptions options = estimate_bias_options(sample);
  CHECK_THAT(options.user_regularisation, near(9, 2));
  CHECK_THAT(options.item_regularisation, near(1, 0.2));
}

TEST_CASE("Validation holds out every entry of a small matrix once, and 50,000 of a large one") {
  const RatingMatrix small = test::random_matrix(50, 40, 0.5, 1);
  CHECK(count_held_out_entries(small) == small.size());
  CHECK_THAT(static_cast<double>(count_held_out_entries(test::random_matrix(10'000, 40, 1, 1))),
             near(50'000, 2000));
}

TEST_CASE("Validation gives each rating the gain that it has in the final model") {
  // An inferred scale of 4..5 is the top of a star scale; a declared one makes a 4 the lowest rating.
  test::Rows rows = test::make_rows(test::make_sparse_ratings());
  for (auto& [user, item, rating] : rows) rating = rating > 3 ? 5 : 4;
  const auto scale = GENERATE(std::optional<Scale>(), std::optional(Scale{4, 5, 1}));
  const RatingMatrix ratings = make_ratings(rows, {.scale = scale}).matrix();
  const detail::Trial trial = detail::Validation(ratings, 0).fit_trial(0, {}, {}, {});
  const Profiles profiles(ratings);
  CHECK((profiles.gain()(4) > 0) == !scale);
  for (const float rating : {4.0F, 5.0F})
    CHECK(trial.training.profiles().gain()(rating) == profiles.gain()(rating));
}

TEST_CASE("fit_trial_term scores the held-out entries as the fully fitted term does") {
  const RatingMatrix ratings = test::make_sparse_ratings().matrix();
  const Training training{Profiles(ratings)};
  const Profile user = training.profiles().get_profile(Side::user, 4);
  SparseRows held_out(ratings.items());
  for (Index row = 0; row < ratings.users(); ++row) {
    held_out.append(row == user.index ? std::vector<Entry>{{2, 3}, {9, 4}} : std::vector<Entry>{});
  }
  const Pipeline pipeline = test::make_cosine_knn(GENERATE(Side::user, Side::item));
  const Engine full(training, {{pipeline.fit_term(training)}});
  const Engine partial(training, {{detail::fit_trial_term({"knn", pipeline}, {training, held_out, {}}, {})}});
  const Side side = pipeline.predictor.side;
  const Engine for_rating(training,
                          {{detail::fit_trial_term({.name = "knn", .term = pipeline, .for_ranking = false},
                                                   {training, held_out, {}}, {})}});
  CHECK(for_rating.graph_term(side)->graph().entries() < full.graph_term(side)->graph().entries() / 2);

  Workspace workspace;
  const std::vector<Pair> pairs{{user.index, 2}, {user.index, 9}};
  CHECK(predict(partial, pairs) == predict(full, pairs));
  CHECK(predict(for_rating, pairs) == predict(full, pairs));
  CHECK(recommend(partial, user, {}, workspace) == recommend(full, user, {}, workspace));
}

TEST_CASE("the popularity weight is large only when users have no group affinity") {
  GeneratorOptions options{.users = 400, .items = 300, .ratings = 4000, .groups = 6, .affinity = 0};
  CHECK(estimate_generated(options).prior.weight >= 3);
  options.affinity = 0.95;
  CHECK(estimate_generated(options).prior.weight <= 0.3);
}

TEST_CASE("the rating weights are small when ratings are pure noise") {
  const Settings noise = presets::standard().settings(test::random_matrix(150, 80, 0.4, 1));
  const Settings structured = estimate_generated({.users = 150, .items = 80, .ratings = 4800, .groups = 3});
  const auto sum_damped_weights = [](const Settings& settings) {  // for similarities that sum to 1
    double sum = 0;
    for (const TermSettings& term : settings.terms) sum += term.weights.rating / (1 + term.damping);
    return sum;
  };
  CHECK(sum_damped_weights(noise) < 0.2);
  CHECK(sum_damped_weights(structured) > 0.5);
}

TEST_CASE("fit omits rating-only terms for implicit feedback") {
  const auto clicks = generate({.users = 60, .items = 50, .ratings = 500, .values = Values::clicks});
  const Engine engine = fit(clicks).engine();
  for (const WeightedTerm& term : engine.terms()) {
    CHECK(term.weights.rating == 0);
    CHECK((term.weights.ranking > 0 || term.term.get() == engine.graph_term(Side::user)));
  }
}

}  // namespace estimation_test
