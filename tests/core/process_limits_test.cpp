#include <atomic>
#include <cstddef>
#include <filesystem>
#include <fstream>
#include <string>

#include <pthread.h>
#include <sched.h>
#include <sys/resource.h>

#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/process_limits.hpp>

#include "support/subprocess.hpp"
#include "support/temporary_directory.hpp"
#include "support/test.hpp"

namespace process_limits_test {

using namespace cfcomm;

void write_file(const std::filesystem::path& path, const std::string& text) {
  std::filesystem::create_directories(path.parent_path());
  std::ofstream(path) << text << '\n';
}

TEST_CASE("cgroup v2 limits are the minimum over the cgroup and its ancestors") {
  const test::TemporaryDirectory directory;
  write_file(directory / "mount/parent/cpu.max", "150000 100000");
  write_file(directory / "mount/parent/memory.max", "max");
  write_file(directory / "mount/parent/child/cpu.max", "max 100000");
  write_file(directory / "mount/parent/child/memory.max", "8589934592");
  write_file(directory / "mount/sibling/memory.max", "4096");
  const auto limits = detail::read_cgroup_limits("0::/parent/child\n", directory / "mount");
  CHECK(limits.cpu_count == 1.5);
  CHECK(limits.memory_bytes == 8589934592.0);
}

TEST_CASE("cgroup v1 limits are found when a container mounts its own cgroup as the root") {
  const test::TemporaryDirectory directory;
  write_file(directory / "mount/cpu,cpuacct/cpu.cfs_quota_us", "200000");
  write_file(directory / "mount/cpu,cpuacct/cpu.cfs_period_us", "50000");
  write_file(directory / "mount/memory/memory.limit_in_bytes", "1048576");
  const auto limits = detail::read_cgroup_limits(
      "5:name=systemd:/docker/1\n4:memory:/docker/1\n3:cpu,cpuacct:/docker/1\n0::/\n", directory / "mount");
  CHECK(limits.cpu_count == 4);
  CHECK(limits.memory_bytes == 1048576);
}

TEST_CASE("a cgroup quota of -1 and a missing file both mean no limit") {
  const test::TemporaryDirectory directory;
  write_file(directory / "mount/cpu/cpu.cfs_quota_us", "-1");
  write_file(directory / "mount/cpu/cpu.cfs_period_us", "100000");
  const auto limits = detail::read_cgroup_limits("2:memory:/\n1:cpu:/", directory / "mount");
  CHECK(limits.cpu_count == detail::no_process_limit);
  CHECK(limits.memory_bytes == detail::no_process_limit);
}

TEST_CASE("the available CPU count follows the affinity mask") {
  CHECK(test::run_in_child([] {
          cpu_set_t mask{};
          CPU_SET(static_cast<std::size_t>(sched_getcpu()), &mask);
          if (sched_setaffinity(0, sizeof mask, &mask) != 0) return 0;
          return static_cast<int>(detail::count_available_cpus());
        }) == 1);
}

TEST_CASE("the default memory limit is half of RLIMIT_AS or RLIMIT_DATA") {
  const auto resource = GENERATE(RLIMIT_AS, RLIMIT_DATA);
  CHECK(test::run_in_child([&] {
          detail::get_memory_budget({});  // allocates while that is still possible
          const rlimit limit{40'000'000, 40'000'000};
          return setrlimit(resource, &limit) == 0 ? static_cast<int>(detail::get_memory_budget({}) / 1e6) : 0;
        }) == 20);
}

TEST_CASE("require_memory reports the memory_limit option") {
  CHECK_NOTHROW(detail::require_memory({.memory_limit = 100}, 100, "the array", "use fewer rows"));
  const Error error = test::capture_error(
      [] { detail::require_memory({.memory_limit = 100}, 101, "the array", "use fewer rows"); });
  CHECK(error.code() == ErrorCode::memory_limit);
  CHECK(error.option() == "memory_limit");
}

TEST_CASE("parallel_for completes on the calling thread if no thread can be started") {
  CHECK(test::run_in_child([] {
          pthread_attr_t attributes;
          pthread_attr_init(&attributes);
          pthread_attr_setstacksize(&attributes, std::size_t{1} << 60U);  // exceeds any address space
          pthread_setattr_default_np(&attributes);
          std::atomic<int> calling_thread_chunks = 0;
          detail::parallel_for({.threads = 4}, {.count = 100}, [&](detail::Chunk chunk) {
            calling_thread_chunks += chunk.worker == 0 ? 1 : 0;
          });
          return calling_thread_chunks.load();
        }) == 100);
}

}  // namespace process_limits_test
