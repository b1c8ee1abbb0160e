#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <span>
#include <utility>
#include <vector>

#include <cfcomm/core/detail/large_vector.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/core/error.hpp>

// Bit streams with Rice codes, least significant bit first.
//
// A Rice code with parameter k stores the k low bits of a number as they are, and the rest in unary. A
// sequence stores all low parts before all unary parts, so that decoding a number does not wait for the
// length of the previous one.
namespace cfcomm::detail {

inline constexpr unsigned rice_parameter_bits = 5;

class BitWriter {
 public:
  /// Avoids the copies of a growing stream. Pages beyond the stream's end are never touched.
  void reserve(std::uint64_t bit_count) { reserve_large(words_, count_words(bit_count)); }

  /// `width` is at most 32, and `value` is below 2^`width`.
  void write_bits(std::uint64_t value, unsigned width) {
    append_bits(width, [&](Cursor& cursor) { cursor.write(value, width); });
  }

  /// Takes at least one bit per number.
  void write_rice(std::span<const std::uint32_t> numbers) {
    std::uint64_t sum = 0;
    for (const std::uint32_t number : numbers) sum += number;
    // Near the optimum for a geometric distribution. Under any distribution, the unary parts average at most
    // 4 bits.
    const auto parameter =
        static_cast<unsigned>(std::bit_width(sum / std::max<std::size_t>(numbers.size(), 1) / 2));
    const std::uint64_t max_bit_count =
        rice_parameter_bits + numbers.size() * (parameter + 1) + (sum >> parameter);
    append_bits(max_bit_count, [&](Cursor& cursor) {
      cursor.write(parameter, rice_parameter_bits);
      for (const std::uint32_t number : numbers) cursor.write(number & ((1U << parameter) - 1), parameter);
      for (const std::uint32_t number : numbers) {
        std::uint32_t zero_count = number >> parameter;
        for (; zero_count >= word_bits; zero_count -= word_bits) cursor.write(0, word_bits);
        cursor.write(1U << zero_count, zero_count + 1);
      }
    });
  }

  /// Appends the bits of another stream.
  void write_stream(const BitWriter& other) {
    append_bits(other.bit_count_, [&](Cursor& cursor) {
      const std::size_t full_word_count = other.bit_count_ / word_bits;
      for (const std::uint32_t word : std::span(other.words_).first(full_word_count))
        cursor.write(word, word_bits);
      const auto remainder = static_cast<unsigned>(other.bit_count_ % word_bits);
      if (remainder > 0) cursor.write(other.words_[full_word_count], remainder);
    });
  }

  std::uint64_t count_bits() const { return bit_count_; }

  /// Returns the stream, padded with zeros so that a 64-bit load at any position is in bounds.
  std::vector<std::uint32_t> finish() && {
    words_.resize(count_words(bit_count_));
    return std::move(words_);
  }

 private:
  static constexpr unsigned word_bits = 32;

  /// The end of the stream. Every write stores 64 bits, because a test for a full word is unpredictable.
  struct Cursor {
    unsigned char* byte;
    unsigned pending_width;  ///< Below 8: the used bits of `*byte`.
    std::uint64_t pending;   ///< Those bits.

    void write(std::uint64_t value, unsigned width) {
      pending |= value << pending_width;
      pending_width += width;
      std::memcpy(byte, &pending, sizeof pending);
      byte += pending_width / 8;
      pending >>= pending_width / 8 * 8;
      pending_width %= 8;
    }
  };

  static std::size_t count_words(std::uint64_t bit_count) { return bit_count / word_bits + 3; }

  /// Calls `write(cursor)`, which writes at most `max_bit_count` bits.
  template <class Write>
  void append_bits(std::uint64_t max_bit_count, Write write) {
    auto* const bytes =
        reinterpret_cast<unsigned char*>(ensure_size(words_, count_words(bit_count_ + max_bit_count)));
    Cursor cursor{bytes + bit_count_ / 8, static_cast<unsigned>(bit_count_ % 8), bytes[bit_count_ / 8]};
    write(cursor);
    bit_count_ = 8 * static_cast<std::uint64_t>(cursor.byte - bytes) + cursor.pending_width;
  }

  std::vector<std::uint32_t> words_;  // 0 after the stream
  std::uint64_t bit_count_ = 0;
};

/// For each value of a byte, the positions of its set bits and their number.
struct SetBitTable {
  std::array<std::array<std::uint32_t, 8>, 256> positions{};
  std::array<std::uint8_t, 256> counts{};

  constexpr SetBitTable() {
    for (unsigned byte = 0; byte < 256; ++byte) {
      for (unsigned bit = 0; bit < 8; ++bit) {
        if ((byte >> bit & 1U) != 0) positions[byte][counts[byte]++] = bit;
      }
    }
  }
};

inline constexpr SetBitTable set_bit_table;

/// Reads the result of `BitWriter::finish`, or untrusted words: it throws instead of passing their end.
class BitReader {
 public:
  /// `words` must outlive the reader and its slices.
  explicit BitReader(std::span<const std::uint32_t> words) : words_(words) {
    constexpr std::size_t padding_words = 2;
    require(words_.size() > padding_words, invalid_file, "a bit stream has {} words, expected more than {}",
            words_.size(), padding_words);
    end_ = std::uint64_t{words_.size() - padding_words} * 32;
  }

