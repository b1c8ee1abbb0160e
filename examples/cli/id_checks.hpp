// Checks of ids from the command line or a second file against the ids of a model.
#pragma once

#include <span>
#include <string>
#include <string_view>

#include "text_types.hpp"

namespace cfcomm::cli {

/// Whether at least one of `ids` is in `known_ids`.
bool contains_any(const TextIds& known_ids, std::span<const std::string> ids);

/// Reports on standard error how many of `ids`, from the file of `flag`, are not in `known_ids`.
/// @throws Error If they are unknown because the file spells ids differently.
void check_file_ids(std::string_view flag, std::span<const std::string> ids, const TextIds& known_ids);

/// As `check_file_ids`, for the values of a flag. These are independent, so one differently spelt id throws.
void check_argument_ids(std::string_view flag, std::span<const std::string> ids, const TextIds& known_ids);

/// Throws `Error` with `option` if no id is known on its own side, but both sides have ids of the other.
void check_column_order(const BySide<std::span<const std::string>>& ids, const TextRatings& training,
                        std::string_view path, std::string_view option);

}  // namespace cfcomm::cli
