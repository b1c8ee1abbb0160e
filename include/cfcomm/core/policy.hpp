#pragma once

#include <concepts>
#include <cstddef>
#include <functional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/policy_records.hpp>
#include <cfcomm/core/policy_record.hpp>

namespace cfcomm {

/// A registry of the named policies of one kind.
/// @tparam Any The type-erased form of that kind, such as `AnyMeasure`.
template <class Any>
class PolicyRegistry {
 public:
  /// @param kind The name of the kind in error messages, such as "similarity measure".
  /// @param policies The initial policies, with their default parameters.
  template <class... Policies>
  explicit PolicyRegistry(std::string_view kind, const Policies&... policies) : kind_(kind) {
    (add(policies), ...);
  }

  /// Registers `policy` if it converts to `Any`. It takes precedence over earlier policies with its name.
  template <NamedPolicy Policy>
  void add([[maybe_unused]] const Policy& policy) {
    if constexpr (std::constructible_from<Any, Policy>) {
      insert(detail::make_policy_record(policy),
             [policy](const PolicyRecord& record) { return Any(detail::restore_policy(policy, record)); });
    }
  }

  /// Returns the policy called `name`, with the parameters that it was registered with.
  /// @throws OptionError if no policy has that name.
  Any operator[](std::string_view name) const {
    const std::size_t index = detail::find_policy_record(records_, kind_, name, ErrorCode::invalid_option);
    return factories_[index](records_[index]);
  }

  /// Returns the policy that `record` describes.
  /// @throws Error with `ErrorCode::invalid_model_file` if its name or its parameters do not match a policy.
  Any restore(const PolicyRecord& record) const {
    return factories_[detail::find_policy_record(records_, kind_, record.name,
                                                 ErrorCode::invalid_model_file)](record);
  }

  /// Checks that `restore(record)` would return the type that `record` was made from, if `kind` is this
  /// registry's kind.
  /// @throws Error with `ErrorCode::unsupported` if a policy of another type has the same name.
  void require_unique_name(const PolicyRecord& record, std::string_view kind) const {
    if (kind == kind_) detail::require_unique_policy_name(records_, kind, record);
  }

  /// Returns the names in order of registration.
  std::vector<std::string> names() const {
    std::vector<std::string> result;
    result.reserve(records_.size());
    for (const PolicyRecord& record : records_) result.push_back(record.name);
    return result;
  }

 private:
  using Factory = std::function<Any(const PolicyRecord&)>;

  void insert(PolicyRecord record, Factory factory) {
    factories_.resize(records_.size() + 1);  // first, so that a failed allocation leaves no unmatched record
    factories_.back() = std::move(factory);
    records_.push_back(std::move(record));
  }

  std::string kind_;
  std::vector<PolicyRecord> records_;
  std::vector<Factory> factories_;
};

}  // namespace cfcomm
