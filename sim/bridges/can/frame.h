#pragma once

#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>

namespace hilsense::bridges::can {

using Data = std::array<std::uint8_t, 64>;

/// By data length code.
inline constexpr std::array<std::uint8_t, 16> lengths{0, 1,  2,  3,  4,  5,  6,  7,
                                                      8, 12, 16, 20, 24, 32, 48, 64};

struct Bitrates {
  double nominal = 500e3;
  double data = 0;  // zero if FD frames do not switch
};

struct Frame {
  std::uint32_t id = 0;
  bool is_extended = false;
  bool is_fd = false;
  bool switches_rate = false;
  std::uint8_t bytes = 0;
  Data data{};

  /// Of the shortest frame that holds it.
  std::size_t length_code() const {
    return static_cast<std::size_t>(std::ranges::lower_bound(lengths, bytes) - lengths.begin());
  }

  /// The lower one wins arbitration. A base id beats an extended one that begins with it.
  std::uint32_t rank() const { return is_extended ? id << 1 | 1 : id << 19; }

  /// With as many stuff bits as it could have, and the space after it, by ISO 11898-1.
  std::int64_t duration_ns(const Bitrates& rates) const {
    constexpr int tail_bits = 13;  // delimiters, acknowledgement, end of frame and intermission
    const auto stuffed = [](int bits) { return bits + (bits - 1) / 4; };
    if (!is_fd)
      return std::llround(1e9 * (stuffed((is_extended ? 54 : 34) + 8 * bytes) + tail_bits) /
                          rates.nominal);
    const int head_bits = is_extended ? 36 : 17;  // up to the switch
    const int crc_bits = bytes > 16 ? 32 : 27;    // with the stuff count and fixed stuff bits
    const int fast_bits = stuffed(head_bits + 5 + 8 * bytes) - stuffed(head_bits) + crc_bits;
    return std::llround(1e9 * ((stuffed(head_bits) + tail_bits) / rates.nominal +
                               fast_bits / (switches_rate ? rates.data : rates.nominal)));
  }
};

}  // namespace hilsense::bridges::can
