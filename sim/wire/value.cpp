#include "sim/wire/value.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/wire/elements.h"
#include "sim/wire/fields.h"
#include "sim/wire/schema.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

constexpr std::string_view axis_letters = "xyzw";

[[noreturn]] void refuse_source(std::string_view name, const v1::Describe& run) {
  std::vector<std::string> names;
  for (const v1::VariableInfo& info : run.variables()) {
    if (info.name() == name)
      throw InputError("the variable " + in_quotes(name) + " has no topic; give it a 'rate'");
    names.push_back(info.name());
  }
  for (const v1::TopicInfo& info : run.topics()) {
    if (info.type() != "variable") names.push_back(sensor_of(info));
  }
  throw InputError("there is no variable or sensor " + in_quotes(name) + suggestion(name, names));
}

/// Gives the unit, and fills in all of the element but its topic and place.
std::string choose_number(const v1::TopicInfo& info, std::span<const std::string_view> steps,
                          ValueElement& element) {
  using Form = ValueElement::Form;
  std::vector<std::string> names;
  for (const v1::ArrayInfo& array : info.arrays()) names.push_back(array.name());
  const std::string given = !steps.empty()      ? std::string(steps[0])
                            : names.size() == 1 ? names[0]
                                                : "";
  std::string_view stored = given;
  if (info.type() == "truth") {
    names.insert(names.end(), {"speed", "tilt"});
    if (given == "speed") std::tie(element.form, stored) = std::pair(Form::speed, "velocity");
    if (given == "tilt") std::tie(element.form, stored) = std::pair(Form::tilt, "orientation");
  }
  if (given.empty())
    throw InputError(sensor_of(info) + " needs one of its arrays: " + joined(names, ", "));
  element.array = static_cast<int>(std::ranges::find(names, stored) - names.begin());
  if (const std::size_t bracket = given.find('['); bracket != npos)
    throw InputError(
        "an instance follows the sensor's name, as in " +
        in_quotes(sensor_of(info) + given.substr(bracket) + "." + given.substr(0, bracket)));
  if (element.array >= info.arrays_size())
    throw InputError(sensor_of(info) + " has no " + in_quotes(given) + suggestion(given, names));

  const v1::ArrayInfo& array = info.arrays(element.array);
  if (array.axes() > axis_letters.size()) {
    if (steps.size() != 2)
      throw InputError(fmt::format("{} needs a channel, from {}.0 to {}.{}", in_quotes(given),
                                   given, given, array.axes() - 1));
    element.axis = find_elements(steps[1], array.axes(), {}, "its channels").first;
    return array.unit();
  }
  const std::string_view axes =
      axis_letters.substr(0, array.axes() > 1 && element.form == Form::plain ? array.axes() : 0);
  if (axes.empty() && steps.size() > 1) throw InputError(in_quotes(given) + " has no axes");
  if (!axes.empty()) {
    const std::size_t axis = steps.size() == 2 && steps[1].size() == 1 ? axes.find(steps[1]) : npos;
    if (axis == npos) {
      throw InputError(fmt::format("{} needs one of its axes, from {}.x to {}.{}", in_quotes(given),
                                   given, given, axes.back()));
    }
    element.axis = static_cast<std::uint32_t>(axis);
  }
  return element.form == Form::tilt ? "rad" : array.unit();
}

}  // namespace

std::string ValueElement::name(const v1::Describe& run) const {
  const v1::TopicInfo& info = run.topics(topic);
  const bool is_variable = info.type() == "variable";
  std::string text = sensor_of(info).substr(is_variable ? topics::variables.size() : 0);
  if (std::cmp_less(place, info.instance_names_size())) {
    text += "[" + printable(info.instance_names(static_cast<int>(place))) + "]";
  } else if (info.count() > 1 || info.has_sensor()) {
    text += fmt::format("[{}]", info.first_instance() + place);
  }
  if (is_variable) return text;
  if (form != Form::plain) return text + (form == Form::speed ? ".speed" : ".tilt");
  text += "." + printable(info.arrays(array).name());
  if (info.arrays(array).axes() == 1) return text;
  return std::max(axis + 1, info.arrays(array).axes()) <= axis_letters.size()
             ? fmt::format("{}.{}", text, axis_letters[axis])
             : fmt::format("{}.{}", text, axis);
}

ValueFinder::ValueFinder(const v1::Describe& run) : run_(run) {
  for (int i = 0; i < run.topics_size(); ++i) topics_[sensor_of(run.topics(i))].push_back(i);
  for (auto& entry : topics_)
    std::ranges::sort(entry.second, {}, [&](int i) { return run.topics(i).first_instance(); });
}

std::span<const int> ValueFinder::topics_of(std::string_view sensor) const {
  const auto found = topics_.find(sensor);
  return found == topics_.end() ? std::span<const int>() : found->second;
}

std::uint32_t ValueFinder::instances_of(std::string_view sensor) const {
  std::uint32_t count = 0;
  for (const int topic : topics_of(sensor)) count += run_.topics(topic).count();
  return count;
}

