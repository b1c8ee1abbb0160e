#pragma once

#include <string>
#include <string_view>

#include <cfcomm/data/read_attributes.hpp>
#include <cfcomm/model/engine.hpp>

#include "context.hpp"

namespace cfcomm::cli {

using TextAttributes = Attributes<std::string>;

/// A flag that names a file of attributes, such as `--item-attributes`, and the flag of its column types.
class AttributeFile {
 public:
  /// Adds `--NAME-attributes` and `--NAME-column-types` to the current section.
  void add_flags(Flags& flags, std::string_view name, Side side, const std::string& help);

  bool is_given() const { return !path_.empty(); }

  /// Reads the file, and reports how its columns were read. Empty if the flag was not given.
  TextAttributes load(const Context& context) const;
  /// As `load`, for a file that must match the attributes of `engine`.
  TextAttributes load_matching(const Context& context, const Engine& engine) const;

 private:
  TextAttributes read(const Context& context, const AttributeTable& table) const;

  std::string name_;
  Side side_ = Side::item;
  std::string path_;
  AttributeReadOptions options_;
};

/// Whether the model was fitted with attributes. Only then do tables have columns about them.
inline bool has_attributes(const Engine& engine) {
  return !engine.attributes(Side::item).empty() || !engine.attributes(Side::user).empty();
}

/// Adds `--item-attributes` and `--user-attributes`, whose help ends with `purpose`.
void add_attribute_flags(Flags& flags, BySide<AttributeFile>& files, std::string_view purpose);
/// Rejects those flags. `condition` is as in `Flags::reject_flags`.
void reject_attribute_flags(const Flags& flags, std::string_view condition);

}  // namespace cfcomm::cli
