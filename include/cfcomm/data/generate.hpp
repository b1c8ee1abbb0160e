#pragma once

#include <concepts>
#include <string>
#include <utility>
#include <vector>

#include <cfcomm/data/generate_options.hpp>
#include <cfcomm/data/subset.hpp>

namespace cfcomm {
namespace detail {

CompactPart generate_matrix(const GeneratorOptions& options, const Execution& execution);

/// The ids `index + 1` of the generated users or items, of which there are at most `count`.
template <class Id>
IdMap<Id> make_generated_ids(const std::vector<Index>& indices, [[maybe_unused]] Index count,
                             [[maybe_unused]] Side side) {
  if constexpr (std::integral<Id>) {
    require_option(std::in_range<Id>(count), side == Side::user ? "users" : "items",
                   "generate: {} ids do not fit the type {}", count, IdTraits<Id>::name());
  }
  std::vector<Id> ids;
  ids.reserve(indices.size());
  for (const Index index : indices) {
    if constexpr (std::integral<Id>) {
      ids.push_back(static_cast<Id>(index + 1));
    } else {
      ids.push_back(std::to_string(index + 1));
    }
  }
  return IdMap<Id>(std::move(ids));
}

}  // namespace detail

/// Generates synthetic ratings with long-tailed users and items, biases, noise, and taste groups that
/// influence both which items a user rates and how. Ids count from 1, as strings or as integers of type `Id`.
/// @throws Error If `options` is invalid, an id does not fit `Id`, or the memory limit would be exceeded.
template <class Id = std::string>
  requires std::integral<Id> || std::same_as<Id, std::string>
Ratings<Id, Id> generate(const GeneratorOptions& options = {}, const Execution& execution = {}) {
  const auto [matrix, indices] = detail::generate_matrix(options, execution);
  return {detail::make_generated_ids<Id>(indices.user, options.users, Side::user),
          detail::make_generated_ids<Id>(indices.item, options.items, Side::item), matrix};
}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/generate-inl.hpp>
#endif
