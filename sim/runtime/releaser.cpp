#include "sim/runtime/releaser.h"

#include <fmt/core.h>

#include "kernels/host_clock.h"
#include "sim/text/format.h"

namespace hilsense {

Releaser::Releaser(const SensorGroup& sensors, const Timeline& timeline, FrameQueue& queue,
                   Outlet& outlet)
    : sensors_(sensors),
      timeline_(timeline),
      queue_(queue),
      outlet_(outlet),
      tallies_(sensors.size()) {
  for (const SensorPlan* sensor : sensors)
    lateness_limits_ns_.push_back(sensor->lateness_limit_ns(timeline.speed));
}

std::int64_t Releaser::poll(std::int64_t now_ns) {
  if (next_ == batch_.frames.size()) {
    batch_ = queue_.pop();
    next_ = 0;
    // Freeing the last batch took time, and a stamp must not claim otherwise.
    return batch_.frames.empty() ? never : now_ns;
  }
  Frame& frame = batch_.frames[next_];
  const std::int64_t due_ns = timeline_.is_paced() ? timeline_.host_ns(frame.due_ns) : now_ns;
  if (now_ns < due_ns) return due_ns;
  if (release(frame, due_ns, now_ns)) ++next_;
  return now_ns;
}

bool Releaser::release(Frame& frame, std::int64_t due_ns, std::int64_t now_ns) {
  const SensorPlan& sensor = *sensors_[frame.sensor];
  Tally& tally = tallies_[frame.sensor];
  const std::int64_t limit_ns = lateness_limits_ns_[frame.sensor];
  const bool is_late = now_ns - due_ns > limit_ns;
  if (is_late && sensor.overrun != Overrun::late) {
    ++tally.dropped;
    if (sensor.overrun == Overrun::drop) return true;
    throw std::runtime_error(
        fmt::format("{}: a frame was {} late, over its limit of {}, and 'overrun' is abort",
                    sensor.name, format_duration(now_ns - due_ns), format_duration(limit_ns)));
  }
  stamp_release(frame.message.data<std::byte>(), tally.sent, due_ns, now_ns);
  if (!outlet_.send(sensor.topic, frame.message)) return false;
  ++tally.sent;
  if (is_late) ++tally.late;
  return true;
}

}  // namespace hilsense
