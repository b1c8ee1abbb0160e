#include <fstream>
#include <iterator>
#include <random>
#include <system_error>

#include "support/temporary_directory.hpp"

namespace test {

TemporaryDirectory::TemporaryDirectory()
    : path_(std::filesystem::temp_directory_path() /
            ("cfcomm-test-" + std::to_string(std::random_device{}()))) {
  std::filesystem::create_directory(path_);
}

TemporaryDirectory::~TemporaryDirectory() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

std::ptrdiff_t TemporaryDirectory::count_files() const {
  return std::distance(std::filesystem::directory_iterator(path_), {});
}

std::string read_bytes(const std::filesystem::path& file) {
  std::string bytes(std::filesystem::file_size(file), '\0');
  std::ifstream(file, std::ios::binary).read(bytes.data(), static_cast<std::streamsize>(bytes.size()));
  return bytes;
}

}  // namespace test
