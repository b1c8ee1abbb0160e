#pragma once

#include <cstddef>
#include <span>
#include <string>
#include <string_view>

#include <cfcomm/core/detail/policy_records.hpp>

namespace cfcomm::detail {

CFCOMM_INLINE std::size_t find_policy_record(std::span<const PolicyRecord> records, std::string_view kind,
                                             std::string_view name, ErrorCode code) {
  for (std::size_t i = records.size(); i-- > 0;) {
    if (records[i].name == name) return i;
  }
  std::string names;
  for (const PolicyRecord& record : records) names.append(names.empty() ? "" : ", ").append(record.name);
  fail({code}, "unknown {} \"{}\"; expected one of: {}", kind, name, names);
}

CFCOMM_INLINE void require_unique_policy_name(std::span<const PolicyRecord> records, std::string_view kind,
                                              const PolicyRecord& record) {
  for (const PolicyRecord& registered : records) {
    require(registered.name != record.name || *registered.type == *record.type, {ErrorCode::unsupported},
            "the model cannot be saved: its {} has the built-in name \"{}\"; give it a unique name", kind,
            record.name);
  }
}

CFCOMM_INLINE void require_parameter_count(const PolicyRecord& record, std::size_t expected_count) {
  require(record.parameters.size() == expected_count, {ErrorCode::invalid_model_file},
          "the policy \"{}\" takes {} parameters, got {}", record.name, expected_count,
          record.parameters.size());
}

CFCOMM_INLINE double get_checked_parameter(const PolicyRecord& record, std::size_t index, double min,
                                           double max) {
  const double value = record.parameters[index];
  require(value >= min && value <= max, {ErrorCode::invalid_model_file},
          "parameter {} of the policy \"{}\" is out of range: {}", index + 1, record.name, value);
  return value;
}

}  // namespace cfcomm::detail
