#include "sim/tools/capacity/stages.h"

#include <algorithm>

#include "sim/client/subscriber.h"
#include "sim/run/simulation.h"

namespace hilsense {
namespace {

/// Frames are produced until they take this much, and then sent, so that the stages do not overlap.
constexpr std::size_t round_bytes = 8'000'000;
constexpr std::int64_t stage_patience_ns = 30 * second;

/// Adds its own lifetime to a total.
class Stopwatch {
 public:
  explicit Stopwatch(double& total_s) : total_s_(total_s) {}
  Stopwatch(const Stopwatch&) = delete;
  Stopwatch& operator=(const Stopwatch&) = delete;
  ~Stopwatch() { total_s_ += seconds(host_now_ns() - began_ns_); }

 private:
  double& total_s_;
  std::int64_t began_ns_ = host_now_ns();
};

RunOptions unpaced_for_one() {
  RunOptions options;
  options.speed = 0;
  options.wait_for = 1;
  return options;
}

/// An unpaced endpoint, with a subscriber at the other end.
class Outflow {
 public:
  Outflow(const Plan& plan, const EndpointPlan& endpoint, const Backend& backend,
          const std::vector<ReleaseRule>& rules, Transport transport, const std::atomic<bool>& stop)
      : run_{unpaced_for_one(), stop},
        endpoint_(run_, 0, settings_of(plan, endpoint, backend), rules),
        queue_(endpoint_.add_queue()) {
    v1::Describe description;
    description.mutable_header()->set_run_id(run_.run_id);
    description.set_endpoint(endpoint_.address());
    *description.add_endpoints() = endpoint_.info();
    for (const ReleaseRule& rule : rules) {
      description.add_topics()->set_topic(rule.topic);
      description.mutable_topics()->rbegin()->set_endpoint(endpoint_.address());
    }
    std::string only_a_header(plain_header_bytes, '\0');
    write_header({run_.run_id}, reinterpret_cast<std::byte*>(only_a_header.data()));
    endpoint_.post_description(only_a_header);
    endpoint_.open();
    subscriber_.emplace(
        ConnectOptions{endpoint_.address(), stage_patience_ns, own_keys(plan), {}, transport},
        description);
    while (!run_.barrier.is_open()) receive(false);
  }

  shared::Fanout& fanout() { return endpoint_.fanout(); }
  std::uint64_t run_id() const { return run_.run_id; }

  /// Transport lasts from the first frame's release until the subscriber has the last.
  void drain(std::vector<Batch> batches, StageLoads& spent) {
    std::ptrdiff_t owed = 0;
    for (const Batch& batch : batches) {
      owed += std::ranges::count_if(batch.frames, [](const Frame& frame) {
        return frame.fate == Frame::Fate::sent || frame.fate == Frame::Fate::duplicate;
      });
    }
    const Stopwatch carrying(spent[Stage::transport]);
    std::optional<Stopwatch> releasing(std::in_place, spent[Stage::releasing]);
    ++rounds_;
    for (Batch& batch : batches) queue_.push(std::move(batch), horizon_ns());
    queue_.push({}, horizon_ns());
    while (owed > 0 || releasing) {
      if (receive(!releasing)) --owed;
      if (releasing && endpoint_.releaser().done_before_ns() == horizon_ns()) releasing.reset();
    }
  }

 private:
  /// Beyond any frame, and a new one each round.
  std::int64_t horizon_ns() const { return never / 2 + rounds_; }

  bool receive(bool waits) {
    const std::optional<Delivery> delivery = subscriber_->receive(waits);
    if (subscriber_->is_over())
      throw std::runtime_error("nothing gets through " + endpoint_.address());
    if (!delivery) std::this_thread::yield();
    return delivery && delivery->topic_index >= 0;
  }

  RunState run_;
  Endpoint endpoint_;
  FrameQueue& queue_;
  std::optional<Subscriber> subscriber_;
  std::int64_t rounds_ = 0;
};

/// An executor and its encoder, driven one window at a time.
class Inflow {
 public:
  Inflow(const Plan& plan, const SensorGroup& sensors, const PipelineGroup& group, Outflow& outflow)
      : planner_(sensors,
                 window_span_ns(group.backend, 1, sensors[0]->is_live ? 0 : plan.look_ahead_ns),
                 std::nullopt),
        inputs_(plan),
        encoder_(plan, sensors, group.topics, outflow.fanout(), inputs_, outflow.run_id()),
        executor_(group.backend.make_executor(encoder_.with_states(planner_.workload(plan)))) {
    const Window window = planner_.warm_up_window();
    for (int i = 0; i < 2; ++i) {
      executor_->submit(0, {window.jobs}, {});
      collect();
    }
    encoder_.reserve(*executor_, second, round_bytes + window.bytes);
  }

