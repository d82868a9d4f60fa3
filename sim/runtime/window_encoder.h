#pragma once

#include "sim/runtime/frame_queue.h"
#include "sim/runtime/windows.h"
#include "sim/transport/message_pool.h"

namespace hilsense {

/// Turns a finished window into messages that lack only their release stamps.
struct WindowEncoder {
  const SensorGroup& sensors;
  std::uint64_t run_id;
  MessagePool& pool;

  Batch encode(const Window& window, const std::byte* frames) const;
};

}  // namespace hilsense
