#pragma once

#include <filesystem>
#include <memory>

#include <sndfile.h>

#include "sim/engine/offline.h"

namespace hilsense {

/// One analog topic as 32-bit floats in its own unit, with a track for each channel. WAV cannot
/// leave a sample out, so one that a fault removed is zero.
class WavWriter {
 public:
  /// Throws InputError if WAV cannot hold the sensor.
  static void check(const SensorPlan& sensor);
  WavWriter(const SensorPlan& sensor, const std::filesystem::path& path);

  void add(const RawFrame& frame);
  /// Gives how many samples were filled in.
  std::uint64_t finish(std::int64_t duration_ns);

 private:
  void fill_until(std::int64_t frame);
  void write();

  const SensorPlan& sensor_;
  std::string path_;
  std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file_;
  std::vector<float> values_;
  std::int64_t frames_ = 0;
  std::uint64_t filled_ = 0;
};

}  // namespace hilsense
