#pragma once

#include <map>
#include <optional>
#include <string>

#include "kernels/live_ring.h"
#include "kernels/table_builder.h"
#include "models/motion/trajectory.h"
#include "sim/plan/world/world.h"

namespace hilsense {

class FileCache;

/// What becomes of a frame that is taken from stale state.
enum class OnStale { hold, drop, abort };

/// That in which a live platform's states are sent.
enum class StateFrame { enu, ned, geodetic };

/// A rigid body that carries sensors, or a fleet of them.
struct Platform {
  Trajectory trajectory;
  std::optional<Rate> truth_rate;
  std::optional<std::int64_t> stop_ns;  // the run ends here, with its path
  OnStale on_stale = OnStale::hold;
  StateFrame frame = StateFrame::enu;
  Origin origin{};            // for geodetic states
  bool has_odometer = false;  // it carries an encoder
  bool is_in_scene = false;
  std::string plant{};  // that moves it, if any

  LiveRing::Shape ring_shape() const {
    const LiveTrack& track = trajectory.live;
    return LiveRing::Shape::of(
        track.number, track.depth,
        track.start_of(has_odometer ? LiveTrack::end_of_travel : LiveTrack::travel),
        track.start_of(LiveTrack::acceleration));
  }
};

/// One that `has_plant` is live unless it says otherwise.
Platform read_platform(Section& section, World& world, FileCache& files, TableBuilder& tables,
                       bool has_plant);

/// From `next_number` on. Throws InputError if the states of the live ones would take too much
/// memory.
void number_live_platforms(std::map<std::string, Platform>& platforms, std::uint32_t& next_number);

}  // namespace hilsense
