#pragma once

#include <array>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

#include "sim/base/os/tuning.h"

namespace hilsense {

enum class Processor { automatic, cuda, cpu };
enum class Pacer { hybrid, host, device_sleep };

inline constexpr std::array<std::string_view, 3> processor_names{"auto", "cuda", "cpu"};
inline constexpr std::array<std::string_view, 3> pacer_names{"hybrid", "host", "device-sleep"};

inline constexpr double slowest_speed = 1e-6;
inline constexpr double fastest_speed = 1e6;

/// How to run a plan.
struct RunOptions {
  std::optional<std::int64_t> duration_ns;
  double speed = 1;  // 0: unpaced and lossless
  Processor processor = Processor::automatic;
  Pacer pacer = Pacer::hybrid;
  int threads = 0;  // of the CPU back end; 0: as many as fit
  std::int64_t wait_for = 0;
  std::string awaited_client;  // see StartBarrier
  /// Time zero waits for it too.
  std::function<bool()> may_start = [] { return true; };
  bool is_lockstep = false;  // with a speed of 0
  Warn warn = [](const std::string& /*warning*/) {};

  bool is_paced() const { return speed > 0; }
};

}  // namespace hilsense
