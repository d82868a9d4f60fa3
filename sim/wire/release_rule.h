#pragma once

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <optional>
#include <string>

#include "models/core/constants.h"

namespace hilsense {

/// What becomes of a frame that is late.
enum class Overrun { late, drop, abort };

/// Whether frames of that size are large: they are kept out of the way of small ones.
inline bool is_bulk(std::uint64_t message_bytes) { return message_bytes > 32'768; }

/// All that an endpoint knows of a topic.
struct ReleaseRule {
  std::string topic;
  double period_ns = 0;  // simulated
  std::optional<std::int64_t> late_after_ns{};
  Overrun overrun = Overrun::late;
  std::uint64_t message_bytes = 0;  // the most, with a plain header
  std::uint64_t samples = 1;        // in a frame, for each of which a fault may add a byte

  bool is_bulk() const { return hilsense::is_bulk(message_bytes); }
  /// Whether all readers share one copy of each frame.
  bool is_lent() const { return message_bytes > 16'384; }

  std::int64_t real_period_ns(double speed) const {
    return speed > 0 ? std::llround(std::min(period_ns / speed, 1e18)) : 0;
  }
  /// In real time: as set, or else one frame period and at least 5 ms.
  std::int64_t lateness_limit_ns(double speed) const {
    return late_after_ns.value_or(std::max(real_period_ns(speed), 5 * millisecond));
  }
};

}  // namespace hilsense
