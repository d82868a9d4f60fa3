#include "sim/cli/protocols.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/bridges/can/bridge.h"
#include "sim/bridges/gnss/bridge.h"
#include "sim/bridges/velodyne/bridge.h"
#include "sim/cli/autopilots.h"

namespace hilsense::cli {
namespace {

using bridges::Port;
using bridges::Session;

constexpr const char* gnss_address = "tcp://127.0.0.1:10110";
constexpr const char* velodyne_address = "udp://127.0.0.1:2368";

/// Where a protocol goes, and how fast.
struct Way {
  std::string address;
  int baud;

  std::unique_ptr<Port> operator()() const {
    return address.empty() ? nullptr : bridges::open_port(address, baud);
  }
};

template <Way (*ReadWay)(const Arguments&)>
std::unique_ptr<Port> open_way(const Arguments& arguments) {
  return ReadWay(arguments)();
}

Way gnss_way(const Arguments& arguments) {
  wanted(arguments, "gnss", "sensor");
  const std::string address = arguments.text("to").value_or(gnss_address);
  return {address, read_baud(arguments, bridges::kind_of_port(address), 115200)};
}

template <auto Bridge>
BoundBridge bind_gnss(const Arguments& arguments, Section& /*structured*/,
                      const v1::Describe& run) {
  const Way way = gnss_way(arguments);
  return {way, [way, receiver = find_source(run, wanted(arguments, "gnss", "sensor"))](
                   const Session& session, std::unique_ptr<Port> port) {
            Bridge(session, receiver.in(session.description), std::move(port), way.baud);
          }};
}

Way velodyne_way(const Arguments& arguments) {
  wanted(arguments, "lidar", "sensor");
  const std::string address = arguments.text("to").value_or(velodyne_address);
  const bool has_file = arguments.has("pcap");
  if (has_file && arguments.has("to")) throw InputError("give --to or --pcap, not both");
  if (!has_file && arguments.has("force")) throw InputError("--force applies only to --pcap");
  if (bridges::kind_of_port(address) != Port::Kind::udp)
    throw InputError(
        fmt::format("--to: a Velodyne sends to udp://HOST:PORT, as in {}", velodyne_address));
  return {has_file ? "" : address, 0};
}

BoundBridge bind_velodyne(const Arguments& arguments, Section& /*structured*/,
                          const v1::Describe& run) {
  return {velodyne_way(arguments),
          [arguments, found = find_source(run, wanted(arguments, "lidar", "sensor"))](
              const Session& session, std::unique_ptr<Port> port) {
            const bridges::Source lidar = found.in(session.description);
            if (const auto path = arguments.text("pcap"))
              return capture_velodyne(session, lidar, *path, arguments.has("force"));
            bridge_velodyne(session, lidar, std::move(port));
          }};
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
            bridge_can(session, bus, kind, std::move(port));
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
  if (kind != Port::Kind::udp) return static_cast<int>(baud.value_or(usual));
  if (baud) throw InputError("--baud does not apply to UDP");
  return 0;
}

const std::vector<Protocol>& protocols() {
  static const std::vector<Protocol> all{
      {"nmea", open_way<gnss_way>, bind_gnss<bridges::bridge_nmea>},
      {"ubx", open_way<gnss_way>, bind_gnss<bridges::bridge_ubx>},
      {"velodyne", open_way<velodyne_way>, bind_velodyne},
      mavlink_protocol(),
      ardupilot_protocol(),
      {"can", check_can, bind_can, true}};
  return all;
}

Options protocol_options() {
  return Options{
             {"to", "PORT",
              fmt::format(
                  "tcp://HOST:PORT to listen on, udp://HOST:PORT to send to, pty, pty:LINK or a "
                  "serial device; by default {}, for velodyne {}, for mavlink {}. For ardupilot, a "
                  "udp:// port to listen on; by default {}. For can, an "
                  "interface or slcan:PORT; by default can0",
                  gnss_address, velodyne_address, mavlink_address, ardupilot_address)},
             {"instance", "N",
              "nmea, ubx, velodyne, mavlink, ardupilot: Which of an array or a fleet; by default "
              "the first"},
             {"baud", "N",
              "nmea, ubx, mavlink, can: The line's rate; by default 115200, or for mavlink 921600 "
              "on a "
              "terminal and no limit on a socket"},
             {"wait-for-peer", "",
              "nmea, ubx, mavlink, ardupilot, can: Subscribe only once the peer is there, so that "
              "with the run's "
              "--wait-for it misses nothing"},
             {"sensor", "NAME",
              "nmea, ubx, velodyne: The sensor, if the run has several of its type"},
             {"pcap", "F", "velodyne: Write the packets to a file instead"},
             {"force", "", "velodyne: Replace that file if it exists"}} +
         autopilot_options();
}

Options structured_options() {
  return {{"dbc", "F", "can: The DBC file"},
          {"bitrate", "R", "can: The bus's bit rate, such as 500kbit/s"},
          {"data-bitrate", "R", "can: That of an FD frame's data"},
          {"send", "YAML", "can: The messages to send, as in a rate file"},
          {"receive", "YAML", "can: The signals to receive, likewise"}};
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
