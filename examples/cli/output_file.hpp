#pragma once

#include <filesystem>
#include <ostream>
#include <streambuf>
#include <string>

#include <cfcomm/storage/atomic_file.hpp>

#include "signals.hpp"
#include "terminal.hpp"

namespace cfcomm::cli {

/// Returns options that report a wait for the lock of `path`, and cancel the write on a deferred signal.
inline SaveOptions make_save_options(const std::string& path) {
  return {.on_wait = [path] { print_notice("{}: waiting for another process to release its lock", path); },
          .is_cancelled = SignalGuard::is_signal_pending};
}

/// An `AtomicFile` with a stream interface. A termination signal before `commit` removes the temporary file.
/// A failed write throws `Error`.
class OutputFile : std::streambuf {
 public:
  explicit OutputFile(const std::filesystem::path& path) : file_(path, make_save_options(path.string())) {
    stream_.exceptions(std::ios::badbit);
  }

  std::ostream& stream() { return stream_; }

  /// Replaces the destination. Afterwards, termination signals no longer interrupt the command.
  void commit() {
    file_.commit();
    SignalGuard::discard_signals();
  }

 private:
  std::streamsize xsputn(const char* bytes, std::streamsize size) override {
    file_.write({bytes, static_cast<std::size_t>(size)});
    return size;
  }

  int_type overflow(int_type character) override {
    const char byte = traits_type::to_char_type(character);
    xsputn(&byte, 1);
    return character;
  }

  SignalGuard signal_guard_;  // declared first, so that it outlives the temporary file
  AtomicFile file_;
  std::ostream stream_{this};
};

}  // namespace cfcomm::cli
