#pragma once

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <numeric>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/bit_stream.hpp>
#include <cfcomm/core/detail/counting_sort.hpp>
#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/parallel.hpp>
#include <cfcomm/core/detail/radix_sort.hpp>
#include <cfcomm/core/sparse_rows.hpp>

// The lossless compression of a CSR matrix, as docs/model-file.md specifies it.
//
// The gaps between a row's indices, and the distances of its values from the smallest one, are roughly
// geometric, so both are Rice-coded. If the rows are grouped, as the links of a community are, their indices
// refer to a dictionary of the group's columns, which makes the gaps much smaller. Blocks of rows are coded
// independently, so that they are encoded and decoded in parallel.
namespace cfcomm::detail {

/// Maps floats to integer keys that ascend with the magnitude, without the bits that all of them leave 0.
struct FloatCoding {
  static constexpr unsigned shift_bits = 5;

  unsigned shift = 31;        ///< The number of trailing zeros that all magnitudes have.
  bool has_sign_bit = false;  ///< Whether the lowest bit of a key is the sign.

  static FloatCoding choose(std::span<const float> values) {
    std::uint32_t used_bits = 0;
    for (const float value : values) used_bits |= std::bit_cast<std::uint32_t>(value);
    return {static_cast<unsigned>(std::countr_zero(used_bits | 1U << 31U)), used_bits >> 31U != 0};
  }

  unsigned get_key_width() const { return 31 - shift + unsigned{has_sign_bit}; }

  std::uint32_t encode(float value) const {
    const auto bits = std::bit_cast<std::uint32_t>(value);
    return has_sign_bit ? (bits << 1U >> shift) | bits >> 31U : bits >> shift;
  }
};

/// The rows in stored order, divided into blocks that hold whole groups.
class RowBlocks {
 public:
  /// Part of the file format: a block ends with the first row or group that brings it to this many entries.
  static constexpr Offset min_block_entries = 32768;

  /// `groups` is empty, or has the label of each row.
  RowBlocks(std::span<const Offset> offsets, std::span<const Index> groups)
      : groups_(groups), rows_(offsets.size() - 1) {
    sort_rows();
    Offset entry_count = 0;
    for (std::size_t i = 0; i < rows_.size(); ++i) {
      entry_count += offsets[std::size_t{rows_[i]} + 1] - offsets[rows_[i]];
      const bool is_last = i + 1 == rows_.size();
      if (is_last || (entry_count >= min_block_entries && !is_same_group(rows_[i], rows_[i + 1]))) {
        block_offsets_.push_back(i + 1);
        entry_count = 0;
      }
    }
  }

  bool is_grouped() const { return !groups_.empty(); }
  std::size_t size() const { return block_offsets_.size() - 1; }

  std::span<const Index> get_rows(std::size_t block) const {
    return std::span(rows_).subspan(block_offsets_[block], block_offsets_[block + 1] - block_offsets_[block]);
  }

  /// Calls `visit(rows)` with the ascending rows of each group in `block`.
  void for_each_group(std::size_t block, FunctionRef<void(std::span<const Index>)> visit) const {
    for (std::span<const Index> rows = get_rows(block); !rows.empty();) {
      std::size_t size = 1;
      while (size < rows.size() && is_same_group(rows[0], rows[size])) ++size;
      visit(rows.first(size));
      rows = rows.subspan(size);
    }
  }

 private:
  bool is_same_group(Index a, Index b) const { return is_grouped() && groups_[a] == groups_[b]; }

  void sort_rows() {
    if (!is_grouped()) return std::iota(rows_.begin(), rows_.end(), Index{0});
    const auto row_count = static_cast<Index>(rows_.size());
    require(std::ranges::all_of(groups_, [&](Index group) { return group < row_count; }),
            "row_groups must be below the row count {}", row_count);
    std::vector<Index> offsets(std::size_t{row_count} + 1);
    counting_sort(
        offsets,
        [&](auto emit) {
          for (Index row = 0; row < row_count; ++row) emit(groups_[row], row);
        },
        [&](Index position, Index row) { rows_[position] = row; });
  }

