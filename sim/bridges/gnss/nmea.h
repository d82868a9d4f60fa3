#pragma once

#include "sim/bridges/gnss/fix.h"

namespace hilsense::bridges {

/// One epoch of NMEA 0183: RMC, GGA, GSA, GST, VTG and ZDA, and with two antennas HDT. A brief one
/// lacks VTG and ZDA, which only repeat what RMC says.
Bytes nmea_epoch(const Fix& fix, bool is_brief = false);

}  // namespace hilsense::bridges
