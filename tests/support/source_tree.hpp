#pragma once

#include <filesystem>

namespace test {

/// The root of the repository.
inline std::filesystem::path get_source_directory() { return CFCOMM_SOURCE_DIR; }

}  // namespace test
