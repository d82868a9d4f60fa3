// Fills in what a recorded track leaves out, and says so in its assumptions.
#pragma once

#include "models/core/sample_clock.h"
#include "sim/formats/paths/track.h"

namespace hilsense {

/// From the neighbours on either side, or `fallback` if no point has one.
void fill_altitudes(Track& track, double fallback);

/// Makes every time known and later than the one before. A track without any takes them from a
/// rate, and any track from a speed. Throws InputError where time runs backward for long.
void settle_times(Track& track, std::optional<Rate> rate, std::optional<double> speed);

}  // namespace hilsense
