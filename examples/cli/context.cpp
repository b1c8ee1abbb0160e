#include <algorithm>
#include <chrono>
#include <cmath>
#include <filesystem>
#include <system_error>

#include "context.hpp"
#include "flag_values.hpp"
#include "output_file.hpp"
#include "process_group.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

unsigned parse_thread_count(std::string_view text) {
  constexpr unsigned max_thread_count = 1024;
  const auto thread_count = parse_number<unsigned>(text);
  if (thread_count > max_thread_count) {
    throw_usage_error("expected at most {}, got {}", max_thread_count, thread_count);
  }
  return thread_count;
}

/// Parses a size such as "500M" or "1.5GB". The units are powers of 1000.
std::uint64_t parse_byte_count(std::string_view text) {
  constexpr std::string_view units = "KMGT";
  const std::string_view size = text.substr(0, text.size() - (text.ends_with('B') ? 1 : 0));
  const std::size_t unit = size.empty() ? std::string_view::npos : units.find(size.back());
  if (unit == std::string_view::npos) {
    throw_usage_error("expected a size such as 500M or 2G, got \"{}\"", text);
  }
  const double bytes = parse_number<double>(size.substr(0, size.size() - 1)) * std::pow(1000, unit + 1);
  if (bytes >= 1 && bytes <= 1e18) return static_cast<std::uint64_t>(bytes);
  throw_usage_error("expected a size from one byte to 1000000T, got {}", text);
}

}  // namespace

Context::Context(Flags& flags) : flags_(flags) {
  flags.begin_section("Common options");
  flags.add_switch("--implicit", is_implicit_, "Values are implicit feedback (counts), not ratings");
  flags.add_switch("--verbatim-ids", has_verbatim_ids_,
                   "Read NULL, \\N and 7.0 as ordinary ids in every file");
  flags.add_option("--seed", "N", store_in(seed_), "Seed of all random number generators");
  flags.add_option("--threads", "N", store_in(execution_.threads, parse_thread_count),
                   "Number of threads [all available cores]");
  flags.add_option("--memory-limit", "SIZE", store_in(execution_.memory_limit, parse_byte_count),
                   "Maximum peak memory of a fit, such as 2G");
  flags.add_switch("--timings", print_timings_, "Print the seconds per stage on standard error");

  execution_.progress = draw_progress_bar;
  execution_.timing = [this](std::string_view stage, double seconds) {
    const auto entry = std::ranges::find(stage_seconds_, stage, &std::pair<std::string, double>::first);
    (entry != stage_seconds_.end() ? *entry : stage_seconds_.emplace_back(stage, 0)).second += seconds;
  };
}

void Context::run_timed(std::string_view stage, const std::function<void()>& function) const {
  const auto start = std::chrono::steady_clock::now();
  function();
  execution_.timing(stage, std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count());
}

void Context::validate_output_path(const std::string& path, std::string_view replaceable_input) const {
  if (path.empty() || path == "-") throw_usage_error("the output must be the path of a file");
  if (!get_process_group().is_root()) return;
  for (const std::string& input : flags_.input_paths()) {
    std::error_code ignored;  // either file may not exist
    if (input != replaceable_input &&
        std::filesystem::equivalent(input == "-" ? "/dev/stdin" : input, path, ignored)) {
      throw_usage_error("{} is an input of this command; write to another file", path);
    }
  }
  const OutputFile write_probe(path);  // discarded without a commit
}

void Context::run_command(const std::function<void()>& command) {
  get_process_group().run_command(*this, [&](const Execution& execution) {
    execution_ = execution;
    command();
  });
  erase_progress_bar();
  if (!print_timings_) return;
  for (const auto& [stage, seconds] : stage_seconds_) {
    write_error_line(fmt::format("{}\t{:.6f}", stage, seconds));
  }
}

}  // namespace cfcomm::cli
