// The air's velocity: a steady wind U, and turbulence that it carries along. The turbulence is a
// sum of random waves (Kraichnan's method), so it is a function of place and time, and every sensor
// and vehicle meets the same gusts:
//
//   wind(p, t) = U + sum of a sin(k . (p - U t) + w t + phase)
//
// The wavenumbers k follow Dryden's spectrum, so the wind along a line is correlated as
// exp(-distance / scale). Each wave also drifts at a rate w of its own, so gusts change in a calm.
// Left out: shear, the ground's effect, and the wakes of things in the scene.
#pragma once

#include "models/core/rotation.h"
#include "models/core/tables.h"

namespace hilsense {

struct Gust {
  Vec3 amplitude;
  Vec3 turns_per_metre;
  double frequency_hz = 0;
  double phase_turns = 0;
};

struct Wind {
  Vec3 velocity;
  Table<Gust> gusts;

  HILSENSE_HD Vec3 at(Vec3 position, double time_s, Tables tables) const {
    const Vec3 in_air = position - time_s * velocity;
    Vec3 sum = velocity;
    for (const Gust& gust : tables[gusts]) {
      const double turns = dot(gust.turns_per_metre, in_air) + gust.frequency_hz * time_s;
      sum += sine_of_turns(turns + gust.phase_turns) * gust.amplitude;
    }
    return sum;
  }
};

}  // namespace hilsense
