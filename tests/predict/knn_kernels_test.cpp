#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/predict/detail/ranker.hpp>
#include <cfcomm/predict/knn/detail/knn_aggregator.hpp>

#include "reference/knn.hpp"
#include "support/matrices.hpp"
#include "support/test.hpp"

namespace knn_kernels_test {

using namespace cfcomm;

TEST_CASE("KnnAggregator equals the reference with both the linear scan and the binary search") {
  const Index neighbour_count = GENERATE(0U, 3U, 150U);
  const Index k = GENERATE(2U, 40U, unlimited);
  const Index min_k = GENERATE(1U, 2U);
  const Profiles profiles(test::random_matrix(300, 20, 0.6, neighbour_count));
  detail::Random random(k);
  std::vector<Entry> neighbours;
  for (const Index user : random.draw_permutation(300)) {
    neighbours.push_back({user, static_cast<float>(1 + random.draw_below(4))});
  }
  neighbours.resize(neighbour_count);

  detail::KnnAggregator aggregator;
  aggregator.set_neighbours(profiles, Side::user, neighbours);
  for (Index item = 0; item < 20; ++item) {
    const Profile target = profiles.get_profile(Side::item, item);
    const auto expected = reference::compute_knn_mean(neighbours, target.rated, k, min_k);
    const Prediction actual =
        aggregator.estimate_rating(rule::WeightedMean{}, {.k = k, .min_k = min_k}, {}, target);
    CHECK(has_evidence(actual.basis) == expected.has_value());
    CHECK_THAT(actual.rating, test::near(expected.value_or(profiles.mean()), 1e-9));
  }
}

TEST_CASE("Ranker equals the reference under every combination of conditions", "[kernel]") {
  constexpr Index item_count = 200;
  const RatingMatrix matrix = test::random_matrix(40, item_count, 0.08, 2);
  detail::Random random(3);
  // Small integers and halves sum exactly in any order, and produce many ties.
  std::vector<Summary> candidates(item_count);
  Popularity prior{std::vector<float>(item_count), random.draw_permutation(item_count)};
  prior.order.resize(150);
  for (Index rank = 0; rank < 150; ++rank)
    prior.values[prior.order[rank]] = static_cast<float>((160 - rank) >> 3U);
  for (Summary& summary : candidates) summary.seen = 1 + random.draw_below(5U);
  std::vector<float> multipliers(item_count);
  for (float& multiplier : multipliers) multiplier = random.draw_below(2) == 0 ? 0.5F : 1.0F;
  const auto sample_items = [&](Index count) {
    std::vector<Index> indices = random.draw_permutation(item_count);
    indices.resize(count);
    return indices;
  };

  detail::Ranker ranker;
  for (unsigned flags = 0; flags < 512; ++flags) {
    const auto is_set = [&](unsigned bit) { return (flags >> bit & 1U) != 0; };
    std::vector<WeightedRow> rows(is_set(0) ? 40 : 3);
    for (Index row = 0; row < rows.size(); ++row) {
      rows[row] = {matrix.seen(Side::user)[row], static_cast<float>(random.draw_below(5)) - 1};
    }
    const std::vector<Index> excluded = sample_items(20);
    const std::vector<Index> denied = sample_items(is_set(1) ? 30 : 0);
    const std::vector<Index> allowed = sample_items(is_set(2) ? 0 : 60);
    CandidateFilter filter{
        .count = is_set(3) ? 5 : unlimited, .deny = denied, .popularity_penalty = is_set(4) ? 1.0 : 0.0};
    if (is_set(5)) filter.allow = allowed;
    if (is_set(6)) filter.accept = [](Index item) { return item % 3 != 0; };
    detail::RankingRequest request{.candidates = candidates, .rows = rows, .excluded = excluded};
    if (is_set(7)) request.prior = &prior;
    if (is_set(8)) request.multipliers = multipliers;
    INFO("flags " << flags);
    REQUIRE(ranker.rank(request, filter, filter.count) == reference::rank_candidates(request, filter));
  }
}

}  // namespace knn_kernels_test
