#include <algorithm>
#include <cmath>
#include <cstddef>
#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/split.hpp>
#include <cfcomm/estimate/detail/blend_optimiser.hpp>
#include <cfcomm/evaluate/evaluate.hpp>
#include <cfcomm/presets/fit.hpp>

#include "support/models.hpp"
#include "support/test.hpp"

namespace ranking_search_test {

using namespace cfcomm;
using detail::AddendKind;
using detail::CandidateSet;
using detail::LogLinearWeight;
using detail::ScoreAddend;
using test::near;

/// The reference implementation of a candidate's score.
double compute_score(const CandidateSet& set, const std::vector<ScoreAddend>& addends, std::size_t i) {
  double multiplier = 1;
  for (const auto& [feature, popularity, weight, kind, centre] : addends) {
    if (kind == AddendKind::momentum)
      multiplier *= std::exp(weight.offset * (set.get_column(feature)[i] - centre));
  }
  double score = 0;
  for (const auto& [feature, popularity, weight, kind, centre] : addends) {
    if (kind == AddendKind::momentum) continue;
    score += (kind == AddendKind::prior ? 1 : multiplier) * set.get_column(feature)[i] *
             std::exp(weight.offset + weight.popularity * set.get_column(popularity)[i] +
                      weight.history * set.log_history_length +
                      weight.appeal * set.get_column(CandidateSet::log_appeal)[i]);
  }
  return score;
}

/// The reference implementation of `SmoothedNdcg`, for positive scores.
double compute_smoothed_ndcg(const CandidateSet& set, const std::vector<ScoreAddend>& addends) {
  const auto discount = [](double rank) { return 1 / std::log2(1 + rank) / (1 + rank * rank / 400); };
  double dcg = 0;
  for (const Index i : set.relevant) {
    double rank = 0.5;
    for (std::size_t j = 0; j < set.size; ++j) {
      rank += 1 / (1 + std::pow(compute_score(set, addends, i) / compute_score(set, addends, j), 32));
    }
    dcg += discount(rank);
  }
  double ideal_dcg = 0;
  for (Index rank = 1; rank <= set.relevant_count; ++rank) ideal_dcg += discount(rank);
  return dcg / ideal_dcg;
}

/// Twenty candidates with two random terms, none of them relevant yet.
CandidateSet make_random_set(detail::Random& random) {
  CandidateSet set{.size = 20, .log_history_length = static_cast<float>(3 * random.draw_uniform())};
  for (std::size_t column = 0; column < CandidateSet::first_score + 2; ++column) {
    const double low =
        column == CandidateSet::log_appeal || column == CandidateSet::log_popularity ? -2 : 0.1;
    for (std::size_t i = 0; i < set.size; ++i)
      set.features.push_back(static_cast<float>(low + 2 * random.draw_uniform()));
  }
  return set;
}

TEST_CASE("SmoothedNdcg matches its reference implementation and finite differences", "[kernel]") {
  detail::Random random(GENERATE(range(0U, 4U)));
  CandidateSet set = make_random_set(random);
  set.relevant = {1, 6, 19};
  set.relevant_count = 4;
  const std::vector<ScoreAddend> addends{
      {CandidateSet::popularity, CandidateSet::log_popularity, {-1, 0.3}, AddendKind::prior},
      {CandidateSet::popularity, CandidateSet::log_popularity, {-2, 0.5}, AddendKind::trend},
      {CandidateSet::log_count, CandidateSet::log_count, {0.3}, AddendKind::momentum, 0.5F},
      {CandidateSet::first_score, CandidateSet::log_count, {0.2, -0.4, 0.1, 0.5}},
      {CandidateSet::first_score + 1, CandidateSet::log_count, {0, 0.6, -0.3, 0.5}}};
  std::vector<LogLinearWeight> gradient(addends.size());
  CHECK_THAT(detail::SmoothedNdcg().evaluate(set, addends, gradient),
             near(compute_smoothed_ndcg(set, addends), 1e-3));
  for (std::size_t i = 0; i < addends.size(); ++i) {
    for (const auto field : {&LogLinearWeight::offset, &LogLinearWeight::popularity,
                             &LogLinearWeight::history, &LogLinearWeight::appeal}) {
      constexpr double step = 1e-6;
      std::vector<ScoreAddend> moved = addends;
      moved[i].weight.*field += step;
      const double slope = (compute_smoothed_ndcg(set, moved) - compute_smoothed_ndcg(set, addends)) / step;
      CHECK_THAT(gradient[i].*field, near(slope, 2e-3 + 0.01 * std::abs(slope)));
    }
  }
}

TEST_CASE("BlendOptimiser recovers a popularity exponent of either sign") {
  const double exponent = GENERATE(-0.5, 0.7);
  const std::vector<ScoreAddend> truth{{CandidateSet::first_score, CandidateSet::log_count, {0, exponent}}};
  detail::Random random(1);
  std::vector<CandidateSet> sets;
  while (sets.size() < 400) {
    CandidateSet& set = sets.emplace_back(make_random_set(random));
    Index best = 0;
    for (Index i = 0; i < set.size; ++i) {
      if (compute_score(set, truth, i) > compute_score(set, truth, best)) best = i;
    }
    set.relevant = {best};
    set.relevant_count = 1;
  }
  const Execution execution{.threads = 1};
  detail::BlendOptimiser optimiser(sets, 2, execution);
  const std::vector<ScoreAddend> fitted = optimiser.optimise(optimiser.make_initial_solution(), 40).addends;
  CHECK_THAT(fitted[1].weight.popularity, near(exponent, 0.15));
  CHECK(fitted[2].weight.offset < fitted[1].weight.offset - 2);  // the second term is noise
}

const TermSettings& find_term(const Settings& settings, std::string_view name) {
  return *std::find_if(settings.terms.begin(), settings.terms.end(),
                       [&](const TermSettings& term) { return term.name == name; });
}

TEST_CASE("a term that does not help gets weight 0 and is not fitted") {
  const auto ratings =
      generate({.users = 300, .items = 200, .ratings = 3000, .values = Values::clicks, .times = false});
  std::vector<Edge> edges;  // between users of different taste groups
  for (Index user = 0; user + 1 < 300; ++user) edges.push_back({user, user + 1});
  const EstimatedBlend estimator([&](const RatingMatrix& matrix) {
    return presets::standard_components(matrix, {LinkScope::none, KnownLinks(Graph::from_edges(300, edges))});
  });
  const Settings settings = estimator.settings(ratings);
  CHECK(find_term(settings, "known links").weights == Weights{0, 0});
  const test::Model model = estimator.fit(ratings);
  for (const WeightedTerm& term : model.engine().terms()) CHECK(term.term->label() != "linked users");
}

TEST_CASE("links raise the default's nDCG on sparse clicks with many taste groups") {
  const auto [train, test] = holdout(generate({.users = 900,
                                               .items = 600,
                                               .ratings = 9000,
                                               .groups = 30,
                                               .values = Values::clicks,
                                               .item_skew = 0.3,
                                               .times = false}));
  const auto compute_ndcg = [&](LinkScope scope) {
    return test::require_value(
        evaluate(fit(train, {.links = scope}), test, {.rating = false, .reach = false}).ndcg);
  };
  CHECK(compute_ndcg(LinkScope::communities) > 1.04 * compute_ndcg(LinkScope::none));
}

TEST_CASE("the exponents of Weights multiply scores by powers of the entry counts") {
  const test::Ratings ratings = test::make_sparse_ratings();
  const Pipeline knn = test::make_cosine_knn(GENERATE(Side::user, Side::item));
  const Weights weights{.ranking = 2, .popularity_exponent = GENERATE(-0.5, 0.5), .history_exponent = -1};
  const test::Model plain = knn.fit(ratings);
  const test::Model scaled = Blend({{knn, weights}}).fit(ratings);
  const auto compute_factor = [&](const std::string& user, const std::string& item) {
    const double history_length = ratings.matrix().seen(Side::user)[ratings.users().find(user)].size();
    const double item_count = ratings.matrix().seen(Side::item)[ratings.items().find(item)].size();
    return 2 * std::pow(item_count, weights.popularity_exponent) / history_length;
  };
  for (const std::string& user : ratings.users().ids().first(20)) {
    for (const auto& [item, score, basis] : scaled.recommend(user, {.count = 3, .fill = false})) {
      CHECK_THAT(score, near(plain.explain_score(user, item).total * compute_factor(user, item), 1e-4));
      CHECK_THAT(scaled.explain_score(user, item).total, near(score, 1e-4));
    }
  }
  const auto audience = plain.audience("1", {.count = unlimited});
  for (const auto& [user, score] : scaled.audience("1")) {
    const auto match =
        std::find_if(audience.begin(), audience.end(), [&](const auto& m) { return m.id == user; });
    REQUIRE(match != audience.end());
    CHECK_THAT(score, near(match->score * compute_factor(user, "1"), 1e-4));
  }
  const auto fit_with = [&](const Weights& invalid) { return Blend({{knn, invalid}}).fit(ratings); };
  CHECK(test::capture_error([&] { return fit_with({.history_exponent = 5}); }).option() ==
        "history_exponent");
}

TEST_CASE("a term without uses_appeal scores as if the appeal were 0") {
  const auto fit_blend = [](double appeal, bool uses_appeal) {
    return Blend({{test::make_cosine_knn(), {.uses_appeal = uses_appeal}}},
                 {.discount = 0.2, .appeal = appeal})
        .fit(test::make_sparse_ratings());
  };
  const auto expected = fit_blend(0, true).recommend("1").at(0);
  CHECK_THAT(fit_blend(3, false).explain_score("1", expected.item).total, test::near(expected.score, 1e-5));
  CHECK(fit_blend(3, true).explain_score("1", expected.item).total < 0.99 * expected.score);
}

}  // namespace ranking_search_test
