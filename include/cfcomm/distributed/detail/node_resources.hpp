#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <limits>
#include <map>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include <sched.h>
#include <unistd.h>

#include <cfcomm/core/detail/archive.hpp>
#include <cfcomm/core/detail/process_limits.hpp>
#include <cfcomm/core/detail/resources.hpp>

namespace cfcomm::detail {

/// What one rank could use if it were alone on its node, and the limits that its caller set.
struct RankResources {
  std::string host{};
  std::vector<unsigned> cpus{};         ///< Its affinity mask.
  double cpu_quota = no_process_limit;  ///< Of its cgroup.
  double memory_budget = 0;             ///< The default of `Execution::memory_limit`.
  unsigned threads = 0;                 ///< `Execution::threads`.
  std::uint64_t memory_limit = 0;       ///< `Execution::memory_limit`.

  void transfer_fields(Archive& archive) {
    archive.transfer(host, cpus, cpu_quota, memory_budget, threads, memory_limit);
  }
};

inline RankResources read_rank_resources(std::string host, const Execution& execution) {
  RankResources resources{
      std::move(host),       {}, get_cgroup_limits().cpu_count, get_memory_budget({}), execution.threads,
      execution.memory_limit};
  std::array<cpu_set_t, 8> mask{};  // 8192 CPUs, the kernel's maximum
  const bool has_mask = sched_getaffinity(getpid(), sizeof mask, mask.data()) == 0;
  for (unsigned cpu = 0; cpu < mask.size() * CPU_SETSIZE; ++cpu) {
    if (has_mask ? CPU_ISSET_S(cpu, sizeof mask, mask.data()) : cpu < Execution{}.workers()) {
      resources.cpus.push_back(cpu);
    }
  }
  return resources;
}

/// Returns `execution` with the thread count and the memory limit of each of `ranks`.
///
/// A limit that a rank left at 0 is its share of its node: each CPU is divided among the ranks that may run
/// on it, and the quota and the memory among all ranks of the node. All ranks then get the smallest limits,
/// because they have equal work, and must choose the same batch sizes.
inline Execution share_node_resources(std::span<const RankResources> ranks, Execution execution) {
  std::map<std::string_view, double> ranks_per_host;
  std::map<std::pair<std::string_view, unsigned>, double> ranks_per_cpu;
  for (const RankResources& rank : ranks) {
    ++ranks_per_host[rank.host];
    for (const unsigned cpu : rank.cpus) ++ranks_per_cpu[{rank.host, cpu}];
  }

  constexpr double rounding_margin = 1e-6;  // three thirds must be one CPU
  execution.threads = std::numeric_limits<unsigned>::max();
  execution.memory_limit = std::numeric_limits<std::uint64_t>::max();
  for (const RankResources& rank : ranks) {
    double cpu_share = 0;
    for (const unsigned cpu : rank.cpus) cpu_share += 1 / ranks_per_cpu[{rank.host, cpu}];
    cpu_share = std::min(cpu_share, std::ceil(rank.cpu_quota) / ranks_per_host[rank.host]);
    const auto thread_share = static_cast<unsigned>(std::max(cpu_share + rounding_margin, 1.0));
    const auto memory_share = static_cast<std::uint64_t>(rank.memory_budget / ranks_per_host[rank.host]);
    execution.threads = std::min(execution.threads, rank.threads != 0 ? rank.threads : thread_share);
    execution.memory_limit =
        std::min(execution.memory_limit, rank.memory_limit != 0 ? rank.memory_limit : memory_share);
  }
  return execution;
}

}  // namespace cfcomm::detail
