#pragma once

#include <cstddef>
#include <filesystem>
#include <string>

namespace test {

/// A new directory that is removed, with its contents, on destruction.
class TemporaryDirectory {
 public:
  TemporaryDirectory();
  TemporaryDirectory(const TemporaryDirectory&) = delete;
  TemporaryDirectory& operator=(const TemporaryDirectory&) = delete;
  ~TemporaryDirectory();

  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }
  std::ptrdiff_t count_files() const;

 private:
  std::filesystem::path path_;
};

std::string read_bytes(const std::filesystem::path& file);

}  // namespace test
