// A rate file, resolved. Nothing changes it once it is loaded.
#pragma once

#include <algorithm>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "kernels/table_builder.h"
#include "sim/plan/expectation.h"
#include "sim/plan/faults/fault.h"
#include "sim/plan/faults/link.h"
#include "sim/plan/plants/plant.h"
#include "sim/plan/rig_settings.h"
#include "sim/plan/sensors/catalog.h"
#include "sim/plan/sensors/frame_encoder.h"
#include "sim/plan/stamp_clock.h"
#include "sim/plan/world/platform.h"
#include "sim/wire/release_rule.h"
#include "sim/wire/schedule.h"

namespace hilsense {

/// One topic: a sensor, or one part of it.
struct SensorPlan {
  std::string name;
  std::string topic;
  std::string source;              // the sensor that it is, or is a part of
  std::uint32_t source_count = 1;  // that sensor's instances
  const SensorType* type = nullptr;
  std::string platform;
  std::size_t endpoint = 0;
  Program program;
  std::vector<ArrayLayout> arrays;
  std::string constants;
  NoiseByArray noise;
  Figures figures;
  v1::RosNames ros;
  std::vector<Reading> readings;
  FrameEncoder encoder;
  FrameSchedule schedule;
  StampClock stamps;
  Link link;
  ReleaseRule release;
  /// Those of all that sensor's instances, if it has any.
  std::shared_ptr<const std::vector<std::string>> instance_names;
  std::vector<std::uint32_t> variables;       // that it reads
  std::int64_t look_back_ns = 0;              // in them, before a sample
  std::optional<std::uint32_t> fault_target;  // if it can have faults ahead of its converter
  bool is_live =
      false;  // it reads a live variable, or it or something that it sees is on a live platform

  /// One that it is known to have.
  const ArrayLayout& array(std::string_view array_name) const {
    return *std::ranges::find(arrays, array_name, &ArrayLayout::name);
  }

  double bytes_per_s() const {
    return static_cast<double>(encoder.message_bytes()) * schedule.rate_hz();
  }

  /// For its clock and its link. The parts of an array share both, and each lidar has its own.
  Noise own_noise() const {
    return {program.noise_key, program.rays.exists() ? program.first_instance : 0};
  }
  std::int64_t stamp_ns(std::int64_t time_ns, std::int64_t error_ns = 0) const {
    return stamps.stamp_ns(time_ns, own_noise(), error_ns);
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
  Origin origin;
  std::optional<std::string> control;
  Security security;
  Tuning tuning;
  std::map<std::string, Platform> platforms;
  std::vector<std::string> live_platforms;  // those that are in use
  Variables variables;
  std::uint32_t live_inputs = InputFaults::input + 1;  // faults, variables and platforms
  std::uint32_t fault_targets = 0;
  std::vector<PlantPlan> plants;
  std::vector<SensorPlan> sensors;
  std::vector<SensorPlan> undivided;  // all of them, where `sensors` is one rank's share
  std::map<std::string, std::size_t> first_topics;  // of each sensor in `whole_run`, by its name
  FaultTable faults;
  std::uint64_t fault_count = 0;
  std::vector<std::string> bus_messages;  // that its bridges send
  std::vector<Expectation> expectations;
  std::vector<EndpointPlan> endpoints;  // the file's own `publish` first
  TableBuilder tables;
  Geometry geometry;
  Scene scene;
  std::optional<std::string> scene_text;  // as in the description
  std::vector<v1::RosPlatform> ros_platforms;
  std::map<std::string, v1::RosDrive> ros_drives;  // by plant

  std::vector<std::string> resolved;  // "key: value" for each setting that was given
  std::vector<std::string> notes;     // what was assumed about each input file
  std::vector<std::string> warnings;

  /// How long a run lasts that was asked to last that long.
  std::optional<std::int64_t> shortened(std::optional<std::int64_t> duration_ns) const {
    return end_ns ? std::min(*end_ns, duration_ns.value_or(*end_ns)) : duration_ns;
  }

  const std::vector<SensorPlan>& whole_run() const {
    return undivided.empty() ? sensors : undivided;
  }
};

/// What ZeroMQ spends on a queued message beside its bytes.
inline constexpr std::size_t message_overhead_bytes = 256;

}  // namespace hilsense
