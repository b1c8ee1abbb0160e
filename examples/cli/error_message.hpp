#pragma once

#include <string>

#include <cfcomm/core/error.hpp>

#include "flags.hpp"

namespace cfcomm::cli {

/// Formats the location, the cause and the hint of `error`. The C++ option in `error.option()` is replaced by
/// the flag that sets it; if `flags` declares no such flag, the hint is omitted.
std::string format_error(const Error& error, const Flags& flags);

}  // namespace cfcomm::cli
