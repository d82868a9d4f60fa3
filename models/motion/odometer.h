// How far a wheel on a live platform has rolled. The ring may have lost many states between two of
// an encoder's samples, so each state's travel is summed as it arrives.
#pragma once

#include "models/core/context.h"

namespace hilsense {

/// A body's velocities in its own axes, or their integrals since its first state.
struct Travel {
  Vec3 linear;
  Vec3 angular;

  HILSENSE_HD static Travel of(const LiveTrack::History& history, std::int64_t state) {
    const double* own = history.row(state, LiveTrack::travel, 6);
    return {{own[0], own[1], own[2]}, {own[3], own[4], own[5]}};
  }

  /// Along the forward axis of a mount.
  HILSENSE_HD double forward(const Pose& mount) const {
    return dot(mount.rotation * Vec3{1, 0, 0}, linear + cross(angular, mount.position));
  }
};

struct Odometer {
  struct State {
    double counted = 0;
    double confirmed = 0;  // by the latest state so far
  };

  /// The distance since the last call, given the wheel's `speed` as it is extrapolated now.
  HILSENSE_HD static double advance(State& state, const Context& context, double speed) {
    const LiveTrack& track = context.placement.trajectory.live;
    const LiveTrack::History history = track.history_of(context.member(), context.tables);
    const std::int64_t next = history.next_after(context.time_ns);
    if (next == 0) return 0;
    const std::int64_t latest = next > history.oldest ? next - 1 : next;
    const Pose& mount = context.placement.mount;
    const double confirmed = Travel::of(history, latest).forward(mount);
    const double sent_speed =
        Travel{history.attitude(latest).inverse() * history.vector(latest, LiveTrack::velocity),
               history.vector(latest, LiveTrack::angular_velocity)}
            .forward(mount);
    // A wheel that slows down stops. Only a state can say that it has reversed.
    const double twice_mean_speed = sent_speed == 0 ? 0
                                    : sent_speed * speed > 0
                                        ? sent_speed + speed
                                        : sent_speed * sent_speed / (sent_speed - speed);
    const double beyond = twice_mean_speed / 2 * history.reach_s(latest, context.time_ns);
    // It counts no further either way than the wheel has rolled that way. So what was extrapolated
    // too far is made up for when the wheel next moves, and not by counting back.
    const double rolled = confirmed - state.confirmed;
    const double least = std::fmin(rolled, 0.0) + std::fmin(beyond, 0.0);
    const double most = std::fmax(rolled, 0.0) + std::fmax(beyond, 0.0);
    const double distance = std::fmin(std::fmax(confirmed + beyond - state.counted, least), most);
    state.confirmed = confirmed;
    state.counted += distance;
    return distance;
  }
};

}  // namespace hilsense
