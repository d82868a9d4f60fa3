#include "sim/run/shards/team.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/wire/address.h"

namespace hilsense {
namespace {

/// Those that belong to a machine may differ.
std::vector<std::string> shared_settings(const Shard& shard, const Plan& plan,
                                         const RunOptions& options) {
  std::vector<std::string> settings{
      fmt::format("ranks: {}", shard.ranks),
      fmt::format("--speed: {}", options.speed),
      "--duration: " + (options.duration_ns ? fmt::format("{} ns", *options.duration_ns) : "none"),
      fmt::format("--wait-for: {}", options.wait_for),
      fmt::format("seed: {}", plan.seed),
      fmt::format("--lockstep: {}", options.is_lockstep),
      fmt::format("control: {}", plan.control ? "given" : "none")};
  for (const std::string& line : plan.resolved) {
    const std::string key = line.substr(0, line.find_first_of(".:"));
    if (key != "publish" && key != "tuning" && key != "security" && key != "seed" &&
        key != "control")
      settings.push_back(line);
  }
  return settings;
}

}  // namespace

std::string Meeting::parse_endpoint(const std::string& text) {
  std::string endpoint = normalise_endpoint(text, {});
  const bool is_any_host =
      endpoint.starts_with("tcp://*:") || reachable_endpoint(endpoint, "") != endpoint;
  if (is_inproc(endpoint) || is_any_host || endpoint.ends_with(":*") || endpoint.ends_with(":0"))
    throw InputError(in_quotes(text) + " must be an address at which every rank can reach rank 0");
  return endpoint;
}

std::unique_ptr<Team> meet(const Meeting& meeting, const Plan& plan, const RunOptions& options,
                           const std::atomic<bool>& interrupted) {
  if (!options.awaited_client.empty()) {
    throw InputError(
        "'timing FILE' does not work across shards; launch 'run' with --wait-for 1, and use "
        "'timing --connect'");
  }
  const std::optional<ServerKeys>& keys = plan.security.keys;
  if (!is_local(meeting.endpoint) && !keys && !plan.security.is_insecure) {
    throw InputError("--meet: other hosts could join or stop the run on " + meeting.endpoint +
                     "; give 'security' a 'key' and 'clients', or 'insecure: true'");
  }
  Team::Terms terms{meeting, shared_settings(meeting.shard, plan, options),
                    keys ? std::optional(keys->secret) : std::nullopt, options.warn, interrupted};
  return meeting.shard.rank == 0 ? lead(std::move(terms)) : follow(std::move(terms));
}

std::vector<std::uint32_t> Team::ranks_on_this_host() const {
  std::vector<std::uint32_t> ranks;
  for (int other = 0; other < welcome_.clock_ids_size(); ++other) {
    if (welcome_.clock_ids(other) == welcome_.clock_ids(static_cast<int>(rank())))
      ranks.push_back(static_cast<std::uint32_t>(other));
  }
  return ranks;
}

Instant Team::on_this_host(const v1::RankOrder::Start& instant) const {
  if (welcome_.clock_ids(0) == welcome_.clock_ids(static_cast<int>(rank())))
    return {instant.host_ns(), instant.unix_ns()};
  const Instant now = Instant::after(0);
  return {now.host_ns + (instant.unix_ns() - now.unix_ns), instant.unix_ns()};
}

std::vector<std::string> Team::endpoints_of(std::uint32_t rank) const {
  const auto& counts = roster_.endpoints();
  auto next = static_cast<int>(std::accumulate(counts.begin(), counts.begin() + rank, 0U));
  std::vector<std::string> endpoints(counts[static_cast<int>(rank)]);
  for (std::string& endpoint : endpoints) endpoint = description().endpoints(next++).endpoint();
  return endpoints;
}

std::vector<std::string> Team::lost_endpoints() const {
  std::vector<std::string> all;
  for (const std::uint32_t rank : lost_ranks_)
    std::ranges::move(endpoints_of(rank), std::back_inserter(all));
  return all;
}

// With no limit on the queue, a send neither waits nor drops.
void Team::configure(zmq::socket_t& socket) {
  socket.set(zmq::sockopt::sndhwm, 0);
  socket.set(zmq::sockopt::maxmsgsize, std::int64_t{256'000'000});
  socket.set(zmq::sockopt::linger, 200);
}

std::string Team::death_of(std::uint32_t rank, bool is_silent) {
  if (!is_silent) return fmt::format("rank {} died, or its connection broke", rank);
  return fmt::format("rank {} has been silent for {}", rank, format_duration(longest_silence_ns));
}

bool Team::is_time_to_beat() {
  if (host_now_ns() < beat_ns_) return false;
  beat_ns_ = host_now_ns() + 100 * millisecond;
  return true;
}

void Team::await(const std::function<void()>& step,
                 const std::function<std::string()>& missing) const {
  const Meeting& meeting = terms_.meeting;
  const std::int64_t began_ns = host_now_ns();
  for (step(); !missing().empty(); step()) {
    if (terms_.interrupted)
      throw std::runtime_error("interrupted while waiting for rank " + missing());
    if (host_now_ns() - began_ns > meeting.timeout_ns) {
      throw std::runtime_error(
          fmt::format("rank {} was not ready at {} within {}; every rank needs the same --meet{}",
                      missing(), meeting.endpoint, format_duration(meeting.timeout_ns),
                      terms_.secret_key ? " and the same key" : ""));
    }
    sleep_for(5 * millisecond);
  }
}

void Team::check_clock(std::uint32_t sender, std::int64_t sent_unix_ns) {
  const std::int64_t now_ns = unix_now_ns();
  if (sent_unix_ns <= now_ns + millisecond || !ranks_ahead_.insert(sender).second) return;
  terms_.warn(
      fmt::format("the clock of rank {} is at least {} ahead of this one's, and so are its frames; "
                  "synchronise the hosts with PTP or NTP",
                  sender, format_duration(sent_unix_ns - now_ns)));
}

}  // namespace hilsense
