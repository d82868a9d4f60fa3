// Lockstep between the built-in multirotor and an autopilot that answers at once.
#include <thread>

#include "bench/cases.h"
#include "bench/peer.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/text/files.h"
#include "sim/bridges/mavlink/framing.h"

namespace hilsense::bench {
namespace {

bridges::Bytes hover_controls(bridges::mavlink::Framer& framer, std::uint64_t time_us) {
  constexpr float hover = 0.6936F;
  bridges::Bytes payload;
  bridges::put<std::uint64_t>(payload, time_us, /* lockstep */ 1);
  bridges::put<float>(payload, hover, hover, hover, hover);
  payload.resize(80);
  payload.push_back(/* armed */ 128);
  return framer.frame(bridges::mavlink::hil_actuator_controls, payload);
}

/// How often a second `exchange` succeeds, after a few rounds to warm up.
template <class Exchange>
double rounds_per_s(std::int64_t duration_ns, Exchange exchange) {
  constexpr std::int64_t warm_up = 100;
  std::int64_t rounds = 0;
  std::int64_t began_ns = host_now_ns();
  while (!stop_signal() &&
         host_now_ns() - began_ns < (rounds < warm_up ? 30 * second : duration_ns)) {
    if (exchange() && ++rounds == warm_up) began_ns = host_now_ns();
  }
  return static_cast<double>(std::max<std::int64_t>(rounds - warm_up, 0)) / seconds(duration_ns);
}

double steps_per_s(bool polls, std::int64_t duration_ns) {
  namespace protocol = bridges::mavlink;
  const std::string address = "tcp://" + Peer(false).bind_any_port();
  write_file(
      scratch() / "quadrotor.yaml",
      fmt::format("{}bridges: {{px4: {{protocol: mavlink, to: '{}', speed: max, strict: true}}}}",
                  embedded("quadrotor"), address));
  Peer peer(false);  // it outlives the run, which would take its leaving amiss
  const Child run({"run", scratch() / "quadrotor.yaml", "--lockstep", "--print-endpoint",
                   "--publish=tcp://127.0.0.1:*"});
  if (!run.read_line()) throw std::runtime_error("the benchmark's run did not start");
  peer.connect_to(address);
  protocol::Parser parser;
  protocol::Framer framer;
  return rounds_per_s(duration_ns, [&] {
    bool has_answered = false;
    parser.feed(peer.receive(polls), [&](const protocol::Message& message) {
      if (message.id != protocol::hil_sensor.id) return;
      peer.send(hover_controls(framer, bridges::get<std::uint64_t>(message.payload, 0)));
      has_answered = true;
    });
    return has_answered;
  });
}

double bare_round_trips_per_s(std::int64_t duration_ns) {
  bridges::mavlink::Framer framer;
  const bridges::Bytes message = hover_controls(framer, 1);
  Peer near(false);
  Peer far(false);
  const std::string address = far.bind_any_port();
  far.listen_for_one();
  near.connect_to(address);
  far.accept_one();
  const std::jthread echo([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) far.send(far.receive(false));
  });
  return rounds_per_s(duration_ns, [&] {
    near.send(message);
    return !near.receive(false).empty();
  });
}

void autopilot_lockstep(Scorecard& card, const Settings& settings) {
  constexpr double target = 10'000;
  const double steps = steps_per_s(false, settings.duration_ns);
  card.require("with a peer that sleeps in recv", amount(steps, "steps/s"), ">= 10000",
               steps >= target);
  card.note("with a peer that polls", amount(steps_per_s(true, settings.duration_ns), "steps/s"));
  card.note("bare TCP, both ends sleeping",
            amount(bare_round_trips_per_s(settings.duration_ns / 4), "steps/s"));
}

}  // namespace

std::vector<Case> autopilot_cases() {
  return {{"autopilot",
           "Strict lockstep over MAVLink with the built-in quadrotor, in steps of 4 ms", false,
           autopilot_lockstep}};
}

}  // namespace hilsense::bench
