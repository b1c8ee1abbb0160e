#pragma once

#include <cstddef>
#include <cstdint>
#include <span>
#include <vector>

#include <cfcomm/core/index.hpp>

namespace cfcomm::detail {

/// A sparse accumulator (SPA): a dense array with a list of its occupied indices, so that iteration and
/// clearing take time proportional to their number.
template <class Slot>
class SparseAccumulator {
 public:
  SparseAccumulator() = default;
  explicit SparseAccumulator(Index size) { reset(size); }

  /// Clears the accumulator, and extends it to at least `size` slots.
  void reset(Index size) {
    clear();
    if (size <= slots_.size()) return;
    indices_.resize(std::size_t{size} + 1);
    states_.resize(size);
    slots_.resize(size);  // last, so that the size check above is valid after a failed allocation
  }

  void clear() {
    for (const Index index : get_indices()) {
      slots_[index] = Slot{};
      states_[index] = State::empty;
    }
    count_ = 0;
  }

  /// Returns the slot at `index` and marks it occupied, without a branch: insertions are unpredictable.
  Slot& get_or_insert(Index index) {
    indices_[count_] = index;
    count_ += static_cast<std::size_t>(states_[index] == State::empty);
    states_[index] = State::occupied;
    return slots_[index];
  }

  bool contains(Index index) const { return states_[index] == State::occupied; }

  /// Returns `Slot{}` for an unoccupied slot.
  const Slot& operator[](Index index) const { return slots_[index]; }

  /// Returns the occupied indices in insertion order.
  std::span<const Index> get_indices() const { return {indices_.data(), count_}; }

 private:
  enum class State : std::uint8_t { empty, occupied };  // a plain byte type would alias every store

  std::vector<Slot> slots_;
  std::vector<State> states_;
  std::vector<Index> indices_;
  std::size_t count_ = 0;
};

}  // namespace cfcomm::detail
