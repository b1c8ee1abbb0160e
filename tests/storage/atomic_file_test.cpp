#include <csignal>
#include <cstdint>
#include <filesystem>
#include <fstream>
#include <future>
#include <string>
#include <tuple>
#include <vector>

#include <grp.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

#include <cfcomm/storage/atomic_file.hpp>
#include <cfcomm/storage/detail/file_permissions.hpp>

#include "support/subprocess.hpp"
#include "support/temporary_directory.hpp"
#include "support/test.hpp"

namespace atomic_file_test {

using namespace cfcomm;
namespace fs = std::filesystem;

constexpr unsigned first_user = 12345;
constexpr unsigned second_user = 12346;

void replace_file(const fs::path& path, const std::string& text, const SaveOptions& options = {}) {
  AtomicFile file(path, options);
  file.write(text);
  file.commit();
}

/// Returns the owner, group, mode and ACL.
auto get_permissions(const fs::path& path) {
  struct stat status{};
  REQUIRE(stat(path.c_str(), &status) == 0);
  return std::tuple(status.st_uid, status.st_gid, status.st_mode, detail::read_acl(path, ""));
}

/// Sets an ACL that lets the owner read and write, and only `second_user` read. Returns false if unsupported.
bool set_acl(const fs::path& path, const char* attribute) {
  constexpr std::uint32_t no_id = 0xFFFFFFFF;
  // The version, then for each entry: permissions << 16 | tag, and the id.
  const std::vector<std::uint32_t> acl{2,     0x60001, no_id, 0x40002, second_user, 0x00004,
                                       no_id, 0x40010, no_id, 0x00020, no_id};
  return setxattr(path.c_str(), attribute, acl.data(), acl.size() * sizeof acl[0], 0) == 0;
}

/// Checks that the temporary file and the replacement both have the permissions of `path`.
void check_permissions_are_kept(const fs::path& path) {
  const auto expected = get_permissions(path);
  AtomicFile file(path);
  for (const auto& entry : fs::directory_iterator(path.parent_path())) {
    CHECK((get_permissions(entry.path()) == expected));
  }
  file.commit();
  CHECK((get_permissions(path) == expected));
}

/// Returns whether another thread would have to wait for the lock of `path`.
bool is_locked(const fs::path& path) {
  return std::async(std::launch::async,
                    [&] {
                      try {
                        const FileLock lock(path, {.is_cancelled = [] { return true; }});
                        return false;
                      } catch (const Cancelled&) {
                        return true;
                      }
                    })
      .get();
}

TEST_CASE("AtomicFile changes the file only on commit, and leaves no other file") {
  const test::TemporaryDirectory directory;
  replace_file(directory / "file", "old");
  AtomicFile(directory / "file").write("discarded");
  AtomicFile file(directory / "file");
  const std::string large(100'000, 'x');
  for (const std::string& part : {std::string("a"), large, std::string("b")}) file.write(part);
  CHECK(test::read_bytes(directory / "file") == "old");
  file.commit();
  CHECK((test::read_bytes(directory / "file") == "a" + large + "b"));
  CHECK(directory.count_files() == 1);
  CHECK_FALSE(is_locked(directory / "file"));
}

TEST_CASE("AtomicFile writes through a symbolic link") {
  const test::TemporaryDirectory directory;
  replace_file(directory / "file", "old");
  fs::create_symlink(directory / "file", directory / "link");
  replace_file(directory / "link", "new");
  CHECK(fs::is_symlink(directory / "link"));
  CHECK(test::read_bytes(directory / "file") == "new");
}

TEST_CASE("AtomicFile reports the path of a directory or of a file in a missing directory") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / GENERATE(".", "missing/file");
  const Error error = test::capture_error([&] { replace_file(path, "text"); });
  CHECK(error.code() == ErrorCode::io_error);
  CHECK(error.path() == path.string());
}

TEST_CASE("a new file gets the default permissions") {
  const test::TemporaryDirectory directory;
  std::ofstream(directory / "expected") << "text";
  replace_file(directory / "actual", "text");
  CHECK((get_permissions(directory / "actual") == get_permissions(directory / "expected")));
}

TEST_CASE("a replacement keeps the owner, group, mode and ACL from its creation on") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  replace_file(path, "old");
  REQUIRE(chmod(path.c_str(), GENERATE(0600U, 0640U, 0444U)) == 0);
  if (geteuid() == 0) REQUIRE(chown(path.c_str(), first_user, first_user) == 0);
  check_permissions_are_kept(path);
  if (set_acl(directory / ".", "system.posix_acl_default")) check_permissions_are_kept(path);
  if (set_acl(path, "system.posix_acl_access")) check_permissions_are_kept(path);
}

