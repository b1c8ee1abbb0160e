#pragma once

#include <cerrno>
#include <cstddef>
#include <filesystem>
#include <string>

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cfcomm/storage/detail/posix_file.hpp>

namespace cfcomm::detail {

inline constexpr const char* acl_attribute = "system.posix_acl_access";

/// Returns the serialized access ACL of `path`, or an empty string if it has none.
inline std::string read_acl(const std::filesystem::path& path, const std::string& error_path) {
  constexpr std::size_t max_attribute_bytes = 65536;
  std::string acl(max_attribute_bytes, '\0');
  const ssize_t size = getxattr(path.c_str(), acl_attribute, acl.data(), acl.size());
  if (size < 0 && errno != ENODATA && errno != ENOTSUP) throw_write_error(error_path, errno);
  acl.resize(size < 0 ? 0 : static_cast<std::size_t>(size));
  return acl;
}

/// Gives the file `descriptor` the owner, group, ACL and mode of `source`, if that exists. No intermediate
/// state grants access that the final one does not. Errors name `error_path`.
inline void copy_permissions(const std::filesystem::path& source, int descriptor,
                             const std::string& error_path) {
  struct stat expected{};
  struct stat actual{};
  if (stat(source.c_str(), &expected) != 0) return;
  if (fstat(descriptor, &actual) != 0) throw_write_error(error_path, errno);
  const std::string acl = read_acl(source, error_path);

  // `fchmod` fails only on file systems without modes, so its result is ignored.
  fchmod(descriptor, expected.st_mode & S_IRWXU);
  const bool keeps_group =
      actual.st_gid == expected.st_gid || fchown(descriptor, static_cast<uid_t>(-1), expected.st_gid) == 0;
  const bool keeps_owner =
      actual.st_uid == expected.st_uid || fchown(descriptor, expected.st_uid, static_cast<gid_t>(-1)) == 0;
  // Only a privileged process can set another owner. Any other becomes the owner of a file that it may write.
  const bool is_owner_valid = keeps_owner || faccessat(AT_FDCWD, source.c_str(), W_OK, AT_EACCESS) == 0;
  const bool is_group_irrelevant =
      acl.empty() && (expected.st_mode & S_IRWXG) >> 3U == (expected.st_mode & S_IRWXO);
  require(is_owner_valid && (keeps_group || is_group_irrelevant),
          {.code = ErrorCode::io_error, .path = error_path},
          "cannot write the file: this process may not give its replacement the owner {} and group {}; write "
          "to another path, or run as that user and group",
          expected.st_uid, expected.st_gid);

  // The new file may have inherited its directory's default ACL.
  const bool is_acl_copied =
      acl.empty() ? fremovexattr(descriptor, acl_attribute) == 0 || errno == ENODATA || errno == ENOTSUP
                  : fsetxattr(descriptor, acl_attribute, acl.data(), acl.size(), 0) == 0;
  if (!is_acl_copied) throw_write_error(error_path, errno);
  fchmod(descriptor, expected.st_mode & (keeps_owner && keeps_group ? ALLPERMS : ACCESSPERMS));
}

}  // namespace cfcomm::detail
