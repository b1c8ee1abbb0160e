#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>
#include <vector>

#include <cfcomm/distributed/mpi.hpp>

#include "output_file.hpp"
#include "process_group.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {

/// The ranks of `MPI_COMM_WORLD`. Only rank 0 prints and writes, and only once all ranks have succeeded.
class MpiRanks final : public ProcessGroup {
 public:
  MpiRanks() {
    MPI_Comm_rank(MPI_COMM_WORLD, &rank_);
    if (rank_ == 0) return;
    redirect_output([](std::string_view) {});
    mute_standard_error();
  }

  bool is_root() const override { return rank_ == 0; }

  /// Adds `--output` to a command that prints a table.
  Command add_output_flag(Command command) {
    command.declare_flags = [this, declare_flags = std::move(command.declare_flags)](Flags& flags) {
      auto run = declare_flags(flags);
      flags.begin_section("Options");
      flags.add_option(
          "-o,--output", "FILE", [this](std::string_view path) { output_path_ = path; },
          "Write the table to this file [standard output]");
      return run;
    };
    return command;
  }

  /// Returns whether all ranks have the same `arguments`, and so the same usage errors. Reports it if not.
  static bool compare_arguments(const std::vector<std::string>& arguments) {
    try {
      mpi::run(MPI_COMM_WORLD, {}, [&](const Execution& execution) {
        detail::require_equal_values(*execution.communicator, arguments, "the command line");
      });
      return true;
    } catch (const Error& error) {
      print_notice("cfcomm: {}", error.what());
      return false;
    }
  }

  void run_command(const Context& context, const CommandBody& body) override {
    // Outside `mpi::run`, so that an exception removes the temporary file after all ranks have stopped.
    std::optional<OutputFile> file;
    std::string text;
    if (is_root()) {
      redirect_output([&](std::string_view part) {
        if (!output_path_) return static_cast<void>(text += part);
        (file ? *file : file.emplace(*output_path_)).stream() << part;
      });
    }
    mpi::run(MPI_COMM_WORLD, context.execution(), [&](const Execution& execution) {
      communicator_ = execution.communicator;
      if (output_path_) context.validate_output_path(*output_path_);
      for (const std::string& path : context.flags().input_paths()) {
        detail::require_equal_values(*communicator_, compute_file_checksum(path), "the contents of " + path);
      }
      body(execution);
    });
    if (!is_root()) return;
    redirect_output(nullptr);
    file ? file->commit() : write_output(text);
  }

  void wait_for_all() override {
    communicator_->all_gather({}, [](unsigned, std::span<const std::byte>) {});
  }

 private:
  static std::uint64_t compute_file_checksum(const std::string& path) {
    if (path == "-") throw_usage_error("every rank reads the input, so it cannot be standard input");
    const ErrorFields io_error{.code = ErrorCode::io_error, .path = path};
    std::error_code error;
    const bool is_regular = std::filesystem::is_regular_file(path, error);
    detail::require(!error, io_error, "cannot read: {}", error.message());
    detail::require(is_regular, io_error, "every rank reads the input, so it must be a regular file");

    std::ifstream input(path, std::ios::binary);
    detail::Checksum checksum;
    std::vector<char> buffer(std::size_t{1} << 16U);
    while (input) {
      input.read(buffer.data(), std::ssize(buffer));
      checksum.add({buffer.data(), static_cast<std::size_t>(input.gcount())});
    }
    detail::require(input.eof(), io_error, "cannot read: {}", std::generic_category().message(errno));
    return checksum.value();
  }

  int rank_ = 0;
  std::optional<std::string> output_path_;
  Communicator* communicator_ = nullptr;  // valid during `run_command`
};

}  // namespace cfcomm::cli
