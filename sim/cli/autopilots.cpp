#include "sim/cli/autopilots.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/bridges/ardupilot/bridge.h"
#include "sim/bridges/mavlink/bridge.h"
#include "sim/cli/shared_options.h"
#include "sim/formats/config/quantity.h"

namespace hilsense::cli {
namespace {

using bridges::Port;
using bridges::Session;
using bridges::Vehicle;

constexpr const char* actuator_endpoint = "tcp://127.0.0.1:5560";

/// Sensors that are not named are those on the IMU's platform.
Vehicle find_vehicle(const Arguments& arguments, const v1::Describe& run) {
  constexpr std::size_t most_sensors = 256;
  Vehicle vehicle;
  vehicle.imus = find_sources(run, wanted(arguments, "imu", "imu"));
  const auto is_elsewhere = [&](const bridges::Source& imu) {
    return imu.info.platform() != vehicle.imu().info.platform();
  };
  // Then it throws, and says how to choose.
  if (vehicle.imus.empty() ||
      (!arguments.has("imu") && std::ranges::any_of(vehicle.imus, is_elsewhere)))
    find_source(run, wanted(arguments, "imu", "imu"));
  const auto beside_imu = [&](const std::string& type, const std::string& option) {
    bridges::Wanted others = wanted(arguments, type, option);
    others.platform = vehicle.imu().info.platform();
    return find_sources(run, others);
  };
  vehicle.magnetometers = beside_imu("magnetometer", "magnetometer");
  vehicle.barometers = beside_imu("barometer", "barometer");
  vehicle.pitots = beside_imu("airspeed", "airspeed");
  vehicle.receivers = beside_imu("gnss", "gnss");
  vehicle.range_finders = beside_imu("range", "range");
  vehicle.flow_sensors = beside_imu("optical_flow", "flow");
  if (vehicle.sensors().size() > most_sensors)
    throw InputError(fmt::format("a vehicle may have {} sensors at most", most_sensors));
  vehicle.truth = find_truth(run, vehicle.imu());
  vehicle.controls = find_controls(run, vehicle.imu(), arguments.text("controls"));
  return vehicle;
}

/// Checks them without a run.
bridges::Stepping read_stepping(const Arguments& arguments, bool is_strict) {
  arguments.parsed("publish", parse_endpoint);
  return {
      read_run_options(arguments).speed,
      arguments.duration_ns("step-timeout").value_or(is_strict ? 10 * second : 100 * millisecond)};
}

/// A rate file serves for runs with and without lockstep, and several may run at once.
bridges::AutopilotSettings read_autopilot(const Arguments& arguments, const Session& session,
                                          const Vehicle& vehicle) {
  const bool is_in_file = session.host.is_simulator;
  const bool is_sought = !is_in_file || needs_vehicle_model(session.description, vehicle.imu());
  bridges::AutopilotSettings settings{
      arguments.parsed("publish", parse_endpoint)
          .value_or(is_sought ? actuator_endpoint : "tcp://127.0.0.1:*"),
      {}};
  if (session.description.is_lockstep() && !arguments.has("no-step"))
    settings.stepping = read_stepping(arguments, session.is_strict);
  for (const std::string option : {"speed", "step-timeout"}) {
    if (arguments.has(option) && !settings.stepping && !is_in_file)
      throw InputError("--" + option + " applies only while the bridge steps a lockstep run");
  }
  return settings;
}

bridges::mavlink::ReachOverride read_reach(const Arguments& arguments) {
  constexpr double farthest = bridges::mavlink::ReachOverride::farthest;
  const auto metres = [](const std::string& text) { return parse_quantity(text, "m"); };
  const bridges::mavlink::ReachOverride reach{arguments.parsed("min-range", metres),
                                              arguments.parsed("max-range", metres)};
  const double least = reach.least.value_or(0);
  const double most = reach.most.value_or(farthest);
  if (least >= 0 && least < most && most <= farthest) return reach;
  throw InputError(
      fmt::format("--min-range must be below --max-range, and both from 0 to {} m", farthest));
}

int mavlink_baud(const Arguments& arguments) {
  const Port::Kind kind = bridges::kind_of_port(arguments.text("to").value_or(mavlink_address));
  arguments.parsed("relay", bridges::kind_of_port);
  read_reach(arguments);
  read_stepping(arguments, false);
  return read_baud(arguments, kind, kind == Port::Kind::terminal ? 921600 : 0);
}

std::unique_ptr<Port> open_mavlink(const Arguments& arguments) {
  return bridges::open_port(arguments.text("to").value_or(mavlink_address),
                            mavlink_baud(arguments));
}

BoundBridge bind_mavlink(const Arguments& arguments, Section& /*structured*/,
                         const v1::Describe& run) {
  return {.open = [arguments] { return open_mavlink(arguments); },
          .serve =
              [arguments, baud = mavlink_baud(arguments)](const Session& session,
                                                          std::unique_ptr<Port> port) {
                const Vehicle vehicle = find_vehicle(arguments, session.description);
                bridge_mavlink(session, vehicle, std::move(port),
                               {read_autopilot(arguments, session, vehicle), baud,
                                read_reach(arguments), arguments.text("relay")});
              },
          .controls = find_vehicle(arguments, run).controls};
}

std::string ardupilot_port(const Arguments& arguments) {
  read_stepping(arguments, false);
  std::string address = arguments.text("to").value_or(ardupilot_address);
  if (bridges::kind_of_port(address) == Port::Kind::datagram) return address;
  throw InputError(
      fmt::format("--to: ArduPilot sends to udp://HOST:PORT, as in {}", ardupilot_address));
}

std::unique_ptr<Port> open_ardupilot(const Arguments& arguments) {
  return bridges::open_socket_port(ardupilot_port(arguments), true);
}

/// It takes one IMU and one airspeed, and makes the other kinds itself.
Vehicle find_ardupilot_vehicle(const Arguments& arguments, const v1::Describe& run) {
  Vehicle vehicle = find_vehicle(arguments, run);
  for (const std::string option : {"imu", "airspeed"}) {
    if (arguments.all(option).size() > 1)
      throw InputError("--" + option + ": ArduPilot takes only one");
  }
  vehicle.imus.resize(1);
  if (!vehicle.pitots.empty()) vehicle.pitots.resize(1);
  vehicle.magnetometers = vehicle.barometers = vehicle.receivers = vehicle.flow_sensors = {};
  check_ardupilot(vehicle);
  return vehicle;
}

BoundBridge bind_ardupilot(const Arguments& arguments, Section& /*structured*/,
                           const v1::Describe& run) {
  ardupilot_port(arguments);
  return {.open = [arguments] { return open_ardupilot(arguments); },
          .serve =
              [arguments](const Session& session, std::unique_ptr<Port> port) {
                const Vehicle vehicle = find_ardupilot_vehicle(arguments, session.description);
                bridge_ardupilot(session, vehicle, std::move(port),
                                 read_autopilot(arguments, session, vehicle));
              },
          .controls = find_ardupilot_vehicle(arguments, run).controls};
}

}  // namespace

Protocol mavlink_protocol() { return {"mavlink", open_mavlink, bind_mavlink, true}; }
Protocol ardupilot_protocol() { return {"ardupilot", open_ardupilot, bind_ardupilot, true}; }

Options autopilot_options() {
  return {
      {"imu", "NAME",
       "mavlink, ardupilot: The IMU; by default all, if they share a platform. For mavlink it may "
       "be repeated, and the first sets the clock",
       true},
      {"magnetometer", "NAME", "mavlink: By default, all on the IMU's platform; may be repeated",
       true},
      {"barometer", "NAME", "mavlink: Likewise", true},
      {"gnss", "NAME", "mavlink: Likewise", true},
      {"flow", "NAME", "mavlink: Likewise, of type optical_flow", true},
      {"airspeed", "NAME", "mavlink, ardupilot: Likewise", true},
      {"range", "NAME", "mavlink, ardupilot: Likewise", true},
      {"min-range", "D", "mavlink: The least reading of every range finder; by default its own"},
      {"max-range", "D", "mavlink: The greatest, likewise"},
      {"controls", "VARIABLE",
       "mavlink, ardupilot: The variable that gets the autopilot's outputs, in their order; by "
       "default the motors of the plant that carries the IMU"},
      {"publish", "EP",
       fmt::format("mavlink, ardupilot: Where the topic actuators/ goes; by default {}",
                   actuator_endpoint)},
      {"relay", "PORT",
       "mavlink: Carry all other messages to and from a ground station, such as "
       "udp://127.0.0.1:14550"},
      {"strict", "",
       "mavlink, ardupilot: Fail if an answer is missed or the peer leaves, as `test` does unless "
       "this is false"},
      {"speed", "X",
       "mavlink, ardupilot: In lockstep, the most simulated seconds per real second, or 'max'; by "
       "default 1"},
      {"step-timeout", "T",
       "mavlink, ardupilot: In lockstep, how long a step waits for the autopilot, and for a "
       "vehicle model; by default 100ms, or 10s if strict"},
      {"no-step", "", "mavlink, ardupilot: Leave the steps of a lockstep run to another program"}};
}

}  // namespace hilsense::cli
