#include "sim/bridges/frame_merger.h"

#include <algorithm>
#include <span>

#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges {

FrameMerger::FrameMerger(const v1::Describe& run, const v1::Describe& subscribed, int merged)
    : merged_(static_cast<std::size_t>(merged)) {
  std::map<std::string_view, std::size_t> places;
  for (const v1::TopicInfo& info : run.topics()) places.emplace(info.topic(), places.size());
  for (const v1::TopicInfo& info : subscribed.topics()) {
    topics_.push_back({info.endpoint(),
                       schedule_of(info),
                       {info.message_bytes(), places[info.topic()]},
                       info.may_duplicate()});
    sent_before_ns_[info.endpoint()] = 0;
  }
}

void FrameMerger::add(const Delivery& delivery) {
  if (v1::Stats stats; delivery.topic == topics::stats && delivery.parse_into(stats))
    note_sent_before(stats.endpoint(), stats.sent_before_ns());
  if (delivery.topic_index >= 0) add_frame(delivery);
  reach_rest();
}

void FrameMerger::add_frame(const Delivery& frame) {
  const auto index = static_cast<std::size_t>(frame.topic_index);
  Topic& topic = topics_[index];
  const std::int64_t due_ns = topic.schedule.due_ns(frame.header);
  if (!topic.may_duplicate && frame.header.sample_index / topic.schedule.block == topic.awaited)
    ++topic.awaited;
  note_sent_before(topic.endpoint, due_ns);
  latest_due_ns_ = std::max(latest_due_ns_, due_ns);
  ++frames_;
  if (index >= merged_) return;
  held_.emplace(std::pair(due_ns, topic.precedence), frame);
  held_bytes_ += frame.bytes.size() + sizeof(Delivery);
}

void FrameMerger::note_sent_before(const std::string& endpoint, std::int64_t time_ns) {
  std::int64_t& known_ns = sent_before_ns_[endpoint];
  known_ns = std::max(known_ns, time_ns);
}

void FrameMerger::expect(Rest rest) {
  rest_ = rest;
  reach_rest();
}

void FrameMerger::reach_rest() {
  if (latest_due_ns_ >= rest_.time_ns) return;  // the count has frames of the next step
  const auto is_there = [this](const auto& entry) { return entry.second >= rest_.time_ns; };
  // What is still missing then was sent before it joined.
  if (std::ranges::all_of(sent_before_ns_, is_there))
    frames_ = std::max(frames_, rest_.frames_sent);
  if (frames_ < rest_.frames_sent) return;
  for (auto& entry : sent_before_ns_) entry.second = std::max(entry.second, rest_.time_ns);
}

std::int64_t FrameMerger::complete_before_ns() const {
  std::int64_t time_ns = never;
  for (const Topic& topic : std::span(topics_).first(merged_)) {
    time_ns = std::min(time_ns, std::max(topic.schedule.due_ns(topic.awaited),
                                         sent_before_ns_.at(topic.endpoint)));
  }
  return time_ns;
}

std::optional<Delivery> FrameMerger::take(bool at_once, std::int64_t due_by_ns) {
  constexpr std::size_t most_bytes = 512'000'000;
  if (held_.empty()) return std::nullopt;
  const std::int64_t due_ns = held_.begin()->first.first;
  if (!at_once && held_bytes_ < most_bytes &&
      (due_ns > due_by_ns || due_ns >= complete_before_ns()))
    return std::nullopt;
  Delivery first = std::move(held_.extract(held_.begin()).mapped());
  held_bytes_ -= first.bytes.size() + sizeof(Delivery);
  return first;
}

}  // namespace hilsense::bridges
