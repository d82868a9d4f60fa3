// The numbers of binary protocols.
#pragma once

#include <algorithm>
#include <bit>
#include <cmath>
#include <cstdint>
#include <cstring>
#include <iterator>
#include <limits>
#include <span>
#include <vector>

namespace hilsense::bridges {

static_assert(std::endian::native == std::endian::little);

using Bytes = std::vector<std::uint8_t>;
using ByteSpan = std::span<const std::uint8_t>;

/// Appends each value as a little-endian `Number`.
template <class Number, class... Values>
void put(Bytes& bytes, Values... values) {
  for (const Number number : {static_cast<Number>(values)...}) {
    bytes.resize(bytes.size() + sizeof number);
    std::memcpy(&bytes[bytes.size() - sizeof number], &number, sizeof number);
  }
}

inline void append(Bytes& bytes, ByteSpan more) {
  std::copy(more.begin(), more.end(), std::back_inserter(bytes));
}

/// What lies beyond the end reads as zero.
template <class Number>
Number get(ByteSpan bytes, std::size_t offset) {
  Number number{};
  if (offset + sizeof number <= bytes.size()) {
    std::memcpy(&number, &bytes[offset], sizeof number);
  } else if (offset < bytes.size()) {
    std::memcpy(&number, &bytes[offset], (bytes.size() - offset) % sizeof number);
  }
  return number;
}

/// The nearest `Number`, and zero for NaN: a fault can make a reading anything at all.
template <class Number>
Number saturated(double value) {
  static_assert(sizeof(Number) <= 4);
  using Limits = std::numeric_limits<Number>;
  if (std::isnan(value)) return 0;
  return static_cast<Number>(std::round(std::clamp<double>(value, Limits::min(), Limits::max())));
}

template <class Number, class... Values>
void put_rounded(Bytes& bytes, Values... values) {
  put<Number>(bytes, saturated<Number>(static_cast<double>(values))...);
}

/// In [0, divisor), for a negative value too.
constexpr std::int64_t wrapped(std::int64_t value, std::int64_t divisor) {
  return (value % divisor + divisor) % divisor;
}

/// The nearest multiple of `step`.
constexpr std::int64_t rounded_to(std::int64_t value, std::int64_t step) {
  return value + step / 2 - wrapped(value + step / 2, step);
}

}  // namespace hilsense::bridges
