#include "sim/bridges/lidar/bridge.h"

#include <fmt/core.h>

#include "sim/bridges/lidar/pcap_file.h"

namespace hilsense::bridges {
namespace {

using lidar::Packetiser;

/// Spreads each sweep's packets over the time that the sweep took, from its arrival on.
class Playout {
 public:
  explicit Playout(const Source& lidar) : span_ns_(lidar.info.span_ns()) {}

  /// An unpaced run is played in real time.
  void begin_sweep(std::int64_t unix_ns, std::int64_t received_ns, double speed) {
    // Sweeps that come in a bunch are played a little fast, to make up the time.
    const std::int64_t earliest_ns = start_ns_ + real_ns(speed > 0 ? span_ns_ * 9 / 10 : span_ns_);
    start_ns_ = std::max(received_ns, earliest_ns);
    sweep_unix_ns_ = unix_ns;
    speed_ = speed > 0 ? speed : 1;
  }

  std::int64_t due_ns(std::int64_t unix_ns) const {
    return start_ns_ + real_ns(std::clamp<std::int64_t>(unix_ns - sweep_unix_ns_, 0, 2 * span_ns_));
  }

 private:
  std::int64_t real_ns(std::int64_t simulated_ns) const {
    return std::llround(static_cast<double>(simulated_ns) / speed_);
  }

  std::int64_t span_ns_;
  std::int64_t start_ns_ = 0;
  std::int64_t sweep_unix_ns_ = 0;
  double speed_ = 1;
};

template <class OnSweep>
void convert_sweeps(const Session& session, const Source& lidar, Packetiser& packetiser,
                    Subscription& subscription, const Packetiser::Emit& emit, OnSweep on_sweep) {
  session.tell(fmt::format("{} is {}", lidar.name(), packetiser.format().device));
  subscription.for_each<v1::PointCloud>([&](const v1::PointCloud& sweep, const Delivery& delivery) {
    for (const Sample& sample : lidar.samples(sweep.header())) {
      on_sweep(subscription.unix_ns(sample), delivery.received_ns);
      packetiser.add(sweep, subscription.unix_ns(sample), emit);
    }
  });
  packetiser.flush(emit);
  session.tell_count(packetiser.misfits(),
                     fmt::format("returns were dropped, being beyond {} m or along no beam",
                                 packetiser.format().reach_m));
}

}  // namespace

void bridge_lidar(const Session& session, const Source& lidar, Packetiser& packetiser,
                  std::unique_ptr<Port> port) {
  const Packetiser::Format format = packetiser.format();
  constexpr std::int64_t queued_sweeps = 3;
  const std::int64_t packets = queued_sweeps * lidar.period_ns() / format.packet_ns + 1;
  Line line(std::move(port),
            {.queue_bytes = static_cast<std::size_t>(packets) * format.packet_bytes,
             .is_lossless = session.is_lossless()},
            session.stop, session.tell);
  line.open({});
  session.announce(line);
  Subscription subscription = session.subscribe({lidar});
  Playout playout(lidar);
  convert_sweeps(
      session, lidar, packetiser, subscription,
      [&](Bytes packet, std::int64_t end_ns) {
        line.send(std::move(packet), playout.due_ns(end_ns));
      },
      [&](std::int64_t unix_ns, std::int64_t received_ns) {
        playout.begin_sweep(unix_ns, received_ns, subscription.description().speed());
      });
  session.finish(line, "packets");
  session.finish(subscription);
}

void capture_lidar(const Session& session, const Source& lidar, Packetiser& packetiser,
                   const std::string& path, bool may_replace) {
  lidar::PcapFile file(path, may_replace, packetiser.format().port);
  Subscription subscription = session.subscribe({lidar});
  convert_sweeps(
      session, lidar, packetiser, subscription,
      [&](const Bytes& packet, std::int64_t end_ns) { file.add(packet, end_ns); },
      [](std::int64_t, std::int64_t) {});
  session.tell(fmt::format("{} packets written", file.packets()));
  session.finish(subscription);
}

}  // namespace hilsense::bridges
