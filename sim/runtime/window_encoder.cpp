#include "sim/runtime/window_encoder.h"

#include <algorithm>

namespace hilsense {

Batch WindowEncoder::encode(const Window& window, const std::byte* frames) const {
  Batch batch;
  for (const Job& job : window.jobs) {
    const SensorPlan& sensor = *sensors[job.program];
    FrameHeader header{.run_id = run_id,
                       .block = sensor.program.block,
                       .count = sensor.program.count,
                       .first_instance = sensor.program.first_instance};
    for (std::uint32_t i = 0; i < job.frames; ++i) {
      const std::int64_t index = job.first_frame + i;
      header.sample_index = index * header.block;
      header.time_ns = sensor.schedule.time_ns(index);
      header.stamp_ns = sensor.stamps.stamp_ns(header.time_ns);
      const std::byte* frame = frames + job.frame(i, sensor.program).output_offset;
      zmq::message_t message =
          pool.make(sensor.encoder.message_bytes(frame), sensor.encoder.message_bytes());
      sensor.encoder.encode(header, frame, message.data<std::byte>());
      batch.bytes += sensor.encoder.message_bytes() + message_overhead_bytes;
      batch.frames.push_back({job.program, sensor.schedule.due_ns(index), std::move(message)});
    }
  }
  // Of frames that are due together the small ones go first, since they delay the others least.
  std::ranges::stable_sort(batch.frames, {}, [](const Frame& frame) {
    return std::pair(frame.due_ns, frame.message.size());
  });
  return batch;
}

}  // namespace hilsense
