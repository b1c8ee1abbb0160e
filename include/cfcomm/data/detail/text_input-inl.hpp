#pragma once

#include <cerrno>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <memory>
#include <system_error>

#include <cfcomm/core/error.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm {

CFCOMM_INLINE void TextInput::open_file(const std::filesystem::path& path) {
  name_ = path.string();
  const ErrorFields fields{.code = ErrorCode::io_error, .path = name_};
  std::error_code error;
  detail::require(!std::filesystem::is_directory(path, error), fields, "expected a file, got a directory");
  file_ = std::make_shared<std::ifstream>(path, std::ios::binary);
  if (file_->fail()) detail::fail(fields, "cannot be opened: {}", std::generic_category().message(errno));
  stream_ = file_.get();
  const std::uint64_t size = std::filesystem::file_size(path, error);
  if (!error) size_ = size;
}

}  // namespace cfcomm
