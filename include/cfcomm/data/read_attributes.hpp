#pragma once

#include <string>
#include <vector>

#include <cfcomm/data/attribute_read_options.hpp>
#include <cfcomm/data/attributes.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm {

/// The result of `read_attributes_file`.
struct AttributesFile {
  Attributes<std::string> attributes{};  ///< The contents of the file.
  /// How each column was read, by its name or number; in rows of id, kind and value, also each kind.
  std::vector<TypedColumn> columns{};
  SkippedRows skipped{};  ///< The rows with a null id.
};

/// Reads the attributes of users or items, in O(bytes) time and memory: rows of an id and a name, rows of an
/// id, a kind and a value, or a catalogue with a column per kind. An id may have several rows.
///
/// The type of a column is detected from its name and all its values, so it does not depend on the row order.
/// Separators, quotes, and null and floating-point ids are treated as in `read_ratings`.
/// @throws Error If the input is unreadable, malformed or ambiguous. The error has the path, line and column,
///     and the option that resolves it if there is one.
/// @throws OptionError If `options` is invalid.
Attributes<std::string> read_attributes(const TextInput& input, const AttributeReadOptions& options = {});

/// As `read_attributes`, and also returns the types of the columns and the number of skipped rows.
AttributesFile read_attributes_file(const TextInput& input, const AttributeReadOptions& options = {});

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/read_attributes-inl.hpp>
#endif
