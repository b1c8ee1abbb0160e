#pragma once

// The rates of the memory operations that bound the sparse kernels, on one thread.

#include <algorithm>
#include <cstddef>
#include <numeric>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/scatter.hpp>

#include "job.hpp"

namespace benchmarks {

/// Times `count` scatter-adds into an array of `kilobytes`, at uniformly random indices.
inline void time_scatter_add(const Job& job) {
  constexpr cfcomm::Index slots_per_kilobyte = 1000 / sizeof(float);
  const cfcomm::Index slot_count = job.get_number("kilobytes") * slots_per_kilobyte;
  const std::size_t count = job.get_number("count");
  // The indices are read repeatedly, so that those of a small array stay in cache too.
  const std::vector<cfcomm::Index> indices = cfcomm::detail::Random(0).draw_permutation(slot_count);
  auto sums = cfcomm::detail::make_large_vector<float>(slot_count);
  job.measure([&, slots = sums.data()] {
    for (std::size_t start = 0; start < count; start += slot_count) {
      cfcomm::detail::scatter(std::min<std::size_t>(slot_count, count - start), slots, [&](std::size_t i) {
        return cfcomm::Entry{indices[i], slots[indices[i]] + 1};
      });
    }
  });
  fmt::print("first sum\t{}\n", sums[indices[0]]);
}

/// Times the allocation of `count` bytes, whose pages the kernel must clear, and a sequential read of them.
inline void time_memory(const Job& job) {
  const std::size_t size = job.get_number("count") / sizeof(unsigned);
  const auto values =
      job.measure([&] { return cfcomm::detail::make_large_vector<unsigned>(size); }, "allocate");
  fmt::print("sum\t{}\n", job.measure([&] { return std::reduce(values.begin(), values.end()); }, "read"));
}

}  // namespace benchmarks