  std::span<const Index> groups_;
  std::vector<Index> rows_;
  std::vector<std::size_t> block_offsets_{0};
};

struct PackedRows {
  std::vector<std::uint32_t> words;             ///< The bit stream: the row lengths, then each block.
  std::vector<std::uint64_t> block_bit_counts;  ///< The length of each block in the stream.
};

/// Encodes one block at a time.
class BlockPacker {
 public:
  explicit BlockPacker(const SparseRows& matrix) : matrix_(matrix) {}

  BitWriter pack(const RowBlocks& blocks, std::size_t block) {
    if (blocks.is_grouped()) {
      positions_.resize(matrix_.columns(), no_index);
      blocks.for_each_group(block, [&](std::span<const Index> rows) { write_group(rows); });
    } else {
      for (const Index row : blocks.get_rows(block)) write_gaps(matrix_[row].indices);
    }
    write_values(blocks.get_rows(block));
    return std::exchange(bits_, {});
  }

 private:
  void write_gaps(std::span<const Index> ascending) {
    if (ascending.empty()) return;
    numbers_.resize(ascending.size());
    numbers_[0] = ascending[0];
    for (std::size_t i = 1; i < ascending.size(); ++i) numbers_[i] = ascending[i] - ascending[i - 1] - 1;
    bits_.write_rice(numbers_);
  }

  void write_group(std::span<const Index> rows) {
    std::vector<Index> dictionary;
    for (const Index row : rows) {
      for (const Index column : matrix_[row].indices) {
        if (std::exchange(positions_[column], 0) == no_index) dictionary.push_back(column);
      }
    }
    sort_by_key(dictionary, [](Index column) { return column; });
    for (Index i = 0; i < dictionary.size(); ++i) positions_[dictionary[i]] = i;
    bits_.write_bits(dictionary.size(), static_cast<unsigned>(std::bit_width(matrix_.columns())));
    write_gaps(dictionary);
    std::vector<Index> row_positions;
    for (const Index row : rows) {
      row_positions.resize(matrix_[row].size());
      std::ranges::transform(matrix_[row].indices, row_positions.begin(),
                             [&](Index column) { return positions_[column]; });
      write_gaps(row_positions);
    }
    for (const Index column : dictionary) positions_[column] = no_index;
  }

  void write_values(std::span<const Index> rows) {
    std::vector<float> values;
    for (const Index row : rows)
      values.insert(values.end(), matrix_[row].values.begin(), matrix_[row].values.end());
    if (values.empty()) return;
    const auto first = std::bit_cast<std::uint32_t>(values[0]);
    const bool is_constant = std::ranges::all_of(
        values, [&](float value) { return std::bit_cast<std::uint32_t>(value) == first; });
    bits_.write_bits(std::uint64_t{is_constant}, 1);
    if (is_constant) return bits_.write_bits(first, 32);
    const FloatCoding coding = FloatCoding::choose(values);
    bits_.write_bits(coding.shift, FloatCoding::shift_bits);
    bits_.write_bits(std::uint64_t{coding.has_sign_bit}, 1);
    for (const Index row : rows) {
      if (matrix_[row].empty()) continue;
      numbers_.resize(matrix_[row].size());
      std::ranges::transform(matrix_[row].values, numbers_.begin(),
                             [coding](float value) { return coding.encode(value); });
      const std::uint32_t min_key = std::ranges::min(numbers_);
      for (std::uint32_t& key : numbers_) key -= min_key;
      bits_.write_bits(min_key, coding.get_key_width());
      bits_.write_rice(numbers_);
    }
  }

