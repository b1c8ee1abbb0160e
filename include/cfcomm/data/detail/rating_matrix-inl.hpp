#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/config.hpp>
#include <cfcomm/data/detail/input_patch.hpp>
#include <cfcomm/data/detail/input_rows.hpp>
#include <cfcomm/data/detail/value_inference.hpp>
#include <cfcomm/data/rating_matrix.hpp>

namespace cfcomm {

CFCOMM_INLINE RatingMatrix::RatingMatrix() : RatingMatrix(SparseRows(), ValueDomain{}) {}

CFCOMM_INLINE RatingMatrix::RatingMatrix(SparseRows by_user, Feedback feedback, std::optional<Scale> scale) {
  auto [domain, input] = detail::infer_value_domain(by_user.values(), {feedback, scale}, {});
  domain.ambiguity = Ambiguity::none;  // this constructor has no options to resolve one
  const auto is_outlier = [&](float value) { return input.inliers.excludes(value); };
  if (detail::contains_value(by_user.values(), is_outlier)) {
    std::vector<float> values(by_user.values().begin(), by_user.values().end());
    std::replace_if(values.begin(), values.end(), is_outlier, unrated);
    by_user = SparseRows(by_user.columns(), {by_user.offsets().begin(), by_user.offsets().end()},
                         {by_user.indices().begin(), by_user.indices().end()}, std::move(values));
  }
  *this = RatingMatrix(std::move(by_user), domain, {.threads = 1}, std::move(input)).with_inferred_scale();
}

CFCOMM_INLINE RatingMatrix::RatingMatrix(SparseRows by_user, const ValueDomain& domain,
                                         const Execution& execution)
    : RatingMatrix(std::move(by_user), domain, execution,
                   {.has_known_counts = domain.feedback == Feedback::clicks}) {}

CFCOMM_INLINE RatingMatrix::RatingMatrix(SparseRows by_user, const ValueDomain& domain,
                                         const Execution& execution, detail::InputRecord input)
    : domain_(domain) {
  const auto add_transpose = [&](SparseRows rows) {
    SparseRows by_item = rows.transposed(execution);
    return BySide<SparseRows>{std::move(rows), std::move(by_item)};
  };
  const auto data =
      std::make_shared<Data>(add_transpose(std::move(by_user)), std::nullopt, Scale{}, std::move(input));
  const std::span<const float> values = data->seen.user.values();
  if (detail::contains_value(values, [](float value) { return !is_rated(value); }))
    data->rated =
        add_transpose(data->seen.user.filtered([](Index, Entry entry) { return is_rated(entry.value); }));
  data_ = data;
  if (!data->input.times.empty()) data->latest_time = std::ranges::max(data->input.times);
  data->range = Scale::from_values(rated(Side::user).values());
  if (domain.feedback == Feedback::clicks) {  // sums of counts exceed any fixed scale
    domain_.scale = data->range;
    domain_.is_scale_declared = false;
  }
}

CFCOMM_INLINE RatingMatrix RatingMatrix::with_inferred_scale() const {
  RatingMatrix result = *this;
  if (!domain_.is_scale_declared) result.domain_.scale = range();
  return result;
}

CFCOMM_INLINE RatingMatrix RatingMatrix::flatten(const Execution& execution) const {
  if (!data_->input_patch) return *this;
  return {seen(Side::user).flatten(), domain_, execution, data_->input_patch->flatten(seen(Side::user))};
}

CFCOMM_INLINE const detail::InputRecord& RatingMatrix::input_record() const {
  const detail::InputPatch* const patch = data_->input_patch.get();
  return patch != nullptr ? patch->flat.get([&] { return patch->flatten(seen(Side::user)); }) : data_->input;
}

CFCOMM_INLINE detail::UserInput RatingMatrix::locate_input(Index user) const {
  return data_->input_patch ? data_->input_patch->locate_user(user)
                            : detail::UserInput{data_->input, seen(Side::user).offsets()[user]};
}

CFCOMM_INLINE std::span<const double> RatingMatrix::get_times(Index user) const {
  if (!has_times()) return {};
  const auto [input, position] = locate_input(user);
  return std::span(input.times).subspan(position, seen(Side::user)[user].size());
}

CFCOMM_INLINE Offset RatingMatrix::event_count() const {
  Offset total = size();
  detail::for_each_repeated_event(input_record(), [&](Index /*user*/) { ++total; });
  return total;
}

CFCOMM_INLINE void RatingMatrix::get_events(Index user, std::vector<Event>& events) const {
  events.clear();
  if (!has_times()) {
    for (const auto [item, value] : seen(Side::user)[user]) events.push_back({item, value});
    return;
  }
  const auto [input, position] = locate_input(user);
  detail::for_each_input_row(
      seen(Side::user)[user], position, input, user, [&](Offset, Index item, float value, double time) {
        events.push_back({item, detail::apply_domain(value, feedback(), input.inliers), time});
      });
}

CFCOMM_INLINE void RatingMatrix::get_events_by_time(Index user, std::vector<Event>& events) const {
  get_events(user, events);
  std::stable_sort(events.begin(), events.end(),
                   [](const Event& a, const Event& b) { return a.time < b.time; });
}

CFCOMM_INLINE std::vector<Offset> detail::compute_event_offsets(const RatingMatrix& ratings) {
  std::vector<Offset> offsets(std::size_t{ratings.users()} + 1);
  for_each_repeated_event(ratings.input_record(), [&](Index user) { ++offsets[user + 1]; });
  for (Index user = 0; user < ratings.users(); ++user)
    offsets[user + 1] += offsets[user] + ratings.seen(Side::user)[user].size();
  return offsets;
}

}  // namespace cfcomm
