#include "sim/bridges/mavlink/advisor.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"

namespace hilsense::bridges::mavlink {
namespace {

std::vector<std::string> noise_free_readings(const Vehicle& vehicle) {
  std::vector<std::string> names;
  for (const auto* kind :
       {&vehicle.imus, &vehicle.magnetometers, &vehicle.barometers, &vehicle.pitots}) {
    for (const Source& sensor : *kind) {
      for (const v1::ArrayInfo& array : sensor.info.arrays()) {
        if (!array.deviation().empty() && std::ranges::max(array.deviation()) == 0)
          names.push_back(sensor.name() + "." + array.name());
      }
    }
  }
  return names;
}

}  // namespace

Advisor::Advisor(const Session& session, const Vehicle& vehicle)
    : session_(session), unstamped_(vehicle.sensors()) {
  if (const std::vector<std::string> names = noise_free_readings(vehicle); !names.empty()) {
    session.tell(fmt::format(
        "warning: there is no noise on {}, and PX4 takes a reading that stays the same for a dead "
        "sensor; give each a 'preset' or 'noise'",
        joined(names, ", ")));
  }
  std::erase_if(unstamped_, [](const Source& sensor) { return sensor.info.type() == "gnss"; });
  for (const v1::FaultInfo& fault : session.description.faults()) {
    for (const Source& sensor : unstamped_) {
      if (fault.kind() == "sync_loss" && fault.sensor() == sensor.sensor_name())
        warn_of_clock(sensor);
    }
  }
}

void Advisor::look_at(const Delivery& frame) {
  if (frame.header.stamp_ns == frame.header.time_ns) return;
  for (const Source& sensor : unstamped_) {
    if (sensor.info.topic() == frame.topic) warn_of_clock(sensor);
  }
}

void Advisor::warn_of_clock(const Source& sensor) {
  if (!warned_.insert(sensor.name()).second) return;
  session_.tell(fmt::format(
      "warning: the autopilot stamps each sample itself, so neither the 'clock' of {} nor a "
      "sync_loss can reach it; a 'delay' fault can",
      sensor.name()));
}

}  // namespace hilsense::bridges::mavlink
