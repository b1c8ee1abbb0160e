#pragma once

namespace cfcomm {

/// The approximate memory that fitting one term takes, in bytes. A `TermMaker` may declare it with a member
/// `MemoryEstimate estimate_memory(const RatingMatrix&) const`. A fit adds these up before it starts, and
/// compares the peak with `Execution::memory_limit`.
struct MemoryEstimate {
  double retained = 0;    ///< Held by the fitted term.
  double temporary = 0;   ///< The peak of what is freed when the term is complete.
  double per_thread = 0;  ///< Each thread's temporary scratch memory.
  /// An inverted index that the term holds only if it is a small part of the limit, and otherwise rebuilds
  /// on demand. Its construction counts as `temporary`.
  double cached = 0;
};

}  // namespace cfcomm
