// Box and Muller's transform, from two random words to two standard normals.
#pragma once

#include <array>
#include <bit>
#include <cmath>
#include <cstdint>

#include "models/core/portable.h"

#ifdef __CUDACC__
#define R123_CUDA_DEVICE __host__ __device__
#endif
#define R123_USE_SSE 0
#include <Random123/philox.h>
#include <Random123/uniform.hpp>
#ifdef __CUDACC__
#include <Random123/boxmuller.hpp>
#endif

namespace hilsense {

#ifdef __CUDA_ARCH__

HILSENSE_HD std::array<float, 2> normal_pair(std::uint32_t angle, std::uint32_t radius) {
  const auto pair = r123::boxmuller(angle, radius);
  return {pair.x, pair.y};
}

#else

// The same within a few last bits, but with no branch or library call, so that a loop over it is
// vectorised and gives exactly what a single call does.

/// ln(m 2^e) = 2 atanh((m - 1) / (m + 1)) + e ln 2, with m within a factor of sqrt(2) of one.
inline float series_log(float x) {
  constexpr std::int32_t root_of_half = 0x3f3504f3;
  const std::int32_t exponent = (std::bit_cast<std::int32_t>(x) - root_of_half) >> 23;
  const auto m = std::bit_cast<float>(std::bit_cast<std::int32_t>(x) - exponent * (1 << 23));
  const float s = (m - 1) / (m + 1);
  const float z = s * s;
  return 2 * s * (1 + z * (1.0F / 3 + z * (1.0F / 5 + z * (1.0F / 7 + z * (1.0F / 9))))) +
         0.69314718F * static_cast<float>(exponent);
}

inline std::array<float, 2> normal_pair(std::uint32_t angle, std::uint32_t radius) {
  // The nearest quarter turn, and Taylor's series for the rest.
  const std::uint32_t quarter = (angle + (1U << 29)) >> 30;
  const float x = static_cast<float>(static_cast<std::int32_t>(angle - (quarter << 30))) *
                  (3.14159265F * 0x1p-31F);
  const float z = x * x;
  const float sine =
      x * (1 - z * (1.0F / 6 - z * (1.0F / 120 - z * (1.0F / 5040 - z * (1.0F / 362880)))));
  const float cosine = 1 - z * (0.5F - z * (1.0F / 24 - z * (1.0F / 720 - z * (1.0F / 40320))));

  const float length = std::sqrt(-2 * series_log(static_cast<float>(radius) * 0x1p-32F + 0x1p-33F));
  const auto signed_length = [&](std::uint32_t turn) {
    return std::bit_cast<float>(std::bit_cast<std::uint32_t>(length) ^ (turn & 2) << 30);
  };
  const bool is_odd = (quarter & 1) != 0;
  return {signed_length(quarter) * (is_odd ? cosine : sine),
          signed_length(quarter + 1) * (is_odd ? sine : cosine)};
}

#endif

}  // namespace hilsense
