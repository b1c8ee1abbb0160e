#pragma once

#include <cerrno>
#include <filesystem>
#include <string>
#include <system_error>

#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <cfcomm/core/error.hpp>
#include <cfcomm/storage/detail/file_descriptor.hpp>

namespace cfcomm::detail {

[[noreturn]] inline void throw_write_error(const std::string& path, int error_number) {
  fail({.code = ErrorCode::io_error, .path = path}, "cannot write the file: {}",
       std::generic_category().message(error_number));
}

/// Returns the absolute path without symbolic links, so that a link is written through and not replaced.
inline std::filesystem::path resolve_write_path(const std::filesystem::path& path) {
  std::error_code error;
  std::filesystem::path target = std::filesystem::absolute(path, error);
  if (!error) target = std::filesystem::weakly_canonical(target, error);
  if (error) throw_write_error(path.string(), error.value());
  return target;
}

inline FileDescriptor open_file(const std::filesystem::path& path, int flags, mode_t mode = 0) {
  return FileDescriptor(open(path.c_str(), flags | O_CLOEXEC | O_NONBLOCK, mode));
}

/// Returns another descriptor of the same open file description, which shares its `flock`.
inline FileDescriptor duplicate_descriptor(int descriptor) {
  return FileDescriptor(fcntl(descriptor, F_DUPFD_CLOEXEC, 0));
}

/// Returns whether `path` currently names the file that `file` has open.
inline bool is_same_file(const FileDescriptor& file, const std::filesystem::path& path) {
  struct stat opened{};
  struct stat named{};
  return fstat(file.get(), &opened) == 0 && stat(path.c_str(), &named) == 0 &&
         opened.st_dev == named.st_dev && opened.st_ino == named.st_ino;
}

/// Opens `path` and takes an exclusive `flock` without waiting. On failure the result is not open, and
/// `is_contended` says whether another descriptor holds the lock.
inline FileDescriptor try_open_locked(const std::filesystem::path& path, bool& is_contended) {
  is_contended = false;
  for (const int access : {O_RDONLY, O_WRONLY}) {  // NFS grants exclusive locks only to writable descriptors
    FileDescriptor file = open_file(path, access | O_NOFOLLOW);
    if (!file.is_open()) continue;
    if (flock(file.get(), LOCK_EX | LOCK_NB) == 0) return file;
    is_contended = errno == EWOULDBLOCK;
    if (is_contended) break;
  }
  return FileDescriptor();
}

}  // namespace cfcomm::detail
