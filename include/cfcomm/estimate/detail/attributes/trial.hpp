#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/detail/selection.hpp>
#include <cfcomm/model/blend.hpp>

namespace cfcomm::detail {

/// Of the nodes with attributes, and without times also of the entries.
inline constexpr double attribute_held_out_share = 0.2;

/// A model fitted without some entries and without all entries of some nodes, which thereby become new.
struct AttributeTrial {
  Engine engine;        ///< Has the attribute tables, but no attribute term.
  SparseRows future;    ///< The entries to predict: the latest ones if the model uses times, else a sample.
  SparseRows held_out;  ///< `future`, and all entries of the held-out nodes.
};

/// @param blend The other terms. Nodes are held out on each side for which it has attributes.
inline AttributeTrial fit_attribute_trial(const RatingMatrix& ratings, const Blend& blend, std::uint64_t seed,
                                          const Execution& execution) {
  constexpr double latest_share = 0.1;
  const auto is_drawn = [seed](std::uint64_t stream) {
    return Random(seed + 1, stream).draw_uniform() < attribute_held_out_share;
  };
  const auto is_held_out = [&](Side side, Index node) {
    return !blend.attributes[side].get_attributes(node).empty() &&
           is_drawn(2 * std::uint64_t{node} + std::to_underlying(side));
  };

  const bool uses_times = !blend.tasks.empty();
  double cutoff_time = 0;
  if (uses_times) {
    std::vector<double> times(ratings.times().begin(), ratings.times().end());
    const auto cutoff = times.begin() + static_cast<std::ptrdiff_t>((1 - latest_share) *
                                                                    static_cast<double>(times.size() - 1));
    std::nth_element(times.begin(), cutoff, times.end());
    cutoff_time = *cutoff;
  }

  RowMask mask;
  const SparseRows& rows = ratings.seen(Side::user);
  SparseRows future = rows.filtered([&](Index user, Entry entry) {
    const bool is_future = uses_times ? ratings.times()[mask.is_selected.size()] > cutoff_time
                                      : is_drawn((std::uint64_t{user} + 2) << 32U | entry.index);
    mask.is_selected.push_back(!is_future && !is_held_out(Side::user, user) &&
                               !is_held_out(Side::item, entry.index));
    return is_future;
  });
  SparseRows held_out = rows.filtered(
      [&, position = Offset{0}](Index, Entry) mutable { return !mask.is_selected[position++]; });
  return {blend.fit_engine(select_part(ratings, mask, execution), execution), std::move(future),
          std::move(held_out)};
}

}  // namespace cfcomm::detail