  const SparseRows& matrix_;
  BitWriter bits_;
  std::vector<std::uint32_t> numbers_;
  std::vector<Index> positions_;  // by column: in the current dictionary, or `no_index`
};

inline PackedRows pack_rows(const SparseRows& matrix, std::span<const Index> groups,
                            const Execution& execution) {
  constexpr Offset typical_max_bits_per_entry = 48;
  constexpr std::size_t blocks_per_worker = 32;  // in one batch, whose bits are held twice
  BitWriter bits;
  bits.reserve(typical_max_bits_per_entry * matrix.entries());
  std::vector<std::uint32_t> row_sizes(matrix.rows());
  for (Index row = 0; row < matrix.rows(); ++row) row_sizes[row] = matrix[row].size();
  bits.write_rice(row_sizes);

  const RowBlocks blocks(matrix.offsets(), groups);
  PerWorker<BlockPacker> packers(execution);
  std::vector<std::uint64_t> block_bit_counts;
  while (block_bit_counts.size() < blocks.size()) {
    const std::size_t first_block = block_bit_counts.size();
    std::vector<BitWriter> batch(
        std::min(blocks_per_worker * execution.workers(), blocks.size() - first_block));
    parallel_for(execution, {.count = batch.size()}, [&](Chunk chunk) {
      batch[chunk.begin] = packers.get(chunk.worker, matrix).pack(blocks, first_block + chunk.begin);
    });
    for (const BitWriter& block : batch) {
      bits.write_stream(block);
      block_bit_counts.push_back(block.count_bits());
    }
  }
  return {std::move(bits).finish(), std::move(block_bit_counts)};
}

/// The CSR arrays of a matrix that is being decoded.
struct UnpackedRows {
  Index column_count;
  std::vector<Offset> offsets{0};
  std::vector<Index> indices{};
  std::vector<float> values{};
};

/// Decodes one block into its rows of the output.
class BlockUnpacker {
 public:
  BlockUnpacker(BitReader bits, UnpackedRows& output) : bits_(std::move(bits)), output_(output) {}

  void unpack(const RowBlocks& blocks, std::size_t block) {
    if (blocks.is_grouped()) {
      blocks.for_each_group(block, [&](std::span<const Index> rows) { read_group(rows); });
    } else {
      for (const Index row : blocks.get_rows(block))
        read_gaps(get_row(output_.indices, row), output_.column_count, std::identity{});
    }
    read_values(blocks.get_rows(block));
  }

 private:
  template <class Element>
  std::span<Element> get_row(std::vector<Element>& array, Index row) const {
    const std::vector<Offset>& offsets = output_.offsets;
    return std::span(array).subspan(offsets[row], offsets[std::size_t{row} + 1] - offsets[row]);
  }

  /// Calls `visit` with the elements of `array` in each of `rows`. Grouped rows are scattered in memory, so
  /// first their offsets and then their elements are prefetched.
  template <class Element, class Visit>
  void for_each_output_row(std::vector<Element>& array, std::span<const Index> rows, Visit visit) const {
    constexpr std::size_t distance = 2;
    constexpr std::size_t max_prefetched_count = 128;
    for (std::size_t i = 0; i < rows.size(); ++i) {
      if (i + 2 * distance < rows.size()) __builtin_prefetch(&output_.offsets[rows[i + 2 * distance]]);
      if (i + distance < rows.size() && rows[i + distance] != rows[i] + distance) {
        const std::span<Element> later = get_row(array, rows[i + distance]);
        for (std::size_t j = 0; j < std::min(later.size(), max_prefetched_count); j += 64 / sizeof(Element))
          __builtin_prefetch(&later[j], 1);
      }
      visit(get_row(array, rows[i]));
    }
  }

  /// Sets `output` to `map(index)` for ascending indices, which must be below `limit`.
  template <class Map>
  void read_gaps(std::span<Index> output, std::uint64_t limit, Map map) {
    if (output.empty()) return;
    const std::span<const std::uint32_t> gaps = bits_.read_rice(output.size());
    std::uint64_t index = 0;  // 64 bits, so that the sum cannot wrap
#pragma GCC unroll 4
    for (std::size_t i = 0; i < gaps.size(); ++i, ++index) {
      index += gaps[i];
      if (index >= limit) [[unlikely]]
        fail_index(index, limit);
      output[i] = map(static_cast<Index>(index));
    }
  }

