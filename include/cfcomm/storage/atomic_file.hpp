#pragma once

#include <filesystem>
#include <string>
#include <string_view>

#include <cfcomm/storage/file_lock.hpp>

namespace cfcomm {

/// Replaces a file atomically and durably. The contents go to a temporary file `NAME.XXXXXXXX.partial` in the
/// same directory, which `commit` renames, so a crash or a full disk leaves the old file intact. Temporary
/// files that killed writers left for the same path are removed; those of running writers are not.
///
/// The new file gets the old one's owner, group, mode and POSIX ACL, and at no time grants more access. If an
/// unprivileged process cannot keep them, it fails, with two exceptions: it becomes the owner of a file that
/// it has permission to write, and it changes a group that has the same permissions as all other users.
///
/// Every failure throws `Error` with `ErrorCode::io_error` and the path.
class AtomicFile {
 public:
  /// Creates the temporary file.
  /// @param path The file to create or replace; a regular file, if it exists. Symbolic links are resolved.
  /// @param options The callbacks for lock contention and cancellation.
  explicit AtomicFile(const std::filesystem::path& path, SaveOptions options = {});

  AtomicFile(const AtomicFile&) = delete;
  AtomicFile& operator=(const AtomicFile&) = delete;

  /// Removes the temporary file, unless it was committed.
  ~AtomicFile();

  /// Appends `bytes`, through a buffer.
  /// @throws Cancelled if `SaveOptions::is_cancelled` returns true.
  void write(std::string_view bytes);

  /// Syncs the contents, takes the `FileLock`, renames the file, and syncs the directory. No member but the
  /// destructor may be called afterwards. If it returns, the file is replaced. If it throws, the file is
  /// unchanged, unless the error says that the final sync failed.
  /// @throws Cancelled if `SaveOptions::is_cancelled` returns true.
  void commit();

 private:
  void create_temporary_file(bool replaces_file);
  void write_unbuffered(std::string_view bytes);
  void check_cancellation() const;

  std::string path_;  // as given, for error messages
  SaveOptions options_;
  std::filesystem::path target_;
  std::filesystem::path temporary_path_;  // empty once committed
  detail::FileDescriptor descriptor_;
  std::string buffer_;
};

}  // namespace cfcomm

#ifndef CFCOMM_COMPILED
#include <cfcomm/storage/detail/atomic_file-inl.hpp>
#endif
