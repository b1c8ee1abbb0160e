#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstdint>
#include <memory>
#include <utility>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/overlay.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/detail/matrix_patch.hpp>
#include <cfcomm/predict/training.hpp>

namespace cfcomm {

struct Training::Patch {
  Training snapshot;
  BySide<detail::Overlay<std::vector<float>>> gains{};
  Offset event_count = 0;
};

CFCOMM_INLINE Training::Training(Profiles profiles, BySide<AttributeTable> attributes,
                                 const Execution& execution)
    : profiles_(std::move(profiles)) {
  if (ratings().seen(Side::user).is_patched()) profiles_ = {profiles_.biases(), ratings().flatten()};
  for (const Side side : {Side::user, Side::item}) {
    const Index node_count = attributes[side].node_count();
    detail::require(node_count == 0 || node_count == ratings().count(side), {.code = ErrorCode::id_mismatch},
                    "the attribute table has {} nodes, expected {}_count = {}", node_count, name_of(side),
                    ratings().count(side));
  }
  auto data = std::make_shared<Data>();
  data_ = data;
  data->attributes = std::move(attributes);
  const auto assign_gains = [&](Side side) {
    data->gains[side] = compute_gains(ratings().seen(side).values());
  };
  detail::parallel_invoke(
      execution, ratings().size(), [&] { assign_gains(Side::user); }, [&] { assign_gains(Side::item); });
  data->gain_sums.resize(ratings().items());
  for (Index item = 0; item < ratings().items(); ++item) {
    for (const float gain : gains(Side::item, item).values) data->gain_sums[item] += gain;
  }
  data->popularity = std::make_shared<const Popularity>(compute_popularity());
}

CFCOMM_INLINE const Training& Training::snapshot() const {
  return data_->patch ? data_->patch->snapshot : *this;
}

CFCOMM_INLINE Offset Training::pending_event_count() const {
  return data_->patch ? data_->patch->event_count : 0;
}

CFCOMM_INLINE std::vector<Index> Training::collect_patched_nodes(Side side) const {
  return data_->patch ? data_->patch->gains[side].collect_indices() : std::vector<Index>();
}

CFCOMM_INLINE Row Training::get_patched_gains(Side side, Index index) const {
  const std::vector<float>* const values = data_->patch->gains[side].find(index);
  return values != nullptr ? Row{ratings().seen(side)[index].indices, *values}
                           : snapshot().gains(side, index);
}

CFCOMM_INLINE std::optional<detail::PatchedTraining> Training::patch(detail::UserRows input,
                                                                     Offset event_count,
                                                                     const Execution& execution) const {
  const std::optional<detail::PatchedMatrix> patched =
      detail::MatrixPatcher::replace_users(ratings(), std::move(input), execution);
  if (!patched) return std::nullopt;
  const auto& [matrix, changed] = *patched;

  const auto patch = std::make_shared<Patch>(data_->patch ? *data_->patch : Patch{*this});
  patch->event_count += event_count;
  const auto data = std::make_shared<Data>(Data{{}, {}, data_->popularity, {}, patch});
  for (const Side side : {Side::user, Side::item}) {
    std::vector<std::vector<float>> gains(changed[side].size());
    detail::parallel_for(execution, {.count = gains.size()}, [&](detail::Chunk chunk) {
      gains[chunk.begin] = compute_gains(matrix.seen(side)[changed[side][chunk.begin]].values);
    });
    patch->gains[side] = patch->gains[side].assign(changed[side], std::move(gains));
    data->attributes[side] = attributes(side).extend(matrix.count(side));
  }
  if (matrix.items() > ratings().items()) {
    data->popularity = std::make_shared<const Popularity>(
        detail::copy_large_vector(popularity().values, matrix.items()), popularity().order);
  }
  detail::PatchedTraining result{*this, changed};
  result.training.profiles_ = profiles_.patch(snapshot().profiles(), matrix, changed, execution);
  result.training.data_ = data;
  return result;
}

// Ratings have few distinct values, so a direct-mapped cache avoids most square roots and logarithms.
CFCOMM_INLINE std::vector<float> Training::compute_gains(std::span<const float> values) const {
  const Gain compute_gain = profiles_.gain();
  std::array<std::pair<float, float>, 256> cache;
  cache.fill({0.0F, compute_gain(0)});
  auto gains = detail::make_large_vector<float>(values.size());
  std::transform(values.begin(), values.end(), gains.begin(), [&](float value) {
    auto& [key, gain] = cache[std::bit_cast<std::uint32_t>(value) * 0x9E3779B1U >> 24U];
    if (key != value) gain = compute_gain(key = value);
    return gain;
  });
  return gains;
}

CFCOMM_INLINE Popularity Training::compute_popularity() const {
  std::vector<Entry> sums;
  for (Index item = 0; item < ratings().items(); ++item) {
    if (const double sum = data_->gain_sums[item]; sum > 0) sums.push_back({item, static_cast<float>(sum)});
  }
  detail::sort_by_value(sums);
  Popularity popularity{std::vector<float>(ratings().items()), {}};
  for (const auto [item, sum] : sums) {
    popularity.values[item] = sum / sums.front().value;
    popularity.order.push_back(item);
  }
  return popularity;
}

}  // namespace cfcomm
