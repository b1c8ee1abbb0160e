#pragma once

#include <ctime>
#include <filesystem>
#include <system_error>
#include <utility>

#include <cfcomm/storage/detail/posix_file.hpp>
#include <cfcomm/storage/file_lock.hpp>

namespace cfcomm {

CFCOMM_INLINE FileLock::FileLock(const std::filesystem::path& path, const SaveOptions& options)
    : target_(detail::resolve_write_path(path)) {
  constexpr timespec poll_interval{.tv_sec = 0,
                                   .tv_nsec = 10'000'000};  // a blocking flock is not cancellable
  for (bool is_first_attempt = true; !try_acquire(); is_first_attempt = false) {
    if (is_first_attempt && options.on_wait) options.on_wait();
    if (options.is_cancelled && options.is_cancelled()) throw Cancelled();
    nanosleep(&poll_interval, nullptr);
  }
  next_ = std::exchange(get_thread_locks(), this);
}

CFCOMM_INLINE FileLock::~FileLock() {
  FileLock** link = &get_thread_locks();
  while (*link != nullptr && *link != this) link = &(*link)->next_;
  if (*link == this) *link = next_;
}

CFCOMM_INLINE FileLock*& FileLock::get_thread_locks() {
  thread_local FileLock* head = nullptr;
  return head;
}

CFCOMM_INLINE bool FileLock::try_acquire() {
  const auto get_lock_path = [&] {
    std::error_code ignored;
    return std::filesystem::is_regular_file(target_, ignored) ? target_ : target_.parent_path();
  };
  while (true) {
    const std::filesystem::path lock_path = get_lock_path();
    const FileLock* held = get_thread_locks();
    while (held != nullptr && !detail::is_same_file(held->descriptor_, lock_path)) held = held->next_;
    bool is_contended = false;
    detail::FileDescriptor locked = held != nullptr ? detail::duplicate_descriptor(held->descriptor_.get())
                                                    : detail::try_open_locked(lock_path, is_contended);
    if (is_contended) return false;
    // The previous holder may have created or replaced the file in the meantime.
    if (locked.is_open() ? detail::is_same_file(locked, get_lock_path()) : lock_path == get_lock_path()) {
      descriptor_ = std::move(locked);
      return true;
    }
  }
}

// Moves this thread's locks on `target_` to the file that has replaced it, which `descriptor` has locked.
CFCOMM_INLINE void FileLock::transfer_to(int descriptor) const {
  for (FileLock* lock = get_thread_locks(); lock != nullptr; lock = lock->next_) {
    if (lock->target_ == target_) lock->descriptor_ = detail::duplicate_descriptor(descriptor);
  }
}

}  // namespace cfcomm
