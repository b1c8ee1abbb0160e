#include <algorithm>
#include <atomic>
#include <cerrno>
#include <chrono>
#include <cstdint>
#include <cstdio>
#include <system_error>
#include <utility>

#include <unistd.h>

#include <cfcomm/core/error.hpp>
#include <cfcomm/core/execution.hpp>

#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

constexpr std::string_view erase_line_sequence = "\r\x1b[K";
std::atomic<bool> is_progress_bar_visible = false;
std::atomic<bool> is_standard_error_muted = false;
std::function<void(std::string_view)> output_sink;

/// Unbuffered. A failure is ignored, since it cannot be reported.
void write_standard_error(std::string_view text) {
  if (is_standard_error_muted) return;
  [[maybe_unused]] const auto byte_count = write(STDERR_FILENO, text.data(), text.size());
}

}  // namespace

bool is_output_terminal() { return !output_sink && isatty(STDOUT_FILENO) != 0; }

void write_output(std::string_view text) {
  if (output_sink) return output_sink(text);
  erase_progress_bar();
  if (std::fwrite(text.data(), 1, text.size(), stdout) != text.size() || std::fflush(stdout) != 0) {
    throw Error("cannot write: " + std::generic_category().message(errno),
                {.code = ErrorCode::io_error, .path = "standard output"});
  }
}

void redirect_output(std::function<void(std::string_view)> sink) { output_sink = std::move(sink); }

void mute_standard_error() { is_standard_error_muted = true; }

void write_error_line(std::string_view line) {
  erase_progress_bar();
  write_standard_error(fmt::format("{}\n", line));
}

std::string escape_unprintable(std::string_view text) {
  // fmt's debug format has the Unicode tables. Its quotes, and its escapes of " and \, are removed.
  const std::string quoted = fmt::format("{:?}", text);
  std::string escaped;
  for (std::size_t i = 1; i + 1 < quoted.size(); ++i) {
    if (quoted[i] == '\\' && (quoted[i + 1] == '"' || quoted[i + 1] == '\\')) ++i;
    escaped += quoted[i];
  }
  return escaped;
}

void draw_progress_bar(const Progress& progress) {
  using Clock = std::chrono::steady_clock;
  constexpr std::chrono::milliseconds redraw_interval{100};
  constexpr std::uint64_t width = 20;
  static const bool is_terminal = isatty(STDERR_FILENO) != 0;
  static Clock::time_point next_redraw = Clock::now() + redraw_interval;
  if (!is_terminal || Clock::now() < next_redraw) return;
  next_redraw = Clock::now() + redraw_interval;

  const std::uint64_t percent = 100 * progress.done / std::max<std::uint64_t>(progress.total, 1);
  is_progress_bar_visible = true;
  write_standard_error(fmt::format("{}[{:<{}}] {:>3}% {}", erase_line_sequence,
                                   std::string(percent * width / 100, '='), width, percent, progress.stage));
}

void erase_progress_bar() {
  if (is_progress_bar_visible.exchange(false)) write_standard_error(erase_line_sequence);
}

}  // namespace cfcomm::cli
