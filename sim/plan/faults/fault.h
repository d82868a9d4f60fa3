#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "kernels/host/host_clock.h"
#include "models/faults/input_fault.h"
#include "models/motion/trajectory.h"

namespace hilsense {

/// One fault. docs/faults.md says what each kind does.
struct Fault : FaultWindow {
  enum class Target { sensor, variable, message };
  enum class Kind {
    dropout,
    stuck,
    offset,
    drift,
    scale,
    noise,
    spikes,
    garbage,
    delay,
    slow,
    jamming,
    spoofing,
    sync_loss,
    bad_checksum,
    stuck_counter
  };
  static constexpr std::array<std::string_view, 15> kind_names{
      "dropout", "stuck",    "offset",    "drift",        "scale",
      "noise",   "spikes",   "garbage",   "delay",        "slow",
      "jamming", "spoofing", "sync_loss", "bad_checksum", "stuck_counter"};

  /// Instances from `first` to `last`.
  struct Span {
    std::uint32_t first;
    std::uint32_t last;
  };

  std::uint64_t id = 0;  // within a run
  std::string name;
  Target target = Target::sensor;
  std::string target_name;
  /// The source of the topics that show it. For a message, a name that no sensor can have.
  std::string sensor;
  Kind kind = Kind::dropout;
  std::vector<Span> instances;  // ascending and apart
  std::optional<std::size_t> reading;
  std::string field;  // its name, if it was given
  std::uint64_t noise_key = 0;
  /// Set if the model itself works it out, as an InputFault.
  std::optional<std::uint32_t> input_target;

  Vec3 amount;  // the value, offset, rate, factor or deviation on each axis
  bool is_stuck_at_amount = false;
  double probability = 1;
  std::int64_t time_ns = 0;  // the delay, or the clock's jump
  std::int64_t keeps_one_in = 1;
  double clock_drift = 0;
  Motion drag;                      // how a spoofed path leaves the true one
  std::optional<Trajectory> ghost;  // or the path that takes its place

  std::string_view kind_name() const { return kind_names.at(static_cast<std::size_t>(kind)); }
  bool is_active_at(std::int64_t at_ns) const { return began_ns(at_ns) >= 0; }
  /// A dropout of one reading only leaves NaN in its place.
  bool removes_samples() const { return kind == Kind::slow || (kind == Kind::dropout && !reading); }
  /// Whether it acts on a frame as a whole, and so cannot tell the instances within one apart.
  bool acts_on_frames() const { return kind == Kind::delay || kind == Kind::sync_loss; }
};

/// The most InputFault rows that a run holds: one for each range of instances.
inline constexpr std::size_t most_input_faults = 1000;

/// By the name of their sensor, each one's in the order in which they act.
using FaultTable = std::map<std::string, std::vector<Fault>, std::less<>>;

}  // namespace hilsense