  /// Returns a reader of the next `bit_count` bits, and skips them.
  BitReader read_slice(std::uint64_t bit_count) {
    BitReader slice(words_);
    slice.position_ = skip_bits(bit_count);
    slice.end_ = position_;
    return slice;
  }

  /// Throws unless `bit_count` bits remain.
  void require_bits(std::uint64_t bit_count) const {
    if (bit_count > end_ - position_) [[unlikely]] {
      fail(invalid_file, "unexpected end of a bit stream: need {} bits, {} remain", bit_count,
           end_ - position_);
    }
  }

  /// `width` is at most 32.
  std::uint32_t read_bits(unsigned width) {
    return static_cast<std::uint32_t>(load(get_bytes(), skip_bits(width)) & make_mask(width));
  }

  /// Returns the next `count` numbers, which are valid until the next call.
  [[gnu::noinline]] std::span<const std::uint32_t> read_rice(std::size_t count) {
    const unsigned parameter = read_bits(rice_parameter_bits);
    require_bits(count);
    std::uint64_t low_position = skip_bits(std::uint64_t{count} * parameter);
    auto unary_position = static_cast<std::uint32_t>(position_);
    const std::span<std::uint32_t> numbers = read_terminators(count);
    const auto low_mask = static_cast<std::uint32_t>(make_mask(parameter));
    const std::uint32_t multiplier = low_mask + 1;  // a shift by a variable count is slower without BMI2
    const char* const bytes = get_bytes();
    std::size_t i = 0;
    // One load then holds the low parts of a whole vector.
    if (parameter * lane_count <= load_bits) {
      for (; i + lane_count <= count; i += lane_count, low_position += lane_count * parameter) {
        Lanes terminators;
        std::memcpy(&terminators, &numbers[i], sizeof terminators);
        const Lanes starts =
            __builtin_shufflevector(terminators + 1, Lanes{}, 4, 0, 1, 2) | Lanes{unary_position};
        unary_position = numbers[i + lane_count - 1] + 1;
        const std::uint64_t word = load(bytes, low_position);
        const WideLanes pairs{word, word >> 2 * parameter};
        const auto lows = __builtin_shufflevector(std::bit_cast<Lanes>(pairs),
                                                  std::bit_cast<Lanes>(pairs >> parameter), 0, 4, 2, 6);
        const Lanes result = (terminators - starts) << parameter | (lows & low_mask);
        std::memcpy(&numbers[i], &result, sizeof result);
      }
    }
    for (; i < count; ++i, low_position += parameter) {
      const std::uint32_t zero_count = numbers[i] - std::exchange(unary_position, numbers[i] + 1);
      numbers[i] =
          zero_count * multiplier + (static_cast<std::uint32_t>(load(bytes, low_position)) & low_mask);
    }
    return numbers;
  }

 private:
  using Lanes = Vector<std::uint32_t, 16>;
  using WideLanes = Vector<std::uint64_t, 16>;

  static constexpr ErrorFields invalid_file{.code = ErrorCode::invalid_model_file};
  static constexpr std::size_t lane_count = 4;
  static constexpr unsigned load_bits = 56;  // valid in the result of `load`

  /// Returns the positions of the next `count` set bits modulo 2^32, and skips past the last. A table lookup
  /// per byte avoids a branch per bit.
  std::span<std::uint32_t> read_terminators(std::size_t count) {
    if (count == 0) return {};
    if (numbers_.size() < count + 8) numbers_.resize(count + 8);
    const auto* const bytes = reinterpret_cast<const unsigned char*>(words_.data());
    std::uint32_t* const terminators = numbers_.data();
    const std::uint64_t last_index = end_ / 8;  // at most the first byte of the padding
    std::uint64_t index = position_ / 8;
    unsigned byte = bytes[index] & 0xFFU << position_ % 8;
    for (std::size_t found_count = 0;; byte = bytes[++index]) {
      std::array positions = set_bit_table.positions[byte];
      for (std::uint32_t& position : positions) position += static_cast<std::uint32_t>(8 * index);
      std::memcpy(terminators + found_count, positions.data(), sizeof positions);
      found_count += set_bit_table.counts[byte];
      if (found_count >= count) break;
      if (index == last_index) [[unlikely]]
        fail(invalid_file, "unexpected end of a bit stream: found {} of {} numbers", found_count, count);
    }
    skip_bits(8 * index + terminators[count - 1] % 8 + 1 - position_);
    return {terminators, count};
  }

  static constexpr std::uint64_t make_mask(unsigned width) { return (std::uint64_t{1} << width) - 1; }

  static std::uint64_t load(const char* bytes, std::uint64_t position) {
    std::uint64_t word = 0;
    std::memcpy(&word, bytes + position / 8, sizeof word);
    return word >> position % 8;
  }

  const char* get_bytes() const { return reinterpret_cast<const char*>(words_.data()); }

  /// Returns the position of the first skipped bit.
  std::uint64_t skip_bits(std::uint64_t bit_count) {
    require_bits(bit_count);
    return std::exchange(position_, position_ + bit_count);
  }

  std::span<const std::uint32_t> words_;
  std::uint64_t position_ = 0;
  std::uint64_t end_ = 0;
  std::vector<std::uint32_t> numbers_;
};

}  // namespace cfcomm::detail
