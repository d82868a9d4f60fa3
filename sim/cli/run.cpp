#include "sim/cli/broadcasting.h"
#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/process/stop_signal.h"
#include "sim/runtime/simulation.h"

namespace hilsense::cli {
namespace {

int run(const Arguments& arguments) {
  RunOptions options = read_run_options(arguments);
  const Plan plan = read_plan(arguments);
  end_with_plan(options, plan);
  for (const EndpointPlan& endpoint : plan.endpoints) check_reachable(endpoint.address);
  const std::atomic<bool>& stop = stop_signal();
  outlive_the_log();
  Simulation simulation(plan, options, choose_backend(options), stop);
  return broadcast(arguments, options, simulation.description(), [&] { return simulation.run(); });
}

}  // namespace

Command run_command() {
  return {"run",
          "FILE",
          "Simulate the sensors of a rate file and publish their frames",
          "hilsense run rig.yaml --duration 10s --wait-for 1",
          run_options() +
              Options{{"lockstep", "",
                       "Advance only by step requests on the control endpoint, and lose nothing"},
                      print_endpoint_option(),
                      {"await-client", "ID", ""}},
          run};
}

}  // namespace hilsense::cli
