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
      MessageMaker::Route route{};
    };
    std::vector<Item> items;
    std::vector<Edit> edits;
    std::vector<Copy> copies;
    std::vector<LiveInput::Entries> states_in_transit;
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
  /// Gives the executor the live states that have arrived.
  void catch_up(Executor& executor);
  /// Throws if a state is stale on a platform with `on_stale: abort`.
  Draft draft(const Window& window, Executor& executor);
  Batches finish(Draft draft, std::byte* frames);
  /// Stands for frames that were never computed, so that they are counted.
  Frame skipped(std::uint32_t sensor, std::int64_t due_ns, std::int64_t frames) const;

 private:
  struct Topic {
    FaultStage stage;
    MessageMaker maker;
    std::uint32_t place;
    const LiveInput::Follower* platform = nullptr;
  };

  static void note_age(const Topic& topic, std::int64_t frame, FrameHeader& header);
  static Frame::Fate fate_of(const Topic& topic, const FaultDecision& decision);

  FaultBoard& faults_;
  FaultBoard::Inbox& inbox_;
  std::multimap<std::string_view, std::size_t> topics_by_source_;
  std::uint64_t run_id_;
  std::deque<LiveInput::Follower> followers_;
  std::vector<Topic> topics_;
};

}  // namespace hilsense
