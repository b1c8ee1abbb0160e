#pragma once

#include <memory>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/workspace.hpp>

namespace cfcomm::detail {

/// Returns the calling thread's workspace, or null after its destruction. Thread-local objects are destroyed
/// before `atexit` handlers and static destructors run, and those may still make queries.
inline Workspace* get_thread_workspace() {
  thread_local bool is_destroyed = false;  // trivially destructible, so it outlives `storage`
  struct Storage {
    Workspace workspace;
    ~Storage() { is_destroyed = true; }
  };
  if (is_destroyed) return nullptr;
  thread_local Storage storage;
  return &storage.workspace;
}

CFCOMM_INLINE WorkspaceGuard::WorkspaceGuard(Workspace* workspace)
    : workspace_(workspace != nullptr ? workspace : get_thread_workspace()) {
  if (workspace_ == nullptr) {
    fallback_ = std::make_unique<Workspace>();
    workspace_ = fallback_.get();
  }
  while (workspace_->is_in_use_) workspace_ = &workspace_->scratch<Workspace>();
  workspace_->is_in_use_ = true;
}

CFCOMM_INLINE WorkspaceGuard::~WorkspaceGuard() { workspace_->is_in_use_ = false; }

}  // namespace cfcomm::detail
