#pragma once

#include <filesystem>
#include <fstream>
#include <string>
#include <string_view>
#include <vector>

#include "support/source_tree.hpp"

namespace test {

/// The files under the repository's `directory` whose names end with `suffix`.
inline std::vector<std::filesystem::path> list_source_files(std::string_view directory,
                                                            std::string_view suffix) {
  std::vector<std::filesystem::path> files;
  for (const auto& entry :
       std::filesystem::recursive_directory_iterator(get_source_directory() / directory)) {
    if (entry.path().string().ends_with(suffix)) files.push_back(entry.path());
  }
  return files;
}

/// The lines of `file` that are not blank, without their indentation.
inline std::vector<std::string> read_nonblank_lines(const std::filesystem::path& file) {
  std::ifstream stream(file);
  std::vector<std::string> lines;
  for (std::string line; std::getline(stream >> std::ws, line);) lines.push_back(line);
  return lines;
}

}  // namespace test
