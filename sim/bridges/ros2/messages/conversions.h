// From our messages to those of ROS 2, one sensor type at a time.
#pragma once

#include <functional>
#include <optional>

#include <hilsense/v1/run.pb.h>

#include "sim/bridges/ros2/messages/cdr.h"
#include "sim/client/delivery.h"
#include "sim/wire/schedule.h"

namespace hilsense::bridges::ros2 {

using Emit = std::function<void(std::uint16_t channel, std::string_view message)>;

/// A sensor instance as ROS sees it.
struct Instance {
  std::string frame;
  std::vector<std::uint16_t> channels;  // one for each output of its conversion
  std::string parent_frame{};           // of a pose
  std::vector<std::string> joints{};
};

/// What converting one frame takes.
struct Context {
  const Delivery& delivery;
  const v1::TopicInfo& info;
  const FrameSchedule& schedule;
  const std::vector<Instance>& instances;
  std::int64_t start_unix_ns;
  Cdr& cdr;
  const Emit& emit;

  /// UTC by the sensor's own clock, of a sample of the frame's block.
  std::int64_t stamp_ns(std::int64_t sample) const {
    const std::int64_t first = delivery.header.sample_index;
    return start_unix_ns + delivery.header.stamp_ns + schedule.clock.time_ns(first + sample) -
           schedule.clock.time_ns(first);
  }

  /// Begins a message of a topic that has one instance, and one sample in a frame.
  Cdr& begin() const { return cdr.restart().header(stamp_ns(0), instances[0].frame); }
  void send(std::size_t output) const { emit(instances[0].channels[output], cdr.bytes()); }

  template <class Message>
  Message parse() const {
    Message message;
    require(delivery.parse_into(message));
    return message;
  }

  /// Throws, naming the topic, unless the frame is as it should be.
  void require(bool is_well_formed) const;
};

struct Output {
  std::string topic;  // without a leading slash
  std::string type;
};

using Outputs = std::vector<Output>;

enum class Shape {
  each_instance,  // has its own topics and frame
  camera,         // likewise, and its messages are in an optical frame
  whole_array,    // one topic and no frame
};

struct Conversion {
  std::string message_type;
  Shape shape;
  /// `name` is the instance's own, or its `ros.topic`.
  std::function<Outputs(const v1::TopicInfo& info, const std::string& name)> outputs;
  void (*convert)(const Context& context);
};

/// For a conversion with one topic.
inline auto only(const char* type) {
  return [type](const v1::TopicInfo& /*info*/, const std::string& name) {
    return Outputs{{name, type}};
  };
}

std::vector<Conversion> sample_conversions();
std::vector<Conversion> array_conversions();
std::vector<Conversion> ray_conversions();

/// An Odometry on the instance's first channel, and its transform on the second if there is one.
void send_motion(const Context& context, const Instance& instance, std::int64_t stamp_ns,
                 const Pose& pose, const std::array<Vec3, 2>& twist,
                 const std::array<Vec3, 4>& variances = {});

// For the variables of a drive.
void convert_odometry(const Context& context);
void convert_joints(const Context& context);

}  // namespace hilsense::bridges::ros2
