#include "sim/bridges/mavlink/relay.h"

#include <fmt/core.h>

#include "sim/base/errors.h"

namespace hilsense::bridges::mavlink {
namespace {

std::unique_ptr<Port> open_station(const std::string& address) try {
  constexpr int radio_baud = 57600;
  return open_port(address, radio_baud);
} catch (const InputError& problem) {
  throw InputError(std::string("--relay: ") + problem.what());
}

}  // namespace

Relay::Relay(const std::string& address, Line& autopilot, const Session& session)
    : session_(session),
      autopilot_(autopilot),
      listener_([this](const Message& message) {
        autopilot_.offer({message.frame.begin(), message.frame.end()});
        ++from_station_;
      }),
      line_(open_station(address), {}, session.stop,
            [&session](std::string_view news) { session.tell(fmt::format("relay: {}", news)); }) {
  line_.open(listener_.callbacks());
}

void Relay::finish() {
  line_.finish();
  const Line::Counts counts = line_.counts();
  session_.tell(fmt::format(
      "relay: {} messages from the ground station, and {} to it; {} dropped without a peer, {} for "
      "lack of room",
      from_station_, counts.sent, counts.without_peer, counts.without_room));
  session_.tell_count(listener_.skipped(), "bytes from the ground station were not MAVLink");
}

}  // namespace hilsense::bridges::mavlink
