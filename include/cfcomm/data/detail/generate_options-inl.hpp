#pragma once

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/error.hpp>
#include <cfcomm/data/generate_options.hpp>
#include <cfcomm/data/id_traits.hpp>

namespace cfcomm {

CFCOMM_INLINE void GeneratorOptions::check() const {
  const auto check_range = [](const char* name, double value, double low, double high) {
    detail::require_option(value >= low && value <= high, name, "generate: {} must be from {} to {}, got {}",
                           name, low, high, value);
  };
  check_range("users", users, 1, max_ids);
  check_range("items", items, 1, max_ids);
  check_range("ratings", static_cast<double>(ratings), 1, static_cast<double>(users) * items);
  check_range("groups", groups, 1, max_ids);
  check_range("affinity", affinity, 0, 1);
  check_range("noise", noise, 0, 100);
  check_range("item_skew", item_skew, 0, 2);
  check_range("user_skew", user_skew, 0, 4);
}

}  // namespace cfcomm
