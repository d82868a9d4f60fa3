#include "sim/bridges/can/latest_values.h"

#include "kernels/host/host_clock.h"

namespace hilsense::bridges::can {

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
                           std::llround(schedule.period_ns() + late_ns)});
      }
      topics_[place->second].readings[key_of(*source.element)];
    }
  }
}

std::int64_t LatestValues::due_ns(const Delivery& frame) const {
  const FrameSchedule& schedule = topics_[static_cast<std::size_t>(frame.topic_index)].schedule;
  return schedule.due_ns(frame.header.sample_index / schedule.block) + frame.header.delay_ns;
}

void LatestValues::take(const Delivery& frame) {
  Topic& topic = topics_[static_cast<std::size_t>(frame.topic_index)];
  topic.expires_ns = due_ns(frame) + topic.patience_ns;
  topic.reader.load(frame.bytes);
  for (auto& [key, reading] : topic.readings) {
    const auto [place, array, axis, form] = key;
    const std::optional<double> value =
        topic.reader.at({0, place, array, axis, form}, frame.header, frame.header.block - 1);
    reading = {value.value_or(reading.value), !value};
  }
}

std::int64_t LatestValues::awaited_ns(std::int64_t time_ns) const {
  constexpr std::int64_t starting_ns = 20 * millisecond;
  std::int64_t earliest_ns = never;
  for (const Topic& topic : topics_) {
    const std::int64_t first_ns = topic.schedule.due_ns(0);
    if (topic.expires_ns < 0 && first_ns <= time_ns && time_ns < first_ns + starting_ns)
      earliest_ns = std::min(earliest_ns, first_ns);
  }
  return earliest_ns;
}

LatestValues::Reading LatestValues::at(const ValueElement& element, std::int64_t time_ns) const {
  const Topic& topic = topics_[places_.at(element.topic)];
  const Reading& reading = topic.readings.at(key_of(element));
  return {reading.value, reading.is_missing || time_ns >= topic.expires_ns};
}

}  // namespace hilsense::bridges::can
