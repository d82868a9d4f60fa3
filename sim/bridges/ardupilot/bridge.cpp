#include "sim/bridges/ardupilot/bridge.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/ardupilot/servo_socket.h"
#include "sim/bridges/ardupilot/state_writer.h"

namespace hilsense::bridges {
namespace ardupilot {
namespace {

void warn_of_idle_faults(const Session& session, const Vehicle& vehicle) {
  const std::vector<Source> sent = vehicle.sensors();
  std::set<std::string> unsent;
  for (const v1::TopicInfo& info : session.description.topics()) {
    const std::string name = Source{info}.sensor_name();
    if (info.platform() == vehicle.imu().info.platform() &&
        std::ranges::count(session.description.faults(), name, &v1::FaultInfo::sensor) > 0 &&
        std::ranges::count(sent, name, &Source::sensor_name) == 0)
      unsent.insert(name);
  }
  if (unsent.empty()) return;
  session.tell(fmt::format(
      "warning: the faults of {} cannot reach ArduPilot, which makes its other sensors from the "
      "true state; use its SIM_ parameters",
      joined(std::vector(unsent.begin(), unsent.end()), ", ")));
}

class Bridge {
 public:
  Bridge(const Session& session, const Vehicle& vehicle, Port& port, const std::string& endpoint)
      : session_(session),
        vehicle_(vehicle),
        socket_(port, session),
        outputs_(endpoint, session, vehicle),
        state_(vehicle) {
    warn_of_idle_faults(session, vehicle);
    session.tell("sending " + joined(names_of(vehicle.topics()), ", "));
    session.give(port.address());
    session.announce("actuators", outputs_.topic().endpoint());
  }

  void run(const std::optional<Stepping>& stepping) {
    if (session_.await_peer([this] { return socket_.has_packet(); }))
      stepping ? step(*stepping) : follow_run();
  }

 private:
  /// One step for each packet, so time stands still without one.
  void step(const Stepping& stepping) {
    Stepper stepper(session_, stepping, vehicle_.imu(), outputs_,
                    [this](const Delivery& frame, const Subscription&) { state_.add(frame); });
    stepper.run([&] {
      const std::optional<Controls> controls = socket_.receive(20 * millisecond);
      if (!controls) {
        check_silence(stepping.timeout_ns, stepper.sample_ns());
        return !stepper.has_ended();
      }
      const bool goes_on = stepper.step(*controls, false, true);
      if (goes_on) reply(stepper.sample_ns());
      return goes_on;
    });
    stepper.tell_counts();
    finish(stepper.subscription());
  }

  /// Each packet is answered with the IMU's next sample, or in a dropout with the next truth.
  void follow_run() {
    constexpr std::int64_t restart_ns = 10 * second;
    const std::int64_t period_ns = vehicle_.imu().period_ns() * vehicle_.imu().info.block();
    Subscription subscription = session_.subscribe(vehicle_.topics());
    bool is_asked = false;
    std::int64_t time_ns = -1;
    std::uint64_t skipped = 0;
    while (!subscription.is_over()) {
      const std::optional<Delivery> frame = subscription.receive();
      if (frame && frame->topic_index >= 0) state_.add(*frame);
      if (const std::optional<Controls> controls = socket_.receive(0)) {
        outputs_.pass_on(*controls, std::max<std::int64_t>(time_ns, 0));
        is_asked = true;
      }
      if (!frame || frame->topic_index < 0) continue;
      const std::int64_t overdue_ns =
          frame->header.time_ns - 2 * period_ns - vehicle_.imu().info.latency_ns();
      const std::int64_t now_ns = std::max(state_.imu_ns(), overdue_ns);
      if (now_ns <= time_ns) continue;
      time_ns = now_ns;
      if (std::exchange(is_asked, false)) {
        reply(time_ns);
      } else if (socket_.has_been_heard()) {
        ++skipped;
        check_silence(restart_ns, time_ns);
      }
    }
    session_.tell_count(skipped, "samples came while ArduPilot was not asking for one");
    finish(subscription);
  }

  void reply(std::int64_t time_ns) {
    socket_.reply(state_.state_at(time_ns));
    replied_ns_ = host_now_ns();
  }

  void check_silence(std::int64_t limit_ns, std::int64_t time_ns) const {
    if (!session_.is_strict || host_now_ns() - replied_ns_ < limit_ns) return;
    throw std::runtime_error(fmt::format("the autopilot did not answer at {:.9g} s within {}",
                                         seconds(time_ns), format_duration(limit_ns)));
  }

  void finish(const Subscription& subscription) const {
    socket_.tell_counts();
    session_.tell_count(state_.repeated(), "states repeated an earlier reading of the IMU");
    session_.tell_loss(outputs_.lost(), "of the autopilot's outputs did not reach the run");
    if (!socket_.has_been_heard()) session_.require_an_answer(subscription);
    session_.finish(subscription);
  }

  const Session& session_;
  const Vehicle& vehicle_;
  ServoSocket socket_;
  Outputs outputs_;
  StateWriter state_;
  std::int64_t replied_ns_ = never;
  /// Subscribers of the outputs come and go while this thread waits for the run.
  std::jthread serving_{[this](const std::stop_token& stop) {
    for (; !stop.stop_requested(); sleep_for(10 * millisecond)) outputs_.topic().serve();
  }};
};

}  // namespace
}  // namespace ardupilot

void check_ardupilot(const Vehicle& vehicle) {
  const std::string& platform = vehicle.imu().info.platform();
  if (!vehicle.truth && !platform.empty()) {
    throw InputError(fmt::format("ArduPilot takes the true state of {}; give it a 'truth_rate'",
                                 in_quotes(platform)));
  }
  if (vehicle.range_finders.size() > ardupilot::StateWriter::most_range_finders)
    throw InputError("--range must choose six range finders at most");
}

void bridge_ardupilot(const Session& session, const Vehicle& vehicle, std::unique_ptr<Port> port,
                      const AutopilotSettings& settings) {
  if (session.description.speed() == 0 && !session.description.is_lockstep())
    throw InputError("a run at --speed max would not wait for ArduPilot; use --lockstep");
  ardupilot::Bridge(session, vehicle, *port, settings.actuator_endpoint).run(settings.stepping);
}

}  // namespace hilsense::bridges
