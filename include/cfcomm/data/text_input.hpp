#pragma once

#include <concepts>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <iosfwd>
#include <memory>
#include <string>
#include <utility>

#include <cfcomm/core/config.hpp>

namespace cfcomm {

/// The maximum length of a row in bytes, including line breaks inside quotes.
inline constexpr std::size_t max_line_length = std::size_t{4} << 20U;

/// A source of text. Converts implicitly from a path, a stream, or `{std::cin, "standard input"}`.
class TextInput {
 public:
  /// Opens the file at `path`.
  /// @throws Error With `ErrorCode::io_error` if the file cannot be opened.
  template <std::convertible_to<std::filesystem::path> Path>
  TextInput(const Path& path) {
    open_file(path);
  }

  /// @param stream Must outlive the call that reads it.
  /// @param name The value of `Error::path()` in errors.
  TextInput(std::istream& stream, std::string name = "input") : stream_(&stream), name_(std::move(name)) {}

  /// The underlying stream.
  std::istream& stream() const { return *stream_; }
  /// The path, or the name given with the stream.
  const std::string& name() const { return name_; }
  /// The file size in bytes; 0 for a stream or a pipe.
  std::uint64_t size() const { return size_; }

 private:
  void open_file(const std::filesystem::path& path);

  std::shared_ptr<std::istream> file_;
  std::istream* stream_ = nullptr;
  std::string name_;
  std::uint64_t size_ = 0;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/data/detail/text_input-inl.hpp>
#endif
