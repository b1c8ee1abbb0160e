#pragma once

#include <algorithm>
#include <array>
#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <iostream>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <poll.h>

#include <cfcomm/core/execution.hpp>
#include <cfcomm/data/detail/text/delimiter_scanner.hpp>
#include <cfcomm/data/detail/text/location.hpp>
#include <cfcomm/data/detail/text/strings.hpp>
#include <cfcomm/data/text_input.hpp>

namespace cfcomm::detail::text {

/// Complete lines, followed in memory by `DelimiterScanner::window_size` readable bytes.
struct Block {
  std::string_view text;
  std::string_view path;
  std::uint64_t line;  ///< The number of the first line.
  bool is_last;
};

[[noreturn]] inline void throw_row_too_long(const Location& location) {
  throw make_error(location, fmt::format("the row is longer than max_line_length = {} bytes; check for an "
                                         "unclosed quote or missing line breaks",
                                         max_line_length));
}

/// Rejects binary and JSON files by their first bytes, `prefix`.
inline void require_text(std::string_view prefix, std::string_view path) {
  using Signature = std::pair<std::string_view, std::string_view>;
  constexpr std::array signatures{
      Signature{"\x1F\x8B", "is compressed with gzip; decompress it first, with zcat for example"},
      Signature{"\x28\xB5\x2F\xFD", "is compressed with zstd; decompress it first, with zstdcat for example"},
      Signature{"\xFD\x37zXZ", "is compressed with xz; decompress it first, with xzcat for example"},
      Signature{"PK\x03\x04", "is a compressed zip archive or a spreadsheet; extract it, or save it as CSV"},
      Signature{"\xFF\xFE", "is UTF-16 text; save it as UTF-8, or convert it with iconv"},
      Signature{"\xFE\xFF", "is UTF-16 text; save it as UTF-8, or convert it with iconv"},
      Signature{"{\"", "is JSON; convert it to CSV with one row per rating"},
      Signature{"[{", "is JSON; convert it to CSV with one row per rating"}};
  const Location location{path, 1};
  for (const auto& [magic, cause] : signatures) {
    if (prefix.starts_with(magic)) throw make_error(location, fmt::format("the file {}", cause));
  }
  if (prefix.starts_with("\x89\x63\x66\x63omm")) {
    throw make_error(location, "the file is a saved model, not a table", {ErrorCode::parse_error, "model"});
  }
  if (prefix.starts_with("BZh") && prefix.size() > 4 && prefix.substr(4).starts_with("1AY&SY")) {
    throw make_error(location,
                     "the file is compressed with bzip2; decompress it first, with bzcat for example");
  }
  if (prefix.contains('\0')) {
    throw make_error(location, "the file contains NUL bytes, so it is binary or UTF-16; save it as UTF-8");
  }
}

/// Reads the input in blocks of complete lines, so that memory does not depend on its size.
class BlockReader {
 public:
  static constexpr std::size_t min_block_size = std::size_t{64} << 10U;

  explicit BlockReader(TextInput input) : input_(std::move(input)) {
    require(!input_.stream().fail(), {.code = ErrorCode::io_error, .path = get_path()},
            "the stream is not open, or is in a failed state");
    fill_buffer(min_block_size);
    if (get_pending().starts_with(byte_order_mark)) begin_ = byte_order_mark.size();
    require_text(get_pending(), get_path());
  }

  std::string_view get_path() const { return input_.name(); }

  /// Whether the whole input has been consumed.
  bool is_exhausted() const { return at_end_ && begin_ == end_; }

  /// Reports the bytes read, if the input's size is known.
  void report_progress(const Execution& execution) const {
    const std::uint64_t size = input_.size();
    if (execution.progress && size > 0) execution.progress({"read", std::min(bytes_read_, size), size});
  }

