#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/quickselect.hpp>
#include <cfcomm/predict/knn/detail/knn_aggregator.hpp>

namespace cfcomm::detail {

/// A sort key by weight, then by lower position. Positive floats compare as their bit patterns do.
inline std::uint64_t make_rater_key(float weight, Index position) {
  return std::uint64_t{std::bit_cast<std::uint32_t>(weight)} << 32U | ~position;
}

inline Index get_rater_position(std::uint64_t key) { return ~static_cast<Index>(key); }

CFCOMM_INLINE void KnnAggregator::set_neighbours(const Profiles& profiles, Side side,
                                                 std::span<const Entry> neighbours, Row predicted) {
  profiles_ = &profiles;
  side_ = side;
  predicted_ = predicted;
  const Index node_count = profiles.ratings().count(side);
  std::uint64_t* const bits = ensure_size(neighbour_bits_, node_count / 64 + 1);
  for (const Index neighbour : weights_.get_indices()) bits[neighbour / 64] = 0;
  weights_.reset(node_count);
  for (const auto [neighbour, weight] : neighbours) {
    weights_.get_or_insert(neighbour) += weight;
    bits[neighbour / 64] |= std::uint64_t{weight > 0} << neighbour % 64;
  }
}

CFCOMM_INLINE Prediction KnnAggregator::estimate_rating(const AnyRule& rule, const KNNOptions& options,
                                                        const Profile& node, const Profile& target) {
  select_neighbours(target.rated, options);
  const Anchor anchor = rule.apply(node.summary, target.summary, profiles_->summaries(side_),
                                   profiles_->mean(), contributions_);
  if (contributions_.empty()) return {anchor.centre, 0, anchor.basis};

  double weight_sum = options.damping;
  for (const NeighbourContribution& contribution : contributions_) weight_sum += contribution.weight;
  const double scale = anchor.spread / weight_sum;
  Prediction prediction{anchor.centre, static_cast<Index>(contributions_.size()), Basis::predicted_links};
  for (NeighbourContribution& contribution : contributions_) {
    contribution.amount *= scale;
    prediction.rating += contribution.amount;
    contribution.predicted = !predicted_.empty() && predicted_.find(contribution.neighbour).has_value();
    if (!contribution.predicted) prediction.basis = Basis::neighbours;
  }
  return prediction;
}

// Returns the keys of the raters that are neighbours, in ascending order of their position in `raters`.
CFCOMM_INLINE std::span<const std::uint64_t> KnnAggregator::intersect_with(Row raters) {
  constexpr std::size_t binary_search_cost = 32;  // in steps of the linear scan
  const std::span<const Index> neighbours = weights_.get_indices();
  if (keys_.size() <= neighbours.size()) keys_.resize(neighbours.size() + 1);
  std::size_t count = 0;
  if (neighbours.size() * binary_search_cost < raters.size()) {
    for (const Index neighbour : neighbours) {
      const auto found = std::lower_bound(raters.indices.begin(), raters.indices.end(), neighbour);
      if (found == raters.indices.end() || *found != neighbour) continue;
      keys_[count++] =
          make_rater_key(weights_[neighbour], static_cast<Index>(found - raters.indices.begin()));
    }
    std::sort(keys_.data(), keys_.data() + count,
              [](std::uint64_t a, std::uint64_t b) { return get_rater_position(a) < get_rater_position(b); });
  } else {
    for (std::size_t position = 0; position < raters.indices.size(); ++position) {
      const Index rater = raters.indices[position];
      keys_[count] = position;
      count += neighbour_bits_[rater / 64] >> rater % 64 & 1U;  // branchless: the bit is unpredictable
    }
    for (std::uint64_t& key : std::span(keys_).first(count))
      key = make_rater_key(weights_[raters.indices[key]], static_cast<Index>(key));
  }
  return {keys_.data(), count};
}

CFCOMM_INLINE void KnnAggregator::select_neighbours(Row raters, const KNNOptions& options) {
  std::span<const std::uint64_t> keys = intersect_with(raters);
  if (keys.size() < options.min_k) keys = {};
  if (keys.size() > options.k) {
    const std::uint64_t threshold = find_nth_largest(keys, options.k, selection_buffer_);
    std::size_t count = 0;
    for (const std::uint64_t key : keys) {
      keys_[count] = key;
      count += static_cast<std::size_t>(key >= threshold);
    }
    keys = keys.first(count);
  }
  contributions_.resize(keys.size());
  for (std::size_t i = 0; i < keys.size(); ++i) {
    const auto [neighbour, rating] = raters[get_rater_position(keys[i])];
    contributions_[i] = {neighbour, weights_[neighbour], rating};
  }
}

}  // namespace cfcomm::detail
