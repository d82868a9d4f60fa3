#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/cli/broadcasting.h"
#include "sim/cli/commands.h"
#include "sim/cli/rig_run.h"
#include "sim/cli/shared_options.h"
#include "sim/run/shards/division.h"
#include "sim/run/shards/team.h"

namespace hilsense::cli {
namespace {

/// Nothing for a run that is this process's alone.
std::optional<Meeting> read_meeting(const Arguments& arguments) {
  Meeting meeting;
  meeting.shard =
      arguments.has("shard") ? *arguments.parsed("shard", Shard::parse) : Shard::from_launcher();
  meeting.endpoint = arguments.parsed("meet", Meeting::parse_endpoint).value_or(meeting.endpoint);
  meeting.timeout_ns = arguments.duration_ns("meet-timeout").value_or(meeting.timeout_ns);
  if (meeting.shard.ranks == 1) return std::nullopt;
  return meeting;
}

/// Meets the other ranks, and leaves this one's share in the plan and the options.
std::unique_ptr<Team> take_share(const Meeting& meeting, Plan& plan, RunOptions& options,
                                 const std::atomic<bool>& stop) {
  const Shard& shard = meeting.shard;
  options.warn = [shard](const std::string& warning) {
    tell(fmt::format("warning: rank {}: {}", shard.rank, warning));
  };
  std::unique_ptr<Team> team = meet(meeting, plan, options, stop);
  const std::vector<std::uint32_t> neighbours = team->ranks_on_this_host();
  const double share = keep_share(plan, shard, neighbours);
  share_host(shard, neighbours, options);
  tell(fmt::format("rank {} of {}: {} topic(s), about {:.0f}% of the work", shard.rank, shard.ranks,
                   plan.sensors.size(), 100 * share));
  return team;
}

int run(const Arguments& arguments) {
  RunOptions options = read_run_options(arguments);
  const std::optional<Meeting> meeting = read_meeting(arguments);
  Rig rig(arguments);
  options = rig.prepare(options);
  const std::atomic<bool>& stop = stop_signal();
  outlive_the_log();
  const std::unique_ptr<Team> team =
      meeting ? take_share(*meeting, rig.plan, options, stop) : nullptr;
  RigRun own(rig, options, {}, stop, team.get());
  if (!meeting || meeting->shard.rank == 0) {
    return broadcast(arguments, options,
                     team ? team->description() : own.simulation().description(),
                     [&] { return own.run(); });
  }
  const v1::End end = own.run();  // rank 0 speaks for all
  if (end.reason() == v1::End::FAILED) throw std::runtime_error(end.error());
  return success;
}

}  // namespace

Command run_command() {
  return {
      "run",
      "FILE",
      "Simulate the sensors of a rate file and publish their frames",
      "hilsense run rig.yaml --duration 10s --wait-for 1",
      run_options() +
          Options{lockstep_option(),
                  print_endpoint_option(),
                  {"shard", "I/N",
                   "Be rank I, from 0, of N processes that share the run; by default as mpirun or "
                   "srun says"},
                  {"meet", "EP",
                   "Where rank 0 awaits the other ranks; by default " + Meeting{}.endpoint},
                  {"meet-timeout", "T", "How long the ranks wait for each other; by default 60s"},
                  {"await-client", "ID", ""}},
      run};
}

}  // namespace hilsense::cli
