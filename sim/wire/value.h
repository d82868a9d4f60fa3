// A value, as users write it everywhere: cell_v[3], esp.gyro.z, cells[3].values, truth/quad.speed.
#pragma once

#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "sim/wire/header.h"

namespace hilsense {

/// One number of one instance of a topic.
struct ValueElement {
  enum class Form { plain, speed, tilt };

  int topic = 0;            // in the description
  std::uint32_t place = 0;  // among the topic's instances
  int array = 0;
  std::uint32_t axis = 0;
  Form form = Form::plain;

  /// As a user would write it.
  std::string name(const v1::Describe& run) const;
};

struct Value {
  std::string unit;
  std::vector<ValueElement> elements;
};

/// Looks values up in a description, which must outlive it.
class ValueFinder {
 public:
  explicit ValueFinder(const v1::Describe& run);

  const v1::Describe& run() const { return run_; }
  bool has_sensor(std::string_view name) const { return topics_.contains(name); }
  /// Throws InputError with the cause and the nearest valid name.
  Value find(std::string_view text) const;
  /// Over all the parts of a sensor.
  std::uint32_t instances_of(std::string_view sensor) const;
  /// The topic that has it, and its place there. Ranks may have split the sensor in any way.
  ValueElement locate(std::string_view sensor, std::uint32_t instance) const;

 private:
  std::span<const int> topics_of(std::string_view sensor) const;

  const v1::Describe& run_;
  std::map<std::string, std::vector<int>, std::less<>> topics_;  // by sensor
};

/// Whether its frames hold [block][count][axis] arrays, which those of ray sensors do not.
bool has_samples(const v1::TopicInfo& info);

/// One array of a frame, wherever it lies.
struct Numbers {
  enum class Type { float32, float64, int64 };

  Type type = Type::float32;
  std::span<const std::byte> bytes{};

  std::size_t width() const { return type == Type::float32 ? 4 : 8; }
  /// NaN beyond its end.
  double operator[](std::size_t index) const;
};

/// Finds the arrays in the frames of one topic that `has_samples`.
class SampleReader {
 public:
  /// One for each of the run's topics.
  static std::vector<SampleReader> for_topics(const v1::Describe& run);

  /// The message must last for as long as its arrays are read.
  void load(std::span<const std::byte> message);
  const std::vector<Numbers>& arrays() const { return arrays_; }
  /// Nothing if a fault removed it.
  std::optional<double> at(const ValueElement& element, const FrameHeader& header,
                           std::uint32_t sample) const;

 private:
  std::vector<int> fields_;
  std::vector<std::uint32_t> axes_;
  std::vector<Numbers> arrays_;
};

}  // namespace hilsense
