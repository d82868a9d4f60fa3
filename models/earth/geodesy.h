// The world frame is the plane that touches the WGS84 ellipsoid at the origin, so a level path
// gains height as the Earth curves away: 8 cm at 1 km, and 7.8 m at 10 km.
#pragma once

#include <cmath>

#include "models/core/constants.h"
#include "models/core/rotation.h"

namespace hilsense {

struct Geodetic {
  double latitude = 0;  // radians
  double longitude = 0;
  double ellipsoid_height = 0;
  double altitude = 0;  // above sea level

  /// Its rows are east, north and up.
  HILSENSE_HD Mat3 local_from_earth() const {
    const Vec3 east{-std::sin(longitude), std::cos(longitude), 0};
    const Vec3 up = std::cos(latitude) * Vec3{east.y, -east.x, 0} + Vec3{0, 0, std::sin(latitude)};
    return {east, cross(up, east), up};
  }

  /// Turns east, north and up here into those at another place.
  HILSENSE_HD Rotation turn_to(const Geodetic& other) const {
    return Rotation::from_vector({other.latitude - pi / 2, 0, 0}) *
           Rotation::about_up(longitude - other.longitude) *
           Rotation::from_vector({pi / 2 - latitude, 0, 0});
  }
};

struct Earth {
  static constexpr double equatorial_radius = 6378137;
  static constexpr double flattening = 1 / 298.257223563;

  Vec3 origin;  // Earth-centred, Earth-fixed
  Mat3 earth_from_world;
  double geoid_separation = 0;

  HILSENSE_HD Vec3 earth_centred(Vec3 world_position) const {
    return origin + earth_from_world * world_position;
  }

  HILSENSE_HD static Vec3 centred(const Geodetic& place) {
    constexpr double eccentricity2 = flattening * (2 - flattening);
    const Vec3 up = place.local_from_earth().z;
    const double normal = equatorial_radius / std::sqrt(1 - eccentricity2 * up.z * up.z);
    return (normal + place.ellipsoid_height) * up - Vec3{0, 0, eccentricity2 * normal * up.z};
  }

  /// The ellipsoid's normal, in the world frame. It is within 0.1 microradian up to 20 km high.
  HILSENSE_HD Vec3 up_at(Vec3 world_position) const {
    constexpr double eccentricity2 = flattening * (2 - flattening);
    const Vec3 point = earth_centred(world_position);
    const double radius = norm(Vec3{point.x, point.y, point.z * (1 / (1 - flattening))});
    const double stretch = radius / (radius - eccentricity2 * equatorial_radius);
    return earth_from_world.transposed() * unit(Vec3{point.x, point.y, stretch * point.z});
  }

  /// Bowring's method. Two rounds are exact to nanometres, from the sea floor to orbit.
  HILSENSE_HD Geodetic locate(Vec3 point) const {
    constexpr double squeeze = 1 - flattening;
    constexpr double eccentricity2 = flattening * (2 - flattening);
    constexpr double evolute = eccentricity2 * equatorial_radius;
    const double across = std::sqrt(point.x * point.x + point.y * point.y);
    Vec3 normal{squeeze * squeeze * across, 0, point.z};  // in the meridian's plane
    for (int round = 0; round < 2; ++round) {
      const Vec3 reduced = unit(Vec3{normal.x, 0, squeeze * normal.z});
      normal = unit(Vec3{across - evolute * reduced.x * reduced.x * reduced.x, 0,
                         point.z + evolute / squeeze * reduced.z * reduced.z * reduced.z});
    }
    const double height = across * normal.x + point.z * normal.z -
                          equatorial_radius * std::sqrt(1 - eccentricity2 * normal.z * normal.z);
    return {std::atan2(normal.z, normal.x), std::atan2(point.y, point.x), height,
            height - geoid_separation};
  }
};

}  // namespace hilsense
