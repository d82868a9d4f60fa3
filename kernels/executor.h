#pragma once

#include <cstddef>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "kernels/live_ring.h"
#include "kernels/program.h"
#include "kernels/rays/geometry.h"
#include "models/faults/edit.h"

namespace hilsense {

/// A GPU has six priorities at most.
inline constexpr int most_urgent = 5;

/// Everything that an executor allocates for, before time zero.
struct Workload {
  std::vector<Program> programs;
  std::span<const std::byte> tables;  // must outlive the executor
  std::size_t window_bytes = 0;       // the most that one window writes

  std::size_t scratch_bytes = 0;       // for one pass, and enough for any job
  std::size_t window_frames = 0;       // each of a ray model's, and one for any other's job
  const Geometry* geometry = nullptr;  // null if no program traces rays
  std::vector<LiveRing*> live{};       // that its programs read; they must outlive the executor
  std::size_t live_inputs = 0;         // more than any of their numbers
  int urgency = 0;                     // on a GPU that it shares with other executors

  /// What a back end builds from the scene's triangles: from none, if it needs none.
  template <class Built>
  std::shared_ptr<const Built> built_scene() const {
    return geometry != nullptr ? geometry->shared<Built>() : Geometry().shared<Built>();
  }

  /// Where each program's states start, then their total size.
  std::vector<std::uint64_t> state_offsets() const {
    std::vector<std::uint64_t> offsets{0};
    for (const Program& program : programs) {
      offsets.push_back(offsets.back() + aligned(program.state_bytes * program.count));
    }
    return offsets;
  }
};

/// One window. Its edits and copies are in the order of their jobs.
struct Work {
  std::span<const Job> jobs{};  // at most one for each program
  std::span<const Edit> edits{};
  std::span<const Copy> copies{};
};

/// What a GPU waits for before it starts on a window.
struct Gate {
  enum class Kind {
    open,
    until,  // `time_ns` is a deadline on the host's clock
    spin,   // the same without sleeping, as a baseline
    sleep   // `time_ns` goes to __nanosleep as it is
  };

  Kind kind = Kind::open;
  std::int64_t time_ns = 0;
};

/// No gate holds a GPU longer than this, which is far below any display watchdog.
inline constexpr std::int64_t longest_gate_ns = 5 * millisecond;

/// Computes windows, in the order given, into a ring of slots. One thread drives it.
class Executor {
 public:
  virtual ~Executor() = default;

  virtual std::size_t slots() const = 0;

  virtual void submit(std::size_t slot, const Work& work, Gate gate) = 0;

  /// The slot's frames, or null while they are unfinished. Never blocks.
  virtual std::byte* collect(std::size_t slot) = 0;
  /// Those that a finished window was computed from, in the order of `Workload::live`. They are the
  /// latest at the time when its gate opened.
  virtual std::span<const LiveStates> states_used(std::size_t slot) const = 0;
  /// Takes in new live states now, so that the next window has less to wait for.
  virtual void catch_up() {}

  /// Memory for edits: a copy of `content`, or else zeros. Let go of it once the last window that
  /// uses it has been submitted.
  virtual std::shared_ptr<std::byte> allocate(std::size_t bytes, const void* content) = 0;

  /// Only then can a copy have a destination: pinned memory, or the GPU's own.
  virtual bool is_on_gpu() const { return false; }
  /// Keeps whole pages pinned for as long as the result lives. Null if it does not.
  virtual std::shared_ptr<void> pin(std::span<std::byte> /*pages*/) { return nullptr; }

  /// How much faster the device's clock runs than the host's, if there is a device.
  virtual std::optional<double> clock_drift_ppm() const { return std::nullopt; }
};

}  // namespace hilsense
