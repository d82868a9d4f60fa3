#include "sim/engine/window_encoder.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/base/text/format.h"

namespace hilsense {

WindowEncoder::WindowEncoder(const Plan& plan, const SensorGroup& sensors,
                             std::vector<std::uint32_t> topics, shared::Fanout& fanout,
                             Inputs& inputs, std::uint64_t run_id)
    : inputs_(inputs), inbox_(inputs.faults.add_inbox(sensors)), run_id_(run_id) {
  std::map<const LiveInput*, std::size_t> places;
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    const SensorPlan& sensor = *sensors[i];
    topics_.push_back({FaultStage(sensor), {sensor, topics[i], fanout}, topics[i]});
    for (LiveInput* input : inputs.of(sensor)) {
      const auto [place, is_new] = places.try_emplace(input, live_.size());
      if (is_new) live_.push_back(input);
      if (is_new && input->rules().has_plant) from_plants_.push_back(input);
      topics_.back().sources.push_back(
          {place->second, input->rules().is_variable || input->name() == sensor.platform});
    }
    topics_.back().stage.follow(plan.faults);
    topics_by_source_.emplace(sensor.source, i);
  }
}

void WindowEncoder::reserve(Executor& executor, std::int64_t span_ns, std::size_t most_bytes) {
  constexpr std::size_t in_transit = 2;
  constexpr std::size_t few_topics = 3;
  for (Topic& topic : topics_) {
    const SensorPlan& sensor = topic.stage.sensor();
    const std::size_t bytes = sensor.encoder.message_bytes();
    const std::size_t count =
        std::min(static_cast<std::size_t>(sensor.schedule.most_frames_within(span_ns)) + in_transit,
                 most_bytes / topics_.size() / bytes + in_transit);
    topic.maker.reserve(executor, count, topics_.size() <= few_topics);
  }
}

Workload WindowEncoder::with_states(Workload workload) const {
  SensorGroup sensors;
  for (const Topic& topic : topics_) sensors.push_back(&topic.stage.sensor());
  return inputs_.with_rings(std::move(workload), live_, sensors);
}

WindowEncoder::Draft WindowEncoder::draft(const Window& window, Executor& executor) {
  for (const std::shared_ptr<const Fault>& fault : inputs_.faults.claim(inbox_, window.end_ns)) {
    for (auto [next, end] = topics_by_source_.equal_range(fault->sensor); next != end; ++next)
      topics_[next->second].stage.follow(fault);
  }
  Draft draft;
  std::size_t frames = 0;
  for (const Job& job : window.jobs) frames += job.frames;
  draft.items.reserve(frames);

  for (const Job& job : window.jobs) {
    Topic& topic = topics_[job.program];
    if (job.sector.exists() && !topic.sources.empty()) draft.sectors.push_back(job);
    if (!job.sector.ends_frame(topic.stage.sensor().program.rays.layout)) continue;
    for (std::uint32_t i = 0; i < job.frames; ++i) {
      draft.items.push_back({job.program, job.frame(i, topic.stage.sensor().program).output_offset,
                             topic.stage.decide(job.first_frame + i), job.sector.exists()});
      Draft::Item& item = draft.items.back();
      FrameHeader& header = item.decision.header;
      header.run_id = run_id_;
      if (!topic.sources.empty()) {  // the longest that it can become
        header.state_age_ns = -1;
        header.is_stale = true;
      }
      item.route =
          topic.maker.route(header, item.decision.is_duplicated, item.offset, draft.copies);
    }
    topic.stage.add_edits(job, executor, draft.edits);
  }
  return draft;
}

void WindowEncoder::note_sector(const Job& job, std::span<const LiveStates> used) {
  Topic& topic = topics_[job.program];
  const SensorPlan& sensor = topic.stage.sensor();
  const auto time_ns = [&](std::uint32_t strips) {
    return sensor.schedule.time_ns(job.first_frame) +
           time_of_strips_ns(sensor.program.rays.layout, strips);
  };
  for (Source& source : topic.sources) {
    LiveInput::Ages& swept = source.swept;
    const std::optional<std::int64_t> before_ns =
        job.sector.first_strip == 0 ? 0 : swept.greatest_ns;
    swept =
        live_[source.input]->ages(used[source.input], sensor.schedule,
                                  time_ns(job.sector.first_strip), time_ns(job.sector.end_strip));
    if (!before_ns || (swept.greatest_ns && *before_ns > *swept.greatest_ns))
      swept.greatest_ns = before_ns;
  }
}

