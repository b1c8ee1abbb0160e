#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include <cfcomm/data/split.hpp>

#include "duration.hpp"
#include "flags.hpp"
#include "text_types.hpp"

namespace cfcomm::cli {

/// `--split` and its parameters.
class SplitFlags {
 public:
  static constexpr std::string_view section = "Split";

  enum class Method { holdout, folds, per_user, leave_one_out, time, windows, new_items, new_users };

  explicit SplitFlags(Flags& flags);

  /// Selects the method, which is `default_method` unless a flag implies another, and rejects the flags that
  /// it would ignore.
  void resolve_method(const Flags& flags, Method default_method);

  /// Selects the split by time if no flag selects a method, and its test part has known users and items.
  void prefer_time_split(const Flags& flags, const TextRatings& ratings);

  bool is_k_fold() const { return method_ == Method::folds; }
  bool has_many_splits() const { return is_k_fold() || method_ == Method::windows; }
  /// Whether the split assigns events by time; otherwise it assigns entries at random.
  bool needs_times() const {
    return method_ == Method::time || method_ == Method::windows || hold_out_latest_;
  }
  /// The side whose test ids are all new, for a cold-start split.
  std::optional<Side> get_new_side() const {
    if (method_ != Method::new_items && method_ != Method::new_users) return std::nullopt;
    return method_ == Method::new_items ? Side::item : Side::user;
  }
  /// The number of folds or windows, or 1 for the other methods.
  Index split_count() const { return is_k_fold() ? fold_count_ : has_many_splits() ? window_count_ : 1; }

  /// Returns the split with the given `index`, from 0. Throws `Error` if either part would be empty.
  Split<TextRatings> make_split(const TextRatings& ratings, Index index, std::uint64_t seed) const;

 private:
  Split<TextRatings> apply_method(const TextRatings& ratings, Index index, std::uint64_t seed) const;

  Method method_ = Method::holdout;
  Index fold_count_ = FoldOptions{}.folds;
  double test_share_ = HoldoutOptions{}.test_share;
  bool hold_out_latest_ = false;
  std::optional<Timestamp> cutoff_time_;
  Index window_count_ = WindowOptions{}.windows;
  std::optional<Duration> window_duration_;
};

}  // namespace cfcomm::cli
