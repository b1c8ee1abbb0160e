#pragma once

#include <algorithm>
#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <string_view>

#include <cfcomm/core/detail/random.hpp>

namespace cfcomm::detail {

/// A non-cryptographic 64-bit checksum, specified in docs/model-file.md. Each step is a bijection of its
/// lane, so any change within one word is detected. Four independent lanes keep it memory-bound.
class Checksum {
 public:
  void add(std::string_view bytes) {
    if (const std::size_t pending_size = size_ % block_size; pending_size != 0) {
      const std::string_view head = bytes.substr(0, block_size - pending_size);
      std::copy(head.begin(), head.end(), pending_.begin() + static_cast<std::ptrdiff_t>(pending_size));
      if (pending_size + head.size() == block_size) process_block(lanes_, pending_.data());
      size_ += head.size();
      bytes.remove_prefix(head.size());
    }
    size_ += bytes.size();
    Lanes lanes = lanes_;  // a local copy can stay in registers
    for (; bytes.size() >= block_size; bytes.remove_prefix(block_size)) process_block(lanes, &bytes.front());
    lanes_ = lanes;
    std::copy(bytes.begin(), bytes.end(), pending_.begin());
  }

  std::uint64_t value() const {
    std::array<char, block_size> last{};
    std::copy_n(pending_.begin(), size_ % block_size, last.begin());
    Lanes lanes = lanes_;
    process_block(lanes, last.data());
    std::uint64_t sum = size_;
    for (const std::uint64_t lane : lanes) sum = mix_bits(sum ^ lane);
    return sum;
  }

 private:
  using Lanes = std::array<std::uint64_t, 4>;
  static constexpr std::size_t block_size = sizeof(Lanes);

  static void process_block(Lanes& lanes, const char* bytes) {
    const auto step = [bytes](std::uint64_t lane, std::size_t position) {
      std::uint64_t word = 0;
      std::memcpy(&word, bytes + position * sizeof word, sizeof word);
      return std::rotl((lane ^ word) * 0x9E3779B97F4A7C15U, 29);
    };
    lanes = {step(lanes[0], 0), step(lanes[1], 1), step(lanes[2], 2), step(lanes[3], 3)};
  }

  Lanes lanes_{1, 2, 3, 4};
  std::array<char, block_size> pending_{};
  std::uint64_t size_ = 0;
};

}  // namespace cfcomm::detail
