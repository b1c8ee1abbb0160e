#include <cstdlib>
#include <thread>
#include <vector>

#include <cfcomm/core/workspace.hpp>

#include "support/subprocess.hpp"
#include "support/test.hpp"

namespace workspace_test {

using cfcomm::Workspace;
using cfcomm::detail::WorkspaceGuard;

/// Appends to the default workspace's scratch vector, and returns its new size.
int append_to_scratch() {
  const WorkspaceGuard guard;
  auto& values = (*guard).scratch<std::vector<int>>();
  values.push_back(1);
  return static_cast<int>(values.size());
}

TEST_CASE("a reentrant query gets another workspace, and a later query reuses the first") {
  Workspace workspace;
  {
    const WorkspaceGuard outer(&workspace);
    const WorkspaceGuard inner(&workspace);
    CHECK(&*outer == &workspace);
    CHECK(&*inner != &workspace);
  }
  CHECK(&*WorkspaceGuard(&workspace) == &workspace);
}

TEST_CASE("a query from an atexit handler gets a new workspace") {
  CHECK(test::run_in_child([]() -> int {
          append_to_scratch();
          if (std::atexit([] { std::_Exit(40 + append_to_scratch()); }) != 0) return 0;
          std::exit(0);
        }) == 41);
}

TEST_CASE("a query from a thread-local destructor gets a new workspace", "[threads]") {
  struct QueryOnDestruction {
    int* result;
    ~QueryOnDestruction() { *result = append_to_scratch(); }
  };
  int size_in_thread = 0;
  int size_in_destructor = 0;
  std::thread([&] {
    thread_local const QueryOnDestruction query{&size_in_destructor};  // destroyed after the workspace
    append_to_scratch();
    size_in_thread = append_to_scratch();
  }).join();
  CHECK(size_in_thread == 2);
  CHECK(size_in_destructor == 1);
}

}  // namespace workspace_test
