#include "sim/engine/inputs/state_frame.h"

#include <fmt/core.h>

#include "models/earth/ned.h"
#include "sim/base/errors.h"

namespace hilsense {
namespace {

/// Replaces one member's part of an array with `change(part)`.
template <std::size_t Axes, class Change>
void change_member(google::protobuf::RepeatedField<double>& array, std::uint32_t member,
                   std::uint32_t members, Change change) {
  if (static_cast<std::size_t>(array.size()) != Axes * members) return;
  double* own = array.mutable_data() + Axes * member;
  std::array<double, Axes> part{};
  std::copy_n(own, Axes, part.begin());
  std::ranges::copy(to_array(change(part)), own);
}

Geodetic place_of(const std::array<double, 3>& position, double geoid_separation) {
  if (std::abs(position[0]) > 90 || std::abs(position[1]) > 360) {
    throw InputError(fmt::format(
        "its 'frame' is geodetic, and {:g}, {:g} is no latitude and longitude in degrees",
        position[0], position[1]));
  }
  return {position[0] * radians_per_degree, position[1] * radians_per_degree,
          position[2] + geoid_separation};
}

}  // namespace

v1::State in_world_frame(v1::State state, const Platform& platform) {
  const Origin& origin = platform.origin;
  const Geodetic home = place_of({origin.latitude_deg, origin.longitude_deg, origin.altitude},
                                 origin.geoid_separation);
  const std::uint32_t members = platform.trajectory.live.members;
  for (std::uint32_t i = 0; i < members; ++i) {
    Rotation world_from_local;
    change_member<3>(*state.mutable_position(), i, members, [&](const auto& position) {
      if (platform.frame == StateFrame::ned) return north_east_down(to_vector(position));
      const Geodetic place = place_of(position, origin.geoid_separation);
      world_from_local = place.turn_to(home);
      return home.local_from_earth() * (Earth::centred(place) - Earth::centred(home));
    });
    change_member<4>(*state.mutable_orientation(), i, members, [&](const auto& xyzw) {
      return world_from_local * ned_attitude(to_rotation(xyzw));
    });
    for (auto* array : {state.mutable_velocity(), state.mutable_acceleration()}) {
      change_member<3>(*array, i, members, [&](const auto& vector) {
        return world_from_local * north_east_down(to_vector(vector));
      });
    }
    for (auto* array : {state.mutable_angular_velocity(), state.mutable_angular_acceleration()}) {
      change_member<3>(*array, i, members,
                       [](const auto& vector) { return forward_right_down(to_vector(vector)); });
    }
  }
  return state;
}

}  // namespace hilsense
