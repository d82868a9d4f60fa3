// A rate file, resolved. Nothing changes it once it is loaded.
#pragma once

#include <algorithm>
#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kernels/table_builder.h"
#include "sim/sensors/catalog.h"
#include "sim/wire/frame_encoder.h"
#include "sim/wire/schedule.h"

namespace hilsense {

/// What becomes of a frame that is late.
enum class Overrun { late, drop, abort };

/// The sensor's own idea of the time.
struct StampClock {
  std::int64_t offset_ns = 0;
  double drift = 0;

  std::int64_t stamp_ns(std::int64_t time_ns) const {
    return time_ns + std::llround(static_cast<double>(time_ns) * drift) + offset_ns;
  }
};

struct SensorPlan {
  std::string name;
  std::string topic;
  const SensorType* type = nullptr;
  std::string platform;
  std::size_t endpoint = 0;
  Program program;
  std::vector<ArrayLayout> arrays;
  std::string constants;
  NoiseByArray noise;
  FrameEncoder encoder;
  FrameSchedule schedule;
  StampClock stamps;
  std::optional<std::int64_t> late_after_ns;
  Overrun overrun = Overrun::late;

  /// One that it is known to have.
  const ArrayLayout& array(std::string_view array_name) const {
    return *std::ranges::find(arrays, array_name, &ArrayLayout::name);
  }

  /// In real time: as set, or else one frame period and at least 5 ms.
  std::int64_t lateness_limit_ns(double speed) const {
    const double period_ns = speed > 0 ? std::min(schedule.period_ns() / speed, 1e18) : 0;
    return late_after_ns.value_or(std::max<std::int64_t>(std::llround(period_ns), 5 * millisecond));
  }
};

struct EndpointPlan {
  std::string address;
  std::vector<std::size_t> sensors;
  /// ZeroMQ counts messages, so this is the byte budget over the largest of them.
  int queue_messages = 0;
};

struct Plan {
  std::uint64_t seed = 0;
  std::uint64_t queue_bytes = 0;
  std::int64_t look_ahead_ns = 0;
  std::optional<std::int64_t> start_time_unix_ns;  // nothing: the wall clock's time at the start
  std::optional<std::int64_t> end_ns;              // where a path that stops the run ends
  std::vector<SensorPlan> sensors;
  std::vector<EndpointPlan> endpoints;  // the file's own `publish` first
  TableBuilder tables;
  Geometry geometry;

  std::vector<std::string> resolved;  // "key: value" for each setting that was given
  std::vector<std::string> notes;     // what was assumed about each input file
  std::vector<std::string> warnings;
};

/// What ZeroMQ spends on a queued message beside its bytes.
inline constexpr std::size_t message_overhead_bytes = 256;

}  // namespace hilsense
