// Times the specialised top-k routines against the general one, which calls `std::nth_element`.

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstdio>
#include <exception>
#include <functional>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/quickselect.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/resources.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>

namespace {

using namespace cfcomm;

constexpr std::size_t element_count = std::size_t{1} << 21U;

/// Calls `find_kth(offset)` for each block of `size` elements. Returns the nanoseconds per element, and the
/// sum of the results as a checksum.
template <class FindKth>
std::pair<double, std::uint64_t> measure_blocks(std::size_t size, FindKth find_kth) {
  std::uint64_t checksum = 0;
  const double start = detail::get_monotonic_seconds();
  for (std::size_t offset = 0; offset < element_count; offset += size) checksum += find_kth(offset);
  return {(detail::get_monotonic_seconds() - start) * 1e9 / element_count, checksum};
}

void print_comparison(Index size, std::size_t k, std::span<const float> values,
                      std::span<const std::uint64_t> keys) {
  std::vector<Entry> entries;
  const auto general_entries = measure_blocks(size, [&](std::size_t offset) {
    entries.resize(size);
    for (Index i = 0; i < size; ++i) entries[i] = {i, values[offset + i]};
    detail::keep_top_k(entries, k);
    return entries.back().index;
  });
  detail::TopKSelector selector;
  const std::size_t width = detail::get_vector_bytes({});
  const auto simd = measure_blocks(size, [&](std::size_t offset) {
    selector.select_top_k(width, values.subspan(offset, size), k, std::identity());
    return selector.find_last().index;
  });
  std::vector<std::uint64_t> scratch(size);
  const auto general_keys = measure_blocks(size, [&](std::size_t offset) {
    std::copy_n(&keys[offset], size, scratch.begin());
    return detail::partition_top_k(std::span(scratch), k, std::greater()).back();
  });
  const auto quickselect = measure_blocks(size, [&](std::size_t offset) {
    return detail::find_nth_largest(keys.subspan(offset, size), k, scratch);
  });
  detail::require(simd.second == general_entries.second && quickselect.second == general_keys.second,
                  "the results differ for size = {} and k = {}", size, k);
  fmt::print("{}\t{}\t{:.2f}\t{:.2f}\t{:.2f}\t{:.2f}\n", size, k, general_entries.first, simd.first,
             general_keys.first, quickselect.first);
}

}  // namespace

int main() try {
  detail::Random random(1);
  std::vector<float> values(element_count);
  std::vector<std::uint64_t> keys(element_count);
  for (float& value : values) value = static_cast<float>(1 + random.draw_uniform());
  for (std::uint64_t& key : keys) key = random.next();
  fmt::print("size\tk\tkeep_top_k_ns\tselector_ns\tpartition_top_k_ns\tquickselect_ns\n");
  for (const Index size : {128U, 1024U, 8192U}) {
    for (const std::size_t k : {10U, 100U}) print_comparison(size, k, values, keys);
  }
} catch (const std::exception& error) {
  std::fputs(error.what(), stderr);
  return 1;
}
