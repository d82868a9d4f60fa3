#include "sim/tools/judge/judge.h"

#include <cfloat>

#include <fmt/core.h>

#include "sim/wire/topic_info.h"

namespace hilsense::judging {

Judge::Judge(const std::vector<Expectation>& expectations, v1::Describe run)
    : run_(std::move(run)), readers_(SampleReader::for_topics(run_)), received_(readers_.size()) {
  for (const v1::TopicInfo& info : run_.topics()) schedules_.push_back(schedule_of(info));
  for (const v1::FaultInfo& fault : run_.faults()) follow(fault);
  for (const Expectation& expectation : expectations) {
    std::map<int, std::vector<const ValueElement*>> by_topic;
    for (const ValueElement& element : expectation.value.elements)
      by_topic[element.topic].push_back(&element);
    for (const auto& [topic, elements] : by_topic) {
      // No float is exactly 293.15.
      const Numbers& array = readers_[static_cast<std::size_t>(topic)]
                                 .arrays()[static_cast<std::size_t>(elements[0]->array)];
      const Tracker tracker(expectation, array.type == Numbers::Type::float32 ? FLT_EPSILON : 0);
      Watch& watch = watches_.emplace(topic, Watch{outcomes_.size(), elements, tracker})->second;
      if (expectation.fault.empty()) watch.tracker.anchor(0);
    }
    outcomes_.push_back({&expectation,
                         {},
                         expectation.fault.empty() ? std::optional<std::int64_t>(0) : std::nullopt,
                         {}});
  }
}

// Only once a fault has begun, since it may be cleared until then.
void Judge::anchor_before(std::int64_t time_ns) {
  std::multimap<std::int64_t, std::string> begun;
  std::erase_if(faults_, [&](const auto& entry) {
    const v1::FaultInfo& fault = entry.second;
    if (fault.from_ns() >= time_ns) return false;
    if (!fault.has_until_ns() || fault.until_ns() > fault.from_ns())
      begun.emplace(fault.from_ns(), fault.name());
    return true;
  });
  for (const auto& [from_ns, name] : begun) {
    const auto awaits = [&, &own = name](const Outcome& outcome) {
      return !outcome.zero_ns && outcome.expectation->fault == own;
    };
    for (auto& entry : watches_) {
      if (awaits(outcomes_[entry.second.outcome])) entry.second.tracker.anchor(from_ns);
    }
    for (Outcome& outcome : outcomes_) {
      if (awaits(outcome)) outcome.zero_ns = from_ns;
    }
  }
}

void Judge::take(const Delivery& frame) {
  const auto topic = static_cast<std::size_t>(frame.topic_index);
  ++received_[topic];
  const auto [first, end] = watches_.equal_range(frame.topic_index);
  if (first == end || frame.header.is_duplicate) return;
  anchor_before(
      schedules_[topic].clock.time_ns(frame.header.sample_index + frame.header.block - 1) + 1);
  readers_[topic].load(frame.bytes);
  for (auto entry = first; entry != end; ++entry) {
    for (std::uint32_t sample = 0; sample < frame.header.block; ++sample)
      add_sample(entry->second, frame, sample);
  }
}

void Judge::add_sample(Watch& watch, const Delivery& frame, std::uint32_t sample) {
  constexpr std::int64_t bins = 1000;
  const auto topic = static_cast<std::size_t>(frame.topic_index);
  const std::int64_t time_ns = schedules_[topic].clock.time_ns(frame.header.sample_index + sample);
  std::optional<Span> span;
  for (const ValueElement* element : watch.elements) {
    const std::optional<double> value = readers_[topic].at(*element, frame.header, sample);
    if (!value) continue;
    if (!span) span = {time_ns, {*value, element}, {*value, element}};
    if (std::isnan(*value) || *value < span->lowest.value) span->lowest = {*value, element};
    if (*value > span->highest.value) span->highest = {*value, element};
  }
  if (!span) return;
  watch.tracker.add(*span);
  if (!std::isfinite(span->lowest.value) || !std::isfinite(span->highest.value)) return;
  Trace::Bin& bin = outcomes_[watch.outcome]
                        .trace.bins
                        .try_emplace(time_ns / (run_.duration_ns() / bins + 1),
                                     Trace::Bin{time_ns, HUGE_VAL, -HUGE_VAL})
                        .first->second;
  bin.lowest = std::min(bin.lowest, span->lowest.value);
  bin.highest = std::max(bin.highest, span->highest.value);
}

void Judge::conclude(const v1::End& end, Verdict& verdict) {
  anchor_before(verdict.end_ns);
  for (const auto& [topic, watch] : watches_) {
    Finding& finding = outcomes_[watch.outcome].finding;
    if (finding.passed || finding.text.empty())
      finding = watch.tracker.finding(verdict.end_ns, run_);
  }
  verdict.outcomes = std::move(outcomes_);

  std::uint64_t late = 0;
  std::uint64_t unsent = 0;
  for (int i = 0; i < end.topics_size(); ++i) {
    const v1::TopicCounts& counts = end.topics(i);
    const std::uint64_t lost =
        counts.sent() - std::min(counts.sent(), received_.at(static_cast<std::size_t>(i)));
    std::uint64_t dropped = counts.dropped_overrun() + counts.dropped_stale();
    // As failures of their own, these would hide the cause of a stop.
    (end.reason() == v1::End::COMPLETED ? dropped : unsent) += counts.dropped_at_stop();
    if (lost + dropped > 0)
      verdict.run_failures.push_back(fmt::format("{}: {} frames were lost, and {} dropped",
                                                 name_of(run_.topics(i)), lost, dropped));
    late += counts.late();
  }
  if (unsent > 0) verdict.notes.push_back(fmt::format("the stop left {} frames unsent", unsent));
  if (late > 0) verdict.notes.push_back(fmt::format("{} frames were late", late));
  for (const v1::PlantCounts& plant : end.plants()) {
    if (plant.late() > 0)
      verdict.notes.push_back(fmt::format("{} of the {} steps of the plant {} were late",
                                          plant.late(), plant.steps(), plant.plant()));
  }
}

}  // namespace hilsense::judging
