#pragma once

#include "sim/bridges/gnss/fix.h"

namespace hilsense::bridges {

/// One epoch of NMEA 0183: RMC, GGA, GSA and GST.
Bytes nmea_epoch(const Fix& fix);

}  // namespace hilsense::bridges
