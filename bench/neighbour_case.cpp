// What a run and another program on the same GPU cost each other.
#include <future>
#include <map>

#include <fmt/format.h>

#include "bench/cases.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"

namespace hilsense::bench {
namespace {

struct Neighbour {
  double inferences_per_s = 0;
  std::map<std::int64_t, std::string> phases;  // by when they began
};

Neighbour run_neighbour(std::int64_t duration_ns) {
  Child child("python3",
              {"-c", std::string(embedded("neighbour")), std::to_string(seconds(duration_ns))});
  Neighbour neighbour;
  while (const std::optional<std::string> line = child.read_line()) {
    const std::string word = line->substr(line->find(' ') + 1);
    if (word == "inferences") {
      neighbour.inferences_per_s = std::stod(*line);
    } else {
      neighbour.phases[std::stoll(*line)] = word;
    }
  }
  child.wait();
  return neighbour;
}

/// Gives the network's inferences a second.
double beside(Scorecard& card, const std::string& name, const Trial& trial,
              std::int64_t duration_ns) {
  const Running run(trial, 1'000'000 * second);
  std::future<std::map<std::int64_t, std::int64_t>> reading = std::async(std::launch::async, [&] {
    std::map<std::int64_t, std::int64_t> arrivals;  // by deadline
    Client client(run.connection.endpoint);
    for (std::optional<Received> frame; (frame = client.next());)
      arrivals[frame->header().due_ns()] = frame->received_ns() - frame->header().due_ns();
    return arrivals;
  });
  const Neighbour neighbour = run_neighbour(duration_ns);
  sleep_for(200 * millisecond);
  run.child.interrupt();
  std::map<std::string, Histogram> by_phase;
  for (const auto& [due_ns, late_ns] : reading.get()) {
    const auto next = neighbour.phases.upper_bound(due_ns);
    if (next != neighbour.phases.begin()) by_phase[std::prev(next)->second].add(late_ns);
  }
  for (const auto& [began_ns, phase] : neighbour.phases)
    card.note(fmt::format("{}: arrival during its {}", name, phase), spread(by_phase[phase]));
  card.note(name + ": the network", amount(neighbour.inferences_per_s, "/s"));
  return neighbour.inferences_per_s;
}

void shared_gpu(Scorecard& card, const Settings& settings) {
  const double alone = run_neighbour(settings.duration_ns).inferences_per_s;
  if (alone == 0) return card.note("skipped", "it needs python3 with PyTorch");
  card.note("the network alone", amount(alone, "/s"));
  const double loss =
      100 * (1 - beside(card, "one IMU", {{"imu"}, {}}, settings.duration_ns) / alone);
  card.require("its loss beside one IMU", amount(loss, "%"), "<= 5%", loss <= 5);
  if (getenv("X_QUICK")) return;
  const Trial live{
      {"imu"},
      {"--control=tcp://127.0.0.1:*", "--set=platforms.car={trajectory: live, count: 1000}"}};
  card.note("its loss beside 1,000 live IMUs",
            amount(100 * (1 - beside(card, "live", live, settings.duration_ns) / alone), "%"));
}

}  // namespace

std::vector<Case> neighbour_cases() {
  return {{"shared-gpu", "One IMU at 1 kHz beside a PyTorch network in another process", true,
           shared_gpu}};
}

}  // namespace hilsense::bench
