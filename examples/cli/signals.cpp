#include <atomic>
#include <csignal>

#include "signals.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {
namespace {

std::atomic<int> guard_count = 0;
std::atomic<int> pending_signal = 0;
std::atomic<bool> is_discarding = false;

// Re-raises the signal instead of exiting, because a calling shell stops its loop only in that case.
void handle_termination(int signal_number) {
  if (is_discarding) return;
  if (guard_count > 0) {
    pending_signal = signal_number;
    return;
  }
  erase_progress_bar();
  std::signal(signal_number, SIG_DFL);
  std::raise(signal_number);
}

}  // namespace

void install_signal_handlers() {
  for (const int signal_number : {SIGINT, SIGTERM, SIGHUP}) {
    // A signal that the parent ignores, as nohup does, stays ignored.
    if (std::signal(signal_number, handle_termination) == SIG_IGN) std::signal(signal_number, SIG_IGN);
  }
  std::signal(SIGPIPE, SIG_DFL);
  std::signal(SIGXFSZ, SIG_IGN);  // exceeding the file size limit is then an ordinary write error
}

SignalGuard::SignalGuard() { ++guard_count; }

SignalGuard::~SignalGuard() {
  if (--guard_count == 0 && pending_signal != 0) handle_termination(pending_signal);
}

bool SignalGuard::is_signal_pending() { return pending_signal != 0 && !is_discarding; }

void SignalGuard::discard_signals() { is_discarding = true; }

}  // namespace cfcomm::cli
