#pragma once

#include <vector>

#include "kernels/executor.h"
#include "sim/plan/plan.h"
#include "sim/publish/frame_queue.h"
#include "sim/transport/shared/fanout.h"

namespace hilsense {

/// Makes one topic's messages, in the forms that its readers want, with as few copies as it can.
class MessageMaker {
 public:
  /// The way that one frame takes out of the executor.
  struct Route {
    shared::ChunkRef host{};  // each is set if the GPU writes straight into it
    shared::ChunkRef device{};
    std::byte* first_array = nullptr;  // in the host's
    bool is_through_slot = true;
  };

  MessageMaker(const SensorPlan& sensor, std::uint32_t topic, shared::Fanout& fanout)
      : sensor_(sensor), topic_(topic), fanout_(fanout) {}

  /// Sets memory aside for that many frames.
  void reserve(Executor& executor, std::size_t frames, bool is_one_of_few);
  /// Before the frame is computed, it adds the copies that it will need. A frame that is sent
  /// twice cannot pass the slot by.
  Route route(const FrameHeader& header, bool is_sent_twice, std::uint64_t frame_offset,
              std::vector<Copy>& copies) const;
  /// `frame` is in the slot. Any memory that is no chunk comes from the batch.
  Message make(Route route, const FrameHeader& header, const std::byte* frame, Batch& batch) const;

 private:
  Message::Buffer outline(const FrameHeader& header, const std::byte* frame, Batch& batch) const;

  const SensorPlan& sensor_;
  std::uint32_t topic_;
  shared::Fanout& fanout_;
  Executor* gpu_ = nullptr;  // if it can write this topic's arrays into their places
  bool is_worth_a_copy_ = false;
};

}  // namespace hilsense
