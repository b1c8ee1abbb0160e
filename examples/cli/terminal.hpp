// Access to standard output and standard error.
#pragma once

#include <functional>
#include <string>
#include <string_view>
#include <utility>

#include <fmt/format.h>

namespace cfcomm {
struct Progress;
}

namespace cfcomm::cli {

bool is_output_terminal();

/// Writes `text` to standard output and flushes it. Throws `Error` if the write fails.
void write_output(std::string_view text);

/// Makes `write_output` call `sink`, which is not a terminal. An empty `sink` restores standard output.
void redirect_output(std::function<void(std::string_view)> sink);

/// Discards all later messages to standard error.
void mute_standard_error();

/// Writes `line` and a line feed to standard error, without escaping.
void write_error_line(std::string_view line);

/// Escapes control characters, other unprintable characters and invalid UTF-8 in `text`.
std::string escape_unprintable(std::string_view text);

/// Writes a formatted line to standard error. It is escaped, since ids and paths are untrusted.
template <class... Args>
void print_notice(fmt::format_string<Args...> format, Args&&... args) {
  write_error_line(escape_unprintable(fmt::format(format, std::forward<Args>(args)...)));
}

/// Redraws the progress bar, at most every 100 ms, if standard error is a terminal.
void draw_progress_bar(const Progress& progress);

/// Erases the progress bar if it is visible. Async-signal-safe.
void erase_progress_bar();

}  // namespace cfcomm::cli
