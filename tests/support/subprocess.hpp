#pragma once

#include <cstdio>
#include <cstdlib>

#include <sys/wait.h>
#include <unistd.h>

namespace test {

/// Starts a child process that exits with the status `body()`, or 255 if that throws. No exit handler runs.
template <class Body>
pid_t start_child(const Body& body) {
  static_cast<void>(std::fflush(nullptr));
  const pid_t child = fork();
  if (child != 0) return child;
  try {
    std::_Exit(body());
  } catch (...) {
    std::_Exit(255);
  }
}

/// Returns the exit status of `child`, or minus the number of the signal that ended it.
inline int wait_for_child(pid_t child) {
  int status = 0;
  if (child < 0 || waitpid(child, &status, 0) != child) return 255;
  return WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status);
}

template <class Body>
int run_in_child(const Body& body) {
  return wait_for_child(start_child(body));
}

}  // namespace test
