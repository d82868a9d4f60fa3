#include "sim/cli/protocols.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/bridges/can/bridge.h"
#include "sim/bridges/gnss/bridge.h"
#include "sim/bridges/ros2/bridge.h"
#include "sim/cli/autopilots.h"
#include "sim/cli/lidars.h"

namespace hilsense::cli {
namespace {

using bridges::Port;
using bridges::Session;

constexpr const char* gnss_address = "tcp://127.0.0.1:10110";

/// Where a protocol goes, and how fast.
struct Way {
  std::string address;
  int baud;

  std::unique_ptr<Port> operator()() const { return bridges::open_port(address, baud); }
};

Way gnss_way(const Arguments& arguments) {
  wanted(arguments, "gnss", "sensor");
  const std::string address = arguments.text("to").value_or(gnss_address);
  return {address, read_baud(arguments, bridges::kind_of_port(address), 115200)};
}

std::unique_ptr<Port> open_gnss(const Arguments& arguments) { return gnss_way(arguments)(); }

template <auto Bridge>
BoundBridge bind_gnss(const Arguments& arguments, Section& /*structured*/,
                      const v1::Describe& run) {
  const Way way = gnss_way(arguments);
  return {way, [way, receiver = find_source(run, wanted(arguments, "gnss", "sensor"))](
                   const Session& session, std::unique_ptr<Port> port) {
            Bridge(session, receiver.in(session.description), std::move(port), way.baud);
          }};
}

bridges::ros2::Network ros2_network(const Arguments& arguments) {
  constexpr int highest = bridges::ros2::Network::highest_domain;
  if (arguments.has("to")) throw InputError("--to does not apply to ros2, which takes --interface");
  const char* variable = std::getenv("ROS_DOMAIN_ID");
  const std::string usual = variable != nullptr ? variable : "";
  const double domain = usual.empty() ? 0 : to_number(usual).value_or(-1);
  if (!arguments.has("domain") &&
      !(domain >= 0 && domain <= highest && domain == std::floor(domain)))
    throw InputError(
        fmt::format("ROS_DOMAIN_ID is {}, not from 0 to {}", in_quotes(usual), highest));
  const auto given = arguments.whole_number("domain", 0, highest);
  bridges::ros2::Network network{given ? static_cast<int>(*given) : static_cast<int>(domain),
                                 arguments.text("interface").value_or("")};
  network.check();
  return network;
}

std::unique_ptr<Port> check_ros2(const Arguments& arguments) {
  ros2_network(arguments);
  return nullptr;
}

BoundBridge bind_ros2(const Arguments& arguments, Section& structured, const v1::Describe& run) {
  const auto graph = bridges::ros2::Graph::read(ros2_network(arguments), structured, run);
  return {
      [] { return nullptr; },
      [=](const Session& session, std::unique_ptr<Port> /*port*/) { bridge_ros2(session, graph); },
      graph.summary};
}

/// Its port depends on its messages, so this only checks its options.
std::unique_ptr<Port> check_can(const Arguments& arguments) {
  bridges::can::Link::kind_of(arguments.text("to").value_or("can0"));
  if (!arguments.has("dbc")) throw InputError("bridge can needs --dbc");
  return nullptr;
}

BoundBridge bind_can(const Arguments& arguments, Section& structured, const v1::Describe& run) {
  using bridges::can::Link;
  const bridges::can::Bus bus = bridges::can::Bus::read(structured, run);
  const std::string address = arguments.text("to").value_or("can0");
  const Link::Kind kind = Link::kind_of(address);
  if (kind == Link::Kind::slcan_host) slcan_setup(bus.bitrates);
  if (kind != Link::Kind::slcan_host && arguments.has("baud"))
    throw InputError("--baud: it applies only to a serial adapter");
  const int baud = read_baud(arguments, Port::Kind::terminal, 115200);
  return {[=] { return Link::open(address, baud, bus); },
          [=](const Session& session, std::unique_ptr<Port> port) {
            bridge_can(session, bus.in(session.description), kind, std::move(port));
          },
          bus.summary(), bus.sent_names()};
}

}  // namespace

bridges::Wanted wanted(const Arguments& arguments, const std::string& type,
                       const std::string& option) {
  return {
      type, option, arguments.all(option), arguments.whole_number("instance", 0, INT32_MAX), {}};
}

int read_baud(const Arguments& arguments, Port::Kind kind, int usual) {
  const auto baud = arguments.whole_number("baud", bridges::lowest_baud, bridges::highest_baud);
  if (kind != Port::Kind::datagram) return static_cast<int>(baud.value_or(usual));
  if (baud) throw InputError("--baud does not apply to UDP");
  return 0;
}

const std::vector<Protocol>& protocols() {
  static const std::vector<Protocol> all{{"nmea", open_gnss, bind_gnss<bridges::bridge_nmea>},
                                         {"ubx", open_gnss, bind_gnss<bridges::bridge_ubx>},
                                         velodyne_protocol(),
                                         ouster_protocol(),
                                         mavlink_protocol(),
                                         ardupilot_protocol(),
                                         {"ros2", check_ros2, bind_ros2, true},
                                         {"can", check_can, bind_can, true}};
  return all;
}

Options protocol_options() {
  return Options{
             {"to", "PORT",
              fmt::format(
                  "tcp://HOST:PORT to listen on, udp://HOST:PORT to send to, pty, pty:LINK or a "
                  "serial device; by default {}, for velodyne {}, for ouster {}, for mavlink {}. "
                  "For ardupilot, a "
                  "udp:// port to listen on; by default {}. For can, an "
                  "interface or slcan:PORT; by default can0",
                  gnss_address, velodyne_address, ouster_address, mavlink_address,
                  ardupilot_address)},
             {"instance", "N",
              "nmea, ubx, velodyne, ouster, mavlink, ardupilot: Which of an array or a fleet; by "
              "default "
              "the first"},
             {"baud", "N",
              "nmea, ubx, mavlink, can: The line's rate; by default 115200, or for mavlink 921600 "
              "on a "
              "terminal and no limit on a socket"},
             {"wait-for-peer", "",
              "nmea, ubx, mavlink, ardupilot, ros2, can: Subscribe only once the peer is there, so "
              "that "
              "with the run's "
              "--wait-for it misses nothing"},
             {"sensor", "NAME",
              "nmea, ubx, velodyne, ouster: The sensor, if the run has several of its type"},
             {"pcap", "F", "velodyne, ouster: Write the packets to a file instead"},
             {"force", "", "velodyne, ouster: Replace that file if it exists"},
             {"metadata", "F",
              "ouster: Where to write the metadata JSON; by default beside the pcap"},
             {"domain", "N", "ros2: The DDS domain; by default ROS_DOMAIN_ID, or 0"},
             {"interface", "NAME",
              "ros2: The network interface, from which anyone can then steer the run; by default "
              "loopback"}} +
         autopilot_options();
}

Options structured_options() {
  return {{"dbc", "F", "can: The DBC file"},
          {"bitrate", "R", "can: The bus's bit rate, such as 500kbit/s"},
          {"data-bitrate", "R", "can: That of an FD frame's data"},
          {"send", "YAML", "can: The messages to send, as in a rate file"},
          {"receive", "YAML", "ros2, can: The topics or signals that write variables, likewise"}};
}

void refuse_foreign_options(const Arguments& arguments, const std::string& protocol) {
  for (const Option& option : protocol_options() + structured_options()) {
    const std::string takers = option.help.substr(0, option.help.find(':'));
    if (arguments.has(option.name) && option.name != "to" &&
        takers.find(protocol) == std::string::npos)
      throw InputError(fmt::format("--{} applies to {}, not to {}", option.name, takers, protocol));
  }
}

}  // namespace hilsense::cli
