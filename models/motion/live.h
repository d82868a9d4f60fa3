// A platform's motion from timestamped states. Each state is carried to the sample's time with its
// accelerations held constant in the body's frame, for `max_age_s` at most. Between two states the
// two results are blended, so the path has no steps.
//
// An acceleration that was not sent is the change of velocity since an earlier state over the
// time between their stamps, so it does not matter when either of them arrived.
#pragma once

#include <cmath>
#include <cstdint>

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
  const double sine = norm(turn.xyz);
  const double angle_per_sine =
      sine == 0 ? 0 : std::copysign(2 * std::atan2(sine, std::abs(turn.w)) / sine, turn.w);
  return {mix(a.position, b.position),
          mix(a.velocity, b.velocity),
          mix(a.acceleration, b.acceleration),
          a.world_from_body * Rotation::from_vector(share * angle_per_sine * turn.xyz),
          mix(a.angular_velocity, b.angular_velocity),
          mix(a.angular_acceleration, b.angular_acceleration)};
}

/// The latest states, in a ring among the tables that is written while the run goes on.
struct LiveTrack {
  /// The numbers that begin a state. Its arrays follow, each [member][axis].
  enum Heading { stamp_s, has_acceleration, has_angular_acceleration, heading_numbers };
  /// Where each array starts, in numbers for each member.
  enum Array {
    position = 0,
    orientation = 3,
    velocity = 7,
    angular_velocity = 10,
    acceleration = 13,
    angular_acceleration = 16,
    member_numbers = 19
  };

  Table<std::int64_t> received;  // one number: the states so far
  Table<double> ring;
  std::uint32_t members = 1;
  std::uint32_t depth = 1;
  double max_age_s = 0;
  double smoothing_s = 0;  // the shortest time over which a velocity's change is taken

  HILSENSE_HD std::int64_t start_of(Array array) const {
    return heading_numbers + std::int64_t{members} * array;
  }
  HILSENSE_HD std::int64_t place_of(std::int64_t state) const {
    return (state & (depth - 1)) * start_of(member_numbers);  // depth is a power of two
  }

  /// False before the first state.
  HILSENSE_HD bool find(double time_s, std::uint32_t member, Tables tables, Motion& motion) const {
    const std::int64_t count = tables[received][0];
    const History history{*this, tables[ring].first, count > depth ? count - depth : 0, member};
    std::int64_t next = count;
    while (next > history.oldest && history.time_s(next - 1) > time_s) --next;
    if (next == 0) return false;
    const std::int64_t earlier = next > history.oldest ? next - 1 : next;
    const std::int64_t later = next < count ? next : earlier;
    // One call in a loop, where two would double the code in every model's kernel.
    for (std::int64_t state = earlier; state <= later; ++state) {
      const double age_s = time_s - history.time_s(state);
      const Motion found =
          carried(history.motion(state), std::fmin(std::fmax(age_s, -max_age_s), max_age_s));
      motion = state == earlier
                   ? found
                   : blended(motion, found,
                             1 + age_s / (history.time_s(later) - history.time_s(earlier)));
    }
    return true;
  }

 private:
  /// One member's states.
  struct History {
    const LiveTrack& track;
    const double* numbers;
    std::int64_t oldest;
    std::uint32_t member;

    HILSENSE_HD double time_s(std::int64_t state) const {
      return numbers[track.place_of(state) + stamp_s];
    }
    HILSENSE_HD const double* row(std::int64_t state, Array array, std::int64_t axes) const {
      return numbers + track.place_of(state) + track.start_of(array) + axes * member;
    }
    HILSENSE_HD Vec3 vector(std::int64_t state, Array array) const {
      const double* xyz = row(state, array, 3);
      return {xyz[0], xyz[1], xyz[2]};
    }
    HILSENSE_HD Rotation attitude(std::int64_t state) const {
      const double* xyzw = row(state, orientation, 4);
      return {{xyzw[0], xyzw[1], xyzw[2]}, xyzw[3]};
    }

    HILSENSE_HD Motion motion(std::int64_t state) const {
      std::int64_t base = state;
      while (base > oldest && time_s(state) - time_s(base) < track.smoothing_s) --base;
      const double span_s = time_s(state) - time_s(base);
      // Across a silence, the body may have been put somewhere else.
      const double per_s =
          span_s >= track.smoothing_s && span_s <= track.max_age_s ? 1 / span_s : 0;
      const double* heading = numbers + track.place_of(state);

      Motion sent{vector(state, position), vector(state, velocity),         {},
                  attitude(state),         vector(state, angular_velocity), {}};
      // The mean acceleration belongs to the middle of the span, and has turned with the body
      // since.
      const Vec3 mean = per_s * (sent.velocity - vector(base, velocity));
      sent.acceleration =
          heading[has_acceleration] != 0
              ? vector(state, acceleration)
              : 0.5 * (mean + sent.world_from_body * (attitude(base).inverse() * mean));
      sent.angular_acceleration =
          heading[has_angular_acceleration] != 0
              ? vector(state, angular_acceleration)
              : per_s * (sent.angular_velocity - vector(base, angular_velocity));
      return sent;
    }
  };
};

}  // namespace hilsense
