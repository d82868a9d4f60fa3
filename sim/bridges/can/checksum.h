#pragma once

#include <optional>

#include "sim/bridges/bytes.h"
#include "sim/bridges/can/frame.h"
#include "sim/formats/config/section.h"
#include "sim/formats/dbc/dbc.h"

namespace hilsense::bridges::can {

struct Checksum {
  enum class Method { crc, exclusive_or, sum };

  Method method = Method::crc;
  std::uint32_t bits = 0;  // those of its signal, if zero
  std::uint64_t polynomial = 0;
  std::uint64_t initial = 0;
  bool is_reflected = false;
  std::uint64_t final_xor = 0;
  Bytes before{};
  Bytes after{};
  Bytes after_by_counter{};              // one of them follows the data
  std::vector<std::uint32_t> covered{};  // bytes; if empty, all that the signal does not fill
  std::optional<std::uint64_t> highest_count{};

  /// All of `checksum` but its `signal`.
  static Checksum read(Section& section);

  /// The signal's own bits in the frame must be zero.
  std::uint64_t of(const Frame& frame, const dbc::Signal& signal, std::uint64_t count) const;
};

}  // namespace hilsense::bridges::can
