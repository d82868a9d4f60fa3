// How many sensors hold real time.
#include "bench/cases.h"

namespace hilsense::bench {
namespace {

void imu_array(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"imu"}, {"--backend=cuda", "--set=sensors.imu.count=50000"}}.run(settings.duration_ns);
  const TopicTiming& array = verdict.measurement.topics.front();
  require_real_time(card, verdict);
  card.at_most("arrival p99", array.arrival.quantile(0.99), 2 * millisecond);
  note_bare_socket(card, array, settings.duration_ns);
}

void analog_array(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"analog"}, {"--backend=cuda", "--set=sensors.vibration.count=4096"}}.run(
          settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns);
}

void fleet(Scorecard& card, const Settings& settings) {
  const Verdict verdict =
      Trial{{"vehicle"}, {"--backend=cuda", "--set=platforms.car.count=10000"}}.run(
          settings.duration_ns);
  require_real_time(card, verdict);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns);
}

void cpu_rig(Scorecard& card, const Settings& settings) {
  constexpr std::uint64_t memory_limit_bytes = 200'000'000;
  const Verdict verdict =
      Trial{{"imu", "analog"}, {"--backend=cpu", "--set=sensors.vibration.count=64"}}.run(
          settings.duration_ns);
  require_real_time_when_shared(card, verdict);
  const std::uint64_t bytes = verdict.measurement.publisher_usage.peak_memory_bytes;
  card.require("peak memory", format_bytes(bytes), "< " + format_bytes(memory_limit_bytes),
               bytes < memory_limit_bytes);
  note_bare_socket(card, verdict.measurement.topics.front(), settings.duration_ns);
}

}  // namespace

std::vector<Case> scale_cases() {
  return {
      {"imu-array", "50,000 IMUs at 1 kHz on one socket", true, imu_array},
      {"analog-array", "4,096 analog channels at 51.2 kS/s", true, analog_array},
      {"fleet", "10,000 vehicles with IMU, GNSS, magnetometer, barometer and encoder", true, fleet},
      {"cpu-rig", "A 1 kHz IMU and 64 analog channels at 51.2 kS/s on the CPU", false, cpu_rig}};
}

}  // namespace hilsense::bench
