// Stores that go past the caches. An ordinary store first reads its line from memory, which slows
// the filling of a large, cold buffer.
#pragma once

#include <bit>

#ifdef __x86_64__
#include <emmintrin.h>
#endif

namespace hilsense {

/// Call `finish_streaming` before another thread or a GPU is told of the value.
inline void stream_to(double& place, double value) {
#ifdef __x86_64__
  _mm_stream_si64(reinterpret_cast<long long*>(&place), std::bit_cast<long long>(value));
#else
  place = value;
#endif
}

inline void finish_streaming() {
#ifdef __x86_64__
  _mm_sfence();
#endif
}

}  // namespace hilsense
