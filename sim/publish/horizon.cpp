#include "sim/publish/horizon.h"

#include <algorithm>
#include <utility>

namespace hilsense {

void Horizon::remember() { earlier_ns_ = std::exchange(recent_ns_, done_before_ns()); }

std::int64_t Horizon::done_before_ns() const {
  return std::min<std::int64_t>(own_done_before_ns(), peers_done_ns_);
}

std::int64_t Horizon::own_done_before_ns() const {
  std::int64_t time_ns = never;
  for (const EndpointProgress& endpoint : endpoints_)
    time_ns = std::min<std::int64_t>(time_ns, endpoint.done_before_ns);
  return time_ns;
}

std::int64_t Horizon::latest_ns() const {
  std::int64_t time_ns = -1;
  for (const EndpointProgress& endpoint : endpoints_)
    time_ns = std::max<std::int64_t>(time_ns, endpoint.latest_ns);
  return time_ns;
}

Horizon::Reach Horizon::reach(std::int64_t look_ahead_ns) const {
  const std::int64_t done_ns = done_before_ns();
  const double intervals = 1 + static_cast<double>(look_ahead_ns) / interval_ns;
  const double covered_ns = static_cast<double>(done_ns) - static_cast<double>(earlier_ns_);
  if (done_ns >= end_of_time_ns) return {};
  const auto lead_ns =
      static_cast<std::int64_t>(std::clamp<double>(intervals * covered_ns, least_lead_ns, 1e18));
  return {done_ns + lead_ns, lead_ns};
}

}  // namespace hilsense
