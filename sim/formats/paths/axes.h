// Other conventions for axes, and how to tell which one a track uses.
#pragma once

#include "sim/formats/paths/track.h"

namespace hilsense {

/// Nothing if the matrix is further than `tolerance` from a rotation.
std::optional<Rotation> rotation_of(const Mat3& matrix, double tolerance);

inline constexpr double unit_tolerance = 0.02;  // allows for figures rounded to two places

/// Nothing if its length is not 1.
std::optional<Rotation> unit_quaternion(const Rotation& q);

/// A forward, left, up frame from the camera's right, down, forward.
inline constexpr Rotation body_from_camera{{-0.5, 0.5, -0.5}, 0.5};

/// Turns the world's axes and the body's into ours.
void convert_axes(Track& track, TrackOptions::Axes axes);

/// The share of the distance that the body travels along its own x axis.
double forward_share(const Track& track);

/// KITTI's format holds camera poses and lidar poses alike. Throws if the motion does not tell.
TrackOptions::Axes detect_camera_axes(const Track& track);

}  // namespace hilsense
