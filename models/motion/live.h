// A platform's motion from timestamped states. Each state is carried to the sample's time with its
// accelerations held constant in the body's frame, for `max_age_ns` at most. Between two states the
// two results are blended, so the path has no steps.
//
// An acceleration that was not sent is the change of velocity since an earlier state over the
// time between their stamps, so it does not matter when either of them arrived. Stamps are
// compared as integers, since states are often exactly `max_age_ns` or `smoothing_ns` apart.
#pragma once

#include <cmath>
#include <cstdint>

#include "models/core/live_copy.h"
#include "models/core/tables.h"
#include "models/motion/motion.h"

namespace hilsense {

HILSENSE_HD Motion carried(const Motion& from, double span_s) {
  const Vec3 spin = from.angular_velocity + span_s * from.angular_acceleration;
  const Rotation turned =
      from.world_from_body * Rotation::from_vector(span_s / 2 * (from.angular_velocity + spin));
  const Vec3 acceleration = turned * (from.world_from_body.inverse() * from.acceleration);
  return {from.position + span_s * from.velocity +
              span_s * span_s / 6 * (2 * from.acceleration + acceleration),
          from.velocity + span_s / 2 * (from.acceleration + acceleration),
          acceleration,
          turned,
          spin,
          from.angular_acceleration};
}

HILSENSE_HD Motion blended(const Motion& a, const Motion& b, double share) {
  const auto mix = [share](Vec3 x, Vec3 y) { return x + share * (y - x); };
  const Rotation turn = a.world_from_body.inverse() * b.world_from_body;
  return {mix(a.position, b.position),
          mix(a.velocity, b.velocity),
          mix(a.acceleration, b.acceleration),
          a.world_from_body * Rotation::from_vector(share * turn.angle_per_sine() * turn.xyz),
          mix(a.angular_velocity, b.angular_velocity),
          mix(a.angular_acceleration, b.angular_acceleration)};
}

/// Whether a body's velocities before and after a silence account for how far it has `moved`. If
/// not, it was put somewhere else.
HILSENSE_HD bool has_travelled(Vec3 moved, Vec3 before, Vec3 after, double span_s) {
  constexpr double slack = 0.01;  // a tenth of the distance, squared
  const Vec3 miss = moved - span_s / 2 * (before + after);
  const Vec3 change = span_s / 2 * (after - before);
  return dot(miss, miss) <= dot(change, change) + slack * dot(moved, moved);
}

/// How a live platform's states are kept and read.
struct LiveTrack {
  /// The numbers that begin a state. Its arrays follow, each [member][axis].
  enum Heading { stamp, has_acceleration, has_angular_acceleration, heading_numbers };
  /// Where each array starts, in numbers for each member.
  enum Array {
    position = 0,
    orientation = 3,
    velocity = 7,
    angular_velocity = 10,
    acceleration = 13,
    angular_acceleration = 16,
    travel = 19,  // only if it carries an encoder
    end_of_travel = 25
  };

  std::uint32_t number = 0;  // among the live inputs
  std::uint32_t members = 1;
  std::uint32_t depth = 1;  // the states that a sample can use
  std::int64_t max_age_ns = 0;
  std::int64_t smoothing_ns = 0;  // the shortest time over which a velocity's change is taken

  HILSENSE_HD std::int64_t start_of(Array array) const {
    return heading_numbers + std::int64_t{members} * array;
  }

  /// One member's states.
  struct History {
    const LiveTrack& track;
    LiveCopy ring;
    std::uint32_t member;
    std::int64_t oldest = ring.states.oldest;
    std::int64_t count = ring.states.count;

