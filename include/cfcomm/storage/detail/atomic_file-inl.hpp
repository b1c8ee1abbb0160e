#pragma once

#include <cerrno>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <filesystem>
#include <string>
#include <string_view>
#include <system_error>
#include <utility>

#include <unistd.h>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/storage/atomic_file.hpp>
#include <cfcomm/storage/detail/file_permissions.hpp>
#include <cfcomm/storage/detail/posix_file.hpp>

// A writer holds a `flock` on its temporary file, so an unlocked one is stale. After the rename, that same
// lock is the `FileLock` of the target.

namespace cfcomm {
namespace detail {

/// Returns whether `name` is `target_name` followed by ".XXXXXXXX.partial", with hexadecimal digits.
inline bool is_temporary_name(std::string_view name, std::string_view target_name) {
  if (!name.starts_with(target_name)) return false;
  const std::string_view suffix = name.substr(target_name.size());
  const std::size_t digits_end = suffix.find_first_not_of("0123456789abcdef", 1);
  return suffix.starts_with('.') && digits_end == 9 && suffix.substr(digits_end) == ".partial";
}

inline void remove_stale_temporary_files(const std::filesystem::path& target) {
  const std::string target_name = target.filename().string();
  std::error_code error;
  for (std::filesystem::directory_iterator entry(target.parent_path(), error), end; entry != end;
       entry.increment(error)) {
    if (!is_temporary_name(entry->path().filename().native(), target_name)) continue;
    bool is_contended = false;
    const FileDescriptor stale = try_open_locked(entry->path(), is_contended);
    if (stale.is_open()) unlink(entry->path().c_str());
  }
}

}  // namespace detail

CFCOMM_INLINE AtomicFile::AtomicFile(const std::filesystem::path& path, SaveOptions options)
    : path_(path.string()), options_(std::move(options)), target_(detail::resolve_write_path(path)) {
  std::error_code ignored;
  const std::filesystem::file_status status = std::filesystem::status(target_, ignored);
  detail::require(!exists(status) || is_regular_file(status), {.code = ErrorCode::io_error, .path = path_},
                  "cannot write the file: it is not a regular file");
  detail::remove_stale_temporary_files(target_);
  create_temporary_file(exists(status));
  try {
    detail::copy_permissions(target_, descriptor_.get(), path_);
  } catch (...) {
    unlink(temporary_path_.c_str());
    throw;
  }
}

CFCOMM_INLINE AtomicFile::~AtomicFile() {
  if (!temporary_path_.empty()) unlink(temporary_path_.c_str());
}

CFCOMM_INLINE void AtomicFile::write(std::string_view bytes) {
  constexpr std::size_t buffer_capacity = 65536;
  check_cancellation();
  if (buffer_.size() + bytes.size() > buffer_capacity) {
    write_unbuffered(buffer_);
    buffer_.clear();
  }
  if (bytes.size() > buffer_capacity) return write_unbuffered(bytes);
  buffer_ += bytes;
}

CFCOMM_INLINE void AtomicFile::commit() {
  const auto sync_file = [&] {
    if (fsync(descriptor_.get()) != 0) detail::throw_write_error(path_, errno);
  };
  write_unbuffered(buffer_);
  sync_file();  // before locking, because it is slow

  const FileLock lock(target_, options_);
  detail::copy_permissions(target_, descriptor_.get(), path_);  // they may have changed since construction
  sync_file();
  detail::remove_stale_temporary_files(target_);
  check_cancellation();
  if (std::rename(temporary_path_.c_str(), target_.c_str()) != 0) detail::throw_write_error(path_, errno);
  temporary_path_.clear();
  lock.transfer_to(descriptor_.get());
  descriptor_ = detail::FileDescriptor();

  // A write-only directory cannot be opened, and EINVAL means that the file system does not sync directories.
  const detail::FileDescriptor directory = detail::open_file(target_.parent_path(), O_RDONLY);
  if (directory.is_open() && fsync(directory.get()) != 0 && errno != EINVAL) {
    detail::fail({.code = ErrorCode::io_error, .path = path_},
                 "the file was replaced, but syncing its directory failed: {}",
                 std::generic_category().message(errno));
  }
}

CFCOMM_INLINE void AtomicFile::create_temporary_file(bool replaces_file) {
  // A new file gets the umask's or the default ACL's permissions. A replacement starts with none.
  const mode_t mode = replaces_file ? 0 : DEFFILEMODE;
  detail::Random random(static_cast<std::uint64_t>(detail::get_monotonic_seconds() * 1e9),
                        static_cast<std::uint64_t>(getpid()));
  while (true) {
    temporary_path_ = target_;
    temporary_path_ += fmt::format(".{:08x}.partial", random.next() >> 32U);
    descriptor_ = detail::open_file(temporary_path_, O_WRONLY | O_CREAT | O_EXCL, mode);
    if (!descriptor_.is_open()) {
      if (errno != EEXIST) detail::throw_write_error(path_, errno);
      continue;
    }
    // Until it is locked, another writer may classify the file as stale and remove it.
    const bool is_contended = flock(descriptor_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK;
    if (!is_contended && access(temporary_path_.c_str(), F_OK) == 0) return;
  }
}

CFCOMM_INLINE void AtomicFile::write_unbuffered(std::string_view bytes) {
  while (!bytes.empty()) {
    const ssize_t size = ::write(descriptor_.get(), bytes.data(), bytes.size());
    if (size < 0 && errno != EINTR) detail::throw_write_error(path_, errno);
    if (size > 0) bytes.remove_prefix(static_cast<std::size_t>(size));
  }
}

CFCOMM_INLINE void AtomicFile::check_cancellation() const {
  if (options_.is_cancelled && options_.is_cancelled()) throw Cancelled();
}

}  // namespace cfcomm
