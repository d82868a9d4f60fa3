// How soon one IMU's frames arrive, at every rate and for a long time.

#include <ctime>

#include <fmt/format.h>

#include "bench/cases.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"
#include "sim/client/subscriber.h"
#include "sim/tools/timing/floor.h"

namespace hilsense::bench {

namespace {

Trial imu_at(std::int64_t rate_hz) {
  return {{"imu"}, {"--backend=cuda", fmt::format("--set=sensors.imu.rate={}", rate_hz)}};
}

Histogram note_sleeping_loop(Scorecard& card, std::int64_t rate_hz, std::int64_t duration_ns) {
  Histogram loop = measure_floor({.period_ns = second / rate_hz,
                                  .duration_ns = duration_ns,
                                  .sender = Floor::Sender::sleeping},
                                 stop_signal());
  card.note("sleep-then-send loop", spread(loop));
  return loop;
}

/// Of a user's program with default options, whose own share of a core it notes.
Histogram shared_arrival(Scorecard& card, const Trial& trial, std::int64_t duration_ns) {
  const Running run(trial, duration_ns);
  Client client(run.connection.endpoint);
  Histogram arrival;
  const std::clock_t began = std::clock();
  for (std::optional<Received> frame; !stop_signal() && (frame = client.next());)
    arrival.add(frame->received_ns() - frame->header().due_ns());
  const double cpu_s = static_cast<double>(std::clock() - began) / CLOCKS_PER_SEC;
  card.require("our client's transport, and lost",
               fmt::format("{}, {}", client.transport(), client.lost()), "shared, 0",
               client.transport() == "shared" && client.lost() == 0);
  card.note("its arrival", spread(arrival));
  card.note("its share of a core", amount(100 * cpu_s / seconds(duration_ns), "%"));
  return arrival;
}

template <std::int64_t RateHz>
void arrival(Scorecard& card, const Settings& settings) {
  card.at_most("its p99", shared_arrival(card, imu_at(RateHz), settings.duration_ns).quantile(0.99),
               8 * microsecond);
  const Verdict verdict = imu_at(RateHz).run(settings.duration_ns);
  const std::int64_t p99_ns = verdict.measurement.topics.front().arrival.quantile(0.99);
  require_real_time(card, verdict);
  card.at_most("arrival p99", p99_ns, 60 * microsecond);

  const std::int64_t loop_ns =
      note_sleeping_loop(card, RateHz, settings.duration_ns / 3).quantile(0.99);
  if (RateHz < 10'000) card.at_most("arrival p99, against a fifth of that", p99_ns, loop_ns / 5);
  const Running run(imu_at(RateHz), settings.duration_ns);
  const Histogram stock =
      stock_arrival(run.connection.endpoint, "imu/", settings.duration_ns * RateHz / second);
  card.note("stock subscriber", spread(stock));
  card.at_most("its p99, against the loop", stock.quantile(0.99), loop_ns);
}

void over_ipc(Scorecard& card, const Settings& settings) {
  Trial trial = imu_at(1000);
  trial.endpoint = "ipc://" + (scratch() / "imu").string();
  trial.spin_ns = second;
  const Verdict verdict = trial.run(settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns / 10);
}

template <std::int64_t RateHz>
void fast_frames(Scorecard& card, const Settings& settings) {
  const Verdict verdict = imu_at(RateHz).run(settings.duration_ns);
  const TopicTiming& imu = verdict.measurement.topics.front();
  require_real_time(card, verdict);
  card.at_most("arrival p99", imu.arrival.quantile(0.99), millisecond);
  note_bare_socket(card, imu, settings.duration_ns / 10);
}

void endurance(Scorecard& card, const Settings& settings) {
  constexpr std::int64_t rate_hz = 10'000;
  const std::int64_t duration_ns = std::max(10 * settings.duration_ns, 4 * second);
  const Running run(imu_at(rate_hz), duration_ns);
  Subscriber subscriber = run.subscribe();
  Histogram first;
  Histogram last;
  std::int64_t received = 0;
  std::vector<std::uint64_t> memory;  // each second
  while (!subscriber.is_over() && !stop_signal()) {
    const std::optional<Delivery> frame = subscriber.receive();
    if (!frame || frame->topic_index < 0) continue;
    const FrameHeader& header = frame->header;
    if (header.time_ns < second) first.add(header.sent_ns - header.due_ns);
    if (header.time_ns >= duration_ns - second) last.add(header.sent_ns - header.due_ns);
    if (++received % rate_hz == rate_hz / 2) memory.push_back(run.child.resident_bytes());
  }
  const std::int64_t lost = duration_ns * rate_hz / second - received;
  card.note("duration", format_duration(duration_ns));
  card.require("lost", std::to_string(lost), "none", lost == 0);
  card.note("release in the first second", spread(first));
  card.note("release in the last", spread(last));
  card.at_most("their medians differ by", std::abs(last.quantile(0.5) - first.quantile(0.5)),
               microsecond);
  card.require("memory after 2 s, and at the end",
               format_bytes(memory.at(2)) + ", " + format_bytes(memory.back()), "within 1%",
               memory.back() < memory[2] + memory[2] / 100);
}

}  // namespace

std::vector<Case> arrival_cases() {
  return {{"arrival-100", "One IMU at 100 Hz, to our client by each transport and to a stock one",
           true, arrival<100>},
          {"arrival-1k", "The same at 1 kHz", true, arrival<1000>},
          {"arrival-10k", "The same at 10 kHz", true, arrival<10'000>},
          {"arrival-ipc", "At 1 kHz over ipc, to a subscriber that spins", true, over_ipc},
          {"imu-100k", "One IMU at 100 kHz, one sample a frame", true, fast_frames<100'000>},
          {"imu-500k", "The same at 500 kHz", true, fast_frames<500'000>},
          {"endurance", "One IMU at 10 kHz for ten times the duration", true, endurance}};
}

}  // namespace hilsense::bench