void WindowEncoder::note_age(Draft::Item& item, std::span<const LiveStates> used) const {
  const Topic& topic = topics_[item.sensor];
  const SensorPlan& sensor = topic.stage.sensor();
  const FrameSchedule& schedule = sensor.schedule;
  FrameHeader& header = item.decision.header;
  header.state_age_ns.reset();
  header.is_stale = false;
  const std::int64_t last_ns = item.decision.due_ns - header.delay_ns - schedule.latency_ns;
  for (const Source& source : topic.sources) {
    const LiveInput& input = *live_[source.input];
    const LiveInput::Rules& rules = input.rules();
    const auto [last_age_ns, age_ns] =
        item.is_in_sectors ? source.swept
                           : input.ages(used[source.input], schedule, header.time_ns, last_ns);
    if (source.is_own) header.state_age_ns = std::max(header.state_age_ns, last_age_ns);
    if (age_ns && *age_ns <= rules.max_age_ns) continue;
    header.is_stale = true;
    item.is_dropped_stale |= rules.on_stale == OnStale::drop;
    const bool is_unwritten = rules.is_variable && used[source.input].count == 1;
    if (!age_ns || is_unwritten || rules.on_stale != OnStale::abort) continue;
    throw std::runtime_error(
        fmt::format("{}: the {} of {} was {} old, over its limit of {}, and 'on_stale' is abort",
                    sensor.name, rules.is_variable ? "value" : "state", input.name(),
                    format_duration(*age_ns), format_duration(rules.max_age_ns)));
  }
}

Frame WindowEncoder::skipped(std::uint32_t sensor, std::int64_t due_ns, std::int64_t frames) const {
  return {.topic = topics_[sensor].place,
          .due_ns = due_ns,
          .message = {},
          .bytes = sizeof(Frame),
          .fate = Frame::Fate::skipped,
          .skipped = static_cast<std::uint64_t>(frames)};
}

WindowEncoder::Batches WindowEncoder::finish(Draft draft, const std::byte* frames,
                                             std::span<const LiveStates> used) {
  for (const Job& job : draft.sectors) note_sector(job, used);
  // Of frames that are due together the small ones go first, since they delay the others least.
  std::vector<std::tuple<std::int64_t, std::uint64_t, Draft::Item*>> order;
  order.reserve(draft.items.size());
  for (Draft::Item& item : draft.items) {
    const FaultStage& stage = topics_[item.sensor].stage;
    note_age(item, used);
    order.emplace_back(item.decision.due_ns, stage.sensor().program.frame_bytes, &item);
  }
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);

  Batches batches;
  batches.prompt.frames.reserve(order.size());
  for (const auto& [due_ns, frame_bytes, item] : order) {
    const Topic& topic = topics_[item->sensor];
    FrameHeader& header = item->decision.header;
    Batch& batch = header.delay_ns > 0 ? batches.delayed : batches.prompt;
    const Frame::Fate fate = item->decision.is_removed ? Frame::Fate::injected_loss
                             : item->is_dropped_stale  ? Frame::Fate::dropped_stale
                                                       : Frame::Fate::sent;
    const std::size_t bytes = frame_bytes + message_overhead_bytes;
    const std::byte* frame = frames + item->offset;
    batch.frames.push_back({topic.place, due_ns, {}, bytes, fate, header.is_stale});
    if (fate != Frame::Fate::sent) continue;
    batch.frames.back().message = topic.maker.make(std::move(item->route), header, frame, batch);
    if (!item->decision.is_duplicated) continue;
    header.is_duplicate = true;
    batch.frames.push_back({topic.place, due_ns, topic.maker.make({}, header, frame, batch), bytes,
                            Frame::Fate::duplicate});
  }
  return batches;
}

}  // namespace hilsense
