#include "sim/bridges/mavlink/bridge.h"

#include "sim/base/text/strings.h"
#include "sim/bridges/mavlink/follow.h"

namespace hilsense::bridges {
namespace {

std::vector<Source> every_topic(const Session& session) {
  std::vector<Source> sources;
  for (const v1::TopicInfo& info : session.description.topics()) sources.push_back({info});
  return sources;
}

}  // namespace

void bridge_mavlink(const Session& session, const mavlink::Vehicle& vehicle,
                    std::unique_ptr<Port> port, const MavlinkSettings& settings) {
  mavlink::ActuatorPublisher actuators(settings.actuator_endpoint, session, vehicle.imu);
  mavlink::Parser parser;
  mavlink::Autopilot autopilot;
  mavlink::Translator translator(vehicle);
  const auto take = [&](const mavlink::Message& message) {
    const std::optional<mavlink::Controls> controls = mavlink::read_controls(message);
    if (!controls) return;
    autopilot.hear(*controls);
    if (!settings.stepping) actuators.publish(*controls, translator.clock_ns());
  };
  const auto forget = [&] {
    parser.reset();
    autopilot.depart();
  };
  Line line(std::move(port), {.baud = settings.baud, .is_lossless = session.is_lossless()},
            session.stop, session.tell);
  translator.send_to([&](Bytes frame) { line.send(std::move(frame)); });
  line.open(
      {[&](ByteSpan bytes) { parser.feed(bytes, take); }, forget, [&] { actuators.serve(); }});
  session.tell("sending " + joined(names_of(vehicle.all()), ", "));
  session.announce(line, actuators.endpoint());
  if (!session.await_peer(line)) return line.finish();

  Subscription subscription =
      session.subscribe(settings.stepping ? every_topic(session) : vehicle.all());
  if (settings.stepping) {
    mavlink::Lockstep lockstep(session, *settings.stepping, subscription, translator, autopilot,
                               actuators);
    lockstep.run(line);
    lockstep.tell_counts();
  } else {
    mavlink::follow(session, subscription, translator);
  }

  session.finish(line, "messages");
  session.tell_count(translator.empty_ticks(), "HIL_SENSOR messages had no IMU sample");
  session.tell_count(translator.restamped(), "IMU samples came behind the clock, and got its time");
  session.tell_count(parser.skipped(), "bytes from the peer were not MAVLink");
  session.finish(subscription);
}

}  // namespace hilsense::bridges
