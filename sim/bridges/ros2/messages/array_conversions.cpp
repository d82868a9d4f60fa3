// Topics that become one message for all of their instances.
#include <bit>

#include <hilsense/v1/analog.pb.h>
#include <hilsense/v1/encoder.pb.h>
#include <hilsense/v1/variable.pb.h>

#include "sim/bridges/ros2/messages/conversions.h"
#include "sim/wire/drive.h"

namespace hilsense::bridges::ros2 {
namespace {

template <class Numbers>
void send_array(const Context& context, const v1::Header& header, const Numbers& numbers) {
  constexpr std::uint32_t dimensions = 2;
  constexpr std::uint32_t data_offset = 0;
  Cdr& cdr = context.cdr.restart().add(dimensions);
  cdr.add("sample", header.block(), header.block() * header.count());
  cdr.add("instance", header.count(), header.count());
  cdr.add(data_offset).sequence(numbers);
  context.send(0);
}

void analog(const Context& context) {
  const auto analog = context.parse<v1::Analog>();
  send_array(context, analog.header(), analog.values());
}

void encoder(const Context& context) {
  const auto encoder = context.parse<v1::Encoder>();
  send_array(context, encoder.header(), encoder.counts());
}

Outputs variable_outputs(const v1::TopicInfo& info, const std::string& name) {
  return {{name, info.count() == 1 ? "std_msgs/Float64" : "std_msgs/Float64MultiArray"}};
}

void variable(const Context& context) {
  const auto variable = context.parse<v1::Variable>();
  if (context.info.count() > 1) return send_array(context, variable.header(), variable.values());
  for (const double value : variable.values()) {
    context.cdr.restart().add(value);
    context.send(0);
  }
}

template <std::size_t Count>
std::array<double, Count> values_of(const Context& context) {
  const auto variable = context.parse<v1::Variable>();
  std::array<double, Count> values{};
  context.require(variable.values_size() == int{Count});
  std::copy_n(variable.values().begin(), Count, values.begin());
  return values;
}

std::array<double, 36> covariance_of(Vec3 linear, Vec3 angular) {
  std::array<double, 36> matrix{};
  for (int axis = 0; axis < 3; ++axis) {
    matrix.at(7 * axis) = linear[axis];
    matrix.at(7 * (axis + 3)) = angular[axis];
  }
  return matrix;
}

}  // namespace

void send_motion(const Context& context, const Instance& instance, std::int64_t stamp_ns,
                 const Pose& pose, const std::array<Vec3, 2>& twist,
                 const std::array<Vec3, 4>& variances) {
  Cdr& cdr = context.cdr;
  cdr.restart().header(stamp_ns, instance.parent_frame).add(instance.frame);
  cdr.add(pose.position, pose.rotation, covariance_of(variances[0], variances[1]));
  cdr.add(twist[0], twist[1], covariance_of(variances[2], variances[3]));
  context.emit(instance.channels[0], cdr.bytes());
  if (instance.channels.size() == 1) return;
  cdr.restart().add(std::uint32_t{1}).header(stamp_ns, instance.parent_frame);
  context.emit(instance.channels[1], cdr.add(instance.frame, pose.position, pose.rotation).bytes());
}

void convert_odometry(const Context& context) {
  const auto o = std::bit_cast<drive::Odometry>(values_of<drive::Odometry::names.size()>(context));
  send_motion(context, context.instances[0], context.stamp_ns(0),
              {{o.x, o.y, 0}, Rotation::about_up(o.yaw)},
              {{{o.linear, o.lateral, 0}, {0, 0, o.angular}}},
              {{{o.x_variance, o.y_variance, 0},
                {0, 0, o.yaw_variance},
                {o.linear_variance, 0, 0},
                {0, 0, o.angular_variance}}});
}

void convert_joints(const Context& context) {
  constexpr std::uint32_t none = 0;
  const std::array<double, 2> sides = values_of<2>(context);
  const std::vector<std::string>& names = context.instances[0].joints;
  Cdr& cdr = context.begin().add(static_cast<std::uint32_t>(names.size()));
  std::vector<double> angles;
  for (const std::string& name : names) {
    cdr.add(name);
    angles.push_back(sides[angles.size() % 2]);
  }
  cdr.sequence(angles).add(none, none);  // no velocities or efforts
  context.send(0);
}

std::vector<Conversion> array_conversions() {
  constexpr Shape whole = Shape::whole_array;
  return {{"hilsense.v1.Analog", whole, only("std_msgs/Float32MultiArray"), analog},
          {"hilsense.v1.Encoder", whole, only("std_msgs/Int64MultiArray"), encoder},
          {"hilsense.v1.Variable", whole, variable_outputs, variable}};
}

}  // namespace hilsense::bridges::ros2
