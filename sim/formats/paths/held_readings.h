// Logs that are written faster than their sensors update, and so repeat or omit readings.
#pragma once

#include "sim/formats/paths/track.h"

namespace hilsense {

/// Marks the readings that repeat the one before, drops the points of a receiver that has no fix
/// yet, and gives each point that lacks a position or an attitude its neighbour's, still marked as
/// absent. Throws InputError if fewer than two positions are left.
void mark_readings(Track& track);

/// Once times are settled, makes the repeats absent unless they show a standstill. The first and
/// the last point are left with both of their readings.
void drop_held_readings(Track& track);

}  // namespace hilsense
