// An endpoint's real producer and releaser, on a clock that the test moves.
#pragma once

#include <numeric>

#include "kernels/host/host_clock.h"
#include "sim/engine/producer.h"
#include "sim/publish/releaser.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

/// Like a GPU, it takes windows one after another, each when its gate opens.
struct FakeDevice final : Executor {
  struct Submission {
    std::int64_t at_ns;
    Gate gate;
    std::vector<Job> jobs;
  };

  FakeDevice(const std::int64_t& clock, std::size_t bytes) : now_ns(clock), frames(bytes) {}

  std::size_t slots() const override { return finish_ns.size(); }

  void submit(std::size_t slot, const Work& work, Gate gate) override {
    submissions.push_back({now_ns, gate, {work.jobs.begin(), work.jobs.end()}});
    busy_until_ns =
        std::max({busy_until_ns, now_ns, gate.kind == Gate::Kind::until ? gate.time_ns : 0});
    if (gate.kind == Gate::Kind::sleep) busy_until_ns += gate.time_ns * 13 / 10;
    finish_ns.at(slot) = busy_until_ns += work_ns;
  }

  std::span<const LiveStates> states_used(std::size_t /*slot*/) const override {
    return {&states, 1};
  }

  std::shared_ptr<std::byte> allocate(std::size_t /*bytes*/, const void* /*content*/) override {
    return nullptr;
  }

  std::byte* collect(std::size_t slot) override {
    return now_ns >= finish_ns.at(slot) ? frames.data() : nullptr;
  }

  const std::int64_t& now_ns;
  std::vector<std::byte> frames;
  LiveStates states;
  std::int64_t work_ns = 0;
  std::int64_t busy_until_ns = 0;
  std::array<std::int64_t, 4> finish_ns{};
  std::vector<Submission> submissions;
};

struct FakeSink final : FrameSink {
  explicit FakeSink(const Plan& of) : plan(of) {}

  bool send(std::uint32_t topic, const Message& message, std::int64_t next_ns) override {
    if (is_full) return next_ns != 0;
    sent[plan.sensors[topic].topic].push_back(read_header(message.host.message()).value());
    return true;
  }

  const Plan& plan;
  bool is_full = false;
  std::map<std::string, std::vector<FrameHeader>> sent;
};

struct FakeEndpoint {
  static constexpr std::int64_t zero_ns = 100 * second;

  FakeEndpoint(const std::string& yaml, std::int64_t duration_ns, Pacer pacer = Pacer::hybrid,
               double speed = 1)
      : plan(plan_of(yaml)),
        clock(SimulationClock{{zero_ns, speed}}),
        inputs(plan),
        planner(sensors_on(plan, plan.endpoints[0]), window_span_ns({{}, pacer, 1, ""}, speed),
                duration_ns, speed > 0),
        device(now_ns, planner.warm_up_window().bytes),
        look_ahead(plan.look_ahead_ns),
        encoder(plan, planner.sensors(), topics(), fanout, inputs, 1),
        producer(planner, device, {pacer, clock, planner.is_live()}, look_ahead, encoder,
                 queues.emplace_back(notifier, shared::Arena::backlog_bytes(0)),
                 [this] { return now_ns; }),
        releaser(rules(), clock, queues, sink) {}

  std::vector<std::uint32_t> topics() const {
    std::vector<std::uint32_t> all(plan.sensors.size());
    std::iota(all.begin(), all.end(), 0);
    return all;
  }
  std::vector<ReleaseRule> rules() const {
    std::vector<ReleaseRule> all(plan.sensors.size());
    std::ranges::transform(plan.sensors, all.begin(), &SensorPlan::release);
    return all;
  }

  /// Jumps from one step to the next, until the run is over or held, or the time is reached.
  void run_until(std::int64_t end_ns = never) {
    while (!releaser.is_finished() && now_ns < end_ns) {
      const std::int64_t produce_ns = producer.poll();
      const std::int64_t next_ns = std::min(produce_ns, releaser.poll(now_ns));
      const bool is_polling = sink.is_full || (next_ns == now_ns && produce_ns == now_ns);
      if (next_ns == never && clock.get().is_held()) return;
      if (next_ns != never)
        now_ns = std::max(now_ns + (is_polling ? microsecond : 0), std::min(next_ns, end_ns));
    }
  }

  std::int64_t now_ns = zero_ns - second;
  Plan plan;
  SharedClock clock;
  Inputs inputs;
  WindowPlanner planner;
  FakeDevice device;
  LookAhead look_ahead;
  shared::Fanout fanout{rules(), plan.queue_bytes, std::nullopt};
  WindowEncoder encoder;
  Notifier notifier;
  std::deque<FrameQueue> queues;
  FakeSink sink{plan};
  Producer producer;
  Releaser releaser;
};

}  // namespace hilsense::test
