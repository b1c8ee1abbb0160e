#pragma once

#include <algorithm>
#include <cstddef>
#include <cstdint>
#include <cstring>
#include <type_traits>
#include <utility>

#include <cfcomm/core/execution.hpp>

// Run-time SIMD dispatch, so that a build without -march uses the widest instruction set of the CPU. A kernel
// is written once, as a type with the member
//
//   template <std::size_t Bytes> [[gnu::always_inline]] static Result run(Arguments...);
//
// and called as `dispatch_vectorized<Kernel>(get_vector_bytes(execution), arguments...)`. Its helpers must be
// `always_inline` as well and take vectors by reference, or they are compiled for the narrowest width.
// Products and sums are never fused across statements, so results are bit-identical at every width.

namespace cfcomm::detail {

/// The widest supported vector. Every kernel accepts arrays that are padded to a multiple of it.
inline constexpr std::size_t max_vector_bytes = 64;

/// Arrays of 32-bit lanes are padded to a multiple of this.
inline constexpr std::size_t lane_padding = max_vector_bytes / sizeof(float);

template <class T, std::size_t Bytes>
struct VectorOf {
  using Type [[gnu::vector_size(Bytes)]] = T;
};

/// `Bytes / sizeof(T)` lanes of `T`, on which the arithmetic operators work lane by lane.
template <class T, std::size_t Bytes>
using Vector = typename VectorOf<T, Bytes>::Type;

/// An unaligned load.
template <class V, class T>
[[gnu::always_inline]] inline void load(V& vector, const T* source) {
  std::memcpy(&vector, source, sizeof(V));
}

/// An unaligned store.
template <class V, class T>
[[gnu::always_inline]] inline void store(T* destination, const V& vector) {
  std::memcpy(destination, &vector, sizeof(V));
}

enum class Fold : std::uint8_t { sum, min, max };

/// Returns the sum, minimum or maximum of the 32-bit lanes of `vector`, by a tree reduction.
template <Fold operation, class V>
[[gnu::always_inline]] inline auto fold(const V& vector) {
  using T = std::remove_cvref_t<decltype(vector[0])>;
  static_assert(sizeof(T) == 4);
  if constexpr (sizeof(V) == 8) {
    const T low = vector[0];
    const T high = vector[1];
    return operation == Fold::sum   ? low + high
           : operation == Fold::min ? std::min(low, high)
                                    : std::max(low, high);
  } else {
    Vector<T, sizeof(V) / 2> low;
    Vector<T, sizeof(V) / 2> high;
    load(low, &vector);
    load(high, reinterpret_cast<const std::byte*>(&vector) + sizeof low);
    if constexpr (operation == Fold::sum) low += high;
    if constexpr (operation == Fold::min) low = high < low ? high : low;
    if constexpr (operation == Fold::max) low = high > low ? high : low;
    return fold<operation>(low);
  }
}

/// Returns the smallest multiple of `step` that is at least `size`.
constexpr std::size_t round_up(std::size_t size, std::size_t step) { return (size + step - 1) / step * step; }

// g++ fuses a product into a later sum wherever the CPU can; clang does so only inside one expression.
#ifndef __clang__
#pragma GCC push_options
#pragma GCC optimize("fp-contract=off")
#endif

template <class Kernel, class... Arguments>
[[gnu::flatten, gnu::noinline]] auto run_on_128_bits(Arguments&&... arguments) {
  return Kernel::template run<16>(std::forward<Arguments>(arguments)...);
}

#ifdef __x86_64__

template <class Kernel, class... Arguments>
[[gnu::flatten, gnu::target("avx2,bmi,bmi2,popcnt")]] auto run_on_256_bits(Arguments&&... arguments) {
  return Kernel::template run<32>(std::forward<Arguments>(arguments)...);
}

template <class Kernel, class... Arguments>
[[gnu::flatten, gnu::target("avx512f,avx512bw,avx512dq,avx512vl,bmi,bmi2,popcnt")]] auto run_on_512_bits(
    Arguments&&... arguments) {
  return Kernel::template run<64>(std::forward<Arguments>(arguments)...);
}

inline std::size_t get_cpu_vector_bytes() {
  __builtin_cpu_init();  // needed only when a model is fitted before main
  if (!__builtin_cpu_supports("avx2") || !__builtin_cpu_supports("bmi2")) return 16;
  const bool has_512 = __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512dq") &&
                       __builtin_cpu_supports("avx512vl");
  return has_512 ? 64 : 32;
}

/// Calls `Kernel::run<bytes>(arguments...)`, compiled for that width. `bytes` comes from `get_vector_bytes`.
template <class Kernel, class... Arguments>
auto dispatch_vectorized(std::size_t bytes, Arguments&&... arguments) {
  if (bytes == 64) return run_on_512_bits<Kernel>(std::forward<Arguments>(arguments)...);
  if (bytes == 32) return run_on_256_bits<Kernel>(std::forward<Arguments>(arguments)...);
  return run_on_128_bits<Kernel>(std::forward<Arguments>(arguments)...);
}

#else

inline std::size_t get_cpu_vector_bytes() { return 16; }

template <class Kernel, class... Arguments>
auto dispatch_vectorized(std::size_t /*bytes*/, Arguments&&... arguments) {
  return run_on_128_bits<Kernel>(std::forward<Arguments>(arguments)...);
}

#endif

#ifndef __clang__
#pragma GCC pop_options
#endif

/// Returns the widest vector size that both the CPU and `execution` allow: 16, 32 or 64 bytes.
inline std::size_t get_vector_bytes(const Execution& execution) {
  const unsigned bits = execution.vector_bits;
  require_option(bits == 0 || bits == 128 || bits == 256 || bits == 512, "vector_bits",
                 "execution: vector_bits must be 0, 128, 256 or 512, got {}", bits);
  const std::size_t max_bytes = get_cpu_vector_bytes();
  return bits != 0 && bits / 8 < max_bytes ? bits / 8 : max_bytes;
}

}  // namespace cfcomm::detail
