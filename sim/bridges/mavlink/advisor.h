#pragma once

#include <set>

#include "sim/bridges/autopilot/vehicle.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges::mavlink {

/// Warns of what a rig asks for that an autopilot will not see, or will take amiss.
class Advisor {
 public:
  /// Warns of what the description shows. Both must outlive it.
  Advisor(const Session& session, const Vehicle& vehicle);

  void look_at(const Delivery& frame);

 private:
  void warn_of_clock(const Source& sensor);

  const Session& session_;
  std::vector<Source> unstamped_;  // whose own clock MAVLink does not carry
  std::set<std::string> warned_;
};

}  // namespace hilsense::bridges::mavlink
