#include "sim/tools/record/mdf_layout.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/value.h"

namespace hilsense::recording {
namespace {

constexpr std::size_t most_mdf_channels = 100'000;

std::string subscripted(const std::string& name, std::uint32_t index, std::uint32_t count) {
  return printable(count > 1 ? fmt::format("{}[{}]", name, index) : name);
}

mdf::Group topic_group(int topic, const SampleReader& reader, const v1::Describe& run) {
  const v1::TopicInfo& info = run.topics(topic);
  mdf::Group group{name_of(info), {}, (info.count() + 7) / 8};
  for (int array = 0; const Numbers& numbers : reader.arrays()) {
    for (std::uint32_t place = 0; place < info.count(); ++place) {
      for (std::uint32_t axis = 0; axis < info.arrays(array).axes(); ++axis) {
        group.channels.push_back({ValueElement{topic, place, array, axis}.name(run),
                                  info.arrays(array).unit(),
                                  static_cast<mdf::Channel::Type>(numbers.type), place});
      }
    }
    ++array;
  }
  return group;
}

mdf::Group state_group(const v1::LivePlatform& platform) {
  mdf::Group group{"states/" + platform.name(), {}};
  for (const RecordedArray& array : recorded_arrays) {
    for (std::uint32_t member = 0; member < platform.members(); ++member) {
      for (const char axis : array.axes) {
        group.channels.push_back(
            {fmt::format("{}.{}.{}", subscripted(group.name, member, platform.members()),
                         array.name, axis),
             array.unit});
      }
    }
  }
  return group;
}

std::size_t channels_of(const v1::Describe& run) {
  std::size_t channels = 0;
  for (const v1::TopicInfo& info : run.topics()) {
    for (const v1::ArrayInfo& array : info.arrays())
      channels += has_samples(info) ? std::size_t{array.axes()} * info.count() : 0;
  }
  if (!run.has_journal()) return channels;
  for (const v1::LivePlatform& platform : run.live_platforms()) {
    for (const RecordedArray& array : recorded_arrays)
      channels += array.axes.size() * platform.members();
  }
  for (const v1::VariableInfo& variable : run.variables())
    channels += variable.is_writable() ? variable.count() : 0;
  return channels;
}

}  // namespace

MdfLayout::MdfLayout(const v1::Describe& run) {
  if (channels_of(run) > most_mdf_channels) {
    throw InputError(fmt::format(
        "the MDF file would have {} channels, and the limit is {}; MCAP has no such limit",
        channels_of(run), most_mdf_channels));
  }
  const auto add = [&](mdf::Group group) {
    groups.push_back(std::move(group));
    return groups.size() - 1;
  };
  for (int topic = 0; const SampleReader& reader : SampleReader::for_topics(run)) {
    const bool fits = has_samples(run.topics(topic));
    if (!fits)
      raise_warning(name_of(run.topics(topic)) +
                    " is left out, since MDF holds no images or points");
    of_topics.push_back(fits ? std::optional(add(topic_group(topic, reader, run))) : std::nullopt);
    ++topic;
  }
  if (!run.has_journal()) return;
  for (const v1::LivePlatform& platform : run.live_platforms())
    of_platforms[platform.name()] = add(state_group(platform));
  for (const v1::VariableInfo& variable : run.variables()) {
    if (!variable.is_writable()) continue;
    mdf::Group group{"writes/" + variable.name(), {}, (variable.count() + 7) / 8};
    for (std::uint32_t i = 0; i < variable.count(); ++i)
      group.channels.push_back({subscripted(group.name, i, variable.count()), variable.unit(),
                                mdf::Channel::Type::float64, i});
    of_variables[variable.name()] = add(std::move(group));
  }
  if (std::ranges::count(run.topics(), "imu", &v1::TopicInfo::type) == 0)
    return;  // so no autopilot can fly
  mdf::Group group{"actuators", {{"actuators.is_armed", ""}}};
  for (int i = 0; i < actuator_channels; ++i)
    group.channels.push_back({fmt::format("actuators.controls[{}]", i), ""});
  of_actuators = add(std::move(group));
}

}  // namespace hilsense::recording
