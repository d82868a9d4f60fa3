#include "sim/bridges/ros2/messages/translation.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/wire/drive.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges::ros2 {
namespace {

const Conversion* conversion_of(const std::string& message_type) {
  static const std::array groups{sample_conversions(), array_conversions(), ray_conversions()};
  for (const std::vector<Conversion>& group : groups) {
    const auto found = std::ranges::find(group, message_type, &Conversion::message_type);
    if (found != group.end()) return &*found;
  }
  return nullptr;
}

}  // namespace

void Context::require(bool is_well_formed) const {
  if (!is_well_formed)
    throw std::runtime_error("a frame of " + in_quotes(delivery.topic) + " is malformed");
}

Translation::Translation(const v1::Describe& run, std::size_t most_topics)
    : most_topics_(most_topics), tree_(run, names_) {
  const WarningHandler keep([this](const std::string& warning) { warnings_.insert(warning); });
  if (run.start_time_unix_ns() / second > INT32_MAX)
    throw InputError("the stamps of ROS 2 end in January 2038, and this run starts later");
  static_channel_ = add_topics({{"tf_static", "tf2_msgs/TFMessage"}}, nullptr)[0];
  topics_[static_channel_].is_latched = true;
  for (const v1::TopicInfo& info : run.topics()) {
    names_.reserve(info.ros().topic());
    origins_.push_back({info, schedule_of(info)});
  }
  const auto drives = std::ranges::count_if(run.plants(), &v1::PlantInfo::has_ros);
  for (const v1::PlantInfo& plant : run.plants()) {
    if (plant.has_ros()) add_drive(plant, drives > 1 ? plant.platform() + "/" : "");
  }
  for (Origin& origin : origins_) {
    if (origin.convert == nullptr) add_instances(origin);
  }
  clock_channel_ = add_topics({{names_.claim("clock"), "rosgraph_msgs/Clock"}}, nullptr)[0];
  topics_[clock_channel_].rate_hz = 1000;
}

void Translation::raise_warnings() const {
  for (const std::string& warning : warnings_) raise_warning(warning);
}

void Translation::add_drive(const v1::PlantInfo& plant, const std::string& prefix) {
  const v1::RosDrive& ros = plant.ros();
  const auto name = [&](const std::string& given, const char* usual) {
    names_.reserve(given);
    return given.empty() ? names_.claim(prefix + usual) : given;
  };
  const auto add = [&](const char* role, auto conversion, const Outputs& outputs,
                       Instance instance) {
    const std::string topic = fmt::format("{}{}/{}/", topics::variables, plant.name(), role);
    for (Origin& origin : origins_) {
      if (origin.info.topic() != topic) continue;
      instance.channels = add_topics(outputs, &origin);
      origin.convert = conversion;
      origin.instances = {instance};
    }
  };
  commands_[name(ros.command_topic(), "cmd_vel")] = plant.commands();
  const bool names_both = !ros.odometry_topic().empty() && !ros.odometry_frame().empty();
  const std::string odom = names_both ? "" : name("", "odom");
  Outputs motion{
      {ros.odometry_topic().empty() ? odom : name(ros.odometry_topic(), ""), "nav_msgs/Odometry"}};
  if (!ros.omits_transform()) motion.push_back({"tf", "tf2_msgs/TFMessage"});
  add(drive::odometry, convert_odometry, motion,
      {tree_.base_link(plant.platform()),
       {},
       ros.odometry_frame().empty() ? odom : name(ros.odometry_frame(), "")});

  const Outputs states{{name("", "joint_states"), "sensor_msgs/JointState"}};
  const auto joints = [](const auto& given, const std::string& part) {
    std::vector<std::string> names(given.begin(), given.end());
    if (names.empty()) names = {"left_" + part + "_joint", "right_" + part + "_joint"};
    return Instance{"", {}, "", names};
  };
  add(drive::wheels, convert_joints, states, joints(ros.wheel_joints(), "wheel"));
  add(drive::steering, convert_joints, states, joints(ros.steering_joints(), "steering"));
}

