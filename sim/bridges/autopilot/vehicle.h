#pragma once

#include "models/earth/geodesy.h"
#include "models/motion/motion.h"
#include "sim/bridges/source.h"
#include "sim/client/delivery.h"
#include "sim/wire/elements.h"

namespace hilsense::bridges {

/// The sensors of one vehicle, each kind in the order in which its autopilot numbers them.
struct Vehicle {
  std::vector<Source> imus;  // at least one
  std::vector<Source> magnetometers;
  std::vector<Source> barometers;
  std::vector<Source> pitots;
  std::vector<Source> receivers;
  std::vector<Source> range_finders;
  std::vector<Source> flow_sensors;
  std::optional<Source> truth;
  std::optional<VariableElements> controls;  // that the autopilot's outputs are written to

  /// It sets the autopilot's clock.
  const Source& imu() const { return imus[0]; }
  std::vector<Source> sensors() const;
  std::vector<Source> topics() const;
};

/// The truth of the sensor's own platform, or of its member of a fleet.
std::optional<Source> find_truth(const v1::Describe& run, const Source& sensor);
/// The variable of that name, or else the commands of the plant that carries the sensor, if they
/// can be written. Throws InputError.
std::optional<VariableElements> find_controls(const v1::Describe& run, const Source& sensor,
                                              const std::optional<std::string>& name);

/// Calls `take(message, sample)` for each sample that the frame has of this source.
template <class Message, class Take>
void read_samples(const Source& source, const Delivery& frame, Message&& message, Take take) {
  if (frame.topic != source.info.topic() || !frame.parse_into(message)) return;
  for (const Sample& sample : source.samples(message.header())) take(message, sample);
}

struct TrueState {
  std::int64_t time_ns = 0;
  Motion motion{};
};

/// The frame's last sample, if it is of that source.
std::optional<TrueState> read_truth(const Source& truth, const Delivery& frame);

/// What a range finder can measure, in metres.
struct Reach {
  double least = 0;
  double most = 100;
};

Reach reach_of(const Source& range_finder);

}  // namespace hilsense::bridges
