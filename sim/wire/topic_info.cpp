#include "sim/wire/topic_info.h"

#include <stdexcept>

#include "sim/base/text/strings.h"

namespace hilsense {

std::string name_of(const v1::TopicInfo& info) {
  return printable(info.topic().substr(0, info.topic().size() - 1));
}

std::string sensor_of(const v1::TopicInfo& info) {
  return info.has_sensor() ? info.sensor() : name_of(info);
}

FrameSchedule schedule_of(const v1::TopicInfo& info) {
  if (info.rate_numerator() <= 0 || info.rate_denominator() <= 0 || info.block() == 0) {
    throw std::runtime_error("the publisher gives no valid rate for " + in_quotes(info.topic()));
  }
  return {{{info.rate_numerator(), info.rate_denominator()}, info.phase_ns()},
          info.block(),
          info.latency_ns(),
          info.span_ns()};
}

Rotation mount_rotation_of(const v1::TopicInfo& info) { return pose_of(info.mount()).rotation; }

Pose pose_of(const v1::Mount& mount) {
  const auto& xyz = mount.position();
  const auto& xyzw = mount.orientation();
  return {xyz.size() == 3 ? Vec3{xyz[0], xyz[1], xyz[2]} : Vec3{},
          xyzw.size() == 4 ? to_rotation({xyzw[0], xyzw[1], xyzw[2], xyzw[3]}) : Rotation{}};
}

v1::Mount mount_of(const Pose& pose) {
  v1::Mount mount;
  for (const double value : to_array(pose.position)) mount.add_position(value);
  for (const double value : to_array(pose.rotation)) mount.add_orientation(value);
  return mount;
}

}  // namespace hilsense
