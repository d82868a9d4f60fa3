// The sensors that cast further rays: lit cameras, and GNSS receivers with satellites.
#include <fmt/core.h>

#include "bench/cases.h"
#include "bench/reader.h"
#include "sim/plan/load.h"

namespace hilsense::bench {
namespace {

/// Beside the time that a client sees, it notes that of the kernels alone.
void note_frame_time(Scorecard& card, const Settings& settings, int samples,
                     const std::string& lighting, std::int64_t target_ns) {
  constexpr double rate_hz = 30;
  const std::vector<std::string> changes{fmt::format("sensors.camera.samples={}", samples),
                                         "sensors.camera.lighting=" + lighting};
  const Trial trial{
      {"lit-camera"},
      {"--backend=cuda", "--speed=max", "--set=" + changes[0], "--set=" + changes[1]}};
  const std::string name = fmt::format("{} sample(s), {}", samples, lighting);
  const Plan plan =
      read_plan(load_rate_file(trial.write(), {{changes[0], "bench"}, {changes[1], "bench"}}));
  const double rays = static_cast<double>(plan.sensors[0].program.rays.layout.rays());
  card.note(name + ", on the GPU alone",
            elapsed(std::llround(1e9 * rays / rate_of(plan, plan.sensors[0], cuda_backend(), 10))));
  const Readout readout = read_trial(trial.over(Transport::shared), 2 * settings.duration_ns);
  const std::int64_t frame_ns = std::llround(1e9 / rate_hz / readout.speed);
  if (target_ns == 0) return card.note(name + ", read by a client", elapsed(frame_ns));
  card.at_most(name + ", read by a client", frame_ns, target_ns);
}

void lit_camera(Scorecard& card, const Settings& settings) {
  town();
  card.note("GPU", cuda_backend().gpu->name);
  note_frame_time(card, settings, 1, "flat", 0);
  note_frame_time(card, settings, 4, "flat", 0);
  note_frame_time(card, settings, 4, "shadows", 2200 * microsecond);
  note_frame_time(card, settings, 4, "bounce", 5500 * microsecond);
}

void receivers(Scorecard& card, const Settings& settings) {
  town();
  const Trial trial = Trial{{"receivers"}, {"--backend=cuda"}}.over(Transport::shared);
  const Readout readout = read_trial(trial, settings.duration_ns);
  require_on_time(card, readout);
  card.note("read", spread(readout.read));
  Trial unpaced = trial;
  unpaced.arguments.emplace_back("--speed=max");
  card.note("unpaced", amount(read_trial(unpaced, 4 * settings.duration_ns).speed, "x real time"));
  const Plan plan = read_plan(load_rate_file(trial.write(), {}));
  card.note("baseline: on one core",
            amount(rate_of(plan, plan.sensors[0], {}, 1) / 10, "receivers at 10 Hz"));
}

}  // namespace

std::vector<Case> scene_cases() {
  return {{"lit-camera", "A 1080p camera in the town, with shadows and a bounce", true, lit_camera},
          {"receivers", "10,000 GNSS receivers at 10 Hz in the town, with reflections", true,
           receivers}};
}

}  // namespace hilsense::bench