ValueElement ValueFinder::locate(std::string_view sensor, std::uint32_t instance) const {
  for (const int topic : topics_of(sensor)) {
    const v1::TopicInfo& info = run_.topics(topic);
    if (instance - info.first_instance() < info.count())
      return {topic, instance - info.first_instance()};
  }
  throw std::runtime_error(fmt::format("the run has no {}[{}]", sensor, instance));
}

Value ValueFinder::find(std::string_view text) const {
  const std::vector<std::string_view> steps = split(trimmed(text), '.');
  Subscripted source(steps[0]);
  std::span<const int> found;
  if (steps.size() == 1) found = topics_of(fmt::format("{}{}", topics::variables, source.name));
  if (found.empty()) found = topics_of(source.name);
  if (found.empty()) {  // a sensor's name may itself end in brackets
    found = topics_of(steps[0]);
    if (found.empty() && !topics_of(fmt::format("{}{}", topics::variables, source.name)).empty())
      throw InputError("the variable " + in_quotes(source.name) +
                       " has no arrays or axes; its elements are written as " +
                       in_quotes(fmt::format("{}[0]", source.name)) +
                       ", or with their names in the brackets");
    if (found.empty()) refuse_source(source.name, run_);
    source.subscript = "*";
  }
  if (!has_samples(run_.topics(found[0])))
    throw InputError(in_quotes(source.name) + " gives images or points, and no single values");

  ValueElement element;
  Value value{choose_number(run_.topics(found[0]), std::span(steps).subspan(1), element), {}};
  std::vector<std::string> names;
  std::uint32_t count = 0;
  for (const int topic : found) {
    const v1::TopicInfo& info = run_.topics(topic);
    names.insert(names.end(), info.instance_names().begin(), info.instance_names().end());
    count += info.count();
  }
  const Elements wanted =
      find_elements(source.subscript, count, names, fmt::format("those of {}", source.name));
  for (std::uint32_t instance = 0; const int topic : found) {
    element.topic = topic;
    for (element.place = 0; element.place < run_.topics(topic).count(); ++element.place) {
      if (instance++ - wanted.first < wanted.count) value.elements.push_back(element);
    }
  }
  return value;
}

bool has_samples(const v1::TopicInfo& info) {
  return info.type() != "lidar" && info.type() != "radar" && info.type() != "camera";
}

double Numbers::operator[](std::size_t index) const {
  if (index >= bytes.size() / width()) return std::nan("");
  const auto read = [&](auto number) {
    std::memcpy(&number, &bytes[index * sizeof number], sizeof number);
    return static_cast<double>(number);
  };
  return type == Type::float32   ? read(float{})
         : type == Type::float64 ? read(double{})
                                 : read(std::int64_t{});
}

std::vector<SampleReader> SampleReader::for_topics(const v1::Describe& run) {
  using google::protobuf::FieldDescriptor;
  const Schema schema(run.schema());
  std::vector<SampleReader> readers;
  for (const v1::TopicInfo& info : run.topics()) {
    SampleReader& reader = readers.emplace_back();
    if (!has_samples(info)) continue;
    for (const v1::ArrayInfo& array : info.arrays()) {
      const FieldDescriptor* field = schema.type(info.message_type()).FindFieldByName(array.name());
      if (field == nullptr)
        throw std::runtime_error(name_of(info) + " has no field " + in_quotes(array.name()));
      reader.fields_.push_back(field->number());
      reader.axes_.push_back(array.axes());
      reader.arrays_.push_back(
          {field->type() == FieldDescriptor::TYPE_FLOAT    ? Numbers::Type::float32
           : field->type() == FieldDescriptor::TYPE_DOUBLE ? Numbers::Type::float64
                                                           : Numbers::Type::int64});
    }
  }
  return readers;
}

void SampleReader::load(std::span<const std::byte> message) {
  for (Numbers& array : arrays_) array.bytes = {};
  while (const std::optional<WireField> field = take_field(message)) {
    const auto found = std::ranges::find(fields_, field->number);
    if (found != fields_.end()) arrays_[found - fields_.begin()].bytes = field->payload;
  }
}

std::optional<double> SampleReader::at(const ValueElement& element, const FrameHeader& header,
                                       std::uint32_t sample) const {
  const std::size_t cell = std::size_t{sample} * header.count + element.place;
  if (cell < header.valid.size() && header.valid[cell] == 0) return std::nullopt;
  const auto array = static_cast<std::size_t>(element.array);
  const auto axis = [&](std::uint32_t i) { return arrays_[array][cell * axes_[array] + i]; };
  if (element.form == ValueElement::Form::speed) return std::hypot(axis(0), axis(1), axis(2));
  if (element.form == ValueElement::Form::tilt)  // between the body's z and the world's
    return 2 * std::atan2(std::hypot(axis(0), axis(1)), std::hypot(axis(2), axis(3)));
  return axis(element.axis);
}

}  // namespace hilsense
