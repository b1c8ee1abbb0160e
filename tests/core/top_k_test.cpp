#include <algorithm>
#include <cmath>
#include <cstddef>
#include <functional>
#include <span>
#include <tuple>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/row_truncator.hpp>
#include <cfcomm/core/detail/top_k.hpp>
#include <cfcomm/core/detail/top_k_accumulator.hpp>
#include <cfcomm/core/detail/top_k_selector.hpp>

#include "support/test.hpp"

namespace top_k_test {

using namespace cfcomm;

/// Entries with distinct indices and values from -1 to `level_count - 2`.
std::vector<Entry> make_entries(Index size, int level_count) {
  detail::Random random(size);
  std::vector<Entry> entries;
  for (const Index index : random.draw_permutation(size)) {
    entries.push_back({index, static_cast<float>(random.draw_below(level_count) - 1)});
  }
  return entries;
}

/// The reference implementation.
std::vector<Entry> select_by_sorting(std::vector<Entry> entries, std::size_t count) {
  std::sort(entries.begin(), entries.end(),
            [](Entry a, Entry b) { return std::tie(b.value, a.index) < std::tie(a.value, b.index); });
  entries.resize(std::min(count, entries.size()));
  return entries;
}

TEST_CASE("TopK and keep_top_k match a full sort, including ties") {
  const std::size_t count = GENERATE(0U, 1U, 7U, 40U, 200U, unlimited);
  std::vector<Entry> entries = make_entries(200, 9);
  const std::vector<Entry> expected = select_by_sorting(entries, count);
  detail::TopK top_k;
  top_k.reset(count);
  for (const Entry entry : entries) top_k.push(entry);
  CHECK(top_k.sorted() == expected);
  detail::keep_top_k(entries, count);
  detail::sort_by_value(entries);
  CHECK(entries == expected);
}

TEST_CASE("sort_by_value and sort_by_index match a comparison sort at any size") {
  std::vector<Entry> entries = make_entries(GENERATE(0U, 1U, 63U, 64U, 128U, 70'000U), GENERATE(1, 9, 5000));
  const std::vector<Entry> expected = select_by_sorting(entries, unlimited);
  detail::sort_by_index(entries);
  CHECK(std::ranges::is_sorted(entries, {}, &Entry::index));
  detail::sort_by_value(entries);
  CHECK(entries == expected);
}

TEST_CASE("RowTruncator matches a full sort, and keeps the order of the row") {
  const std::size_t count = GENERATE(0U, 1U, 7U, 190U, 200U, unlimited);
  std::vector<Entry> row = make_entries(200, 9);
  row[3].value = -0.0F;
  detail::sort_by_index(row);
  std::vector<Entry> expected = select_by_sorting(row, count);
  detail::sort_by_index(expected);
  detail::RowTruncator().truncate(row, count);
  CHECK(row == expected);
}

TEST_CASE("partition_top_k places the k-th element last, for any order") {
  const std::size_t count = GENERATE(1U, 3U, 5U);
  std::vector<std::size_t> values{4, 1, 5, 3, 2};
  const auto selected = detail::partition_top_k(std::span(values), count, std::less());
  REQUIRE(selected.size() == count);
  CHECK(selected.back() == count);
}

TEST_CASE("TopKSelector matches a full sort of the positive values at every vector width") {
  const Index size = GENERATE(0U, 5U, 68U, 1500U);
  const int level_count = GENERATE(2, 4, 100000);
  std::vector<Entry> entries = make_entries(size, level_count);
  std::vector<float> values(detail::round_up(size, detail::lane_padding));
  for (Index i = 0; i < size; ++i) values[i] = entries[i].value;
  std::vector<Entry> positive = entries;
  std::erase_if(positive, [](Entry entry) { return entry.value <= 0; });

  detail::TopKSelector selector;
  for (const std::size_t count : {1U, 0U, 10U, 600U, unlimited}) {
    const std::vector<Entry> ranked = select_by_sorting(positive, count);
    std::vector<Entry> expected = ranked;
    detail::sort_by_index(expected);
    for (const unsigned bits : {128U, 256U, 512U}) {
      CAPTURE(size, level_count, count, bits);
      selector.select_top_k(detail::get_vector_bytes({.vector_bits = bits}), std::span(values).first(size),
                            count, [&](Index position) { return entries[position].index; });
      if (!ranked.empty()) CHECK(selector.find_last() == ranked.back());
      std::vector<Entry> actual;
      selector.write_sorted(size, actual);
      CHECK(actual == expected);
    }
  }
}

TEST_CASE("TopKAccumulator matches a full sort of dense sums, row after row") {
  constexpr Index size = 300;
  detail::Random random(1);
  std::vector<float> factors(size);
  for (float& factor : factors) factor = static_cast<float>(random.draw_below(3));
  detail::TopKAccumulator accumulator(factors, {});
  std::vector<Entry> row;
  for (const Index count : {5U, 0U, 40U, unlimited, 1U}) {
    const Index source = random.draw_below(size);
    std::vector<float> sums(size);
    for (Index batch = 0; batch < 40; ++batch) {
      accumulator.add_addends(batch, [&](auto add) {
        for (Index i = 0; i < batch; ++i) {
          const Entry addend{random.draw_below(size), static_cast<float>(random.draw_below(3))};
          add(addend.index, addend.value);
          sums[addend.index] += addend.value;
        }
      });
    }
    std::vector<Entry> expected;
    for (Index target = 0; target < size; ++target) {
      const float weight = sums[target] * 2 * factors[target];
      if (target != source && weight > 0) expected.push_back({target, weight});
    }
    CHECK(accumulator.compute_weights(source, 2) == expected.size());
    accumulator.write_top_k(count, row);
    expected = select_by_sorting(expected, count);
    detail::sort_by_index(expected);
    CHECK(row == expected);
  }
}

TEST_CASE("find_near_top_k returns, in order, the top-k and the values within the tolerance", "[kernel]") {
  std::vector<float> values(1008);
  values[900] = values[40] = values[7] = 2;
  values[1000] = std::nextafter(2.0F, 0.0F);
  values[500] = 1.999F;
  detail::TopKSelector selector;
  const auto find_positions = [&](std::size_t count) {
    const auto positions =
        selector.find_near_top_k(detail::get_cpu_vector_bytes(), std::span(values).first(1001), count, 4);
    return std::vector<int>(positions.begin(), positions.end());
  };
  CHECK(find_positions(3) == std::vector{7, 40, 900, 1000});
  CHECK(find_positions(6).empty());  // only five values are positive
}

}  // namespace top_k_test
