#include "flag_values.hpp"
#include "id_checks.hpp"
#include "split_flags.hpp"

namespace cfcomm::cli {

SplitFlags::SplitFlags(Flags& flags) {
  flags.begin_section(section);
  add_choice<Method>(flags, "--split", method_,
                     {{"holdout", Method::holdout},
                      {"folds", Method::folds},
                      {"per-user", Method::per_user},
                      {"leave-one-out", Method::leave_one_out},
                      {"time", Method::time},
                      {"windows", Method::windows},
                      {"new-items", Method::new_items},
                      {"new-users", Method::new_users}},
                     "Method");
  flags.add_option("--folds", "N", store_in(fold_count_, parse_count),
                   "Number of cross-validation folds [5]");
  flags.add_option("--test-share", "20%", store_in(test_share_, parse_fraction),
                   "Test fraction, except of folds and leave-one-out");
  flags.add_switch("--latest", hold_out_latest_, "Hold out each user's latest entries, not random ones");
  flags.add_option("--cutoff-time", "TIME", store_in(cutoff_time_, parse_timestamp),
                   "Test the events from this date or timestamp on");
  flags.add_option("--windows", "N", store_in(window_count_, parse_count),
                   "Number of rolling test windows [4]");
  flags.add_option("--window-duration", "7d", store_in(window_duration_, parse_duration),
                   "Length of a window, in s, h, d or w");
}

void SplitFlags::resolve_method(const Flags& flags, Method default_method) {
  if (!flags.is_given("--split")) {
    method_ = default_method;
    if (method_ == Method::folds && flags.is_given("--test-share")) method_ = Method::holdout;
    if (cutoff_time_) method_ = Method::time;
    if (flags.is_given("--windows") || window_duration_) method_ = Method::windows;
    if (flags.is_given("--folds")) method_ = Method::folds;
  }
  constexpr std::string_view condition = "with this --split method";
  if (method_ != Method::folds) flags.reject_flags({"--folds"}, condition);
  if (method_ != Method::time) flags.reject_flags({"--cutoff-time"}, condition);
  if (method_ != Method::windows) flags.reject_flags({"--windows", "--window-duration"}, condition);
  if (cutoff_time_ || window_duration_)
    flags.reject_flags({"--test-share"}, "with --cutoff-time or --window-duration");
  if (method_ == Method::folds || method_ == Method::leave_one_out) {
    flags.reject_flags({"--test-share"}, condition);
  }
  if (method_ != Method::per_user && method_ != Method::leave_one_out) {
    flags.reject_flags({"--latest"}, "without --split per-user or --split leave-one-out");
  }
}

void SplitFlags::prefer_time_split(const Flags& flags, const TextRatings& ratings) {
  if (flags.is_given("--split") || method_ != Method::holdout || !ratings.matrix().has_times()) return;
  const auto [train, test] = time_split(ratings, {.test_share = test_share_});
  if (contains_any(train.users(), test.users().ids()) && contains_any(train.items(), test.items().ids()))
    method_ = Method::time;
}

Split<TextRatings> SplitFlags::make_split(const TextRatings& ratings, Index index, std::uint64_t seed) const {
  if (needs_times() && ratings.matrix().times().empty()) {
    throw Error("this split needs timestamps, but the ratings have none",
                {.option = "columns", .hint = "to USER,ITEM,RATING,TIME if a column holds them"});
  }
  Split<TextRatings> split = apply_method(ratings, index, seed);
  if (split.test.size() == 0) {
    throw Error(fmt::format("this split assigns none of the {} ratings to the test set", ratings.size()));
  }
  return split;
}

Split<TextRatings> SplitFlags::apply_method(const TextRatings& ratings, Index index,
                                            std::uint64_t seed) const {
  switch (method_) {
    case Method::folds:
      return k_fold(ratings, {.folds = fold_count_, .seed = seed})[index];
    case Method::per_user:
      return per_user_holdout(ratings, {.test_share = test_share_, .seed = seed, .latest = hold_out_latest_});
    case Method::leave_one_out:
      return leave_one_out(ratings, {.seed = seed, .latest = hold_out_latest_});
    case Method::time:
      return time_split(ratings, {.test_share = test_share_, .cutoff_time = cutoff_time_});
    case Method::windows: {
      std::optional<double> duration;
      if (window_duration_) duration = window_duration_->resolve(ratings.matrix(), "--window-duration");
      return rolling_windows(ratings, {window_count_, test_share_, duration})[index];
    }
    case Method::new_items:
      return new_item_split(ratings, {.test_share = test_share_, .seed = seed});
    case Method::new_users:
      return new_user_split(ratings, {.test_share = test_share_, .seed = seed});
    case Method::holdout:
      break;
  }
  return holdout(ratings, {.test_share = test_share_, .seed = seed});
}

}  // namespace cfcomm::cli
