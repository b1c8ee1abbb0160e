#pragma once

#include <filesystem>
#include <functional>

#include <cfcomm/core/error.hpp>
#include <cfcomm/storage/detail/file_descriptor.hpp>

namespace cfcomm {

/// Callbacks for locking and replacing a file. Both are called on the calling thread.
struct SaveOptions {
  /// Called once, before waiting for a lock that another process or thread holds.
  std::function<void()> on_wait{};
  /// Polled while waiting for the lock, before each write, and immediately before the file is replaced. If it
  /// returns true, the call throws `Cancelled` and the file is unchanged. It can read a flag that a signal
  /// handler sets, which cannot safely use a `std::stop_source`.
  std::function<bool()> is_cancelled{};
};

/// An exclusive advisory lock on a path, between processes and between threads. `AtomicFile::commit`, and
/// therefore `save_model`, takes it. To prevent a lost update, hold it from before the load until after the
/// save: the lock is recursive, and remains held when its thread replaces the file.
///
/// It is a `flock` on the file, or on its directory while the file does not exist. No lock file is created,
/// and the kernel releases the lock of a process that dies. Readers need no lock. If the file system has no
/// locks, or the caller may neither read nor write the file, nothing is locked.
class FileLock {
 public:
  /// Waits until the lock is acquired.
  /// @param path The file, which need not exist. Symbolic links are resolved.
  /// @param options The callbacks.
  /// @throws Error with `ErrorCode::io_error` if `path` cannot be resolved.
  /// @throws Cancelled if `options.is_cancelled` returns true while waiting.
  explicit FileLock(const std::filesystem::path& path, const SaveOptions& options = {});

  FileLock(const FileLock&) = delete;
  FileLock& operator=(const FileLock&) = delete;

  /// Releases the lock. It must run on the thread that acquired it.
  ~FileLock();

 private:
  friend class AtomicFile;

  static FileLock*& get_thread_locks();
  bool try_acquire();
  void transfer_to(int descriptor) const;

  std::filesystem::path target_;
  detail::FileDescriptor descriptor_;
  FileLock* next_ = nullptr;  // in the list of this thread's locks
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/storage/detail/file_lock-inl.hpp>
#endif