TEST_CASE("an unprivileged process replaces another user's file only if that changes nobody else's access") {
  if (geteuid() != 0) return;  // creating another user's file needs root
  const auto [group, mode, succeeds] = GENERATE(table<gid_t, mode_t, bool>({{second_user, 0660, true},
                                                                            {first_user, 0666, true},
                                                                            {second_user, 0640, false},
                                                                            {first_user, 0606, false}}));
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  replace_file(path, "old");
  fs::permissions(directory / ".", fs::perms::all);
  REQUIRE(chown(path.c_str(), first_user, group) == 0);
  REQUIRE(chmod(path.c_str(), mode) == 0);
  const int status = test::run_in_child([&] {
    if (setgroups(0, nullptr) != 0 || setgid(second_user) != 0 || setuid(second_user) != 0) return 1;
    replace_file(path, "new");
    return 0;
  });
  CHECK(status == (succeeds ? 0 : 255));
  CHECK(test::read_bytes(path) == (succeeds ? "new" : "old"));
  CHECK(fs::status(path).permissions() == static_cast<fs::perms>(mode));
  CHECK(directory.count_files() == 1);
}

TEST_CASE("a save removes a killed writer's temporary file, but not a running writer's or another file's") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  CHECK(test::run_in_child([&] {
          AtomicFile file(path);
          file.write(std::string(100'000, 'x'));
          return std::raise(SIGKILL);
        }) == -SIGKILL);
  REQUIRE(directory.count_files() == 1);
  for (const char* name : {"file.backup.partial", "file2.0123abcd.partial"})
    std::ofstream(directory / name) << 1;

  AtomicFile running(path);
  running.write("second");
  replace_file(path, "first");
  running.commit();
  CHECK(test::read_bytes(path) == "second");
  CHECK(directory.count_files() == 3);
}

TEST_CASE("cancellation at any poll leaves the file unchanged") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  replace_file(path, "old");
  int remaining_polls = GENERATE(0, 1);  // in write, and before the rename
  CHECK_THROWS_AS(replace_file(path, "new", {.is_cancelled = [&] { return remaining_polls-- == 0; }}),
                  Cancelled);
  CHECK(test::read_bytes(path) == "old");
  CHECK(directory.count_files() == 1);
}

TEST_CASE("FileLock stays held across its thread's saves, and creates no file", "[threads]") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  {
    const FileLock lock(path);
    CHECK(is_locked(path));
    CHECK(directory.count_files() == 0);
    replace_file(directory / "other", "text");
    for (const char* text : {"created", "replaced"}) {
      replace_file(path, text);
      CHECK(is_locked(path));
      CHECK_FALSE(is_locked(directory / "other"));
      CHECK_FALSE(is_locked(directory / "absent"));
    }
  }
  CHECK_FALSE(is_locked(path));
}

TEST_CASE("a save during a read-modify-write reports that it waits, and is not lost", "[threads]") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  replace_file(path, "old");
  std::promise<void> is_waiting;
  std::future<void> save;
  {
    const FileLock lock(path);
    save = std::async(std::launch::async,
                      [&] { replace_file(path, "refitted", {.on_wait = [&] { is_waiting.set_value(); }}); });
    is_waiting.get_future().wait();
    replace_file(path, test::read_bytes(path) + " and updated");
    CHECK(test::read_bytes(path) == "old and updated");
  }
  save.get();
  CHECK(test::read_bytes(path) == "refitted");
}

TEST_CASE("concurrent processes lose no update, starting from a missing file") {
  const test::TemporaryDirectory directory;
  const fs::path path = directory / "file";
  std::vector<pid_t> children(4);
  for (pid_t& child : children) {
    child = test::start_child([&] {
      for (int update = 0; update < 5; ++update) {
        const FileLock lock(path);
        replace_file(path, (fs::exists(path) ? test::read_bytes(path) : "") + "x");
      }
      return 0;
    });
  }
  for (const pid_t child : children) CHECK(test::wait_for_child(child) == 0);
  CHECK(test::read_bytes(path) == std::string(20, 'x'));
  CHECK(directory.count_files() == 1);
}

}  // namespace atomic_file_test
