// Sensors whose frames are arrays of [block][count] samples.
#include <limits>

#include <hilsense/v1/airspeed.pb.h>
#include <hilsense/v1/barometer.pb.h>
#include <hilsense/v1/gnss.pb.h>
#include <hilsense/v1/imu.pb.h>
#include <hilsense/v1/magnetometer.pb.h>
#include <hilsense/v1/optical_flow.pb.h>
#include <hilsense/v1/range.pb.h>
#include <hilsense/v1/truth.pb.h>

#include "sim/bridges/ros2/messages/conversions.h"
#include "sim/bridges/ros2/messages/frames.h"

namespace hilsense::bridges::ros2 {
namespace {

using Covariance = std::array<double, 9>;

/// Zero, which means unknown, for an axis without a deviation.
Covariance diagonal_from(const google::protobuf::RepeatedField<double>& deviations) {
  Covariance matrix{};
  for (int axis = 0; axis < std::min(deviations.size(), 3); ++axis)
    matrix.at(4 * axis) = deviations[axis] * deviations[axis];
  return matrix;
}

/// One instance's reading at one instant.
struct Sample {
  const Context& context;
  const Instance& instance;
  int index;  // in [block][count]
  std::int64_t stamp_ns;

  template <class Array>
  auto number(const Array& array, int axes = 1, int axis = 0) const {
    context.require(index < array.size() / axes);
    return array[index * axes + axis];
  }
  template <class Array>
  Vec3 vector(const Array& array, int axes = 3) const {
    return {number(array, axes, 0), number(array, axes, 1), number(array, axes, 2)};
  }
  template <class Array>
  Rotation rotation(const Array& array) const {
    return {vector(array, 4), number(array, 4, 3)};
  }

  /// That of the array's white noise.
  Covariance covariance(std::string_view array) const {
    const auto& arrays = context.info.arrays();
    const auto found = std::ranges::find(arrays, array, &v1::ArrayInfo::name);
    return found == arrays.end() ? Covariance{} : diagonal_from(found->deviation());
  }
  double variance(std::string_view array) const { return covariance(array)[0]; }

