#include "sim/engine/window_encoder.h"

#include <algorithm>

#include <fmt/format.h>

#include "sim/base/text/format.h"

namespace hilsense {

WindowEncoder::WindowEncoder(const Plan& plan, const SensorGroup& sensors,
                             std::vector<std::uint32_t> topics, shared::Fanout& fanout,
                             Inputs& inputs, std::uint64_t run_id)
    : faults_(inputs.faults), inbox_(faults_.add_inbox(sensors)), run_id_(run_id) {
  std::map<std::string_view, const LiveInput::Follower*> followed;
  for (auto& [name, input] : inputs.live) {
    const auto needs_it = [&platform = name](const SensorPlan* sensor) {
      return sensor->is_live && (sensor->platform == platform || sensor->program.traces);
    };
    if (std::ranges::any_of(sensors, needs_it)) followed[name] = &followers_.emplace_back(input);
  }
  for (std::size_t i = 0; i < sensors.size(); ++i) {
    topics_.push_back({FaultStage(*sensors[i]),
                       {*sensors[i], topics[i], fanout},
                       topics[i],
                       followed[sensors[i]->platform]});
    topics_.back().stage.follow(plan.faults);
    topics_by_source_.emplace(sensors[i]->source, i);
  }
}

void WindowEncoder::reserve(Executor& executor, std::int64_t span_ns, std::size_t most_bytes) {
  constexpr std::size_t in_transit = 2;
  for (LiveInput::Follower& follower : followers_) follower.reserve(executor);
  for (Topic& topic : topics_) {
    const SensorPlan& sensor = topic.stage.sensor();
    const std::size_t bytes = sensor.encoder.message_bytes();
    const std::size_t count =
        std::min(static_cast<std::size_t>(sensor.schedule.most_frames_within(span_ns)) + in_transit,
                 most_bytes / topics_.size() / bytes + in_transit);
    topic.maker.reserve(executor, count);
  }
}

void WindowEncoder::catch_up(Executor& executor) {
  for (LiveInput::Follower& follower : followers_) follower.catch_up(executor);
}

WindowEncoder::Draft WindowEncoder::draft(const Window& window, Executor& executor) {
  for (const std::shared_ptr<const Fault>& fault : faults_.claim(inbox_, window.end_ns)) {
    for (auto [next, end] = topics_by_source_.equal_range(fault->sensor); next != end; ++next)
      topics_[next->second].stage.follow(fault);
  }
  Draft draft;
  for (LiveInput::Follower& follower : followers_)
    draft.states_in_transit.push_back(follower.take_in_transit());
  std::size_t frames = 0;
  for (const Job& job : window.jobs) frames += job.frames;
  draft.items.reserve(frames);

  for (const Job& job : window.jobs) {
    Topic& topic = topics_[job.program];
    for (std::uint32_t i = 0; i < job.frames; ++i) {
      draft.items.push_back({job.program, job.frame(i, topic.stage.sensor().program).output_offset,
                             topic.stage.decide(job.first_frame + i)});
      Draft::Item& item = draft.items.back();
      FrameHeader& header = item.decision.header;
      header.run_id = run_id_;
      if (topic.platform != nullptr) note_age(topic, job.first_frame + i, header);
      item.route =
          topic.maker.route(header, item.decision.is_duplicated, item.offset, draft.copies);
    }
    topic.stage.add_edits(job, executor, draft.edits);
  }
  return draft;
}

void WindowEncoder::note_age(const Topic& topic, std::int64_t frame, FrameHeader& header) {
  const SensorPlan& sensor = topic.stage.sensor();
  const Platform& platform = topic.platform->platform();
  const std::int64_t max_age_ns = platform.trajectory.live.max_age_ns;
  header.state_age_ns =
      topic.platform->age_ns(sensor.schedule.due_ns(frame) - sensor.schedule.latency_ns);
  const std::optional<std::int64_t> age_ns =
      topic.platform->greatest_age_ns(sensor.schedule, frame);
  header.is_stale = !age_ns || *age_ns > max_age_ns;
  if (!header.is_stale || !age_ns || platform.on_stale != OnStale::abort) return;
  throw std::runtime_error(fmt::format(
      "{}: the state of {} was {} old, over its limit of {}, and 'on_stale' is abort", sensor.name,
      topic.platform->name(), format_duration(*age_ns), format_duration(max_age_ns)));
}

Frame::Fate WindowEncoder::fate_of(const Topic& topic, const FaultDecision& decision) {
  if (decision.is_removed) return Frame::Fate::injected_loss;
  const bool is_dropped =
      decision.header.is_stale && topic.platform->platform().on_stale == OnStale::drop;
  return is_dropped ? Frame::Fate::dropped_stale : Frame::Fate::sent;
}

Frame WindowEncoder::skipped(std::uint32_t sensor, std::int64_t due_ns, std::int64_t frames) const {
  return {.topic = topics_[sensor].place,
          .due_ns = due_ns,
          .message = {},
          .bytes = sizeof(Frame),
          .fate = Frame::Fate::skipped,
          .skipped = static_cast<std::uint64_t>(frames)};
}

WindowEncoder::Batches WindowEncoder::finish(Draft draft, std::byte* frames) {
  // Of frames that are due together the small ones go first, since they delay the others least.
  std::vector<std::tuple<std::int64_t, std::uint64_t, Draft::Item*>> order;
  order.reserve(draft.items.size());
  for (Draft::Item& item : draft.items) {
    const FaultStage& stage = topics_[item.sensor].stage;
    order.emplace_back(item.decision.due_ns, stage.sensor().program.frame_bytes, &item);
  }
  if (!std::ranges::is_sorted(order)) std::ranges::sort(order);

  Batches batches;
  batches.prompt.frames.reserve(order.size());
  for (const auto& [due_ns, frame_bytes, item] : order) {
    const Topic& topic = topics_[item->sensor];
    FrameHeader& header = item->decision.header;
    Batch& batch = header.delay_ns > 0 ? batches.delayed : batches.prompt;
    const Frame::Fate fate = fate_of(topic, item->decision);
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
