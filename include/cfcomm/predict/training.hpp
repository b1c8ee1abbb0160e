#pragma once

#include <memory>
#include <optional>
#include <span>
#include <vector>

#include <cfcomm/data/attribute_table.hpp>
#include <cfcomm/data/profiles.hpp>

namespace cfcomm {
namespace detail {
struct PatchedTraining;
struct UserRows;
}  // namespace detail

/// A score for each item, and the items sorted by it.
struct Popularity {
  std::vector<float> values{};  ///< Non-negative; indexed by item.
  std::vector<Index> order{};   ///< The items with a positive value, by descending value.
};

/// The input that all terms of a model share: the profiles, their gains, item popularity and attributes.
/// It is immutable, and copies share their memory.
class Training {
 public:
  /// Computes every entry's gain and every item's popularity, in O(entries + items log items).
  /// @throws Error With `ErrorCode::id_mismatch` unless each table has no nodes, or one per user or item.
  explicit Training(Profiles profiles, BySide<AttributeTable> attributes = {},
                    const Execution& execution = {.threads = 1});

  /// Fits the biases of `ratings` first.
  explicit Training(const RatingMatrix& ratings, const BiasOptions& biases = {},
                    const Execution& execution = {})
      : Training(Profiles(ratings, biases, execution), {}, execution) {}

  /// The ratings with their biases and summaries.
  const Profiles& profiles() const { return profiles_; }
  /// The ratings.
  const RatingMatrix& ratings() const { return profiles_.ratings(); }
  /// The sum of the gains of each item of the `snapshot()`.
  std::span<const double> gain_sums() const { return snapshot().data_->gain_sums; }
  /// Each item's summed gain, divided by the largest such sum, in the `snapshot()`.
  const Popularity& popularity() const { return *data_->popularity; }

  /// The attributes of the users or the items; a table without nodes if there are none.
  const AttributeTable& attributes(Side side) const { return data_->attributes[side]; }

  /// The row of the user or item `index`, with each value replaced by its `Gain`.
  Row gains(Side side, Index index) const {
    const SparseRows& seen = ratings().seen(side);
    if (seen.is_patched()) [[unlikely]]
      return get_patched_gains(side, index);
    const std::span<const Index> indices = seen[index].indices;
    return {indices, {data_->gains[side].data() + seen.offsets()[index], indices.size()}};
  }

  /// Whether both are copies of one object.
  bool shares_data_with(const Training& training) const { return data_ == training.data_; }

  /// The data of the last fit or compaction: this object, unless `update` has patched it since.
  const Training& snapshot() const;
  /// The number of events that patches have added to the `snapshot()`.
  Offset pending_event_count() const;
  /// The ascending indices of the users or items that patches have added or changed. O(nodes).
  std::vector<Index> collect_patched_nodes(Side side) const;

  /// For internal use: replaces the input of some users, which `event_count` events have changed. Empty if
  /// that needs a compaction.
  std::optional<detail::PatchedTraining> patch(detail::UserRows input, Offset event_count,
                                               const Execution& execution) const;

 private:
  struct Patch;

  struct Data {
    BySide<std::vector<float>> gains;  // empty if there is a patch
    std::vector<double> gain_sums;     // empty if there is a patch
    std::shared_ptr<const Popularity> popularity;
    BySide<AttributeTable> attributes;
    std::shared_ptr<const Patch> patch;
  };

  [[gnu::pure]] Row get_patched_gains(Side side, Index index) const;
  std::vector<float> compute_gains(std::span<const float> values) const;
  Popularity compute_popularity() const;

  Profiles profiles_;
  std::shared_ptr<const Data> data_;
};

/// The result of `Training::patch`.
struct detail::PatchedTraining {
  Training training;                   ///< The new version.
  BySide<std::vector<Index>> changed;  ///< The ascending indices of the profiles that it replaced.
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/predict/detail/training-inl.hpp>
#endif