  /// A message of the stamp, the frame and then these fields.
  template <class... Fields>
  void send_in(std::string_view frame, std::size_t output, const Fields&... fields) const {
    context.emit(instance.channels[output],
                 context.cdr.restart().header(stamp_ns, frame).add(fields...).bytes());
  }
  template <class... Fields>
  void send(std::size_t output, const Fields&... fields) const {
    send_in(instance.frame, output, fields...);
  }
};

bool is_valid(const v1::Header& header, int index) {
  const auto at = static_cast<std::size_t>(index);
  return at >= header.valid().size() || header.valid()[at] != 0;
}

/// ROS has a message for each sample of each instance, and none for a sample that a fault removed.
template <class Message, void (*convert)(const Message&, const Sample&)>
void each_sample(const Context& context) {
  const auto message = context.parse<Message>();
  int index = 0;
  for (std::int64_t step = 0; step < context.schedule.block; ++step) {
    for (const Instance& instance : context.instances) {
      if (is_valid(message.header(), index))
        convert(message, {context, instance, index, context.stamp_ns(step)});
      ++index;
    }
  }
}

void imu(const v1::Imu& imu, const Sample& sample) {
  constexpr Covariance no_estimate{-1};
  const bool has_orientation = !imu.orientation().empty();
  sample.send(0, has_orientation ? sample.rotation(imu.orientation()) : Rotation{},
              has_orientation ? diagonal_from(sample.context.info.figures().orientation_deviation())
                              : no_estimate,
              sample.vector(imu.gyro()), sample.covariance("gyro"), sample.vector(imu.accel()),
              sample.covariance("accel"));
}

Outputs gnss_outputs(const v1::TopicInfo& info, const std::string& name) {
  Outputs outputs{{name, "sensor_msgs/NavSatFix"},
                  {name + "/velocity", "geometry_msgs/TwistStamped"}};
  if (!info.figures().baseline().empty())
    outputs.push_back({name + "/heading", "geometry_msgs/QuaternionStamped"});
  return outputs;
}

void gnss(const v1::Gnss& gnss, const Sample& sample) {
  enum Status : std::int8_t { no_fix = -1, fix, satellite_augmented, ground_augmented };
  constexpr std::uint16_t gps_service = 1;
  constexpr std::uint8_t diagonal_is_known = 2;
  const std::int64_t type = sample.number(gnss.fix_type());
  const std::int8_t status = type < 3    ? no_fix
                             : type == 3 ? fix
                             : type == 4 ? satellite_augmented
                                         : ground_augmented;
  const bool has_fix = status != no_fix;
  const Vec3 s = has_fix ? sample.vector(gnss.position_accuracy()) : Vec3{};
  sample.send(0, status, gps_service, sample.number(gnss.latitude()),
              sample.number(gnss.longitude()), sample.number(gnss.ellipsoid_height()),
              Covariance{s.x * s.x, 0, 0, 0, s.y * s.y, 0, 0, 0, s.z * s.z},
              has_fix ? diagonal_is_known : std::uint8_t{0});
  if (!has_fix) return;
  sample.send_in(world_frame, 1, sample.vector(gnss.velocity()), Vec3{});
  const auto& baseline = sample.context.info.figures().baseline();
  if (baseline.size() < 2 || !std::isfinite(sample.number(gnss.heading()))) return;
  sample.send(2, Rotation::about_up(pi / 2 - sample.number(gnss.heading()) -
                                    std::atan2(baseline[1], baseline[0])));
}

void magnetometer(const v1::Magnetometer& magnetometer, const Sample& sample) {
  sample.send(0, sample.vector(magnetometer.field()), sample.covariance("field"));
}

Outputs barometer_outputs(const v1::TopicInfo& /*info*/, const std::string& name) {
  return {{name, "sensor_msgs/FluidPressure"}, {name + "/temperature", "sensor_msgs/Temperature"}};
}

void barometer(const v1::Barometer& barometer, const Sample& sample) {
  sample.send(0, double{sample.number(barometer.pressure())}, sample.variance("pressure"));
  sample.send(1, sample.number(barometer.temperature()) - zero_celsius_k,
              sample.variance("temperature"));
}

void airspeed(const v1::Airspeed& pitot, const Sample& sample) {
  sample.send(0, double{sample.number(pitot.differential_pressure())},
              sample.variance("differential_pressure"));
}

void optical_flow(const v1::OpticalFlow& flow, const Sample& sample) {
  if (sample.number(flow.quality()) == 0) return;
  sample.send(0, Vec3{}, Vec3{sample.number(flow.flow(), 2, 0), sample.number(flow.flow(), 2, 1)});
}

void range(const v1::Range& range, const Sample& sample) {
  const std::uint8_t radiation = sample.context.info.ros().is_ultrasound() ? 0 : 1;
  const v1::Figures& figures = sample.context.info.figures();
  const double reach =
      figures.has_max_range() ? figures.max_range() : std::numeric_limits<float>::max();
  sample.send(0, radiation, to_floats<3>({figures.field_of_view(), figures.min_range(), reach}),
              sample.number(range.range()), static_cast<float>(sample.variance("range")));
}

Outputs truth_outputs(const v1::TopicInfo& info, const std::string& name) {
  Outputs outputs{{name, "nav_msgs/Odometry"}};
  if (FrameTree::moves_a_platform(info)) outputs.push_back({"tf", "tf2_msgs/TFMessage"});
  return outputs;
}

void truth(const v1::Truth& truth, const Sample& sample) {
  const Pose pose{sample.vector(truth.position()), sample.rotation(truth.orientation())};
  send_motion(sample.context, sample.instance, sample.stamp_ns, pose,
              {pose.rotation.inverse() * sample.vector(truth.velocity()),
               sample.vector(truth.angular_velocity())});
}

}  // namespace

std::vector<Conversion> sample_conversions() {
  constexpr Shape each = Shape::each_instance;
  return {
      {"hilsense.v1.Imu", each, only("sensor_msgs/Imu"), each_sample<v1::Imu, imu>},
      {"hilsense.v1.Gnss", each, gnss_outputs, each_sample<v1::Gnss, gnss>},
      {"hilsense.v1.Magnetometer", each, only("sensor_msgs/MagneticField"),
       each_sample<v1::Magnetometer, magnetometer>},
      {"hilsense.v1.Barometer", each, barometer_outputs, each_sample<v1::Barometer, barometer>},
      {"hilsense.v1.Airspeed", each, only("sensor_msgs/FluidPressure"),
       each_sample<v1::Airspeed, airspeed>},
      {"hilsense.v1.OpticalFlow", each, only("geometry_msgs/TwistStamped"),
       each_sample<v1::OpticalFlow, optical_flow>},
      {"hilsense.v1.Range", each, only("sensor_msgs/Range"), each_sample<v1::Range, range>},
      {"hilsense.v1.Truth", each, truth_outputs, each_sample<v1::Truth, truth>},
  };
}

}  // namespace hilsense::bridges::ros2
