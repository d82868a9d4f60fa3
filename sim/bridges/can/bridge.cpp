#include "sim/bridges/can/bridge.h"

#include <set>

#include "sim/base/os/clock_id.h"
#include "sim/base/os/tuning.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/can/transmitter.h"
#include "sim/wire/timeline.h"

namespace hilsense::bridges {
namespace can {
namespace {

/// In real time, the bus runs this far behind, so that a cycle has the samples of its own instant.
constexpr std::int64_t settling_ns = 500 * microsecond;

/// Keeps the transmitter in step with the run: by the host's clock if it is paced, and otherwise
/// by its frames and its steps.
class BusDriver {
 public:
  BusDriver(const Session& session, const Bus& bus, Link& link)
      : session_(session),
        bus_(bus),
        link_(link),
        values_(bus, session.description),
        subscription_(session.subscribe(values_.sources(),
                                        {.journal = session.follow_faults(bus.sent_names()),
                                         .on_part = [this](const v1::Journal& part) { note(part); },
                                         .awaits_faults = true})) {
    faults_.assign(session.description.faults().begin(), session.description.faults().end());
    if (session.is_before_time_zero) begin(0);
  }

  void run() {
    set_up_thread("can");
    while (!subscription_.is_over()) {
      subscription_.hear();
      session_.is_lossless() || is_held() ? follow_frames() : keep_pace();
    }
    const std::optional<v1::End>& end = subscription_.end();
    if (end && end->reason() == v1::End::COMPLETED && until_ns_ != never) complete();

    link_.finish();
    const Transmitter::Counts counts =
        transmitter_ ? transmitter_->counts() : Transmitter::Counts{};
    session_.tell_count(late_, "frames left over 5 ms late");
    session_.tell_count(counts.without_values,
                        "cycles sent no frame, since their samples were missing");
    session_.tell_count(counts.injected, "frames were removed by faults");
    session_.tell_count(counts.saturated, "values were beyond their signals' limits");
    session_.tell_loss(idle_faults_.size(),
                       "fault(s) did nothing, since their message has no checksum or no counter");
    session_.tell_loss(counts.overwritten,
                       "frames were dropped, since the bus was busy until their next cycle");
    session_.finish(subscription_);
  }

 private:
  void begin(std::int64_t from_ns) { transmitter_.emplace(bus_, values_, from_ns, until_ns_); }

  void note(const v1::Journal& part) {
    faults_.insert(faults_.end(), part.faults().begin(), part.faults().end());
    pace_changes_ = part.header().pace_changes();
  }

  bool is_held() const { return subscription_.held_ns() != never; }

  void advance(std::int64_t time_ns, const std::optional<Timeline>& timeline = {}) {
    if (!transmitter_) begin(time_ns);
    Transmitter& transmitter = transmitter_.value();
    for (const v1::FaultInfo& fault : std::exchange(faults_, {})) {
      values_.follow(fault);
      if (!transmitter.follow(fault) && fault.message().find('*') == npos)
        idle_faults_.insert(fault.id());
    }
    transmitter.advance(time_ns, [&](const Frame& frame, std::int64_t at_ns) {
      link_.send(frame);
      if (timeline && host_now_ns() - timeline->host_ns(at_ns) > 5 * millisecond) ++late_;
    });
  }

  /// None while the run is paused, and until its new pace is known.
  std::optional<Timeline> timeline() const {
    const v1::Describe& run = subscription_.description();
    if (run.speed() == 0 || run.header().pace_changes() < pace_changes_) return std::nullopt;
    const std::optional<std::int64_t> zero_ns = !is_local_ ? zero_by_arrival_ns_
                                                : run.has_time_zero_ns()
                                                    ? std::optional(run.time_zero_ns())
                                                    : std::nullopt;
    if (!zero_ns) return std::nullopt;
    return Timeline{*zero_ns + settling_ns, run.speed()};
  }

  void take_paced(const Delivery& delivery) {
    if (delivery.topic_index < 0) return;
    values_.take(delivery);
    const Timeline from_zero{0, subscription_.description().speed()};
    zero_by_arrival_ns_ = delivery.received_ns - from_zero.real_span_ns(values_.due_ns(delivery));
  }

  void keep_pace() {
    if (subscription_.drain([this](const Delivery& delivery) { take_paced(delivery); })) return;
    std::int64_t now_ns = host_now_ns();
    std::int64_t next_ns = never;
    if (const std::optional<Timeline> pace = timeline()) {
      const std::int64_t limit_ns = values_.awaited_ns(pace->simulated_ns(now_ns));
      advance(std::min(pace->simulated_ns(now_ns), limit_ns - 1), pace);
      if (const std::int64_t due_ns = transmitter_.value().next_ns(); due_ns < limit_ns)
        next_ns = pace->host_ns(due_ns);
    }
    now_ns = host_now_ns();
    if (next_ns - now_ns > spin_ns_)
      return sleep_until(std::min(next_ns - spin_ns_, now_ns + millisecond));
    spin_until(std::min(next_ns, now_ns + settling_ns / 2));
  }

  void follow_frames() {
    if (is_held()) zero_by_arrival_ns_.reset();
    const std::optional<Delivery> delivery = subscription_.receive(!is_held());
    if (delivery && delivery->topic_index >= 0) {
      subscription_.hear();
      advance(values_.due_ns(*delivery) - 1);
      values_.take(*delivery);
    } else if (!delivery && is_held()) {
      advance(std::min(subscription_.held_ns(), subscription_.complete_before_ns()) - 1);
      sleep_for(100 * microsecond);
    }
  }

  /// The last cycles may come after the last frame.
  void complete() {
    for (std::int64_t next_ns = 0;
         transmitter_ && !session_.stop && (next_ns = transmitter_->next_ns()) != never;) {
      subscription_.hear();
      const std::optional<Timeline> pace = timeline();
      if (pace && host_now_ns() < pace->host_ns(next_ns)) {
        sleep_until(std::min(pace->host_ns(next_ns), host_now_ns() + 20 * millisecond));
      } else {
        advance(next_ns);
      }
    }
  }

  const Session& session_;
  const Bus& bus_;
  Link& link_;
  LatestValues values_;
  Subscription subscription_;
  const std::int64_t until_ns_ =
      session_.description.has_duration_ns() ? session_.description.duration_ns() : never;
  const bool is_local_ = session_.description.clock_id() == clock_id();
  const std::int64_t spin_ns_ = spin_for(session_.connection.spin_ns, 1);
  std::optional<Transmitter> transmitter_;
  std::vector<v1::FaultInfo> faults_;  // that the transmitter has yet to hear of
  std::uint32_t pace_changes_ = 0;     // by the journal, which is ahead of the description
  std::optional<std::int64_t> zero_by_arrival_ns_;
  std::set<std::uint64_t> idle_faults_;
  std::uint64_t late_ = 0;
};

}  // namespace
}  // namespace can

void bridge_can(const Session& session, const can::Bus& bus, can::Link::Kind kind,
                std::unique_ptr<Port> port) {
  can::Link link(kind, std::move(port), bus, session);
  session.tell(bus.summary());
  if (link.begin() && !session.stop) can::BusDriver(session, bus, link).run();
}

}  // namespace hilsense::bridges
