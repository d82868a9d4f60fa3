// The sensors that a bridge speaks for, and their samples.
#pragma once

#include <algorithm>
#include <optional>
#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "models/core/vector.h"
#include "sim/wire/topic_info.h"

namespace hilsense::bridges {

struct Sample {
  int index;  // in [block][count]
  std::int64_t time_ns;
  std::int64_t stamp_ns;

  /// NaN if the array is too short.
  template <class Array>
  double scalar(const Array& array) const {
    return index < array.size() ? static_cast<double>(array[index]) : std::nan("");
  }

  template <class Array>
  Vec3 vector(const Array& array) const {
    if (index >= array.size() / 3) return {std::nan(""), std::nan(""), std::nan("")};
    return {array[3 * index], array[3 * index + 1], array[3 * index + 2]};
  }
};

/// One instance of one sensor.
struct Source {
  v1::TopicInfo info;
  std::uint32_t place = 0;  // among the topic's instances

  std::string name() const { return name_of(info); }
  std::string sensor_name() const { return sensor_of(info); }
  std::int64_t period_ns() const { return std::llround(1e9 / info.rate_hz()); }
  FrameSchedule schedule() const { return schedule_of(info); }
  /// The same in a later description of its run, which says where it is published.
  Source in(const v1::Describe& run) const;
  /// Its samples in a frame, without those that a fault removed.
  std::vector<Sample> samples(const v1::Header& header) const;
};

std::vector<std::string> names_of(const std::vector<Source>& sources);

struct Wanted {
  std::string type;
  std::string option;              // that names sensors, for messages
  std::vector<std::string> names;  // if there are none, any sensor of the type
  std::optional<std::uint32_t> instance;
  std::optional<std::string> platform;  // of those that are not named
};

/// Throws InputError if a name matches nothing.
std::vector<Source> find_sources(const v1::Describe& description, const Wanted& wanted);
/// Throws InputError if there are several.
std::optional<Source> find_optional_source(const v1::Describe& description, const Wanted& wanted);
/// Throws InputError unless there is exactly one.
Source find_source(const v1::Describe& description, const Wanted& wanted);

}  // namespace hilsense::bridges