void Translation::add_instances(Origin& origin) {
  const v1::TopicInfo& info = origin.info;
  const Conversion* conversion = conversion_of(info.message_type());
  if (conversion == nullptr) {
    return raise_warning(fmt::format("{} is left out: ROS 2 has no message for {}",
                                     printable(info.topic()), printable(info.message_type())));
  }
  origin.convert = conversion->convert;
  const bool is_whole = conversion->shape == Shape::whole_array;
  for (std::uint32_t i = 0; i < (is_whole ? 1 : info.count()); ++i) {
    const std::string name =
        names_.claim(is_whole || info.count() == 1
                         ? info.topic()
                         : fmt::format("{}{}", info.topic(), info.first_instance() + i));
    const std::string& given = info.ros().topic();
    const std::string topic =
        given.empty() ? name
                      : tree_.own_name(given, info, is_whole ? std::nullopt : std::optional(i));
    origin.instances.push_back(
        {is_whole ? "" : tree_.mount(info, i, name, conversion->shape == Shape::camera),
         add_topics(conversion->outputs(info, topic), &origin), std::string(world_frame)});
  }
}

std::vector<std::uint16_t> Translation::add_topics(const Outputs& outputs, const Origin* origin) {
  std::vector<std::uint16_t> channels;
  for (const Output& output : outputs) {
    const auto [known, is_new] = channels_.emplace(output.topic, topics_.size());
    if (is_new && topics_.size() == most_topics_) {
      throw InputError(
          fmt::format("there is room for {} ROS topics at most, and /{} is one too many",
                      most_topics_, output.topic));
    }
    if (is_new) topics_.push_back({output});
    Topic& topic = topics_[channels.emplace_back(known->second)];
    if (topic.type != output.type) {
      throw InputError(fmt::format("the ROS topic /{} would carry both {} and {}", topic.topic,
                                   topic.type, output.type));
    }
    if (origin == nullptr) continue;
    topic.rate_hz += origin->info.rate_hz();
    topic.frame_bytes =
        std::max(topic.frame_bytes, origin->info.message_bytes() / origin->info.block() /
                                        std::max(origin->info.count(), 1U));
  }
  return channels;
}

std::vector<std::uint16_t> Translation::channels_of(int topic_index) const {
  std::vector<std::uint16_t> channels;
  for (const Instance& instance : origins_[static_cast<std::size_t>(topic_index)].instances)
    channels.insert(channels.end(), instance.channels.begin(), instance.channels.end());
  return channels;
}

void Translation::send_static_transforms(std::int64_t start_unix_ns, Cdr& cdr,
                                         const Emit& emit) const {
  cdr.restart().add(static_cast<std::uint32_t>(tree_.links().size()));
  for (const Link& link : tree_.links())
    cdr.header(start_unix_ns, link.parent).add(link.child, link.pose.position, link.pose.rotation);
  emit(static_channel_, cdr.bytes());
}

void Translation::convert(const Delivery& frame, std::int64_t start_unix_ns, Cdr& cdr,
                          const Emit& emit) const {
  const Origin& origin = origins_[static_cast<std::size_t>(frame.topic_index)];
  if (origin.instances.empty()) return;
  origin.convert({frame, origin.info, origin.schedule, origin.instances, start_unix_ns, cdr, emit});
}

void Translation::tick(const Delivery& frame, std::int64_t start_unix_ns, Cdr& cdr,
                       const Emit& emit) {
  const std::int64_t due_ns =
      origins_[static_cast<std::size_t>(frame.topic_index)].schedule.due_ns(frame.header);
  if (due_ns < next_tick_ns_) return;
  next_tick_ns_ = due_ns - due_ns % millisecond + millisecond;
  emit(clock_channel_, cdr.restart().time(start_unix_ns + due_ns).bytes());
}

}  // namespace hilsense::bridges::ros2
