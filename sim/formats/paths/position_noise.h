#pragma once

#include "sim/formats/paths/samples.h"

namespace hilsense {

/// `widest_hz`, or less if the positions' noise would then shake an accelerometer, as far as the
/// motion itself allows. `bridged` is the same with its gaps filled.
double bandwidth_for_noise(const Samples<3>& positions, const Samples<3>& bridged,
                           double widest_hz);

}  // namespace hilsense
