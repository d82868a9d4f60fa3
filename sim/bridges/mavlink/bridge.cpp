#include "sim/bridges/mavlink/bridge.h"

#include <fmt/core.h>

#include "kernels/host/spin.h"
#include "sim/base/os/tuning.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/mavlink/advisor.h"
#include "sim/bridges/mavlink/follow.h"
#include "sim/bridges/mavlink/handshake.h"
#include "sim/bridges/mavlink/relay.h"

namespace hilsense::bridges {
namespace mavlink {
namespace {

class Bridge {
 public:
  Bridge(const Session& session, const Vehicle& vehicle, std::unique_ptr<Port> port,
         const MavlinkSettings& settings)
      : session_(session),
        is_stepping_(settings.stepping.has_value()),
        outputs_(settings.actuator_endpoint, session, vehicle),
        translator_(vehicle, settings.reach, port->kind() == Port::Kind::terminal),
        advisor_(session, vehicle),
        line_(std::move(port), {.baud = settings.baud, .is_lossless = session.is_lossless()},
              session.stop, session.tell) {
    if (settings.relay) relay_.emplace(*settings.relay, line_, session);
    translator_.send_to([this](Bytes frame) { line_.send(std::move(frame)); });
    line_.open(listener_.callbacks(
        {.on_departure = [this] { part(); }, .on_tick = [this] { outputs_.topic().serve(); }}));
    session.tell("sending " + joined(names_of(vehicle.sensors()), ", "));
    session.announce(line_);
    session.announce("actuators", outputs_.topic().endpoint());
    if (relay_) session.announce("relay", relay_->line().port().address());
  }

  void run(const std::optional<Stepping>& stepping) {
    if (!session_.await_peer(line_)) return line_.finish();
    stepping ? step(*stepping) : follow_run();
  }

 private:
  // The line's callbacks

  void hear(const Message& message) {
    translator_.note_peer(true);
    if (const std::optional<Controls> controls = read_controls(message)) {
      silence_ns_ = 0;
      answered_ns_ = translator_.clock_ns();
      return is_stepping_ ? answers_.add({*controls}) : outputs_.pass_on(*controls, answered_ns_);
    }
    if (const auto interval_ns = read_state_interval_ns(message)) {
      translator_.set_state_interval(*interval_ns);
      if (!translator_.vehicle().truth && !std::exchange(has_missed_truth_, true))
        session_.tell("the autopilot asks for the true state; give its platform a 'truth_rate'");
    }
    if (relay_) relay_->to_station(message);
  }

  /// Its outputs end with it.
  void part() {
    translator_.note_peer(false);
    if (!translator_.has_sent_last_tick(session_.description)) has_left_ = true;
    if (is_stepping_) return answers_.add({{}, true});
    if (translator_.vehicle().controls) outputs_.pass_on({}, translator_.clock_ns());
  }

  // On the bridge's thread

  /// Controls in, the step, sensors out, and the wait. Time stands still without an autopilot.
  void step(const Stepping& stepping) {
    const Source& imu = translator_.vehicle().imu();
    Stepper stepper(session_, stepping, imu, outputs_,
                    [this](const Delivery& frame, const Subscription& subscription) {
                      translator_.add(frame, subscription);
                      advisor_.look_at(frame);
                    });
    const std::int64_t spin_ns = spin_for(session_.connection.spin_ns, 1);
    Handshake handshake(
        {imu.period_ns() * imu.info.block(), stepping.timeout_ns, session_.is_strict},
        [&](std::int64_t patience_ns) {
          poll_for_answer(std::min(patience_ns, spin_ns));
          return answers_.take(patience_ns, [&] { return stepper.has_ended(); });
        });
    const v1::Describe& run = stepper.subscription().description();
    stepper.run([&] {
      handshake.catch_up();
      if (!line_.has_peer() && !(session_.is_strict && handshake.has_ticked())) {
        stepper.idle();
        return true;
      }
      // Until it answers, more than real time would flood an autopilot that is still starting.
      const bool goes_on =
          stepper.step(handshake.controls(), !handshake.take_news(), handshake.is_locked());
      translator_.keep_time_until(stepper.time_ns(), run);
      if (goes_on) {
        handshake.await({translator_.clock_ns(), translator_.is_failing_over(),
                         translator_.has_imu(), translator_.has_sent_last_tick(run)});
      }
      return goes_on;
    });
    translator_.flush();
    if (handshake.usual_gap() > 1)
      session_.tell(fmt::format("the autopilot answered once in {} steps", handshake.usual_gap()));
    session_.tell_count(handshake.early(), "steps came before the autopilot's handshake");
    session_.tell_count(handshake.held(), "steps went on without the autopilot's answer");
    stepper.tell_counts();
    finish(stepper.subscription());
  }

  void poll_for_answer(std::int64_t spin_ns) {
    for (const std::int64_t until_ns = host_now_ns() + spin_ns;
         host_now_ns() < until_ns && answers_.is_empty(); line_.listen())
      spin_once(spin_ns);
  }

  void follow_run() {
    Subscription subscription = session_.subscribe(translator_.vehicle().topics());
    std::int64_t last_ns = 0;
    follow(session_, subscription, translator_, [&](const Delivery& frame) {
      advisor_.look_at(frame);
      const std::int64_t now_ns = translator_.clock_ns();
      if (translator_.has_imu()) silence_ns_ += now_ns - last_ns;
      last_ns = now_ns;
      if (session_.is_strict) require_presence();
    });
    finish(subscription);
  }

  void require_presence() const {
    if (has_left_) {
      throw std::runtime_error(
          fmt::format("the autopilot left at {:.9g} s", seconds(translator_.clock_ns())));
    }
    const double speed = session_.description.speed();
    const double longest_s = std::max(speed, 1.0) + (translator_.is_failing_over() ? 1 : 0);
    if (speed > 0 && answered_ns_ >= 0 && seconds(silence_ns_) > longest_s) {
      throw std::runtime_error(
          fmt::format("the autopilot has not answered since {:.9g} s", seconds(answered_ns_)));
    }
  }

  void finish(const Subscription& subscription) {
    session_.finish(line_, "messages");
    if (relay_) relay_->finish();
    session_.tell_count(translator_.empty_ticks(), "HIL_SENSOR messages had no IMU sample");
    session_.tell_count(translator_.restamped(),
                        "IMU samples came behind the clock, and got its time");
    session_.tell_count(listener_.skipped(), "bytes from the peer were not MAVLink");
    session_.tell_loss(outputs_.lost(), "of the autopilot's outputs did not reach the run");
    if (answered_ns_ < 0) session_.require_an_answer(subscription);
    session_.finish(subscription);
  }

  const Session& session_;
  const bool is_stepping_;
  Outputs outputs_;
  Translator translator_;
  Advisor advisor_;
  Answers answers_;
  std::atomic<std::int64_t> answered_ns_ = -1;
  std::atomic<std::int64_t> silence_ns_ = 0;  // since then, while it had an IMU
  std::atomic<bool> has_left_ = false;
  bool has_missed_truth_ = false;
  Listener listener_{[this](const Message& message) { hear(message); }};
  Line line_;
  std::optional<Relay> relay_;
};

}  // namespace
}  // namespace mavlink

void bridge_mavlink(const Session& session, const Vehicle& vehicle, std::unique_ptr<Port> port,
                    const MavlinkSettings& settings) {
  mavlink::Bridge(session, vehicle, std::move(port), settings).run(settings.stepping);
}

}  // namespace hilsense::bridges
