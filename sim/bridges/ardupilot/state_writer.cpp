#include "sim/bridges/ardupilot/state_writer.h"

#include <fmt/format.h>
#include <hilsense/v1/airspeed.pb.h>
#include <hilsense/v1/range.pb.h>

#include "models/earth/atmosphere.h"
#include "models/earth/ned.h"
#include "models/motion/live.h"

namespace hilsense::bridges::ardupilot {

void StateWriter::add(const Delivery& frame) {
  read_samples(vehicle_.imu(), frame, imu_frame_, [&](const v1::Imu& imu, const Sample& sample) {
    const auto keep = [](Vec3& kept, Vec3 reading) {
      if (std::isfinite(norm(reading))) kept = reading;
      return std::isfinite(norm(reading));
    };
    is_fresh_ = keep(accel_, sample.vector(imu.accel()));
    is_fresh_ &= keep(gyro_, sample.vector(imu.gyro()));
    imu_ns_ = std::max(imu_ns_, sample.time_ns + imu.header().delay_ns());
  });
  for (std::size_t i = 0; i < ranges_.size(); ++i) {
    const Source& finder = vehicle_.range_finders[i];
    read_samples(finder, frame, v1::Range{}, [&](const v1::Range& range, const Sample& sample) {
      if (const double read = sample.scalar(range.range()); !std::isnan(read))
        ranges_[i] = std::clamp(read, 0.0, reach_of(finder).most + 1);
    });
  }
  for (const Source& pitot : vehicle_.pitots) {
    read_samples(pitot, frame, v1::Airspeed{}, [&](const v1::Airspeed& air, const Sample& sample) {
      if (const double read = sample.scalar(air.differential_pressure()); std::isfinite(read))
        airspeed_ = std::sqrt(2 * std::max(read, 0.0) / Air{}.density());
    });
  }
  if (!vehicle_.truth) return;
  if (const std::optional<TrueState> state = read_truth(*vehicle_.truth, frame)) truth_ = state;
}

// Its parser looks for each key's text, allows no space after a colon, and takes what lies between
// two newlines.
std::string StateWriter::state_at(std::int64_t time_ns) {
  repeated_ += std::exchange(is_fresh_, false) ? 0 : 1;
  const TrueState truth = truth_.value_or(TrueState{time_ns});
  const Motion motion = carried(truth.motion, seconds(time_ns - truth.time_ns));
  const Rotation attitude = ned_attitude(motion.world_from_body);
  const auto list = [](Vec3 v) { return fmt::format("[{},{},{}]", v.x, v.y, v.z); };
  std::string json = fmt::format(
      R"({{"timestamp":{:.9f},"imu":{{"gyro":{},"accel_body":{}}},"position":{},"attitude":{},)"
      R"("quaternion":[{},{},{},{}],"velocity":{})",
      seconds(time_ns), list(forward_right_down(gyro_)), list(forward_right_down(accel_)),
      list(north_east_down(motion.position)), list(to_roll_pitch_yaw(attitude)), attitude.w,
      attitude.xyz.x, attitude.xyz.y, attitude.xyz.z, list(north_east_down(motion.velocity)));
  for (int number = 1; const std::optional<double>& range : ranges_) {
    if (range) json += fmt::format(R"(,"rng_{}":{})", number, *range);
    ++number;
  }
  if (airspeed_) json += fmt::format(R"(,"airspeed":{})", *airspeed_);
  return "\n" + json + "}\n";
}

}  // namespace hilsense::bridges::ardupilot
