#include "sim/bridges/mavlink/follow.h"

#include "kernels/host/host_clock.h"
#include "sim/client/control_client.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bridges::mavlink {
namespace {

/// The simulated time, for when no frame tells it. An unpaced run has no one time until it rests,
/// since its ranks go at their own speeds, so there the IMU's endpoint has to tell its own.
class RunClock {
 public:
  RunClock(const Session& session, std::string imu_endpoint)
      : session_(session),
        imu_endpoint_(std::move(imu_endpoint)),
        is_description_fresh_(session.is_before_time_zero) {
    if (!session.description.control_endpoint().empty()) control_.emplace(session.control());
  }

  void note(const Delivery& message) {
    if (message.topic == topics::describe && !is_description_fresh_) return;
    time_ns_ = message.header.time_ns;
    received_ns_ = message.received_ns;
    if (v1::Stats stats; message.topic == topics::stats && message.parse_into(stats) &&
                         stats.endpoint() == imu_endpoint_)
      sent_before_ns_ = std::min(stats.sent_before_ns(), time_ns_);
  }

  /// A run that takes requests may be paused, so it has to be asked. Any other keeps its pace.
  std::int64_t now_ns(const v1::Describe& run, const std::function<bool()>& gives_up) {
    const bool is_paced = run.speed() > 0;
    if (run.control_endpoint().empty()) {
      if (!is_paced) return sent_before_ns_;
      if (!run.has_time_zero_ns() || received_ns_ == 0) return 0;
      return time_ns_ +
             std::llround(static_cast<double>(host_now_ns() - received_ns_) * run.speed());
    }
    v1::Request request;
    request.mutable_status();
    try {
      if (!control_) return 0;
      const v1::Reply status = control_->call(request, gives_up);
      return is_paced || status.phase() == v1::Reply::PAUSED ? status.time_ns() : sent_before_ns_;
    } catch (const std::runtime_error& silence) {
      control_.reset();
      // If the run is gone, the subscription will say so.
      if (!gives_up())
        session_.tell("warning: HIL_SENSOR will pause whenever frames do, because " +
                      session_.explain_control(silence));
    }
    return 0;
  }

 private:
  const Session& session_;
  std::string imu_endpoint_;
  bool is_description_fresh_;  // one that is sent to a latecomer has an old time
  std::optional<ControlClient> control_;
  std::int64_t time_ns_ = 0;
  std::int64_t received_ns_ = 0;
  std::int64_t sent_before_ns_ = 0;
};

}  // namespace

void follow(const Session& session, Subscription& subscription, Translator& translator,
            const std::function<void(const Delivery&)>& watch) {
  const std::string& imu_endpoint = translator.vehicle().imu().info.endpoint();
  RunClock clock(session, imu_endpoint);
  if (session.is_before_time_zero) translator.begin_at_time_zero();
  const v1::Describe& run = subscription.description();
  const auto take = [&](const Delivery& delivery) {
    clock.note(delivery);
    if (delivery.topic_index < 0) return;
    const v1::TopicInfo& info = run.topics(delivery.topic_index);
    // Ahead of the frame, so that a pause before it changes nothing.
    if (subscription.is_in_order())
      translator.keep_time_until(schedule_of(info).due_ns(delivery.header), run);
    translator.add(delivery, subscription);
    translator.flush_if_complete();
    // An endpoint sends its frames in the order of their deadlines.
    if (info.endpoint() == imu_endpoint) translator.keep_time_until(delivery.header.time_ns, run);
    watch(delivery);
  };
  for (std::int64_t suspected_ns = 0; !subscription.is_over();) {
    if (const std::optional<Delivery> delivery = subscription.receive()) {
      take(*delivery);
    } else if (!subscription.is_over()) {
      // A frame that was on its way during the last silence would have ended this one.
      translator.keep_time_until(std::min(suspected_ns, subscription.complete_before_ns()), run);
      suspected_ns = clock.now_ns(run, [&] { return subscription.drain(take); });
    }
  }
  translator.flush();
  const std::optional<v1::End>& end = subscription.end();
  if (end && end->reason() == v1::End::COMPLETED && run.has_duration_ns()) {
    const FrameSchedule imu = translator.vehicle().imu().schedule();
    translator.keep_time_until(imu.due_ns(imu.frames_begun_before(run.duration_ns())), run);
  }
}

}  // namespace hilsense::bridges::mavlink
