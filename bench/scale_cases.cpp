// How many sensors hold real time.
#include <fmt/format.h>

#include "bench/cases.h"
#include "kernels/host/host_clock.h"
#include "sim/base/text/strings.h"

namespace hilsense::bench {
namespace {

void imu_array(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"imu"}, {"--backend=cuda", "--set=sensors.imu.count=50000"}}.run(settings.duration_ns);
  const TopicTiming& array = verdict.measurement.topics.front();
  require_real_time(card, verdict);
  card.at_most("arrival p99", array.arrival.quantile(0.99), 2 * millisecond);
  note_bare_socket(card, array, settings.duration_ns / 3);
}

void analog_array(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"analog"}, {"--backend=cuda", "--set=sensors.vibration.count=4096"}}.run(
          settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns / 3);
}

void fleet(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"vehicle"}, {"--backend=cuda", "--set=platforms.car.count=10000"}}.run(
          settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns / 3);
}

std::string endpoint_list(const std::string& scheme, int count) {
  std::vector<std::string> endpoints(count);
  for (int i = 0; i < count; ++i) endpoints[i] = fmt::format("'{}://{}'", scheme, i);
  return "[" + joined(endpoints, ", ") + "]";
}

template <int Count, int Sockets>
void over_sockets(Scorecard& card, const Settings& settings) {
  Trial trial{{"imu"}, {"--backend=cuda", fmt::format("--set=sensors.imu.count={}", Count)}};
  trial.more_yaml = "    publish: " + endpoint_list("ipc", Sockets) + "\n";
  const Verdict verdict = trial.run(settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns / 10);
}

void on_two_cores(Scorecard& card, const Trial& trial, std::int64_t duration_ns) {
  const Verdict verdict = trial.run(duration_ns);
  require_real_time_when_shared(card, verdict);
  card.note("processor use",
            amount(verdict.measurement.publisher_usage.cpu_s / seconds(duration_ns), "cores"));
  note_bare_socket(card, verdict.measurement.topics.front(), duration_ns / 10);
}

void cpu_analog(Scorecard& card, const Settings& settings) {
  on_two_cores(card, {{"analog"}, {"--backend=cpu", "--set=sensors.vibration.count=256"}},
               settings.duration_ns);
}

void cpu_imus(Scorecard& card, const Settings& settings) {
  on_two_cores(card, {{"imu"}, {"--backend=cpu", "--set=sensors.imu.count=2000"}},
               settings.duration_ns);
}

void cpu_rig(Scorecard& card, const Settings& settings) {
  constexpr std::uint64_t memory_limit_bytes = 200'000'000;
  const Verdict verdict =
      Trial{{"imu", "analog"}, {"--backend=cpu", "--set=sensors.vibration.count=64"}}.run(
          settings.duration_ns);
  require_real_time_when_shared(card, verdict);
  const std::uint64_t bytes = verdict.measurement.publisher_usage.peak_memory_bytes;
  card.require("peak memory", amount(static_cast<double>(bytes), "B"),
               "< " + format_bytes(memory_limit_bytes), bytes < memory_limit_bytes);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns / 3);
}

}  // namespace

std::vector<Case> scale_cases() {
  return {
      {"imu-array", "50,000 IMUs at 1 kHz on one socket", true, imu_array},
      {"analog-array", "4,096 analog channels at 51.2 kS/s", true, analog_array},
      {"fleet", "10,000 vehicles with IMU, GNSS, magnetometer, barometer and encoder", true, fleet},
      {"imu-sockets", "250,000 IMUs at 1 kHz over five sockets", true, over_sockets<250'000, 5>},
      {"imu-sockets-400k", "400,000 over six", true, over_sockets<400'000, 6>},
      {"cpu-analog", "256 analog channels at 51.2 kS/s on the CPU", false, cpu_analog},
      {"cpu-imus", "2,000 IMUs at 1 kHz on the CPU", false, cpu_imus},
      {"cpu-rig", "A 1 kHz IMU and 64 analog channels at 51.2 kS/s on the CPU", false, cpu_rig}};
}

}  // namespace hilsense::bench
