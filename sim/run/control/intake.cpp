#include "sim/run/control/intake.h"

#include <map>
#include <utility>

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

// One state from far ahead, such as with a Unix time, would make every later one too old.
constexpr std::int64_t tolerance_ns = 10 * second;

std::vector<LiveRing*> fault_rings(Inputs& inputs) {
  if (LiveRing* ring = inputs.faults.input_ring()) return {ring};
  return {};
}

}  // namespace

Intake::Intake(const RunState& run, const Broadcast& broadcast, Inputs& inputs,
               JournalKeeper& journal)
    : run_(run),
      broadcast_(broadcast),
      inputs_(inputs),
      journal_(journal),
      input_faults_(fault_rings(inputs), InputFaults::input + 1) {}

bool Intake::skim(google::protobuf::io::ZeroCopyInputStream& stream, std::size_t bytes,
                  v1::Request& request) {
  // A request that goes into the journal must own its arrays.
  if (journal_.entries() == nullptr) skimmed_ = skim_state(stream, bytes, inputs_, request);
  return skimmed_.has_value();
}

void Intake::take(States states, const Writes& writes, std::int64_t reach_ns) {
  if (writes.empty()) return take_states(states, reach_ns);
  // A machine that falls behind a fast clock can seem to go back in time.
  stamped_ns_ = std::max(stamped_ns_, run_time_ns());
  const CheckedWrites checked(writes, inputs_, stamped_ns_, stamped_ns_ + reach_ns + tolerance_ns);
  take_states(states, reach_ns);
  input_faults_.catch_up();
  checked.carry_out({nullptr, input_faults_.copies()}, journal_.entries());
}

void Intake::take_states(States states, std::int64_t reach_ns) {
  std::vector<std::pair<PlatformInput*, PlatformInput::Entry>> entries;
  std::map<const PlatformInput*, std::int64_t> latest_ns;
  for (const v1::State* state : states) {
    const auto found = inputs_.live.find(state->platform());
    if (found == inputs_.live.end())
      throw InputError("no sensor is on a live platform " + in_quotes(state->platform()));
    PlatformInput& input = found->second;
    if (input.rules().has_plant)
      throw InputError(fmt::format("the plant {} moves {}", input.platform().plant, found->first));
    try {
      std::optional<PlatformInput::Entry> skimmed = std::exchange(skimmed_, {});
      PlatformInput::Entry entry =
          skimmed ? std::move(*skimmed) : input.pack(*state, latest_ns.contains(&input));
      entry.time_ns = time_of(*state, reach_ns);
      input.check_order(entry.time_ns);
      if (std::exchange(latest_ns.try_emplace(&input, entry.time_ns).first->second, entry.time_ns) >
          entry.time_ns)
        throw InputError("the step's states are not in the order of their times");
      entries.emplace_back(&input, std::move(entry));
    } catch (const InputError& problem) {
      input.count_refusal();
      throw InputError("the state of " + found->first + ": " + problem.what());
    }
  }
  for (auto& entry : entries) entry.first->add(entry.second);
  for (std::size_t i = 0; journal_.entries() != nullptr && i < states.size(); ++i)
    (*journal_.entries()->add_states() = *states[i]).set_time_ns(entries[i].second.time_ns);
}

/// In real time the sender follows the clock, even if some endpoint has fallen behind it.
std::int64_t Intake::run_time_ns() const {
  const SimulationClock clock = run_.clock.get();
  const bool follows_clock = run_.has_started && !Horizon::binds(clock.timeline);
  return follows_clock ? clock.simulated_ns(host_now_ns()) : broadcast_.simulated_now_ns();
}

std::int64_t Intake::time_of(const v1::State& state, std::int64_t reach_ns) {
  const SimulationClock clock = run_.clock.get();
  const std::int64_t now_ns = run_time_ns();
  if (!state.has_time_ns()) stamped_ns_ = now_ns;
  if (state.time_case() == v1::State::TIME_NOT_SET) return now_ns;
  const std::int64_t given_ns = state.has_time_ns() ? state.time_ns() : state.host_time_ns();
  if (given_ns < 0) throw InputError("its time is negative");
  if (state.has_host_time_ns() && given_ns - host_now_ns() > tolerance_ns)
    throw InputError("its host_time_ns is not of the simulator's CLOCK_MONOTONIC");
  if (state.has_host_time_ns()) return run_.has_started ? clock.simulated_ns(given_ns, now_ns) : 0;
  if (given_ns - now_ns <= reach_ns + tolerance_ns) return given_ns;
  throw InputError(fmt::format("its time lies {} ahead of the run, whose time counts from zero",
                               format_duration(given_ns - now_ns)));
}

}  // namespace hilsense
