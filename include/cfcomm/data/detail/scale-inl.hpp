#pragma once

#include <cstdint>
#include <span>

#include <cfcomm/core/config.hpp>
#include <cfcomm/core/detail/simd.hpp>
#include <cfcomm/data/scale.hpp>

namespace cfcomm {

CFCOMM_INLINE Scale Scale::from_values(std::span<const float> values) {
  if (values.empty()) return {};
  using Floats = detail::Vector<float, 16>;
  using Ints = detail::Vector<std::int32_t, 16>;
  constexpr std::int32_t continuous_bit = 4;
  Floats low = Floats{} + values[0];
  Floats high = low;
  Ints fractions{};  // the bitwise OR of all fractional parts, in quarters, and of continuous_bit
  const auto accumulate = [&](Floats value) {
    low = value < low ? value : low;
    high = value > high ? value : high;
    const Ints may_have_fraction = (value < 0x1p23F) & (value > -0x1p23F);
    const Floats quarters = may_have_fraction ? 4 * value : 0;
    const Ints truncated = __builtin_convertvector(quarters, Ints);
    fractions |=
        (truncated & 3) | ((__builtin_convertvector(truncated, Floats) != quarters) & continuous_bit);
  };
  for (Floats block; values.size() >= 4; values = values.subspan(4)) {
    detail::load(block, values.data());
    accumulate(block);
  }
  for (const float value : values) accumulate(Floats{} + value);
  const std::int32_t fraction = fractions[0] | fractions[1] | fractions[2] | fractions[3];
  return {detail::fold<detail::Fold::min>(low), detail::fold<detail::Fold::max>(high),
          fraction >= continuous_bit ? 0
          : fraction % 2 == 1        ? 0.25F
          : fraction == 2            ? 0.5F
                                     : 1};
}

}  // namespace cfcomm
