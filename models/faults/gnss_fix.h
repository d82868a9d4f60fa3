// What faults do to a GNSS receiver's fix. Raw measurements follow it, so that they give the same.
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

/// One sample among a frame's arrays, which are in the order of `SatelliteGnss::fields`.
class GnssFix {
 public:
  HILSENSE_HD GnssFix(const SamplePlace& place, std::uint64_t cells, const Earth& earth,
                      SatelliteArrays arrays)
      : earth_(earth), next_(place.frame), cell_(place.cell), cells_(cells), arrays_(arrays) {}

  HILSENSE_HD Vec3 position() const {
    return earth_.earth_from_world.transposed() * (Earth::centred(geodetic()) - earth_.origin);
  }
  HILSENSE_HD void set_position(Vec3 position) const {
    if (arrays_ == SatelliteArrays::raw) move_ranges(local(position - this->position()));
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
    if (arrays_ == SatelliteArrays::raw) move_dopplers(local(velocity) - widened(velocity_));
    velocity_ = narrowed(local(velocity));
  }

  /// A receiver that keeps its fix has the fewest satellites that give one, and owns up to its
  /// errors. Says whether there is a fix.
  HILSENSE_HD bool jam(Vec3 deviation) const {
    if (fix_type_ == 0) return false;
    fix_type_ = 3;
    satellites_ = 4;
    if (arrays_ != SatelliteArrays::none) keep_four_signals();
    const Vec3 before = widened(position_accuracy_);
    position_accuracy_ =
        narrowed({std::hypot(before.x, deviation.x), std::hypot(before.y, deviation.y),
                  std::hypot(before.z, deviation.z)});
    return true;
  }

 private:
  template <class Number>
  using Channels = std::array<Number, gnss_channels>;

  /// The arrays after the fix's own. Those from `pseudorange` on exist only if it is raw.
  struct Signals {
    std::array<float, 4>* dilution;
    Channels<std::int64_t>* id;
    Channels<float>* azimuth;
    Channels<float>* elevation;
    Channels<float>* strength;
    Channels<double>* pseudorange;
    Channels<double>* phase;
    Channels<float>* doppler;

    HILSENSE_HD Vec3 toward(std::size_t i) const {
      return toward_sky((*azimuth)[i], (*elevation)[i]);
    }
  };

  template <class Value>
  HILSENSE_HD Value* take(std::byte*& next) const {
    Value* value = reinterpret_cast<Value*>(next) + cell_;
    next += aligned(cells_ * sizeof(Value));
    return value;
  }
  template <class Value>
  HILSENSE_HD Value& take() {
    return *take<Value>(next_);
  }

  HILSENSE_HD Signals signals() const {
    std::byte* next = next_;
    return {take<std::array<float, 4>>(next), take<Channels<std::int64_t>>(next),
            take<Channels<float>>(next),      take<Channels<float>>(next),
            take<Channels<float>>(next),      take<Channels<double>>(next),
            take<Channels<double>>(next),     take<Channels<float>>(next)};
  }

  HILSENSE_HD void move_ranges(Vec3 shift) const {
    const Signals own = signals();
    HILSENSE_NO_UNROLL
    for (std::size_t i = 0; i < gnss_channels && std::isfinite(shift.x); ++i) {
      double& range = (*own.pseudorange)[i];
      const double change = range > 0 ? norm(range * own.toward(i) - shift) - range : 0;
      range += change;
      (*own.phase)[i] += change / l1_wavelength;
    }
  }

  HILSENSE_HD void move_dopplers(Vec3 change) const {
    const Signals own = signals();
    HILSENSE_NO_UNROLL
    for (std::size_t i = 0; i < gnss_channels && std::isfinite(change.x); ++i) {
      if ((*own.strength)[i] > 0)
        (*own.doppler)[i] += static_cast<float>(dot(own.toward(i), change) / l1_wavelength);
    }
  }

  /// The strongest, and much weakened.
  HILSENSE_HD void keep_four_signals() const {
    constexpr float jammed_strength = 28;
    const Signals own = signals();
    std::uint32_t kept = 0;
    HILSENSE_NO_UNROLL
    for (std::size_t i = 0; i < gnss_channels; ++i) {
      int stronger = 0;
      for (const float other : *own.strength) stronger += other > (*own.strength)[i] ? 1 : 0;
      kept |= stronger < 4 ? 1U << i : 0;
    }
    HILSENSE_NO_UNROLL
    for (std::size_t i = 0; i < gnss_channels; ++i) {
      const bool is_kept = (kept >> i & 1) != 0;
      (*own.strength)[i] = is_kept ? fminf((*own.strength)[i], jammed_strength) : 0;
      if (!is_kept && arrays_ == SatelliteArrays::raw)
        (*own.pseudorange)[i] = (*own.phase)[i] = (*own.doppler)[i] = 0;
    }
  }

  HILSENSE_HD Vec3 local(Vec3 in_world) const {
    return geodetic().local_from_earth() * (earth_.earth_from_world * in_world);
  }

  HILSENSE_HD Geodetic geodetic() const {
    return {latitude_ * radians_per_degree, longitude_ * radians_per_degree, ellipsoid_height_};
  }

  const Earth& earth_;
  std::byte* next_;
  std::uint64_t cell_;
  std::uint64_t cells_;
  SatelliteArrays arrays_;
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
