#pragma once

#include <hilsense/v1/imu.pb.h>

#include "sim/bridges/autopilot/vehicle.h"

namespace hilsense::bridges::ardupilot {

/// Keeps a vehicle's latest readings, and writes them as ArduPilot's JSON. That must always have an
/// IMU, and cannot hold a NaN, so a reading that is missing is repeated.
class StateWriter {
 public:
  static constexpr std::size_t most_range_finders = 6;

  /// It must outlive this.
  explicit StateWriter(const Vehicle& vehicle)
      : vehicle_(vehicle), ranges_(vehicle.range_finders.size()) {}

  void add(const Delivery& frame);
  /// That of the last frame of the IMU. Negative before the first, and before any truth.
  std::int64_t imu_ns() const { return truth_ ? imu_ns_ : -1; }
  /// The truth is carried to that time from its last sample.
  std::string state_at(std::int64_t time_ns);
  std::uint64_t repeated() const { return repeated_; }

 private:
  const Vehicle& vehicle_;
  v1::Imu imu_frame_;
  std::int64_t imu_ns_ = -1;
  bool is_fresh_ = false;
  Vec3 accel_{0, 0, standard_gravity};
  Vec3 gyro_;
  std::optional<TrueState> truth_ = vehicle_.truth ? std::nullopt : std::optional(TrueState{});
  std::vector<std::optional<double>> ranges_;
  std::optional<double> airspeed_;
  std::uint64_t repeated_ = 0;
};

}  // namespace hilsense::bridges::ardupilot
