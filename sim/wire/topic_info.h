// What a subscriber works out from a topic's description.
#pragma once

#include <string>

#include <hilsense/v1/run.pb.h>

#include "models/motion/motion.h"
#include "sim/wire/schedule.h"

namespace hilsense {

/// The topic without its last slash, and safe to print.
std::string name_of(const v1::TopicInfo& info);
/// As faults name it, also if it is split over several topics.
std::string sensor_of(const v1::TopicInfo& info);
/// Throws if it has no valid rate.
FrameSchedule schedule_of(const v1::TopicInfo& info);
/// Platform from sensor.
Rotation mount_rotation_of(const v1::TopicInfo& info);
Pose pose_of(const v1::Mount& mount);
v1::Mount mount_of(const Pose& pose);

}  // namespace hilsense
