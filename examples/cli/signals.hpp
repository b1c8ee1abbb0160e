#pragma once

namespace cfcomm::cli {

/// Makes SIGINT, SIGTERM and SIGHUP erase the progress bar and terminate the process, and SIGPIPE terminate
/// it without a message.
void install_signal_handlers();

/// Defers SIGINT, SIGTERM and SIGHUP during its lifetime, so that a temporary file is either committed or
/// removed. The destructor of the last guard delivers a pending signal.
class SignalGuard {
 public:
  SignalGuard();
  SignalGuard(const SignalGuard&) = delete;
  SignalGuard& operator=(const SignalGuard&) = delete;
  ~SignalGuard();

  /// Whether a signal has been deferred and not discarded.
  static bool is_signal_pending();

  /// Discards the pending signal and all later ones. Call it once an output file has been replaced: the
  /// command has then taken effect, and its exit status must not report an interruption.
  static void discard_signals();
};

}  // namespace cfcomm::cli
