#pragma once

#include "models/satellite_gnss.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {

/// Without `constellations` it leaves the model's `arrays` at none. The receiver is already read.
void read_satellites(Section& sensor, const Setup& setup, SatelliteGnss& gnss);

}  // namespace hilsense
