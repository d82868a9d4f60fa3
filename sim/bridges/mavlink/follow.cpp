#include "sim/bridges/mavlink/follow.h"

#include "kernels/host_clock.h"

namespace hilsense::bridges::mavlink {
namespace {

/// The simulated time, for when no frame tells it.
class RunClock {
 public:
  explicit RunClock(const Session& /*session*/) {}

  void note(const Delivery& frame) {
    time_ns_ = frame.header.time_ns;
    received_ns_ = frame.received_ns;
  }

  std::optional<std::int64_t> now_ns(const v1::Describe& run) {
    if (run.speed() == 0 || !run.has_time_zero_ns()) return std::nullopt;
    if (received_ns_ == 0) received_ns_ = host_now_ns();
    return time_ns_ + std::llround(static_cast<double>(host_now_ns() - received_ns_) * run.speed());
  }

 private:
  std::int64_t time_ns_ = 0;
  std::int64_t received_ns_ = 0;
};

}  // namespace

void follow(const Session& session, Feed& feed, Translator& translator) {
  constexpr std::int64_t margin_ns = 50 * millisecond;  // for frames that are on their way
  const std::string& imu_endpoint = translator.vehicle().imu.info.endpoint();
  RunClock clock(session);
  std::int64_t heard_ns = host_now_ns();
  while (!feed.is_over()) {
    const std::optional<Delivery> delivery = feed.receive();
    const v1::Describe& run = feed.description();
    if (delivery && delivery->topic_index >= 0) {
      translator.add(*delivery, feed);
      translator.flush();
      // An endpoint sends its frames in the order of their deadlines.
      if (run.topics(delivery->topic_index).endpoint() != imu_endpoint) continue;
      translator.keep_time_until(delivery->header.time_ns);
      clock.note(*delivery);
      heard_ns = delivery->received_ns;
    } else if (!delivery && host_now_ns() - heard_ns > margin_ns && !feed.is_over()) {
      if (const std::optional<std::int64_t> now_ns = clock.now_ns(run)) {
        translator.keep_time_until(
            std::min(*now_ns - std::llround(margin_ns * run.speed()),
                     run.has_duration_ns() ? static_cast<long long>(run.duration_ns()) : never));
      }
    }
  }
}

}  // namespace hilsense::bridges::mavlink