  /// Reads `byte_count` more bytes, and returns all complete lines that have not been consumed.
  Block read_block(std::size_t byte_count) {
    if (byte_count > 0 && end_ - begin_ > 2 * max_line_length + 2) throw_row_too_long({get_path(), line_});
    fill_buffer(byte_count);
    const std::string_view pending = get_pending();
    if (at_end_) return {pending, get_path(), line_, true};
    // A block ends after a line break, but never between the two bytes of CRLF.
    const std::size_t size = pending.substr(0, pending.size() - 1).find_last_of("\r\n") + 1;
    const bool splits_crlf = size > 0 && pending.substr(size - 1).starts_with("\r\n");
    return {splits_crlf ? pending : pending.substr(0, size), get_path(), line_, false};
  }

  /// A block of at least `line_count` non-empty lines, or as many as the input or `max_line_length` allow.
  Block read_lines(std::size_t line_count) {
    const auto has_enough_lines = [&](std::string_view text) {
      std::size_t count = 0;
      for (std::size_t i = 1; i < text.size() && count < line_count; ++i) {
        count += is_line_end(text[i]) && !is_line_end(text[i - 1]) ? 1U : 0U;
      }
      return count == line_count;
    };
    Block block = read_block(0);
    for (std::size_t size = min_block_size;
         !block.is_last && size <= max_line_length && !has_enough_lines(block.text); size *= 2) {
      block = read_block(size);
    }
    if (block.text.empty() && !block.is_last) throw_row_too_long({get_path(), line_});
    return block;
  }

  /// Discards the text before `position`, which lies in the last block, on `line`.
  void consume(const char* position, std::uint64_t line) {
    begin_ = static_cast<std::size_t>(position - buffer_.data());
    line_ = line;
  }

 private:
  std::string_view get_pending() const { return std::string_view(buffer_).substr(begin_, end_ - begin_); }

  void fill_buffer(std::size_t byte_count) {
    if (at_end_ || byte_count == 0) return;
    std::string::traits_type::move(buffer_.data(), buffer_.data() + begin_, end_ - begin_);
    end_ -= std::exchange(begin_, 0);
    constexpr std::size_t padding = 1 + DelimiterScanner::window_size;
    const std::size_t target = end_ + byte_count;
    if (buffer_.size() < target + padding) buffer_.resize(target + padding);
    while (end_ < target && !at_end_) read_stream(target - end_);
    if (at_end_) buffer_[end_++] = '\n';
  }

  /// Appends up to `byte_count` bytes. `std::cin` reads through `stdin` by default and reports a failed read
  /// as the end of the input; only `ferror` distinguishes the two.
  void read_stream(std::size_t byte_count) {
    std::istream& stream = input_.stream();
    const bool is_stdin = stream.rdbuf() == std::cin.rdbuf();
    if (is_stdin) std::clearerr(stdin);
    errno = 0;
    try {
      stream.read(buffer_.data() + end_, static_cast<std::streamsize>(byte_count));
    } catch (const std::ios::failure&) {  // NOLINT(bugprone-empty-catch)
      // A stream may be set to throw even at its end. Its state is checked below.
    }
    const int error_number = errno;
    end_ += static_cast<std::size_t>(stream.gcount());
    bytes_read_ += static_cast<std::uint64_t>(stream.gcount());
    const bool stdin_failed = is_stdin && std::ferror(stdin) != 0;
    if (stdin_failed && (error_number == EAGAIN || error_number == EINTR)) {
      pollfd descriptor{.fd = fileno(stdin), .events = POLLIN, .revents = 0};
      poll(&descriptor, 1, -1);
      stream.clear();
    } else if (stdin_failed || stream.bad()) {
      fail({.code = ErrorCode::io_error, .path = get_path()}, "reading failed after {} bytes: {}",
           bytes_read_, std::generic_category().message(error_number != 0 ? error_number : EIO));
    } else {
      at_end_ = std::cmp_less(stream.gcount(), byte_count);
    }
  }

  TextInput input_;
  std::string buffer_;
  std::size_t begin_ = 0;
  std::size_t end_ = 0;
  std::uint64_t line_ = 1;
  std::uint64_t bytes_read_ = 0;
  bool at_end_ = false;
};

}  // namespace cfcomm::detail::text
