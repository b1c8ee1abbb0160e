#pragma once

#include <cstdlib>
#include <filesystem>
#include <stdexcept>
#include <string_view>

namespace test {

/// A file under CFCOMM_DATA_DIR, such as "data/ml-100k/train.tsv". Tests that call this are tagged [data],
/// and CTest reports them as skipped when the variable is not set.
inline std::filesystem::path get_data_path(std::string_view file) {
  const char* const directory = std::getenv("CFCOMM_DATA_DIR");
  if (directory == nullptr) throw std::runtime_error("skipped: CFCOMM_DATA_DIR is not set");
  return std::filesystem::path(directory) / file;
}

}  // namespace test
