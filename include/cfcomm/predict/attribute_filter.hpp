#pragma once

#include <string>
#include <vector>

namespace cfcomm {

/// Conditions on the model's attributes of a list's candidates, by names such as "genre:Comedy". An empty
/// vector is no condition. Each query resolves the names, so a filter stays valid after an update.
struct AttributeFilter {
  std::vector<std::string> all_of{};   ///< An eligible candidate has each of these.
  std::vector<std::string> any_of{};   ///< An eligible candidate has at least one of these.
  std::vector<std::string> none_of{};  ///< An eligible candidate has none of these.
  /// Whether a name that no candidate has is valid. By default it throws `OptionError`, as a likely typo.
  bool allow_unknown = false;

  /// Whether there is no condition.
  bool empty() const { return all_of.empty() && any_of.empty() && none_of.empty(); }
};

}  // namespace cfcomm
