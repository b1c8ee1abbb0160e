#pragma once

#include <cstddef>
#include <limits>
#include <span>
#include <string_view>
#include <tuple>
#include <type_traits>
#include <typeinfo>
#include <vector>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/policy_record.hpp>

// Conversions between policies and their records, and the untemplated part of `PolicyRegistry`.

namespace cfcomm::detail {

/// Returns the position of the last of `records` that is called `name`, or throws `Error` with `code`.
std::size_t find_policy_record(std::span<const PolicyRecord> records, std::string_view kind,
                               std::string_view name, ErrorCode code);

/// Throws `Error` if one of `records` has the name of `record`, but another type.
void require_unique_policy_name(std::span<const PolicyRecord> records, std::string_view kind,
                                const PolicyRecord& record);

/// Throws `Error` unless `record` has `expected_count` parameters.
void require_parameter_count(const PolicyRecord& record, std::size_t expected_count);

/// Returns parameter `index` of `record`, or throws `Error` if it is outside [min, max].
double get_checked_parameter(const PolicyRecord& record, std::size_t index, double min, double max);

template <class Policy, class Visit>
void for_each_parameter(Policy& policy, [[maybe_unused]] Visit visit) {
  if constexpr (requires { policy.parameters(); }) {
    std::apply([&](auto&... fields) { (visit(fields), ...); }, policy.parameters());
  }
}

template <class Policy>
std::vector<double> get_parameters(Policy policy) {
  std::vector<double> parameters;
  for_each_parameter(policy, [&](auto field) { parameters.push_back(static_cast<double>(field)); });
  return parameters;
}

/// A record omits the parameters after the first `required_parameter_count` if all have their default values,
/// so that a policy can append parameters and keep its earlier records.
template <class Policy>
concept HasOptionalParameters = requires { Policy::required_parameter_count; };

/// Returns `record` with the default values of the parameters that it omits.
template <class Policy>
PolicyRecord append_default_parameters(PolicyRecord record) {
  if constexpr (HasOptionalParameters<Policy>) {
    if (record.parameters.size() != Policy::required_parameter_count) return record;
    const std::vector<double> defaults = get_parameters(Policy{});
    record.parameters.insert(record.parameters.end(), defaults.begin() + Policy::required_parameter_count,
                             defaults.end());
  }
  return record;
}

template <class Policy>
PolicyRecord make_policy_record([[maybe_unused]] const Policy& policy) {
  PolicyRecord record;
  if constexpr (NamedPolicy<Policy>) {
    record.name = Policy::name;
    record.type = &typeid(Policy);
    record.is_fully_serialized = std::is_empty_v<Policy> || requires(Policy copy) { copy.parameters(); };
    record.parameters = get_parameters(policy);
  }
  if constexpr (HasOptionalParameters<Policy>) {
    PolicyRecord short_record = record;
    short_record.parameters.resize(Policy::required_parameter_count);
    if (append_default_parameters<Policy>(short_record).parameters == record.parameters) return short_record;
  }
  return record;
}

/// Returns `policy` with the parameters of `record`.
template <class Policy>
Policy restore_policy(Policy policy, const PolicyRecord& stored_record) {
  const PolicyRecord record = append_default_parameters<Policy>(stored_record);
  std::size_t parameter_count = 0;
  for_each_parameter(policy, [&](const auto&) { ++parameter_count; });
  require_parameter_count(record, parameter_count);
  std::size_t index = 0;
  for_each_parameter(policy, [&]<class Field>(Field& field) {
    using Limits = std::numeric_limits<Field>;
    field = static_cast<Field>(get_checked_parameter(record, index++, static_cast<double>(Limits::lowest()),
                                                     static_cast<double>(Limits::max())));
  });
  return policy;
}

}  // namespace cfcomm::detail

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/policy_records-inl.hpp>
#endif
