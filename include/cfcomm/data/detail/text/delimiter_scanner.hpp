#pragma once

#include <array>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <cstring>

namespace cfcomm::detail::text {

/// Enumerates the bytes that may end a field: `delimiter`, and the control characters up to '\r'. It compares
/// a window of bytes at once and iterates over the resulting bit mask, so no branch depends on the length of
/// a short field.
class DelimiterScanner {
 public:
  /// This many readable bytes must follow the last match.
  static constexpr std::size_t window_size = 32;

  [[gnu::always_inline]] DelimiterScanner(const char* text, char delimiter)
      : window_(text), delimiter_(static_cast<std::uint8_t>(delimiter)), mask_(scan_window()) {}

  /// The next match, which must exist.
  [[gnu::always_inline]] const char* find_next() {
    while (mask_ == 0) {
      window_ += window_size;
      mask_ = scan_window();
    }
    const char* const match = window_ + static_cast<unsigned>(std::countr_zero(mask_));
    mask_ &= mask_ - 1;
    return match;
  }

  /// The next match that is not before `position`.
  const char* find_from(const char* position) {
    const char* match = find_next();
    while (match < position) match = find_next();
    return match;
  }

 private:
  using Bytes [[gnu::vector_size(16)]] = std::uint8_t;

  [[gnu::always_inline]] std::uint32_t scan_window() const {
    return scan_vector(window_) | scan_vector(window_ + sizeof(Bytes)) << sizeof(Bytes);
  }

  [[gnu::always_inline]] std::uint32_t scan_vector(const char* text) const {
    Bytes bytes;
    std::memcpy(&bytes, text, sizeof bytes);
    const auto matches = (bytes == delimiter_) | (bytes <= '\r');
#ifdef __SSE2__
    using Chars [[gnu::vector_size(16)]] = char;
    return static_cast<std::uint32_t>(__builtin_ia32_pmovmskb128(reinterpret_cast<Chars>(matches)));
#else
    constexpr Bytes lane_bits{1, 2, 4, 8, 16, 32, 64, 128, 1, 2, 4, 8, 16, 32, 64, 128};
    const auto [low, high] =
        std::bit_cast<std::array<std::uint64_t, 2>>(reinterpret_cast<Bytes>(matches) & lane_bits);
    const auto sum_bytes = [](std::uint64_t word) { return word * 0x0101010101010101U >> 56U; };
    return static_cast<std::uint32_t>(sum_bytes(low) | sum_bytes(high) << 8U);
#endif
  }

  const char* window_;
  std::uint8_t delimiter_;
  std::uint32_t mask_;  // one bit for each remaining match in the window
};

}  // namespace cfcomm::detail::text
