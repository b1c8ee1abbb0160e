#include <algorithm>
#include <bit>
#include <cstdint>
#include <memory>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <cfcomm/core/detail/packed_rows.hpp>
#include <cfcomm/core/detail/random.hpp>
#include <cfcomm/core/serialization.hpp>

#include "support/allocation.hpp"
#include "support/test.hpp"

namespace serialization_test {

using namespace cfcomm;

Reader make_reader(std::string_view bytes, unsigned thread_count = 1) {
  return {[bytes](std::span<char> output) mutable {
            bytes.remove_prefix(bytes.copy(output.data(), output.size()));
          },
          bytes.size(),
          model_format_version,
          {.threads = thread_count}};
}

std::string serialize_rows(const SparseRows& matrix, std::span<const Index> groups = {},
                           unsigned thread_count = 1) {
  std::string bytes;
  Writer([&](std::string_view chunk) { bytes += chunk; }, {}, {.threads = thread_count})
      .write_rows(matrix, groups);
  return bytes;
}

/// Rows of 0 to 40 entries with skewed gaps. A value is 1 with random bits in `value_mask` flipped.
SparseRows generate_rows(Index row_count, Index column_count, std::uint32_t value_mask) {
  detail::Random random(value_mask);
  SparseRows matrix(column_count);
  while (matrix.rows() < row_count) {
    std::vector<Entry> row;
    for (Index end = column_count, size = random.draw_below(41U); end > 0 && row.size() < size;) {
      end = random.draw_below(8) == 0 ? random.draw_below(end) : end - 1;
      const std::uint32_t bits =
          std::bit_cast<std::uint32_t>(1.0F) ^ (random.draw_below(no_index) & value_mask);
      row.insert(row.begin(), {end, std::bit_cast<float>(bits)});
    }
    matrix.append(row);
  }
  return matrix;
}

TEST_CASE("read_rows restores every bit of any shape and values") {
  const Index row_count = GENERATE(0U, 1U, 30U);
  const Index column_count = GENERATE(0U, 1U, 500U, no_index - 1);
  const SparseRows matrix = generate_rows(row_count, column_count,
                                          GENERATE(0U, 0x80000000U, 0x00F00000U, 0x7FFFFFFFU, 0xFFFFFFFFU));
  std::vector<Index> groups;
  if (column_count <= 500 && GENERATE(false, true)) {
    for (Index row = 0; row < row_count; ++row) groups.push_back(row * row % row_count);
  }
  const std::string bytes = serialize_rows(matrix, groups);
  Reader reader = make_reader(bytes);
  const SparseRows restored = reader.read_rows(row_count, column_count, groups);
  CHECK(reader.remaining_bytes() == 0);
  CHECK(std::ranges::equal(restored.offsets(), matrix.offsets()));
  CHECK(std::ranges::equal(restored.indices(), matrix.indices()));
  CHECK(std::ranges::equal(std::as_bytes(restored.values()), std::as_bytes(matrix.values())));
}

TEST_CASE("read_rows restores a matrix of several blocks at any thread count", "[threads]") {
  const Index row_count = 6000;
  const SparseRows matrix = generate_rows(row_count, 100'000, 0x80F00000U);
  REQUIRE(matrix.entries() > 3 * detail::RowBlocks::min_block_entries);
  std::vector<Index> groups;
  if (GENERATE(false, true)) {
    for (Index row = 0; row < row_count; ++row) groups.push_back(row * row % 97);
  }
  const std::string bytes = serialize_rows(matrix, groups);
  CHECK((serialize_rows(matrix, groups, 3) == bytes));
  for (const unsigned thread_count : {1U, 3U}) {
    CHECK(make_reader(bytes, thread_count).read_rows(row_count, 100'000, groups) == matrix);
  }
}

TEST_CASE("write_rows stores more blocks than one batch holds") {
  constexpr Index row_count = 33;
  std::vector<Entry> row(detail::RowBlocks::min_block_entries);
  SparseRows matrix(2 * detail::RowBlocks::min_block_entries);
  while (matrix.rows() < row_count) {
    for (Index i = 0; i < row.size(); ++i) row[i] = {matrix.rows() + i, 1};
    matrix.append(row);
  }
  const std::string bytes = serialize_rows(matrix);
  CHECK((make_reader(bytes).read_rows(row_count, matrix.columns()) == matrix));
}

TEST_CASE("RowBlocks ends a block with the first row or group that fills it") {
  constexpr Offset half = detail::RowBlocks::min_block_entries / 2;
  const std::vector<Offset> offsets{0, half, 2 * half, 3 * half, 3 * half};
  const detail::RowBlocks by_row(offsets, {});
  REQUIRE(by_row.size() == 2);
  CHECK(std::ranges::equal(by_row.get_rows(1), std::vector<Index>{2, 3}));
  const std::vector<Index> groups{1, 3, 1, 1};
  const detail::RowBlocks by_group(offsets, groups);
  REQUIRE(by_group.size() == 2);
  CHECK(std::ranges::equal(by_group.get_rows(0), std::vector<Index>{0, 2, 3}));
}

TEST_CASE("write_rows needs under 2 bits per entry for a group of rows with equal columns and one value") {
  std::vector<Entry> row;
  row.reserve(100);
  for (Index i = 0; i < 100; ++i) row.push_back({1000 * i, 0.3F});
  SparseRows matrix(100'000);
  while (matrix.rows() < 100) matrix.append(row);
  CHECK(8 * serialize_rows(matrix, std::vector<Index>(100)).size() < 2 * matrix.entries());
}

TEST_CASE("write_rows rejects row_groups of the wrong size or with a label out of range") {
  const std::vector<Index> groups = GENERATE(std::vector<Index>{0}, std::vector<Index>{0, 2});
  CHECK_THAT(test::capture_error([&] { serialize_rows(generate_rows(2, 9, 0), groups); }).cause(),
             test::contains_text("row_groups"));
}

TEST_CASE("write_shared_graph stores equal graphs once, and read_shared_graph validates the reference") {
  const auto make_graph = [](float weight) {
    return std::make_shared<const Graph>(Graph::from_edges(3, {{0, 2, weight}}));
  };
  std::string bytes;
  Writer writer([&](std::string_view chunk) { bytes += chunk; });
  for (const float weight : {1.0F, 2.0F, 1.0F, 2.0F}) writer.write_shared_graph(make_graph(weight));
  writer.write_numbers(std::uint32_t{3});
  Reader reader = make_reader(bytes);
  const std::shared_ptr<const Graph> first = reader.read_shared_graph(3);
  CHECK(*first == *make_graph(1));
  CHECK(*reader.read_shared_graph(3) == *make_graph(2));
  CHECK(reader.read_shared_graph(3) == first);
  CHECK(test::capture_error([&] { reader.read_shared_graph(4); }).code() == ErrorCode::invalid_model_file);
  CHECK(test::capture_error([&] { reader.read_shared_graph(3); }).code() == ErrorCode::invalid_model_file);
}

TEST_CASE("read_graph rejects a weight that is not finite, at any position") {
  std::vector<Entry> row{{1, 1}, {2, 2}, {3, 3}, {4, 4}, {5, 5}};
  row[GENERATE(0U, 3U, 4U)].value = std::bit_cast<float>(GENERATE(0x7F800000U, 0xFF800000U, 0x7FC00000U));
  SparseRows matrix(6);
  matrix.append(row);
  while (matrix.rows() < 6) matrix.append({});
  const std::string bytes = serialize_rows(matrix);
  CHECK_THAT(test::capture_error([&] { make_reader(bytes).read_graph(6); }).cause(),
             test::contains_text("not finite"));
}

TEST_CASE("read_integers restores every length at every Rice parameter", "[kernel]") {
  detail::Random random(1);
  for (unsigned shift = 0; shift < 32; ++shift) {
    for (std::vector<std::uint32_t> integers; integers.size() < 14;
         integers.push_back(random.draw_below(no_index) >> shift)) {
      std::string bytes;
      Writer([&](std::string_view chunk) { bytes += chunk; }).write_integers(integers);
      REQUIRE(make_reader(bytes).read_integers(integers.size()) == integers);
    }
  }
}

TEST_CASE("read_integers restores zeros and outliers") {
  std::vector<std::uint32_t> integers(300);
  integers[7] = GENERATE(0U, 1000U, 0xFFFFFFFFU);
  std::string bytes;
  Writer([&](std::string_view chunk) { bytes += chunk; }).write_integers(integers);
  CHECK(make_reader(bytes).read_integers(integers.size()) == integers);
  CHECK(test::capture_error([&] { make_reader(bytes).read_integers(1U << 30U); }).code() ==
        ErrorCode::invalid_model_file);
}

TEST_CASE("read_rows throws or returns valid CSR with any bit flipped, in bounded memory") {
  const std::vector<Index> groups = GENERATE(std::vector<Index>{}, std::vector<Index>{0, 1, 0, 1});
  const std::string original = serialize_rows(generate_rows(4, 300, 0x80F00000U), groups);
  std::size_t rejected_count = 0;
  for (std::size_t bit = 0; bit < 8 * original.size(); ++bit) {
    std::string bytes = original;
    bytes[bit / 8] = static_cast<char>(bytes[bit / 8] ^ 1 << bit % 8);
    test::get_allocation_statistics().largest = 0;
    SparseRows matrix;
    try {
      matrix = make_reader(bytes).read_rows(4, 300, groups);
    } catch (const Error& error) {
      REQUIRE(error.code() == ErrorCode::invalid_model_file);
      ++rejected_count;
    }
    REQUIRE(test::get_allocation_statistics().largest <= 32 * bytes.size());
    REQUIRE_NOTHROW(matrix.check());
  }
  CHECK(rejected_count > 0);
}

}  // namespace serialization_test
