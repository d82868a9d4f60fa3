#include "sim/bridges/can/latest_values.h"

#include "kernels/host/host_clock.h"
#include "sim/wire/topic_info.h"

namespace hilsense::bridges::can {

FaultWindow window_of(const v1::FaultInfo& fault) {
  return {fault.from_ns(), fault.has_until_ns() ? fault.until_ns() : never, fault.every_ns(),
          fault.duration_ns()};
}

bool LatestValues::Topic::is_covered(std::int64_t frame, const FaultWindow& window) const {
  const std::int64_t began_ns = window.began_ns(schedule.time_ns(frame));
  return began_ns >= 0 &&
         began_ns == window.began_ns(schedule.clock.time_ns((frame + 1) * schedule.block - 1));
}

bool LatestValues::Topic::is_missing(std::int64_t time_ns) const {
  if (time_ns >= expires_ns) return true;
  const std::int64_t frame = schedule.frames_due_before(time_ns - delay_ns + 1) - 1;
  return frame > last_frame && std::ranges::any_of(dropouts, [&](const auto& entry) {
           return is_covered(frame, entry.second);
         });
}

LatestValues::LatestValues(const Bus& bus, const v1::Describe& run) {
  const std::vector<SampleReader> readers = SampleReader::for_topics(run);
  for (const SentMessage& message : bus.sent) {
    for (const SentMessage::Source& source : message.sources) {
      if (!source.element) continue;
      const auto [place, is_new] = places_.try_emplace(source.element->topic, topics_.size());
      if (is_new) {
        const v1::TopicInfo& info = run.topics(source.element->topic);
        const FrameSchedule schedule = schedule_of(info);
        const double late_ns =
            std::max(schedule.period_ns(), static_cast<double>(info.late_after_ns()) * run.speed());
        sources_.push_back({info});
        topics_.push_back({readers[static_cast<std::size_t>(source.element->topic)], schedule,
                           std::llround(schedule.period_ns() + late_ns), sensor_of(info)});
      }
      topics_[place->second].readings[key_of(*source.element)];
    }
  }
}

std::int64_t LatestValues::due_ns(const Delivery& frame) const {
  return topics_[static_cast<std::size_t>(frame.topic_index)].schedule.due_ns(frame.header);
}

void LatestValues::take(const Delivery& frame) {
  Topic& topic = topics_[static_cast<std::size_t>(frame.topic_index)];
  topic.expires_ns = due_ns(frame) + topic.patience_ns;
  topic.last_frame = frame.header.sample_index / topic.schedule.block;
  topic.delay_ns = frame.header.delay_ns;
  // One that lets a frame through takes only some instances, which the frame itself tells.
  std::erase_if(topic.dropouts, [&](const auto& entry) {
    return topic.is_covered(topic.last_frame, entry.second) ||
           entry.second.until_ns <= topic.schedule.time_ns(topic.last_frame);
  });
  topic.reader.load(frame.bytes);
  for (auto& [key, reading] : topic.readings) {
    const auto [place, array, axis, form] = key;
    const std::optional<double> value =
        topic.reader.at({0, place, array, axis, form}, frame.header, frame.header.block - 1);
    reading = {value ? value : reading.value, !value};
  }
}

void LatestValues::follow(const v1::FaultInfo& fault) {
  for (Topic& topic : topics_) {
    if (fault.kind() == "dropout" && !fault.has_field() && fault.sensor() == topic.sensor)
      topic.dropouts[fault.id()] = window_of(fault);
  }
}

std::int64_t LatestValues::awaited_ns(std::int64_t time_ns) const {
  constexpr std::int64_t starting_ns = 20 * millisecond;
  std::int64_t earliest_ns = never;
  for (const Topic& topic : topics_) {
    const std::int64_t first_ns = topic.schedule.due_ns(0);
    if (topic.last_frame < 0 && first_ns <= time_ns && time_ns < first_ns + starting_ns)
      earliest_ns = std::min(earliest_ns, first_ns);
  }
  return earliest_ns;
}

LatestValues::Reading LatestValues::at(const ValueElement& element, std::int64_t time_ns) const {
  const Topic& topic = topics_[places_.at(element.topic)];
  const Reading& reading = topic.readings.at(key_of(element));
  return {reading.value, reading.is_missing || topic.is_missing(time_ns)};
}

}  // namespace hilsense::bridges::can
