#pragma once

#include <memory>

// Include workspace.hpp, which provides the definitions.

namespace cfcomm {

class Workspace;

namespace detail {

/// Reserves a workspace for the duration of one query. A reentrant query, made from a caller's filter, gets
/// a nested workspace.
class WorkspaceGuard {
 public:
  /// Uses `workspace`, or the thread-local one if it is null.
  explicit WorkspaceGuard(Workspace* workspace = nullptr);
  WorkspaceGuard(const WorkspaceGuard&) = delete;
  WorkspaceGuard& operator=(const WorkspaceGuard&) = delete;
  ~WorkspaceGuard();

  Workspace& operator*() const { return *workspace_; }

 private:
  Workspace* workspace_;
  std::unique_ptr<Workspace> fallback_;  // used once the thread-local workspace has been destroyed
};

}  // namespace detail
}  // namespace cfcomm
