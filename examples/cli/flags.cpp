#include <algorithm>
#include <exception>
#include <new>
#include <optional>

#include <CLI/CLI.hpp>

#include "error_message.hpp"
#include "flags.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {

void Flags::add_option(const std::string& name, const std::string& placeholder, const ValueHandler& handler,
                       const std::string& help) {
  const auto handle_values = [long_name = name.substr(name.find(',') + 1),
                              handler](const CLI::results_t& values) {
    try {
      std::ranges::for_each(values, handler);
    } catch (const OptionError& error) {
      throw_usage_error("{}: {}", long_name, error.cause());
    }
    return true;
  };
  parser_.add_option(name, CLI::callback_t(handle_values), help)->option_text(placeholder)->group(section_);
}

void Flags::add_repeatable_option(const std::string& name, const std::string& placeholder,
                                  const ValueHandler& handler, const std::string& help) {
  add_option(name, placeholder, handler, help + "; repeatable");
  parser_.get_option(name)->take_all();
}

void Flags::add_switch(const std::string& name, bool& target, const std::string& help) {
  parser_.add_flag_callback(name, [&target] { target = true; }, help)->group(section_);
}

void Flags::add_id_list(const std::string& name, std::vector<std::string>& ids, const std::string& help) {
  add_repeatable_option(name, "ID", [&ids](std::string_view id) { ids.emplace_back(id); }, help);
}

void Flags::add_input_file(const std::string& name, std::string& path, const std::string& help) {
  const auto store_path = [this, &path](std::string_view value) {
    if (value.empty()) throw_usage_error("the path is empty");
    if (value == "-" && std::ranges::contains(input_paths_, value)) {
      throw_usage_error("only one file can be standard input");
    }
    path = input_paths_.emplace_back(value);
  };
  add_option(name, "FILE", store_path, help);
}

void Flags::mark_required(const std::string& name) { parser_.get_option(name)->required(); }

bool Flags::is_declared(std::string_view name) const {
  return parser_.get_option_no_throw(std::string(name)) != nullptr;
}

bool Flags::is_given(std::string_view name) const {
  return is_declared(name) && parser_.count(std::string(name)) > 0;
}

std::string Flags::find_first_given(std::string_view section, std::string_view exempt) const {
  for (const CLI::Option* const option : parser_.parse_order()) {
    if (option->get_group() == section && option->get_name() != exempt) return option->get_name();
  }
  return {};
}

void Flags::reject_flags(std::initializer_list<std::string_view> names, std::string_view condition) const {
  for (const std::string_view name : names) {
    if (is_given(name)) throw_usage_error("{} has no effect {}", name, condition);
  }
}

void Flags::reject_section(std::string_view section, std::string_view condition,
                           std::string_view exempt) const {
  if (const std::string name = find_first_given(section, exempt); !name.empty()) {
    reject_flags({name}, condition);
  }
}

void Flags::require_exactly_one(std::string_view first, std::string_view second) const {
  if (is_given(first) == is_given(second)) throw_usage_error("give either {} or {}", first, second);
}

namespace {

constexpr int data_error_status = 1;
constexpr int usage_error_status = 2;

/// Declares the flags of the command that `argv` names in `flags`, parses `argv`, and runs the command.
void dispatch_command(CLI::App& app, std::optional<Flags>& flags, std::span<const Command> commands, int argc,
                      const char* const* argv) {
  app.footer("cfcomm COMMAND --help lists the flags of a command. A file named - is standard input.");
  app.set_version_flag("--version", "cfcomm " CFCOMM_VERSION, "Print the version and exit");
  app.require_subcommand(0, 1);

  const std::string_view name = argc > 1 ? argv[1] : "";
  std::function<void()> run_command;
  for (const Command& command : commands) {
    CLI::App* const parser = app.add_subcommand(command.name, command.summary)->group("Commands")->footer("");
    parser->get_help_ptr()->group("Options");  // so that this heading comes first in every version of CLI11
    if (command.name == name) run_command = command.declare_flags(flags.emplace(*parser));
  }
  if (!run_command && !name.empty() && !name.starts_with('-')) {
    throw_usage_error("unknown command \"{}\"", name);
  }

  try {
    app.parse(argc, argv);
  } catch (const CLI::CallForHelp&) {
    return write_output(app.help());
  } catch (const CLI::CallForVersion& version) {
    return write_output(fmt::format("{}\n", version.what()));
  } catch (const CLI::ParseError& error) {
    throw OptionError(error.what());
  }
  if (!run_command) throw_usage_error("a command is required");
  run_command();
}

int report_error(int status, std::string_view message) {
  print_notice("cfcomm: {}{}", message, status == usage_error_status ? " (see --help)" : "");
  return status;
}

}  // namespace

int run_program(std::span<const Command> commands, int argc, const char* const* argv) {
  // Constructors can throw, and the handlers read `flags`, which refers to `app`.
  std::optional<CLI::App> app;
  std::optional<Flags> flags;
  try {
    app.emplace("Neighbourhood collaborative filtering with community detection and link prediction.",
                "cfcomm");
    dispatch_command(*app, flags, commands, argc, argv);
    return 0;
  } catch (const Error& error) {
    return report_error(error.code() == ErrorCode::invalid_option ? usage_error_status : data_error_status,
                        flags ? format_error(error, *flags) : error.what());
  } catch (const std::bad_alloc&) {
    return report_error(data_error_status, "out of memory");
  } catch (const std::exception& error) {
    return report_error(data_error_status, error.what());
  }
}

}  // namespace cfcomm::cli