  [[noreturn]] static void fail_index(std::uint64_t index, std::uint64_t limit) {
    fail({.code = ErrorCode::invalid_model_file}, "a stored index must be below {}, got {}", limit, index);
  }

  void read_group(std::span<const Index> rows) {
    const Index size = bits_.read_bits(static_cast<unsigned>(std::bit_width(output_.column_count)));
    bits_.require_bits(size);
    dictionary_.resize(size);
    read_gaps(dictionary_, output_.column_count, std::identity{});
    for_each_output_row(output_.indices, rows, [&](std::span<Index> indices) {
      read_gaps(indices, size, [columns = dictionary_.data()](Index position) { return columns[position]; });
    });
  }

  void read_values(std::span<const Index> rows) {
    if (std::ranges::all_of(rows, [&](Index row) { return get_row(output_.values, row).empty(); })) return;
    if (bits_.read_bits(1) == 1) {
      const auto value = std::bit_cast<float>(bits_.read_bits(32));
      for (const Index row : rows) std::ranges::fill(get_row(output_.values, row), value);
      return;
    }
    const FloatCoding coding{bits_.read_bits(FloatCoding::shift_bits), bits_.read_bits(1) == 1};
    const std::uint32_t multiplier = 1U << coding.shift;
    if (coding.has_sign_bit) {
      read_keys(rows, coding, [=](std::uint32_t key) { return (key >> 1U) * multiplier | key << 31U; });
    } else {
      read_keys(rows, coding, [=](std::uint32_t key) { return key * multiplier; });
    }
  }

  template <class Decode>
  void read_keys(std::span<const Index> rows, FloatCoding coding, Decode decode) {
    for_each_output_row(output_.values, rows, [&](std::span<float> values) {
      if (values.empty()) return;
      const std::uint32_t min_key = bits_.read_bits(coding.get_key_width());
      std::ranges::transform(bits_.read_rice(values.size()), values.begin(), [=](std::uint32_t excess) {
        return std::bit_cast<float>(decode(min_key + excess));
      });
    });
  }

  BitReader bits_;
  UnpackedRows& output_;
  std::vector<Index> dictionary_;
};

/// The inverse of `pack_rows`. The result is a well-formed CSR matrix for any input that does not throw.
inline SparseRows unpack_rows(const PackedRows& packed, Index row_count, Index column_count,
                              std::span<const Index> groups, const Execution& execution) {
  BitReader bits(packed.words);
  UnpackedRows output{column_count};
  std::vector<Offset>& offsets = output.offsets;
  bits.require_bits(row_count);
  offsets.reserve(std::size_t{row_count} + 1);
  for (const Index size : bits.read_rice(row_count)) offsets.push_back(offsets.back() + size);
  const Offset entry_count = offsets.back();
  bits.require_bits(entry_count);  // an entry takes at least one bit, which bounds the allocation

  const RowBlocks blocks(offsets, groups);
  require(packed.block_bit_counts.size() == blocks.size(), {.code = ErrorCode::invalid_model_file},
          "a matrix has {} blocks, expected {}", packed.block_bit_counts.size(), blocks.size());
  std::vector<BitReader> slices;
  slices.reserve(blocks.size());
  for (const std::uint64_t bit_count : packed.block_bit_counts) slices.push_back(bits.read_slice(bit_count));

  parallel_invoke(
      execution, entry_count, [&] { output.indices = make_large_vector<Index>(entry_count); },
      [&] { output.values = make_large_vector<float>(entry_count); });
  parallel_for(execution, {.count = blocks.size()}, [&](Chunk chunk) {
    BlockUnpacker(std::move(slices[chunk.begin]), output).unpack(blocks, chunk.begin);
  });
  return {column_count, std::move(offsets), std::move(output.indices), std::move(output.values)};
}

}  // namespace cfcomm::detail
