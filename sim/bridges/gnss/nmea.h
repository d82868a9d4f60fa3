#pragma once

#include "sim/bridges/gnss/fix.h"

namespace hilsense::bridges {

/// One epoch of NMEA 0183: RMC, GGA, GSA, GST, VTG and ZDA, with a sky GSV, and with two antennas
/// HDT. A brief one lacks VTG and ZDA, which only repeat what RMC says, and has GSV only if it is
/// the first of its second.
Bytes nmea_epoch(const Fix& fix, bool is_brief = false, std::int64_t period_ns = second);

}  // namespace hilsense::bridges