    HILSENSE_HD std::int64_t time_ns(std::int64_t state) const { return ring.stamp_ns(state); }
    /// The first state in the ring that is later than that time, or else `count`.
    HILSENSE_HD std::int64_t next_after(std::int64_t at_ns) const {
      std::int64_t next = count;
      while (next > oldest && time_ns(next - 1) > at_ns) --next;
      return next;
    }
    /// How far a state is carried toward that time.
    HILSENSE_HD double reach_s(std::int64_t state, std::int64_t at_ns) const {
      const auto limit = static_cast<double>(track.max_age_ns);
      return 1e-9 *
             std::fmin(std::fmax(static_cast<double>(at_ns - time_ns(state)), -limit), limit);
    }
    HILSENSE_HD const double* row(std::int64_t state, Array array, std::int64_t axes) const {
      return ring[state] + track.start_of(array) + axes * member;
    }
    HILSENSE_HD Vec3 vector(std::int64_t state, Array array) const {
      const double* xyz = row(state, array, 3);
      return {xyz[0], xyz[1], xyz[2]};
    }
    HILSENSE_HD Rotation attitude(std::int64_t state) const {
      const double* xyzw = row(state, orientation, 4);
      return {{xyzw[0], xyzw[1], xyzw[2]}, xyzw[3]};
    }

    HILSENSE_HD bool has(std::int64_t state, Heading sent) const { return ring[state][sent] != 0; }

    HILSENSE_HD Motion motion(std::int64_t state) const {
      std::int64_t base = state;
      while (base > oldest && time_ns(state) - time_ns(base) < track.smoothing_ns) --base;
      std::int64_t end = state;  // later ones stand in for those before the oldest
      while (end + 1 < count && time_ns(end) - time_ns(base) < track.smoothing_ns) ++end;
      const std::int64_t span_ns = time_ns(end) - time_ns(base);
      const double span_s = 1e-9 * static_cast<double>(span_ns);
      // A full ring that spans less than the smoothing will never span more.
      const bool is_known = span_ns >= (oldest > 0 ? 1 : track.smoothing_ns) &&
                            (span_ns <= track.max_age_ns ||
                             has_travelled(vector(end, position) - vector(base, position),
                                           vector(base, velocity), vector(end, velocity), span_s));
      const double per_s = is_known ? 1 / span_s : 0;

      // The mean acceleration belongs to the middle of the span, and turns with the body.
      const Vec3 mean = per_s * (vector(end, velocity) - vector(base, velocity));
      const Vec3 own = 0.5 * (attitude(base).inverse() * mean + attitude(end).inverse() * mean);
      return {vector(state, position),
              vector(state, velocity),
              has(state, has_acceleration) ? vector(state, acceleration) : attitude(state) * own,
              attitude(state),
              vector(state, angular_velocity),
              has(state, has_angular_acceleration)
                  ? vector(state, angular_acceleration)
                  : per_s * (vector(end, angular_velocity) - vector(base, angular_velocity))};
    }

    /// The braking that brought a body to a dead stop does not go on to drive it backward.
    HILSENSE_HD Motion motion_at(std::int64_t state, std::int64_t at_ns) const {
      const double span_s = reach_s(state, at_ns);
      Motion found = carried(motion(state), span_s);
      if (span_s > 0 && !has(state, has_acceleration) && is_zero(vector(state, velocity))) {
        found.position = vector(state, position);
        found.velocity = {};
      }
      if (span_s > 0 && !has(state, has_angular_acceleration) &&
          is_zero(vector(state, angular_velocity))) {
        found.world_from_body = attitude(state);
        found.angular_velocity = {};
      }
      return found;
    }
  };

  HILSENSE_HD History history_of(std::uint32_t member, Tables tables) const {
    return {*this, tables.live != nullptr ? tables.live[number] : LiveCopy{}, member};
  }

  /// False before the first state.
  HILSENSE_HD bool find(double time_s, std::uint32_t member, Tables tables, Motion& motion) const {
    const std::int64_t time_ns = std::llrint(1e9 * time_s);
    const History history = history_of(member, tables);
    const std::int64_t next = history.next_after(time_ns);
    if (next == 0) return false;
    const std::int64_t earlier = next > history.oldest ? next - 1 : next;
    const std::int64_t later = next < history.count ? next : earlier;
    // One call in a loop, where two would double the code in every model's kernel.
    for (std::int64_t state = earlier; state <= later; ++state) {
      const Motion found = history.motion_at(state, time_ns);
      const std::int64_t from_ns = history.time_ns(earlier);
      motion = state == earlier
                   ? found
                   : blended(motion, found,
                             static_cast<double>(time_ns - from_ns) /
                                 static_cast<double>(history.time_ns(later) - from_ns));
    }
    return true;
  }
};

}  // namespace hilsense
