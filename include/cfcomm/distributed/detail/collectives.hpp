#pragma once

#include <algorithm>
#include <cstddef>
#include <span>
#include <string_view>
#include <utility>
#include <vector>

#include <cfcomm/core/communicator.hpp>
#include <cfcomm/core/detail/archive.hpp>

namespace cfcomm::detail {

/// Returns the `value` of every rank, in rank order.
template <class T>
std::vector<T> gather_values(Communicator& communicator, T value) {
  std::vector<T> values(communicator.get_rank_count());
  Archive output;
  output.transfer(value);
  values[communicator.get_rank()] = std::move(value);
  communicator.all_gather(output.get_message(), [&](unsigned rank, std::span<const std::byte> message) {
    Archive(message).transfer(values[rank]);
  });
  return values;
}

/// Throws on all ranks unless they have equal values. `subject` names what the value is derived from.
template <class T>
void require_equal_values(Communicator& communicator, T value, std::string_view subject) {
  const std::vector<T> values = gather_values(communicator, std::move(value));
  const auto different = std::ranges::find_if(values, [&](const T& other) { return other != values[0]; });
  require(different == values.end(), "all ranks must have the same input, but ranks 0 and {} differ in {}",
          different - values.begin(), subject);
}

}  // namespace cfcomm::detail
