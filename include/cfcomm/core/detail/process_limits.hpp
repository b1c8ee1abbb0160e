#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <cstdio>
#include <cstdlib>
#include <limits>
#include <string>
#include <string_view>

#include <sched.h>
#include <sys/resource.h>
#include <unistd.h>

// The CPU and memory limits of this process on Linux. A limit that is absent or unreadable is infinite.

namespace cfcomm::detail {

inline constexpr double no_process_limit = std::numeric_limits<double>::infinity();

/// Returns the first 4 KiB of a file in /proc or /sys, or an empty string if it is unreadable.
inline std::string read_system_file(const std::string& path) {
  std::array<char, 4096> buffer;
  std::FILE* const file = std::fopen(path.c_str(), "re");
  if (file == nullptr) return {};
  const std::size_t size = std::fread(buffer.data(), 1, buffer.size(), file);
  static_cast<void>(std::fclose(file));
  return {buffer.data(), size};
}

/// Parses "LIMIT" or "LIMIT PERIOD" as LIMIT / PERIOD. cgroup v2 writes "max" for no limit, and v1 writes -1.
inline double parse_cgroup_limit(const std::string& text) {
  char* end = nullptr;
  const auto limit = static_cast<double>(std::strtoll(text.c_str(), &end, 10));
  const auto period = static_cast<double>(std::strtoll(end, nullptr, 10));
  return limit > 0 ? limit / std::max(period, 1.0) : no_process_limit;
}

struct CgroupLimits {
  double cpu_count = no_process_limit;
  double memory_bytes = no_process_limit;

  /// Applies the limits in `directory`, under their v2 and v1 names.
  void apply_directory(const std::string& directory) {
    const auto read = [&](const char* name) { return read_system_file(directory + name); };
    cpu_count = std::min({cpu_count, parse_cgroup_limit(read("/cpu.max")),
                          parse_cgroup_limit(read("/cpu.cfs_quota_us") + read("/cpu.cfs_period_us"))});
    memory_bytes = std::min({memory_bytes, parse_cgroup_limit(read("/memory.max")),
                             parse_cgroup_limit(read("/memory.limit_in_bytes"))});
  }
};

/// Returns the tightest limits of the cgroups in `membership` (the text of /proc/self/cgroup) and of their
/// ancestors. Inside a container the listed path may not exist, but then `mount_point` is the container's
/// cgroup, and the iteration over ancestors ends there.
inline CgroupLimits read_cgroup_limits(std::string_view membership, const std::string& mount_point) {
  CgroupLimits limits;
  while (!membership.empty()) {
    // A line is "ID:CONTROLLERS:PATH". CONTROLLERS is empty in v2, and names the mount directory in v1.
    std::string_view line = membership.substr(0, membership.find('\n'));
    membership.remove_prefix(std::min(line.size() + 1, membership.size()));
    line.remove_prefix(line.find(':') + 1);
    const std::string controllers(line.substr(0, line.find(':')));
    if (!controllers.empty() && !controllers.contains("cpu") && !controllers.contains("memory")) continue;
    std::string directory = mount_point;
    directory.append("/").append(controllers);
    const std::size_t root_size = directory.size();
    directory += line.substr(line.find(':') + 1);
    for (; directory.size() >= root_size; directory.resize(directory.rfind('/'))) {
      limits.apply_directory(directory);
    }
  }
  return limits;
}

inline const CgroupLimits& get_cgroup_limits() {
  static const CgroupLimits limits =
      read_cgroup_limits(read_system_file("/proc/self/cgroup"), "/sys/fs/cgroup");
  return limits;
}

/// Returns the size of the main thread's affinity mask, or the cgroup quota rounded up if that is smaller.
inline unsigned count_available_cpus() {
  std::array<cpu_set_t, 8> mask{};  // 8192 CPUs, the kernel's maximum
  const long count = sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0
                         ? CPU_COUNT_S(sizeof mask, mask.data())
                         : sysconf(_SC_NPROCESSORS_ONLN);
  const double quota = std::ceil(get_cgroup_limits().cpu_count);
  return static_cast<unsigned>(std::clamp(static_cast<double>(count), 1.0, quota));
}

/// Returns the minimum of `RLIMIT_AS` and `RLIMIT_DATA`, in bytes.
inline double get_address_space_limit() {
  double bytes = no_process_limit;
  for (const auto resource : {RLIMIT_AS, RLIMIT_DATA}) {
    rlimit limit{};
    if (getrlimit(resource, &limit) == 0 && limit.rlim_cur != RLIM_INFINITY) {
      bytes = std::min(bytes, static_cast<double>(limit.rlim_cur));
    }
  }
  return bytes;
}

/// Returns the minimum of physical memory, the cgroup limit and the address-space limit, in bytes.
inline double get_available_memory() {
  const double physical =
      static_cast<double>(sysconf(_SC_PHYS_PAGES)) * static_cast<double>(sysconf(_SC_PAGESIZE));
  return std::min({physical, get_cgroup_limits().memory_bytes, get_address_space_limit()});
}

}  // namespace cfcomm::detail
