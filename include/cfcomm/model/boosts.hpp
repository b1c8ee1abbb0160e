#pragma once

#include <initializer_list>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/data/ids.hpp>
#include <cfcomm/model/id_vector.hpp>

namespace cfcomm {

/// Factors on the scores of some ids, such as promoted items, for `ListOptions::boosts`. They are resolved
/// once and then shared by any number of queries, each of which takes O(ids) more time.
template <class Id>
class Boosts {
 public:
  /// O(n log n) for n ids.
  /// @param known `model.items()` or `model.users()`.
  /// @param factors Any input range of (id, factor) pairs. Unknown ids are ignored.
  /// @throws OptionError If a factor is outside [1e-6, 1e6], or a known id occurs twice.
  template <class Factors = std::initializer_list<std::pair<IdArgument<Id>, double>>>
  Boosts(const IdMap<Id>& known, Factors&& factors) : known_(known) {
    std::vector<Entry> entries;
    for (const auto& [id, factor] : factors) {
      const auto value = static_cast<float>(factor);
      if (const bool is_valid = value >= 1e-6F && value <= 1e6F; !is_valid) {
        detail::fail({ErrorCode::invalid_option, "boosts"},
                     R"(the boost of "{}" must be from 1e-6 to 1e6, got {})", detail::format_id<Id>(id),
                     factor);
      }
      if (const Index index = known.find(id); index != no_index) entries.push_back({index, value});
    }
    detail::sort_by_index(entries);
    for (const Entry entry : entries) {
      if (!factors_.indices.empty() && factors_.indices.back() == entry.index) {
        detail::fail({ErrorCode::invalid_option, "boosts"}, R"(the id "{}" has more than one boost)",
                     IdTraits<Id>::text(known[entry.index]));
      }
      factors_.push_back(entry);
    }
  }

  /// The factors by the indices of `known`.
  /// @throws OptionError If they were resolved in another `IdMap`, whose indices could differ.
  Row get_factors(const IdMap<Id>& known) const {
    detail::require_option(known.shares_memory_with(known_), "boosts",
                           "the Boosts were built for another model; rebuild them from this model's ids");
    return factors_.view();
  }

 private:
  IdMap<Id> known_;
  OwnedRow factors_;
};

}  // namespace cfcomm
