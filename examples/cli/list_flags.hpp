#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/model/query_options.hpp>

#include "context.hpp"
#include "text_types.hpp"

namespace cfcomm::cli {

double parse_diversity(std::string_view text);

/// The flags that filter a list of items by attributes, cap its groups, diversify it and boost its scores.
class ListFlags {
 public:
  static constexpr std::string_view section = "List composition";

  /// Adds the flags, which store their values in `options`.
  ListFlags(Flags& flags, ListOptions<std::string>& options);

  /// Checks the flags and reads their files. Call it before a fit, so that an error costs no fit.
  void load(const Context& context);

  /// Matches the ids of the files to `items`.
  void resolve(const TextIds& items);

 private:
  void load_boosts(const Context& context);

  ListOptions<std::string>& options_;
  std::string groups_path_;
  std::string boosts_path_;
  Attributes<std::string> groups_;
  std::vector<std::string> boosted_items_;
  std::vector<double> boost_factors_;
  std::optional<Boosts<std::string>> boosts_;
};

}  // namespace cfcomm::cli
