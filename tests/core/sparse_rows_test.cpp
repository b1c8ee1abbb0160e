#include <algorithm>
#include <cstddef>
#include <iterator>
#include <memory>
#include <ranges>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/detail/sparse_accumulator.hpp>
#include <cfcomm/core/sparse_rows.hpp>

#include "support/test.hpp"

namespace sparse_rows_test {

using namespace cfcomm;

static_assert(std::ranges::random_access_range<Row> && std::ranges::sized_range<Row> &&
              std::ranges::common_range<Row> && std::ranges::borrowed_range<Row> && std::ranges::view<Row>);

SparseRows make_random_matrix(Index row_count, Index column_count, double density) {
  detail::Random random(1);
  SparseRows matrix(column_count);
  for (Index row = 0; row < row_count; ++row) {
    std::vector<Entry> entries;
    for (Index column = 0; column < column_count; ++column) {
      if (random.draw_uniform() < density)
        entries.push_back({column, static_cast<float>(random.draw_below(5))});
    }
    matrix.append(entries);
  }
  return matrix;
}

TEST_CASE("Row composes with the standard views and algorithms") {
  const SparseRows matrix(9, {0, 4}, {1, 3, 4, 8}, {5, 2, 4, 1});
  auto indices = matrix[0] | std::views::filter([](Entry entry) { return entry.value > 1; }) |
                 std::views::transform([](Entry entry) { return entry.index; }) | std::views::reverse;
  CHECK(std::ranges::equal(indices, std::vector<Index>{4, 3, 1}));
  CHECK(*std::ranges::max_element(matrix[0], {}, &Entry::value) == Entry{1, 5});
  CHECK(std::ranges::lower_bound(matrix[0], 4U, {}, &Entry::index) - matrix[0].begin() == 2);
  CHECK((matrix[0] | std::views::drop(1))[2] == Entry{8, 1});
  CHECK(std::vector(matrix[0].begin(), matrix[0].end()) ==
        std::vector<Entry>{{1, 5}, {3, 2}, {4, 4}, {8, 1}});
}

TEST_CASE("transposed swaps rows and columns") {
  const SparseRows matrix = make_random_matrix(30, 20, 0.2);
  const SparseRows transpose = matrix.transposed();
  transpose.check();
  for (Index row = 0; row < 30; ++row) {
    for (Index column = 0; column < 20; ++column)
      CHECK(matrix[row].find(column) == transpose[column].find(row));
  }
}

TEST_CASE("transposed does not depend on the thread count", "[threads]") {
  const SparseRows matrix = make_random_matrix(900, 500, 0.5);
  CHECK(matrix.transposed({.threads = 3}) == matrix.transposed({.threads = 1}));
  CHECK(matrix.transposed({.threads = 2}).transposed({.threads = 3}) == matrix);
}

TEST_CASE("check rejects inconsistent offsets, duplicate indices and out-of-range indices") {
  const auto matrix = GENERATE(SparseRows(3, {0, 3}, {0, 1}, {1, 1}), SparseRows(3, {0, 2}, {1, 1}, {1, 1}),
                               SparseRows(3, {0, 2}, {1, 3}, {1, 1}));
  CHECK(test::capture_error([&] { matrix.check(); }).code() == ErrorCode::invalid_input);
}

TEST_CASE("counting_sort is stable and returns the offset of each key") {
  const std::vector<std::pair<Index, char>> input{{2, 'a'}, {0, 'b'}, {2, 'c'}, {3, 'd'}, {0, 'e'}};
  std::vector<Index> offsets(6);
  std::vector<char> sorted(input.size());
  detail::counting_sort(
      offsets,
      [&](auto emit) {
        for (const auto& [key, letter] : input) emit(key, letter);
      },
      [&](Index position, char letter) { sorted[position] = letter; });
  CHECK(sorted == std::vector{'b', 'e', 'a', 'c', 'd'});
  CHECK(offsets == std::vector<Index>{0, 2, 2, 4, 5, 5});
}

TEST_CASE("BufferedScatter writes each element where a direct scatter does") {
  const Index key_count = GENERATE(1U, 256U, 3000U);
  constexpr Index element_count = 20'000;
  detail::Random random(key_count);
  std::vector<Index> keys(element_count);
  for (Index& key : keys) key = random.draw_below(1 + random.draw_below(key_count));
  std::vector<Offset> cursors(key_count + 1);
  std::vector<Index> expected(element_count);
  detail::counting_sort(
      cursors,
      [&](auto emit) {
        for (Index i = 0; i < element_count; ++i) emit(keys[i], i);
      },
      [&](Offset position, Index i) { expected[position] = i; });

  std::vector<Index> indices(element_count);
  std::vector<double> sorted_keys(element_count);
  cursors.pop_back();
  detail::BufferedScatter scatter(cursors, element_count, indices.data(), sorted_keys.data());
  for (Index i = 0; i < element_count; ++i) scatter.push(keys[i], i, keys[i]);
  scatter.flush();
  CHECK(indices == expected);
  CHECK(std::ranges::is_sorted(sorted_keys));
  CHECK(cursors.back() == element_count);
}

TEST_CASE("a transposition that is large enough for BufferedScatter is its own inverse", "[threads]") {
  constexpr Index column_count = 9000;
  const SparseRows matrix = make_random_matrix(64, column_count, 0.95);
  REQUIRE(detail::BufferedScatter<Index>::outperforms_direct_scatter(matrix.entries() / 2, column_count));
  CHECK(matrix.transposed({.threads = 2}).transposed() == matrix);
}

TEST_CASE("SparseAccumulator lists each occupied index once, and clear resets it") {
  detail::SparseAccumulator<int> sums(3);
  for (const Index index : {2U, 0U, 2U, 1U, 1U}) sums.get_or_insert(index) += 5;
  CHECK(std::ranges::equal(sums.get_indices(), std::vector<Index>{2, 0, 1}));
  CHECK(sums[2] == 10);
  sums.clear();
  CHECK_FALSE(sums.contains(2));
  CHECK(sums[2] == 0);
}

TEST_CASE("each version of a patched matrix equals a copy with the same rows replaced") {
  detail::Random random(2);
  std::vector versions{std::make_shared<const SparseRows>(make_random_matrix(100, 20, 0.2))};
  std::vector<SparseRows> expected{*versions[0]};
  for (Index column_count = 21; column_count < 26; ++column_count) {
    const std::size_t parent = random.draw_below(static_cast<Index>(versions.size()));
    std::vector<Index> replaced;
    std::vector<OwnedRow> replacements;
    SparseRows copy(column_count);
    for (Index row = 0; row < expected[parent].rows() + 40; ++row) {
      const Row old_row = detail::get_row_or_empty(expected[parent], row);
      std::vector<Entry> entries(old_row.begin(), old_row.end());
      if (random.draw_below(10) == 0) {
        entries.assign(random.draw_below(2U), {column_count - 1, 7});
        replaced.push_back(row);
        replacements.emplace_back().assign(entries);
      }
      copy.append(entries);
    }
    versions.push_back(std::make_shared<const SparseRows>(
        SparseRows::patch(versions[parent], copy.rows(), column_count, replaced, replacements)));
    expected.push_back(copy);
  }
  for (std::size_t i = 0; i < versions.size(); ++i) {
    SparseRows version = *versions[i];
    CHECK(version == expected[i]);
    CHECK(std::ranges::equal(version.offsets(), expected[i].offsets()));
    CHECK(std::ranges::equal(version.indices(), expected[i].indices()));
    CHECK(version.transposed() == expected[i].transposed());
    CHECK(SparseRows::join({version, version}, version.columns()) ==
          SparseRows::join({expected[i], expected[i]}, version.columns()));
    for (SparseRows* const matrix : {&version, &expected[i]}) matrix->append(std::vector<Entry>{{0, 1}});
    CHECK(version == expected[i]);
  }
}

TEST_CASE("append_rows rejects a matrix with another column count") {
  CHECK_THAT(test::capture_error([] { SparseRows(3).append_rows(SparseRows(4)); }).cause(),
             test::contains_text("4 columns, expected 3"));
}

TEST_CASE("build_reserved_rows equals build_rows at any capacity and thread count", "[threads]") {
  const detail::Loop loop{.count = GENERATE(0U, 1U, 500U), .grain = 7};
  const auto fill_row = [](unsigned, Index row, std::vector<Entry>& entries) {
    for (Index column = 0; column < row % 11 * (row / 20 % 2); ++column)
      entries.push_back({column, static_cast<float>(row)});
  };
  const SparseRows expected = detail::build_rows({.threads = 1}, loop, 10, fill_row);
  for (const Offset capacity : {Offset{0}, expected.entries()}) {
    for (const unsigned thread_count : {1U, 3U})
      CHECK(detail::build_reserved_rows({.threads = thread_count}, loop, 10, capacity, fill_row) == expected);
  }
}

}  // namespace sparse_rows_test
