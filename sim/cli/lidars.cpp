#include "sim/cli/lidars.h"

#include <fmt/core.h>

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/lidar/bridge.h"
#include "sim/bridges/lidar/ouster.h"
#include "sim/bridges/lidar/velodyne.h"
#include "sim/formats/mcap/output_file.h"

namespace hilsense::cli {
namespace {

/// Empty if the packets go to a file.
std::string packet_address(const Arguments& arguments, const char* maker, const char* usual) {
  wanted(arguments, "lidar", "sensor");
  const std::string address = arguments.text("to").value_or(usual);
  const bool has_file = arguments.has("pcap");
  if (has_file && arguments.has("to")) throw InputError("give --to or --pcap, not both");
  if (!has_file && arguments.has("force")) throw InputError("--force applies only to --pcap");
  if (bridges::kind_of_port(address) != bridges::Port::Kind::datagram)
    throw InputError(fmt::format("--to: {} sends to udp://HOST:PORT, as in {}", maker, usual));
  return has_file ? "" : address;
}

std::unique_ptr<bridges::Port> open_velodyne(const Arguments& arguments) {
  const std::string address = packet_address(arguments, "a Velodyne", velodyne_address);
  return address.empty() ? nullptr : bridges::open_port(address, 0);
}

std::unique_ptr<bridges::Port> open_ouster(const Arguments& arguments) {
  const std::string address = packet_address(arguments, "an Ouster", ouster_address);
  return address.empty() ? nullptr : bridges::open_port(address, 0);
}

void send_packets(const bridges::Session& session, const Arguments& arguments,
                  const bridges::Source& lidar, bridges::lidar::Packetiser& packetiser,
                  std::unique_ptr<bridges::Port> port) {
  const bridges::Source source = lidar.in(session.description);
  if (const auto path = arguments.text("pcap"))
    return capture_lidar(session, source, packetiser, *path, arguments.has("force"));
  bridge_lidar(session, source, packetiser, std::move(port));
}

BoundBridge bind_velodyne(const Arguments& arguments, Section& /*structured*/,
                          const v1::Describe& run) {
  packet_address(arguments, "a Velodyne", velodyne_address);
  return {[=] { return open_velodyne(arguments); },
          [arguments, lidar = find_source(run, wanted(arguments, "lidar", "sensor"))](
              const bridges::Session& session, std::unique_ptr<bridges::Port> port) {
            bridges::velodyne::Packetiser packetiser(lidar);
            send_packets(session, arguments, lidar, packetiser, std::move(port));
          }};
}

/// Decoders look for a capture's metadata beside it, so that is kept as the capture is.
void write_ouster_metadata(const Arguments& arguments, const std::string& json) {
  std::filesystem::path path = arguments.text("metadata").value_or("");
  if (const auto capture = arguments.text("pcap")) {
    if (path.empty()) path = std::filesystem::path(*capture).replace_extension(".json");
    if (path == *capture) throw InputError("--metadata: it must be another file than the capture");
    for (const auto& file : {std::filesystem::path(*capture), path})
      mcap::OutputFile::check(file, arguments.has("force"));
  }
  if (!path.empty()) write_file(path, json);
}

BoundBridge bind_ouster(const Arguments& arguments, Section& /*structured*/,
                        const v1::Describe& run) {
  const std::string address = packet_address(arguments, "an Ouster", ouster_address);
  const auto port_number = static_cast<std::uint16_t>(
      to_number(address.substr(address.rfind(':') + 1)).value_or(bridges::ouster::data_port));
  const bridges::Source lidar = find_source(run, wanted(arguments, "lidar", "sensor"));
  const auto packetiser = std::make_shared<bridges::ouster::Packetiser>(lidar);
  return {[=] { return open_ouster(arguments); },
          [=](const bridges::Session& session, std::unique_ptr<bridges::Port> port) {
            write_ouster_metadata(arguments, packetiser->metadata(port_number));
            if (port && !arguments.has("metadata"))
              session.tell("a decoder needs the file that --metadata writes");
            send_packets(session, arguments, lidar, *packetiser, std::move(port));
          }};
}

}  // namespace

Protocol velodyne_protocol() { return {"velodyne", open_velodyne, bind_velodyne}; }
Protocol ouster_protocol() { return {"ouster", open_ouster, bind_ouster}; }

}  // namespace hilsense::cli
