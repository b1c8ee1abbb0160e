#pragma once

#include <functional>

#include <cfcomm/core/execution.hpp>

#include "context.hpp"

namespace cfcomm::cli {

/// The processes that run a command together. This base class is a single process; cfcomm_mpi derives its
/// ranks from it.
class ProcessGroup {
 public:
  using CommandBody = std::function<void(const Execution&)>;

  virtual ~ProcessGroup() = default;

  /// Whether this is the process that writes files.
  virtual bool is_root() const { return true; }

  /// Calls `body` with this process's part of `context.execution()`.
  virtual void run_command(const Context& context, const CommandBody& body) { body(context.execution()); }

  /// Returns once all processes have called it, and throws if one has failed instead.
  virtual void wait_for_all() {}
};

ProcessGroup& get_process_group();

/// Replaces the single process by `group`, which must outlive the command.
void set_process_group(ProcessGroup& group);

}  // namespace cfcomm::cli