  std::int64_t next_start_ns() const { return planner_.next_start_ns(); }

  /// Gives the bytes that it added.
  std::size_t add_window(std::vector<Batch>& frames, StageLoads& spent) {
    WindowEncoder::Draft draft;
    Window window;
    std::byte* computed = nullptr;
    {
      const Stopwatch encoding(spent[Stage::encoding]);
      window = planner_.take();
      draft = encoder_.draft(window, *executor_);
    }
    {
      const Stopwatch computing(spent[Stage::computing]);
      executor_->submit(0, {window.jobs, draft.edits, draft.copies}, {});
      computed = collect();
    }
    WindowEncoder::Batches made;
    {
      const Stopwatch encoding(spent[Stage::encoding]);
      made = encoder_.finish(std::move(draft), computed, executor_->states_used(0));
    }
    std::size_t bytes = 0;
    for (Batch* batch : {&made.delayed, &made.prompt}) {
      for (const Frame& frame : frames.emplace_back(std::move(*batch)).frames) bytes += frame.bytes;
    }
    return bytes;
  }

 private:
  std::byte* collect() {
    std::byte* frames = nullptr;
    while ((frames = executor_->collect(0)) == nullptr) std::this_thread::yield();
    return frames;
  }

  WindowPlanner planner_;
  Inputs inputs_;
  WindowEncoder encoder_;
  std::unique_ptr<Executor> executor_;
};

/// Covers a simulated second, and a period of the slowest sensor. A heavy load is cut short.
StageLoads time_group(Inflow& inflow, Outflow& outflow, double longest_period_ns,
                      const std::atomic<bool>& stop) {
  const std::int64_t first_ns = inflow.next_start_ns();
  const std::int64_t began_ns = host_now_ns();
  const auto covered_ns = [&] { return static_cast<double>(inflow.next_start_ns() - first_ns); };
  const auto is_enough = [&] {
    const std::int64_t spent_ns = host_now_ns() - began_ns;
    if (stop || spent_ns > 3 * second) return true;
    return covered_ns() >= longest_period_ns && (covered_ns() >= 1e9 || spent_ns > second / 2);
  };
  StageLoads spent;
  do {
    std::vector<Batch> frames;
    std::size_t bytes = inflow.add_window(frames, spent);
    while (bytes < round_bytes && !is_enough()) bytes += inflow.add_window(frames, spent);
    outflow.drain(std::move(frames), spent);
  } while (!is_enough());
  for (double& share : spent.shares) share *= 1e9 / covered_ns();
  return spent;
}

}  // namespace

// Transport cannot end before releasing does, so it is to blame only if it takes clearly longer.
Stage StageLoads::heaviest() const {
  constexpr double clearly = 1.2;
  const auto stage = static_cast<Stage>(std::ranges::max_element(shares) - shares.begin());
  const bool keeps_up = (*this)[Stage::transport] < clearly * (*this)[Stage::releasing];
  return stage == Stage::transport && keeps_up ? Stage::releasing : stage;
}

StageLoads time_stages(const Plan& plan, const EndpointPlan& endpoint, const Backend& backend,
                       Transport transport, const std::atomic<bool>& stop) {
  const SensorGroup on_endpoint = sensors_on(plan, endpoint);
  std::vector<ReleaseRule> rules;
  for (const SensorPlan* sensor : on_endpoint) rules.push_back(sensor->release);
  StageLoads loads;
  for (const PipelineGroup& group : pipeline_groups(on_endpoint, backend)) {
    SensorGroup sensors;
    double longest_period_ns = 0;
    for (const std::uint32_t place : group.topics) {
      sensors.push_back(on_endpoint[place]);
      longest_period_ns = std::max(longest_period_ns, on_endpoint[place]->schedule.period_ns());
    }
    Outflow outflow(plan, endpoint, backend, rules, transport, stop);
    Inflow inflow(plan, sensors, group, outflow);
    const StageLoads added = time_group(inflow, outflow, longest_period_ns, stop);
    std::ranges::transform(loads.shares, added.shares, loads.shares.begin(), std::plus{});
  }
  return loads;
}

std::optional<ClientKeys> own_keys(const Plan& plan) {
  const std::optional<ServerKeys>& keys = plan.security.keys;
  if (!keys || !plan.security.covers_publishing) return std::nullopt;
  return ClientKeys{keys->secret, public_key_of(keys->secret)};
}

}  // namespace hilsense
