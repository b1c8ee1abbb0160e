#pragma once

#include <concepts>
#include <string>
#include <string_view>
#include <typeinfo>
#include <vector>

namespace cfcomm {

/// A policy that can be selected by name and serialized with a model. A policy with numeric parameters also
/// defines `auto parameters() { return std::tie(first, second); }`.
template <class Policy>
concept NamedPolicy = std::copyable<Policy> && requires {
  { Policy::name } -> std::convertible_to<std::string_view>;
};

/// The serialized form of a policy.
struct PolicyRecord {
  std::string name{};                ///< Empty for an unnamed policy, which cannot be serialized.
  std::vector<double> parameters{};  ///< In the order of the policy's `parameters()`.

  const std::type_info* type = nullptr;  ///< The policy's type; not stored in a model file.
  bool is_fully_serialized = false;      ///< Whether the name and the parameters determine the policy.

  /// Returns whether both records are known to describe equal policies.
  bool same_as(const PolicyRecord& other) const {
    return is_fully_serialized && other.is_fully_serialized && *type == *other.type &&
           parameters == other.parameters;
  }
};

}  // namespace cfcomm
