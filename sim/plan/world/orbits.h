// Each satellite's ephemerides, with times from `start_ns` in GPS time.
#pragma once

#include <vector>

#include "models/satellites/ephemeris.h"

namespace hilsense {

using Orbits = std::vector<std::vector<Ephemeris>>;

/// The 24 slots of the GPS performance standard, and Galileo's Walker 24/3/1. Each is a circle that
/// holds at any time. They are not where the real satellites are.
Orbits nominal_orbits(std::int64_t start_ns);

/// Says when each is in use. For GPS that is the nearest within two hours, and for Galileo the
/// latest within four.
Orbits broadcast_orbits(std::vector<Ephemeris> ephemerides);

/// The same circle as a satellite would broadcast it with a reference time of `whole_gps_s`.
Ephemeris restated(Ephemeris circle, std::int64_t whole_gps_s, std::int64_t start_ns);

}  // namespace hilsense
