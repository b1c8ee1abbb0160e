#pragma once

#include <functional>
#include <initializer_list>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <fmt/format.h>

#include <cfcomm/core/error.hpp>

namespace CLI {  // NOLINT(readability-identifier-naming)
class App;
}

namespace cfcomm::cli {

/// Throws `OptionError`, which ends the program with status 2.
template <class... Args>
[[noreturn]] void throw_usage_error(fmt::format_string<Args...> format, Args&&... args) {
  throw OptionError(fmt::format(format, std::forward<Args>(args)...));
}

/// The flags and positional arguments of one command. Wraps CLI11, which is slow to compile, so that only
/// flags.cpp includes it.
class Flags {
 public:
  /// Parses and stores a flag's value, or throws `OptionError`. flag_values.hpp creates these.
  using ValueHandler = std::function<void(std::string_view)>;

  explicit Flags(CLI::App& parser) : parser_(parser) {}

  /// Lists the flags that are added next under the heading `title` in the help.
  void begin_section(std::string_view title) { section_ = title; }

  /// Adds a flag that takes a value, shown as `placeholder`. A `name` without a dash is positional.
  void add_option(const std::string& name, const std::string& placeholder, const ValueHandler& handler,
                  const std::string& help);
  /// As `add_option`, for a flag that may occur several times.
  void add_repeatable_option(const std::string& name, const std::string& placeholder,
                             const ValueHandler& handler, const std::string& help);
  /// Adds a flag that takes no value.
  void add_switch(const std::string& name, bool& target, const std::string& help);
  /// Adds a repeatable flag that takes one id per occurrence.
  void add_id_list(const std::string& name, std::vector<std::string>& ids, const std::string& help);
  /// Adds a flag that names an input file, or "-" for standard input. `path` stays empty if it is omitted.
  void add_input_file(const std::string& name, std::string& path, const std::string& help);
  /// Makes the omission of `name` a usage error.
  void mark_required(const std::string& name);

  /// Whether the command has the flag `name`.
  bool is_declared(std::string_view name) const;
  /// Whether `name` is on the command line.
  bool is_given(std::string_view name) const;
  /// Returns the first flag of `section` on the command line other than `exempt`; empty if there is none.
  std::string find_first_given(std::string_view section, std::string_view exempt = {}) const;
  /// The paths of all input files on the command line.
  const std::vector<std::string>& input_paths() const { return input_paths_; }

  /// Throws a usage error if one of `names` is given. `condition` completes "--flag has no effect".
  void reject_flags(std::initializer_list<std::string_view> names, std::string_view condition) const;
  /// As `reject_flags`, for every flag of `section` other than `exempt`.
  void reject_section(std::string_view section, std::string_view condition,
                      std::string_view exempt = {}) const;
  /// Throws a usage error unless exactly one of the two flags is given.
  void require_exactly_one(std::string_view first, std::string_view second) const;

 private:
  CLI::App& parser_;
  std::string section_ = "Options";
  std::vector<std::string> input_paths_;
};

/// A subcommand of the program.
struct Command {
  std::string name;
  std::string summary;
  /// Declares the command's flags, and returns the function that runs it once they are parsed.
  std::function<std::function<void()>(Flags&)> declare_flags;
};

/// Runs the command that `argv` names, or prints help, and reports any error on standard error.
/// @return The exit status: 0 for success, 1 for invalid data or a failed write, 2 for invalid usage.
int run_program(std::span<const Command> commands, int argc, const char* const* argv);

}  // namespace cfcomm::cli
