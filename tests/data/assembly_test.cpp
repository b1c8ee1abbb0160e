#include <algorithm>
#include <array>
#include <cmath>
#include <cstddef>
#include <map>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/data/detail/duplicate_merger.hpp>
#include <cfcomm/data/detail/row_sort.hpp>

#include "support/test.hpp"

namespace assembly_test {

using namespace cfcomm;

Scale compute_reference_scale(const std::vector<float>& values) {
  const auto [low, high] = std::minmax_element(values.begin(), values.end());
  for (const float step : {1.0F, 0.5F, 0.25F}) {
    if (std::all_of(values.begin(), values.end(), [&](float value) { return std::fmod(value, step) == 0; })) {
      return {*low, *high, step};
    }
  }
  return {*low, *high, 0};
}

TEST_CASE("Scale::from_values agrees with the reference implementation", "[kernel]") {
  constexpr std::array edge_cases{0.0F, 0.5F, -1.5F, 0.25F, -0.75F, 0.1F, 1e-30F, 8388607.5F, 3e38F, -3e38F};
  detail::Random random(1);
  for (unsigned round = 0; round < 500; ++round) {
    std::vector<float> values(1 + random.draw_below(12U));
    for (float& value : values) {
      value = random.draw_below(5) == 0 ? edge_cases[random.draw_below(edge_cases.size())]
                                        : static_cast<float>(random.draw_below(9) - 3);
    }
    REQUIRE(Scale::from_values(values) == compute_reference_scale(values));
  }
}

TEST_CASE("sort_into_rows on several threads agrees with a std::map", "[threads]") {
  constexpr BySide<Index> counts{300, 200};
  detail::Random random(2);
  std::vector<detail::Batch> batches(5);
  std::map<std::pair<Index, Index>, std::vector<double>> times_by_pair;
  for (int time = 0; time < 150'000; ++time) {
    const detail::Triplet triplet{random.draw_below(counts.user), random.draw_below(counts.item),
                                  static_cast<float>(time)};
    detail::Batch& batch = batches[static_cast<std::size_t>(time / 30'000)];
    batch.triplets.push_back(triplet);
    batch.times.push_back(time);
    times_by_pair[{triplet.user, triplet.item}].push_back(time);
  }
  detail::CsrWithDuplicates expected(0, true, {});
  expected.offsets.resize(counts.user + 1);
  for (const auto& [pair, times] : times_by_pair) {
    expected.indices.insert(expected.indices.end(), times.size(), pair.second);
    expected.times.insert(expected.times.end(), times.begin(), times.end());
    expected.offsets[pair.first + 1] = expected.times.size();
  }
  const detail::CsrWithDuplicates rows = detail::sort_into_rows(std::move(batches), counts, {.threads = 3});
  CHECK(rows.offsets == expected.offsets);
  CHECK(std::ranges::equal(rows.indices, expected.indices));
  CHECK(std::ranges::equal(rows.times, expected.times));
  CHECK(std::ranges::equal(rows.values, rows.times, {}, {},
                           [](double time) { return static_cast<float>(time); }));
}

TEST_CASE("sort_into_rows agrees with std::stable_sort for any number of rows, sorted runs and items") {
  const Index row_count = GENERATE(1U, 31U, 32U, 3000U);
  const Index run_count = GENERATE(1U, 2U, 3U, 30U);
  const Index item_count = GENERATE(1U, 64U, 70'000U, 4'000'000'000U);
  detail::Random random(row_count);
  std::vector<detail::Batch> batches(run_count);
  std::vector<Entry> expected;
  for (detail::Batch& batch : batches) {
    std::vector<Index> items(1 + (row_count - 1) / run_count);
    for (Index& item : items) item = random.draw_below(item_count);
    std::ranges::sort(items);
    for (const Index item : items) {
      expected.push_back({item, static_cast<float>(expected.size())});
      batch.triplets.push_back({1, item, expected.back().value});
    }
  }
  std::ranges::stable_sort(expected, {}, &Entry::index);
  const detail::CsrWithDuplicates rows = detail::sort_into_rows(std::move(batches), {2, item_count}, {});
  CHECK(rows.offsets == std::vector<Offset>{0, 0, expected.size()});
  CHECK(std::ranges::equal(Row{rows.indices, rows.values}, expected));
}

}  // namespace assembly_test
