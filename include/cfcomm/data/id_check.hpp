#pragma once

#include <concepts>
#include <span>
#include <string>
#include <string_view>
#include <type_traits>

#include <cfcomm/data/ids.hpp>

namespace cfcomm {

/// Detects string ids that fail to match only because another program spelt them differently.
///
/// One id with a redundant fraction ("7.0" against "7") suffices. Leading zeros, padding, quotes, letter case
/// and exponent notation can distinguish real ids, so they count only if they explain most unmatched ids, and
/// those are not rare. O(ids), plus O(known) if any id is unmatched.
/// @param known The reference ids, such as a model's.
/// @param ids The ids to be looked up in `known`; they may repeat.
/// @param description Names `ids` in the message, such as "the test users".
/// @throws Error With `ErrorCode::id_mismatch`, naming the spelling and an example.
void check_id_spelling(const IdMap<std::string>& known, std::span<const std::string> ids,
                       std::string_view description);

/// Does nothing, because ids of other types have one spelling. For generic code.
template <class Id>
  requires(!std::same_as<Id, std::string>)
void check_id_spelling(const IdMap<Id>& /*known*/, std::span<const std::type_identity_t<Id>> /*ids*/,
                       std::string_view /*description*/) {}

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/id_check-inl.hpp>
#endif
