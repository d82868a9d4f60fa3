// What a run and another program on the same GPU cost each other.
#include <future>
#include <map>

#include <fmt/format.h>

#include "bench/cases.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"

namespace hilsense::bench {
namespace {

/// By when each began.
using Phases = std::map<std::int64_t, std::string>;

std::string phase_at(const Phases& phases, std::int64_t time_ns) {
  const auto next = phases.upper_bound(time_ns);
  return next == phases.begin() ? "" : std::prev(next)->second;
}

/// Pauses and resumes the run in turn, so that one process gives the network's speed both ways.
Phases alternate(Control& control, std::int64_t duration_ns) {
  constexpr std::int64_t settling_ns = 30 * millisecond;
  constexpr std::int64_t turn_ns = 170 * millisecond;
  Phases turns;
  const std::int64_t end_ns = host_now_ns() + duration_ns;
  while (host_now_ns() < end_ns && !stop_signal()) {
    for (const std::string turn : {"alone", "beside"}) {
      turn == "alone" ? control.pause() : control.resume();
      sleep_for(settling_ns);
      turns[host_now_ns()] = turn;
      sleep_for(turn_ns);
      turns[host_now_ns()] = "";
    }
  }
  return turns;
}

/// Gives the network's loss in percent, or nothing without PyTorch.
std::optional<double> loss_beside(Scorecard& card, const std::string& name, Trial trial,
                                  std::int64_t duration_ns) {
  trial.arguments.emplace_back("--control=tcp://127.0.0.1:*");
  const Running run(trial, 1'000'000 * second);
  Client client(run.connection.endpoint);
  Control control(client.description().control_endpoint());
  std::map<std::int64_t, std::int64_t> arrivals;  // by deadline
  std::future<void> reading = std::async(std::launch::async, [&] {
    for (std::optional<Received> frame; (frame = client.next());)
      arrivals[frame->header().due_ns()] = frame->received_ns() - frame->header().due_ns();
  });

  const std::shared_ptr<void> on_any_exit(nullptr, [&](void*) { run.child.interrupt(); });
  Child network("python3",
                {"-c", std::string(embedded("neighbour")), std::to_string(seconds(duration_ns))});
  Phases phases;
  Phases turns;
  std::map<std::string, std::pair<double, double>> inferences;  // their number and time, by turn
  for (std::int64_t last_ns = 0; const std::optional<std::string> line = network.read_line();) {
    const std::int64_t time_ns = std::stoll(*line);
    const std::string word = line->substr(line->find(' ') + 1);
    if (word != "inference") phases[time_ns] = word;
    if (word == "work") turns = alternate(control, duration_ns);
    auto& [count, time_s] = inferences[word == "inference" ? phase_at(turns, time_ns) : ""];
    ++count;
    time_s += seconds(time_ns - std::exchange(last_ns, time_ns));
  }
  const bool has_run = network.wait() == 0;
  sleep_for(200 * millisecond);
  run.child.interrupt();
  reading.get();
  if (!has_run) return std::nullopt;

  std::map<std::string, Histogram> by_phase;
  for (const auto& [due_ns, late_ns] : arrivals) by_phase[phase_at(phases, due_ns)].add(late_ns);
  for (const auto& [began_ns, phase] : phases)
    card.note(fmt::format("{}: arrival during its {}", name, phase), spread(by_phase[phase]));
  const auto rate = [&](const char* turn) {
    return inferences[turn].first / inferences[turn].second;
  };
  card.note(name + ": the network while the run is paused", amount(rate("alone"), "/s"));
  return 100 * (1 - rate("beside") / rate("alone"));
}

void shared_gpu(Scorecard& card, const Settings& settings) {
  const std::optional<double> loss =
      loss_beside(card, "one IMU", {{"imu"}, {}}, settings.duration_ns);
  if (!loss) return card.note("skipped", "it needs python3 with PyTorch");
  card.require("one IMU: the network's loss", amount(*loss, "%"), "<= 5%", *loss <= 5);
  for (const auto& [name, argument] :
       {std::pair{"on the CPU", "--backend=cpu"},
        {"1,000 live", "--set=platforms.car={trajectory: live, count: 1000}"}}) {
    card.note(
        fmt::format("{}: the network's loss", name),
        amount(loss_beside(card, name, {{"imu"}, {argument}}, settings.duration_ns).value(), "%"));
  }
}

}  // namespace

std::vector<Case> neighbour_cases() {
  return {{"shared-gpu", "One IMU at 1 kHz beside a PyTorch network in another process", true,
           shared_gpu}};
}

}  // namespace hilsense::bench
