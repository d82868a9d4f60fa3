// What faults do to a GNSS receiver's fix.
#pragma once

#include "models/core/alignment.h"
#include "models/faults/access.h"
#include "models/motion/trajectory.h"

namespace hilsense {

struct Spoof {
  Motion drag;  // how the false path leaves the true one
  bool has_ghost = false;
  Trajectory ghost;  // the path that takes the true one's place
};

/// One sample among a frame's arrays, which are in the order of `Gnss::fields`.
class GnssFix {
 public:
  HILSENSE_HD GnssFix(const SamplePlace& place, std::uint64_t cells, const Earth& earth)
      : earth_(earth), next_(place.frame), cell_(place.cell), cells_(cells) {}

  HILSENSE_HD Vec3 position() const {
    return earth_.earth_from_world.transposed() * (Earth::centred(geodetic()) - earth_.origin);
  }
  HILSENSE_HD void set_position(Vec3 position) const {
    const Geodetic place = earth_.locate(earth_.earth_centred(position));
    latitude_ = place.latitude / radians_per_degree;
    longitude_ = place.longitude / radians_per_degree;
    altitude_ = place.altitude;
    ellipsoid_height_ = place.ellipsoid_height;
  }

  HILSENSE_HD Vec3 velocity() const {
    return earth_.earth_from_world.transposed() *
           (geodetic().local_from_earth().transposed() * widened(velocity_));
  }
  HILSENSE_HD void set_velocity(Vec3 velocity) const {
    velocity_ = narrowed(geodetic().local_from_earth() * (earth_.earth_from_world * velocity));
  }

  /// A receiver that keeps its fix has the fewest satellites that give one, and owns up to its
  /// errors. Says whether there is a fix.
  HILSENSE_HD bool jam(Vec3 deviation) const {
    if (fix_type_ == 0) return false;
    fix_type_ = 3;
    satellites_ = 4;
    const Vec3 before = widened(position_accuracy_);
    position_accuracy_ =
        narrowed({std::hypot(before.x, deviation.x), std::hypot(before.y, deviation.y),
                  std::hypot(before.z, deviation.z)});
    return true;
  }

 private:
  template <class Value>
  HILSENSE_HD Value& take() {
    Value& value = reinterpret_cast<Value*>(next_)[cell_];
    next_ += aligned(cells_ * sizeof(Value));
    return value;
  }

  HILSENSE_HD Geodetic geodetic() const {
    return {latitude_ * radians_per_degree, longitude_ * radians_per_degree, ellipsoid_height_};
  }

  const Earth& earth_;
  std::byte* next_;
  std::uint64_t cell_;
  std::uint64_t cells_;
  double& latitude_ = take<double>();
  double& longitude_ = take<double>();
  double& altitude_ = take<double>();
  double& ellipsoid_height_ = take<double>();
  Float3& velocity_ = take<Float3>();
  Float3& position_accuracy_ = take<Float3>();
  [[maybe_unused]] Float3& velocity_accuracy_ = take<Float3>();
  std::int64_t& fix_type_ = take<std::int64_t>();
  std::int64_t& satellites_ = take<std::int64_t>();
};

}  // namespace hilsense
