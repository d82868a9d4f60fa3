// The delay that each bridge adds: its peer and a plain subscriber listen to the same run.
#include <future>

#include <fmt/core.h>

#include "bench/cases.h"
#include "bench/peer.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/scratch_folder.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/os/tuning.h"
#include "sim/base/text/files.h"
#include "sim/bridges/gnss/ubx_responder.h"
#include "sim/bridges/lidar/velodyne_model.h"
#include "sim/bridges/mavlink/framing.h"
#include "sim/client/subscriber.h"
#include "sim/wire/topics.h"

namespace hilsense::bench {
namespace {

using bridges::ByteSpan;

/// Takes the bytes of one read. For each message that they complete, it notes the simulated time
/// at which a bridge without any delay would have delivered it.
using Decoder = std::function<void(ByteSpan, std::vector<std::int64_t>& ideal_ns)>;

struct BridgeTrial {
  std::string rate_file;
  std::vector<std::string> arguments;  // of `bridge`
  bool is_udp;
  Decoder decode;
  bool polls = false;  // the peer, instead of sleeping
};

struct Direct {
  Histogram lateness;
  v1::Describe description;
};

Direct listen_directly(const std::string& endpoint) {
  const ConnectOptions connection{endpoint, 10 * second};
  const std::atomic<bool>& stop = stop_signal();
  Direct direct{{}, discover(connection, stop)};
  Subscriber subscriber(connection, direct.description);
  while (!stop && !subscriber.is_over()) {
    const std::optional<Delivery> delivery = subscriber.receive();
    if (delivery && delivery->topic_index >= 0) {
      direct.lateness.add(delivery->received_ns - delivery->header.due_ns);
    } else if (delivery && delivery->topic == topics::describe) {
      delivery->parse_into(direct.description);
    }
  }
  return direct;
}

std::string first_line(const Child& child) {
  if (const std::optional<std::string> line = child.read_line()) return *line;
  throw std::runtime_error("a process of the benchmark did not start");
}

/// Notes both delays, and gives what the bridge adds at p99.
std::int64_t measure(Scorecard& card, BridgeTrial trial, std::int64_t duration_ns,
                     std::int64_t expected) {
  const ScratchFolder folder;
  write_file(folder / "rig.yaml", trial.rate_file);
  const Child run({"run", folder / "rig.yaml", "--backend=cpu", "--publish=tcp://127.0.0.1:*",
                   "--print-endpoint", "--wait-for=2",
                   fmt::format("--duration={}ns", duration_ns)});
  const std::string endpoint = first_line(run);
  Peer peer(trial.is_udp);
  trial.arguments.push_back("--connect=" + endpoint);
  trial.arguments.push_back("--to=" +
                            (trial.is_udp ? "udp://" + peer.bind_any_port() : "tcp://127.0.0.1:*"));
  const Child bridge(trial.arguments);
  const std::string address = first_line(bridge);
  if (!trial.is_udp) peer.connect_to(address);

  std::future<Direct> baseline = std::async(std::launch::async, listen_directly, endpoint);
  std::vector<std::int64_t> ideal_ns;
  std::vector<std::int64_t> arrivals_ns;
  for (ByteSpan bytes;
       !(bytes = peer.receive(trial.polls)).empty() ||
       baseline.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready;) {
    const std::int64_t now_ns = host_now_ns();
    trial.decode(bytes, ideal_ns);
    arrivals_ns.resize(ideal_ns.size(), now_ns);
  }
  const Direct direct = baseline.get();
  Histogram bridged;
  for (std::size_t i = 0; i < ideal_ns.size(); ++i)
    bridged.add(arrivals_ns[i] - direct.description.time_zero_ns() - ideal_ns[i]);
  card.note("plain subscriber", spread(direct.lateness));
  card.note("through the bridge", spread(bridged));
  card.require("messages", std::to_string(ideal_ns.size()), fmt::format(">= {}", expected),
               std::ssize(ideal_ns) >= expected);
  card.note("added at p50", elapsed(bridged.quantile(0.5) - direct.lateness.quantile(0.5)));
  return bridged.quantile(0.99) - direct.lateness.quantile(0.99);
}

void mavlink(Scorecard& card, const Settings& settings) {
  namespace protocol = bridges::mavlink;
  const Decoder decode = [parser = protocol::Parser()](ByteSpan bytes, auto& ideal_ns) mutable {
    parser.feed(bytes, [&](const protocol::Message& message) {
      if (message.id == protocol::hil_sensor.id)
        ideal_ns.push_back(bridges::get<std::int64_t>(message.payload, 0) * microsecond);
    });
  };
  BridgeTrial trial{"sensors: {imu: {type: imu, rate: 1 kHz}}",
                    {"bridge", "mavlink", "--wait-for-peer", "--publish=tcp://127.0.0.1:*"},
                    false,
                    decode};
  const auto require_little_delay = [&](const char* peer) {
    card.note("its peer", peer);
    card.at_most("added at p99",
                 measure(card, trial, settings.duration_ns, settings.duration_ns / millisecond),
                 200 * microsecond);
  };
  require_little_delay("sleeps in recv, as PX4 does");
  // Where the plain subscriber polls, waking the peer's thread is part of the figure above.
  trial.polls = spin_for(std::nullopt, 1) >= millisecond;
  if (trial.polls) require_little_delay("polls, as the plain subscriber does");
}

/// Until the last byte of an epoch, less the time that its bytes take on the line.
void gnss(Scorecard& card, const Settings& settings, const std::string& protocol,
          const std::function<bool(std::uint8_t, std::int64_t)>& ends_epoch) {
  constexpr std::int64_t period_ns = 40 * millisecond;
  constexpr std::int64_t baud = 115200;
  std::int64_t length = 0;
  const Decoder decode = [&](ByteSpan bytes, std::vector<std::int64_t>& ideal_ns) {
    for (const std::uint8_t byte : bytes) {
      if (!ends_epoch(byte, ++length)) continue;
      ideal_ns.push_back(std::ssize(ideal_ns) * period_ns + length * 10 * second / baud);
      length = 0;
    }
  };
  const BridgeTrial trial{"sensors: {gnss: {type: gnss, rate: 25 Hz}}",
                          {"bridge", protocol, "--wait-for-peer", fmt::format("--baud={}", baud)},
                          false,
                          decode};
  card.note("added at p99",
            elapsed(measure(card, trial, settings.duration_ns, settings.duration_ns / period_ns)));
}

void nmea(Scorecard& card, const Settings& settings) {
  constexpr int sentences = 6;
  int lines = 0;
  gnss(card, settings, "nmea",
       [&](std::uint8_t byte, std::int64_t) { return byte == '\n' && ++lines % sentences == 0; });
}

void ubx(Scorecard& card, const Settings& settings) {
  const std::int64_t epoch_bytes = std::ssize(bridges::ubx::Responder(0, second, {}, {}).epoch({}));
  gnss(card, settings, "ubx",
       [&](std::uint8_t, std::int64_t length) { return length == epoch_bytes; });
}

/// Beyond the one sweep that the bridge is behind by design.
void velodyne(Scorecard& card, const Settings& settings) {
  namespace protocol = bridges::velodyne;
  constexpr std::int64_t hour_ns = 3600 * second;
  const protocol::Model& model = protocol::models[0];
  const std::int64_t packet_ns = model.block_ns() * std::int64_t{protocol::blocks_in_packet};
  const std::int64_t sweep_ns = (100 * millisecond / model.column_ns - 1) * model.column_ns +
                                (model.lasers - 1) * model.laser_ns;
  const Decoder decode = [&](ByteSpan packet, std::vector<std::int64_t>& ideal_ns) {
    const std::int64_t stamp_ns = bridges::get<std::uint32_t>(packet, 1200) * microsecond;
    const std::int64_t hours_ns =
        bridges::rounded_to(std::ssize(ideal_ns) * packet_ns - stamp_ns, hour_ns);
    ideal_ns.push_back(hours_ns + stamp_ns + packet_ns + sweep_ns);
  };
  const BridgeTrial trial{
      "world: {scene: [{box: [60, 60, 20]}]}\n"
      "sensors: {lidar: {type: lidar, preset: vlp16, rate: 10 Hz}}",
      {"bridge", "velodyne"},
      true,
      decode};
  card.note("added at p99", elapsed(measure(card, trial, settings.duration_ns,
                                            settings.duration_ns / packet_ns * 999 / 1000)));
}

}  // namespace

std::vector<Case> bridge_cases() {
  return {{"bridge-mavlink", "HIL_SENSOR over TCP at 1 kHz", false, mavlink},
          {"bridge-nmea", "NMEA over TCP at 25 Hz, less its time at 115200 baud", false, nmea},
          {"bridge-ubx", "UBX likewise", false, ubx},
          {"bridge-velodyne", "A VLP-16's packets over UDP, less one sweep", false, velodyne}};
}

}  // namespace hilsense::bench
