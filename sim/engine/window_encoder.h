#pragma once

#include <map>
#include <memory>
#include <vector>

#include "sim/engine/faults/fault_stage.h"
#include "sim/engine/inputs/inputs.h"
#include "sim/engine/message_maker.h"
#include "sim/engine/windows.h"

namespace hilsense {

/// Turns windows into messages that lack only their release stamps. Each window goes through
/// `draft` before it is computed and through `finish` after, in the same order.
class WindowEncoder {
 public:
  struct Draft {
    struct Item {
      std::uint32_t sensor;
      std::uint64_t offset;  // in the window
      FaultDecision decision;
      bool is_in_sectors;
      MessageMaker::Route route{};
      bool is_dropped_stale = false;
    };
    std::vector<Item> items;
    std::vector<Edit> edits;
    std::vector<Copy> copies;
    std::vector<Job> sectors;
  };

  /// A frame that is held back for long would keep the memory of all its batch.
  struct Batches {
    Batch delayed;
    Batch prompt;
  };

  /// `topics` holds each sensor's place among its endpoint's rules.
  WindowEncoder(const Plan& plan, const SensorGroup& sensors, std::vector<std::uint32_t> topics,
                shared::Fanout& fanout, Inputs& inputs, std::uint64_t run_id);

  /// Sets memory aside for the frames that fall due within `span_ns`, up to about `most_bytes`.
  void reserve(Executor& executor, std::int64_t span_ns, std::size_t most_bytes);
  /// Those that its sensors depend on.
  const std::vector<LiveInput*>& live_inputs() const { return live_; }
  /// No window may reach this time yet.
  std::int64_t limit_ns() const { return settled_ns(from_plants_); }
  Workload with_states(Workload workload) const;
  Draft draft(const Window& window, Executor& executor);
  /// Throws if a state was stale with `on_stale: abort`.
  Batches finish(Draft draft, const std::byte* frames, std::span<const LiveStates> used);
  /// Stands for frames that were never computed, so that they are counted.
  Frame skipped(std::uint32_t sensor, std::int64_t due_ns, std::int64_t frames) const;

 private:
  /// A live input that a sensor's values depend on.
  struct Source {
    std::size_t input;
    bool is_own;              // and not a body that the sensor may see
    LiveInput::Ages swept{};  // over the frame's sectors so far
  };

  struct Topic {
    FaultStage stage;
    MessageMaker maker;
    std::uint32_t place;
    std::vector<Source> sources{};
  };

  void note_sector(const Job& job, std::span<const LiveStates> used);
  void note_age(Draft::Item& item, std::span<const LiveStates> used) const;

  Inputs& inputs_;
  FaultBoard::Inbox& inbox_;
  std::multimap<std::string_view, std::size_t> topics_by_source_;
  std::uint64_t run_id_;
  std::vector<LiveInput*> live_;
  std::vector<LiveInput*> from_plants_;
  std::vector<Topic> topics_;
};

}  // namespace hilsense
