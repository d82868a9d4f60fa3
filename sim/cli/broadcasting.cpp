#include "sim/cli/broadcasting.h"

#include <csignal>

#include <fmt/core.h>

#include "sim/base/text/format.h"

namespace hilsense::cli {

void tell_end(const v1::End& end) {
  Grid troubled{{"topic", "sent", "late", "dropped"}};
  constexpr std::size_t most_shown = 20;
  std::size_t in_trouble = 0;
  std::uint64_t sent = 0;
  std::uint64_t late = 0;
  std::uint64_t dropped = 0;
  std::uint64_t injected = 0;
  std::uint64_t stale = 0;
  for (const v1::TopicCounts& counts : end.topics()) {
    const std::uint64_t unsent =
        counts.dropped_overrun() + counts.dropped_at_stop() + counts.dropped_stale();
    injected += counts.dropped_injected();
    stale += counts.stale();
    sent += counts.sent();
    late += counts.late();
    dropped += unsent;
    if (counts.late() + unsent == 0 || ++in_trouble > most_shown) continue;
    troubled.push_back({counts.topic(), std::to_string(counts.sent()),
                        std::to_string(counts.late()), std::to_string(unsent)});
  }
  if (in_trouble > most_shown)
    troubled.push_back({fmt::format("({} more)", in_trouble - most_shown)});
  tell(fmt::format("{}{}: {} frames sent, {} of them late; {} dropped",
                   troubled.size() > 1 ? format_grid(troubled) : "",
                   end.reason() == v1::End::COMPLETED ? "completed" : "stopped", sent, late,
                   dropped));
  for (const v1::PlantCounts& plant : end.plants()) {
    tell(fmt::format("the plant {}: {} steps, {} of them late; the longest took {}", plant.plant(),
                     plant.steps(), plant.late(), format_duration(plant.longest_step_ns())));
  }
  if (injected > 0) tell(fmt::format("faults and links removed {} frames", injected));
  if (stale > 0) tell(fmt::format("{} frames were taken from stale state", stale));
}

void outlive_the_log() { static_cast<void>(std::signal(SIGPIPE, SIG_IGN)); }

Option lockstep_option() {
  return {"lockstep", "",
          "Advance only by step requests on the control endpoint, and lose nothing"};
}

Option print_endpoint_option() {
  return {"print-endpoint", "",
          "Write the endpoint to standard output once it is bound, as for tcp://127.0.0.1:*"};
}

void announce(const Arguments& arguments, const RunOptions& options,
              const v1::Describe& description) {
  for (const v1::EndpointInfo& endpoint : description.endpoints())
    tell("publishing on " + endpoint.endpoint());
  if (!description.control_endpoint().empty()) tell("control on " + description.control_endpoint());
  if (options.wait_for > 0) tell(fmt::format("waiting for {} subscription(s)", options.wait_for));
  if (arguments.has("print-endpoint")) print(description.endpoints(0).endpoint() + "\n");
}

int broadcast(const Arguments& arguments, const RunOptions& options,
              const v1::Describe& description, const std::function<v1::End()>& run) {
  announce(arguments, options, description);
  const v1::End end = run();
  tell_end(end);
  if (end.reason() == v1::End::FAILED || !end.error().empty())
    throw std::runtime_error(end.error());
  return success;
}

}  // namespace hilsense::cli
