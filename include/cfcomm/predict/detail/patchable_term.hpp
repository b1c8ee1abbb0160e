#pragma once

#include <algorithm>
#include <cstddef>
#include <memory>
#include <vector>

#include <cfcomm/predict/term.hpp>

// A patch applies a small batch to a model without copying it. The model's state then has two parts: what it
// learned from `Training::snapshot()`, which all patched versions share, and the rows that have changed
// since. New nodes are appended, so no index changes. docs/serving.md says what each part holds.
namespace cfcomm::detail {

/// `profile` without its entries in the columns from `column_count` on, which a snapshot lacks.
inline Profile clip_profile(Profile profile, Index column_count) {
  for (Row* const row : {&profile.seen, &profile.rated}) {
    if (row->empty() || row->indices.back() < column_count) continue;
    const auto size =
        static_cast<std::size_t>(std::ranges::lower_bound(row->indices, column_count) - row->indices.begin());
    *row = {row->indices.first(size), row->values.first(size)};
  }
  return profile;
}

/// A term that supports patches. Any other term makes every update copy the model.
class PatchableTerm : public virtual Term {
 public:
  /// Whether its settings allow patches.
  virtual bool is_patchable() const { return true; }

  /// The term for the patched `training`; null for a term of the snapshot that accepts any profile.
  /// @param changed The ascending indices of the profiles that differ from this term's.
  virtual std::shared_ptr<const Term> patch(const Training& /*training*/,
                                            const BySide<std::vector<Index>>& /*changed*/,
                                            const Execution& /*execution*/) const {
    return nullptr;
  }
};

}  // namespace cfcomm::detail
