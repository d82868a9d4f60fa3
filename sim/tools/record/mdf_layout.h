#pragma once

#include <array>
#include <map>
#include <optional>

#include "hilsense/v1/control.pb.h"
#include "hilsense/v1/run.pb.h"
#include "sim/formats/mdf/writer.h"

namespace hilsense::recording {

inline constexpr int actuator_channels = 16;

struct RecordedArray {
  const char* name;
  const char* unit;
  std::string_view axes;
  const google::protobuf::RepeatedField<double>& (v1::State::*numbers)() const;
};

inline constexpr std::array<RecordedArray, 4> recorded_arrays{
    {{"position", "m", "xyz", &v1::State::position},
     {"orientation", "", "xyzw", &v1::State::orientation},
     {"velocity", "m/s", "xyz", &v1::State::velocity},
     {"angular_velocity", "rad/s", "xyz", &v1::State::angular_velocity}}};

/// The groups of a file, which can be judged before it is made.
struct MdfLayout {
  /// Warns of topics that it leaves out. Throws InputError if there are too many channels.
  explicit MdfLayout(const v1::Describe& run);

  std::vector<mdf::Group> groups;
  std::vector<std::optional<std::size_t>> of_topics;
  std::map<std::string, std::size_t> of_platforms;
  std::map<std::string, std::size_t> of_variables;
  std::optional<std::size_t> of_actuators;
};

}  // namespace hilsense::recording
