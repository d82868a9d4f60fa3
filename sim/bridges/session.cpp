#include "sim/bridges/session.h"

#include <fmt/core.h>

#include "kernels/host_clock.h"
#include "sim/wire/endpoint.h"

namespace hilsense::bridges {

Contact Session::control() const {
  Contact control = contact;
  control.endpoint = reachable_endpoint(description.control_endpoint(), contact.endpoint);
  control.keys = control_keys;
  return control;
}

std::string Session::explain_control(const std::runtime_error& silence) const {
  return fmt::format("the run's control endpoint is silent: {}{}", silence.what(),
                     control_keys ? ""
                                  : "; with 'security' it needs --key, --server-key and "
                                    "--control-keys-only");
}

void Session::announce(const Line& line, const std::string& other_address) const {
  give(line.port().address());
  if (!other_address.empty()) give(other_address);
  if (!waits_for_peer || line.has_peer()) return;
  tell("waiting for a peer");
  while (!stop && !line.has_peer()) sleep_for(5 * millisecond);
}

void Session::tell_count(std::uint64_t count, std::string_view what) const {
  if (count > 0) tell(fmt::format("{} {}", count, what));
}

void Session::finish(Line& line, std::string_view messages) const {
  line.finish();
  const Line::Counts counts = line.counts();
  tell(fmt::format("{} {} sent; {} dropped without a peer, {} for lack of room", counts.sent,
                   messages, counts.without_peer, counts.without_room));
}

void Session::finish(const Feed& feed) const {
  tell_count(feed.lost(), "frames were lost before they reached the bridge");
  feed.throw_if_run_failed();
}

}  // namespace hilsense::bridges
