#include "sim/bridges/frame_merger.h"

#include <algorithm>

#include "kernels/host/host_clock.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges {

FrameMerger::FrameMerger(const v1::Describe& description) {
  for (const v1::TopicInfo& info : description.topics()) {
    const FrameSchedule schedule = schedule_of(info);
    topics_.push_back({info.endpoint(), schedule, schedule.due_ns(0)});
    sent_before_ns_[info.endpoint()] = 0;
  }
}

void FrameMerger::add(const Delivery& delivery) {
  if (v1::Stats stats; delivery.topic == topics::stats && delivery.parse_into(stats)) {
    std::int64_t& time_ns = sent_before_ns_[stats.endpoint()];
    time_ns = std::max(time_ns, stats.sent_before_ns());
  }
  if (delivery.topic_index < 0) return;
  Topic& topic = topics_[static_cast<std::size_t>(delivery.topic_index)];
  const std::int64_t frame = delivery.header.sample_index / topic.schedule.block;
  const std::int64_t due_ns = topic.schedule.due_ns(delivery.header);
  topic.next_due_ns = std::max(topic.next_due_ns, topic.schedule.due_ns(frame + 1));
  std::int64_t& sent_ns = sent_before_ns_[topic.endpoint];
  sent_ns = std::max(sent_ns, due_ns);
  held_.emplace(std::pair(due_ns, delivery.bytes.size()), delivery);
  held_bytes_ += delivery.bytes.size() + sizeof(Delivery);
}

std::int64_t FrameMerger::complete_before_ns() const {
  std::int64_t time_ns = never;
  for (const Topic& topic : topics_)
    time_ns = std::min(time_ns, std::max(topic.next_due_ns, sent_before_ns_.at(topic.endpoint)));
  return time_ns;
}

std::optional<Delivery> FrameMerger::take(bool is_over) {
  constexpr std::size_t most_bytes = 512'000'000;
  if (held_.empty() ||
      (!is_over && held_bytes_ < most_bytes && held_.begin()->first.first >= complete_before_ns()))
    return std::nullopt;
  Delivery first = std::move(held_.extract(held_.begin()).mapped());
  held_bytes_ -= first.bytes.size() + sizeof(Delivery);
  return first;
}

}  // namespace hilsense::bridges
