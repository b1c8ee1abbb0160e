#pragma once

#include <memory>
#include <typeinfo>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/workspace_guard.hpp>

namespace cfcomm {

/// Reusable scratch memory for queries. Once it has grown to fit a model, it allocates no more. It is not
/// thread-safe. A query that is given no workspace uses a thread-local one.
class Workspace {
 public:
  /// Returns this workspace's object of type `Scratch`, which is value-initialised on first use.
  template <class Scratch>
  Scratch& scratch() {
    for (const Slot& slot : slots_) {
      if (*slot.type == typeid(Scratch)) return *static_cast<Scratch*>(slot.object.get());
    }
    Object object(new Scratch(), [](void* pointer) { delete static_cast<Scratch*>(pointer); });
    return *static_cast<Scratch*>(slots_.emplace_back(&typeid(Scratch), std::move(object)).object.get());
  }

 private:
  friend class detail::WorkspaceGuard;
  using Object = std::unique_ptr<void, void (*)(void*)>;

  struct Slot {
    const std::type_info* type;
    Object object;
  };

  std::vector<Slot> slots_;
  bool is_in_use_ = false;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/core/detail/workspace-inl.hpp>
#endif
