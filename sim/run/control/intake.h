#pragma once

#include <optional>
#include <span>

#include "hilsense/v1/control.pb.h"
#include "sim/engine/inputs/state_skimmer.h"
#include "sim/publish/broadcast.h"
#include "sim/run/control/checked_writes.h"
#include "sim/run/control/journal_keeper.h"

namespace hilsense {

/// Gives the states and writes of requests their times, checks them, and adds them to the run's
/// inputs and its journal.
class Intake {
 public:
  using States = std::span<const v1::State* const>;
  using Writes = google::protobuf::RepeatedPtrField<v1::Write>;

  Intake(const RunState& run, const Broadcast& broadcast, Inputs& inputs, JournalKeeper& journal);

  /// Reads a large request's state as it streams in, if it can; see `skim_state`. Then take the
  /// request at once.
  bool skim(google::protobuf::io::ZeroCopyInputStream& stream, std::size_t bytes,
            v1::Request& request);
  /// Takes all of them, or none and throws InputError. A time may lie `reach_ns` further ahead than
  /// usual.
  void take(States states, const Writes& writes, std::int64_t reach_ns = 0);
  /// When an input last got its time from the run.
  std::int64_t stamped_ns() const { return stamped_ns_; }

 private:
  void take_states(States states, std::int64_t reach_ns);
  std::int64_t run_time_ns() const;
  std::int64_t time_of(const v1::State& state, std::int64_t reach_ns);

  const RunState& run_;
  const Broadcast& broadcast_;
  Inputs& inputs_;
  JournalKeeper& journal_;
  std::int64_t stamped_ns_ = 0;
  std::optional<PlatformInput::Entry> skimmed_;
  LiveView input_faults_;
};

}  // namespace hilsense
