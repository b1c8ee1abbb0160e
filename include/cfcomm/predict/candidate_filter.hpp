#pragma once

#include <functional>
#include <optional>
#include <span>
#include <string_view>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/row.hpp>

namespace cfcomm {

class AttributeTable;
struct AttributeFilter;

/// `ListOptions` by index: the length of a list and its eligible candidates. Every condition applies before
/// the top-k selection, and every index must be below the number of candidates.
struct CandidateFilter {
  Index count = 10;                               ///< The maximum length of the list.
  std::optional<std::span<const Index>> allow{};  ///< If set, the only eligible indices, without duplicates.
  std::span<const Index> deny{};                  ///< Ineligible indices.
  /// If set, a predicate that is called only for candidates whose score can enter the top-k.
  std::function<bool(Index)> accept{};
  double popularity_penalty = 0;  ///< In [0, 2]: scores are divided by the entry count to this power.
  bool include_seen = false;      ///< Whether the entries of the query profile are eligible.
  bool fill = true;               ///< Whether a model pads a short list with popular items.
  /// If set, dislikes and entries with an event of at least this weight are ineligible, even if
  /// `include_seen` is set.
  std::optional<float> hide_from_weight{};
  bool only_seen = false;  ///< Whether only the entries of the query profile are eligible.
  const AttributeFilter* attributes = nullptr;  ///< If set, conditions on the model's attributes.
  Index max_per_group = unlimited;              ///< At least 1: the maximum number of entries from one group.
  std::string_view group_by{};  ///< The kind of the attributes that are groups; if empty, all of `groups`.
  const AttributeTable* groups = nullptr;  ///< If set, the source of the groups, with a node per candidate.
  double diversity = 0;  ///< In [0, 1]: the weight of dissimilarity in maximal marginal relevance.
  Row boosts{};          ///< Positive factors on the scores of some candidates.

  /// The factor on the score of `candidate`.
  float get_boost(Index candidate) const { return boosts.empty() ? 1 : boosts.find(candidate).value_or(1); }

  /// @throws OptionError if a field is outside its range, or `max_per_group` is set without groups.
  void check() const {
    detail::require_option(popularity_penalty >= 0 && popularity_penalty <= 2, "popularity_penalty",
                           "popularity_penalty must be from 0 to 2, got {}", popularity_penalty);
    detail::require_option(hide_from_weight.value_or(1) > 0, "hide_from_weight",
                           "hide_from_weight must be above 0, got {}", hide_from_weight.value_or(1));
    detail::require_option(diversity >= 0 && diversity <= 1, "diversity",
                           "diversity must be from 0 to 1, got {}", diversity);
    detail::require_option(max_per_group > 0, "max_per_group", "max_per_group must be at least 1, got 0");
    detail::require_option(max_per_group == unlimited || groups != nullptr || !group_by.empty(),
                           "max_per_group", "max_per_group needs group_by or groups");
  }
};

}  // namespace cfcomm
