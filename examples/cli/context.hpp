#pragma once

#include <cstdint>
#include <functional>
#include <memory>
#include <optional>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/execution.hpp>

#include "flags.hpp"

namespace cfcomm::cli {

/// The state of one command invocation: the flags common to all commands, and the stage timings.
class Context {
 public:
  /// Declares the common flags in `flags`, which must outlive the context.
  explicit Context(Flags& flags);
  Context(const Context&) = delete;
  Context& operator=(const Context&) = delete;

  const Flags& flags() const { return flags_; }
  const Execution& execution() const { return execution_; }
  bool is_implicit() const { return is_implicit_; }
  bool has_verbatim_ids() const { return has_verbatim_ids_; }
  std::uint64_t get_seed(std::uint64_t default_seed = 0) const { return seed_.value_or(default_seed); }

  /// Returns `function()`, and adds its duration to the timing of `stage`. Only for calls that the library
  /// does not time itself.
  template <class Function>
  auto time_stage(std::string_view stage, const Function& function) const {
    std::optional<decltype(function())> result;
    run_timed(stage, [&] { result.emplace(function()); });
    return std::move(*result);  // NOLINT(bugprone-unchecked-optional-access)
  }

  /// Throws if `path` cannot be written, or is an input of the command other than `replaceable_input`. Call
  /// it before any expensive computation.
  void validate_output_path(const std::string& path, std::string_view replaceable_input = {}) const;

  /// Calls `command` in the process group. Then erases the progress bar, and prints the timings if
  /// `--timings` was given.
  void run_command(const std::function<void()>& command);

 private:
  void run_timed(std::string_view stage, const std::function<void()>& function) const;

  const Flags& flags_;
  Execution execution_;
  std::optional<std::uint64_t> seed_;
  bool is_implicit_ = false;
  bool has_verbatim_ids_ = false;
  bool print_timings_ = false;
  std::vector<std::pair<std::string, double>> stage_seconds_;  ///< In order of first completion.
};

/// Creates a command from a class whose constructor takes `Flags&` and declares the command's flags, and
/// whose `run(const Context&)` executes it.
template <class Implementation>
Command make_command(std::string name, std::string summary) {
  const auto declare_flags = [](Flags& flags) {
    const auto implementation = std::make_shared<Implementation>(flags);
    const auto context = std::make_shared<Context>(flags);
    return [implementation, context] { context->run_command([&] { implementation->run(*context); }); };
  };
  return {std::move(name), std::move(summary), declare_flags};
}

}  // namespace cfcomm::cli
