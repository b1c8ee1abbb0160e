#pragma once

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <limits>
#include <span>
#include <tuple>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/data/scale.hpp>
#include <cfcomm/similarity/detail/candidates.hpp>
#include <cfcomm/similarity/detail/postings.hpp>

namespace cfcomm::detail {

/// The size of one column of a panel: two cache lines.
inline constexpr std::size_t panel_column_bytes = 128;

/// The values of one column for the consecutive rows of one panel.
template <class Lane>
struct alignas(max_vector_bytes) PanelColumn {
  static constexpr std::size_t size = panel_column_bytes / sizeof(Lane);
  PanelColumn() {}  // NOLINT(modernize-use-equals-default): leaves the initialisation to the workers
  std::array<Lane, size> lanes;
};

/// One array of panel columns per lane type.
using PanelStorage = std::tuple<std::vector<PanelColumn<std::int16_t>>, std::vector<PanelColumn<float>>,
                                std::vector<PanelColumn<double>>>;

/// The lane value of a row without an entry. For a dot product alone, 0 needs no masking.
template <Needs needs, class Lane>
// NOLINTNEXTLINE(modernize-avoid-c-style-cast): clang-tidy mistakes the substituted `needs` for a cast
inline constexpr Lane absent_lane = needs == Needs::dot ? Lane{0} : std::numeric_limits<Lane>::lowest();

/// Calls `visit.operator()<needs, Lane>()` with the lane type of the dense columns.
template <class Visit>
void dispatch_lane_type(Needs needs, bool uses_integers, Visit visit) {
  dispatch_needs(needs, [&]<Needs n>() {
    if (uses_integers) return visit.template operator()<n, std::int16_t>();
    return visit.template operator()<n, SumType<n>>();
  });
}

/// Dense copies of the popular columns. These few columns cause most co-ratings, and one SIMD operation on
/// them costs as much as one scattered entry. Rows are blocked into panels, each of which holds all popular
/// columns, so that a panel stays in cache while a batch of queries is processed.
///
/// Values that are small multiples of a step, such as stars, are stored as 16-bit integers with exact sums.
class DenseColumns {
 public:
  /// The largest magnitude of an integer lane, in steps. A 16-bit sum can hold 31 products of that size.
  static constexpr unsigned max_integer = 32;

  /// Holds no column.
  DenseColumns() = default;

  /// `range` covers the values in `postings`, and `max_squared_norm` is the maximum over the rows.
  DenseColumns(const Postings& postings, Index row_count, Needs needs, const Scale& range,
               double max_squared_norm, const Execution& execution) {
    if (can_use_integers(range, needs, max_squared_norm)) {
      step_ = range.step;
      max_steps_ = count_steps(range);
    }
    dispatch_lane_type(needs, uses_integers(), [&]<Needs n, class Lane>() {
      rows_per_panel_ = PanelColumn<Lane>::size;
      const std::size_t panel_count = round_up(row_count, rows_per_panel_) / rows_per_panel_;
      const std::vector<Index> columns = assign_slots(postings, panel_count);
      ensure_size(std::get<std::vector<PanelColumn<Lane>>>(panels_), panel_count * slot_count_);
      parallel_for(execution,
                   {.count = slot_count_, .grain = 1 + panel_columns_per_chunk / (panel_count + 1)},
                   [&](Chunk slots) { fill_slots(postings, columns, slots, absent_lane<n, Lane>); });
    });
  }

  /// Returns whether the values in `range` are small multiples of its step, whose integer sums equal those of
  /// the sparse kernel. Floats must then be exact, and Σab <= max(Σa², Σb²).
  static bool can_use_integers(const Scale& range, Needs needs, double max_squared_norm) {
    return range.step > 0 && count_steps(range) <= max_integer &&
           has_exact_sums(needs, max_squared_norm, range.step);
  }

  /// Returns the position of `column` within a panel, or `no_index` if it is not stored.
  Index get_slot(Index column) const { return slot_count_ == 0 ? no_index : slots_[column]; }
  std::size_t get_rows_per_panel() const { return rows_per_panel_; }
  bool uses_integers() const { return step_ > 0; }
  /// Returns the value that a lane of 1 represents.
  float get_unit() const { return uses_integers() ? step_ : 1; }

  /// Returns the number of entries that a lane can accumulate without overflow.
  std::size_t get_max_segment_size() const {
    return uses_integers() ? static_cast<std::size_t>(std::numeric_limits<std::int16_t>::max() /
                                                      (max_steps_ * max_steps_))
                           : std::numeric_limits<Index>::max();
  }

  /// Returns whether the lane type can represent the transformed `values` of a fold-in profile.
  bool can_represent(std::span<const float> values, Needs needs, double squared_norm) const {
    if (!uses_integers()) return true;
    const Scale range = Scale::from_values(values);
    return range.step >= step_ && std::max(-range.low, range.high) <= max_steps_ * step_ &&
           has_exact_sums(needs, squared_norm, step_);
  }

  /// Returns the columns of a panel, indexed by slot.
  template <class Lane>
  const PanelColumn<Lane>* get_panel(std::size_t panel) const {
    return std::get<std::vector<PanelColumn<Lane>>>(panels_).data() + panel * slot_count_;
  }

 private:
  // A core reads about this many bytes in the time of one scatter. It is the break-even density of a column.
  static constexpr std::size_t max_bytes_per_entry = 64;
  static constexpr std::size_t panel_columns_per_chunk = 4096;

  static float count_steps(const Scale& range) {
    return std::max({-range.low, range.high, range.step}) / range.step;
  }

  static bool has_exact_sums(Needs needs, double squared_norm, float step) {
    return needs == Needs::moments || squared_norm < 0x1p24 * step * step;
  }

  // Selects the popular columns, and returns the column of each slot.
  std::vector<Index> assign_slots(const Postings& postings, std::size_t panel_count) {
    std::vector<Index> columns;
    slots_.assign(postings.get_column_count(), no_index);
    for (Index column = 0; column < postings.get_column_count(); ++column) {
      if (postings[column].size() * max_bytes_per_entry <= panel_count * panel_column_bytes) continue;
      slots_[column] = slot_count_++;
      columns.push_back(column);
    }
    return columns;
  }

  template <class Lane>
  void fill_slots(const Postings& postings, std::span<const Index> columns, Chunk slots, Lane absent) {
    constexpr std::size_t lane_count = PanelColumn<Lane>::size;
    const std::span<PanelColumn<Lane>> panels = std::get<std::vector<PanelColumn<Lane>>>(panels_);
    const std::size_t slot_count = slot_count_;
    for (std::size_t start = 0; start < panels.size(); start += slot_count) {
      for (std::size_t slot = slots.begin; slot < slots.end; ++slot) panels[start + slot].lanes.fill(absent);
    }
    const float scale = 1 / get_unit();
    for (std::size_t slot = slots.begin; slot < slots.end; ++slot) {
      for (const auto [rank, value] : postings[columns[slot]]) {
        panels[rank / lane_count * slot_count + slot].lanes[rank % lane_count] =
            static_cast<Lane>(value * scale);
      }
    }
  }

  std::size_t rows_per_panel_ = 1;
  float step_ = 0;       // 0 unless the lanes are integers
  float max_steps_ = 0;  // the largest magnitude of those integers
  Index slot_count_ = 0;
  std::vector<Index> slots_;  // by column
  PanelStorage panels_;
};

}  // namespace cfcomm::detail
