// The ranks of one run. Rank 0 leads: the others report to it, and it tells them of the whole.
#pragma once

#include <atomic>
#include <memory>
#include <set>

#include <hilsense/v1/shards.pb.h>
#include <zmq.hpp>

#include "sim/plan/plan.h"
#include "sim/publish/peers.h"
#include "sim/run/shards/messaging.h"
#include "sim/run/shards/shard.h"

namespace hilsense {

struct Meeting {
  Shard shard;
  std::string endpoint = "tcp://127.0.0.1:5554";
  std::int64_t timeout_ns = 60 * second;

  /// Throws InputError unless one rank can listen on it and the others connect to it.
  static std::string parse_endpoint(const std::string& text);
};

/// What the leader and the followers have in common.
class Team : public Peers {
 public:
  struct Terms {
    Meeting meeting;
    std::vector<std::string> settings;  // on which all ranks must agree
    std::optional<std::string> secret_key;
    Warn warn;
    const std::atomic<bool>& interrupted;
  };

  /// For any socket between ranks.
  static void configure(zmq::socket_t& socket);

  std::uint32_t rank() const { return terms_.meeting.shard.rank; }
  std::uint32_t ranks() const { return terms_.meeting.shard.ranks; }
  std::vector<std::uint32_t> ranks_on_this_host() const;
  /// An instant of rank 0's. Hosts agree on UTC alone.
  Instant on_this_host(const v1::RankOrder::Start& instant) const;

  // The sockets of Replicas and Replica, which the team itself no longer touches.
  virtual zmq::socket_t& orders() = 0;
  virtual zmq::socket_t& reports() = 0;

  std::uint64_t run_id() const final { return welcome_.run_id(); }
  const v1::Describe& description() const final { return roster_.description(); }
  std::string name_of(std::size_t index) const final { return endpoints_of(rank())[index]; }
  std::vector<std::string> lost_endpoints() const final;

 protected:
  static constexpr std::int64_t longest_silence_ns = 5 * second;

  explicit Team(Terms terms) : terms_(std::move(terms)) {}

  static std::string death_of(std::uint32_t rank, bool is_silent);

  std::vector<std::string> endpoints_of(std::uint32_t rank) const;
  /// True ten times a second, which is how often the ranks hear from each other.
  bool is_time_to_beat();
  /// Repeats `step` until `missing` names nobody. Throws if interrupted, or if time runs out.
  void await(const std::function<void()>& step, const std::function<std::string()>& missing) const;
  /// Warns, once, of a message that came before it was sent.
  void check_clock(std::uint32_t sender, std::int64_t sent_unix_ns);

  Terms terms_;
  v1::RankOrder::Welcome welcome_;
  v1::RankOrder::Roster roster_;
  std::set<std::uint32_t> lost_ranks_;
  StartBarrier* barrier_ = nullptr;  // once joined

 private:
  std::int64_t beat_ns_ = 0;
  std::set<std::uint32_t> ranks_ahead_;
};

/// Waits until every rank has come. Throws InputError for a run that cannot be shared, or if the
/// ranks were not given the same one.
std::unique_ptr<Team> meet(const Meeting& meeting, const Plan& plan, const RunOptions& options,
                           const std::atomic<bool>& interrupted);

std::unique_ptr<Team> lead(Team::Terms terms);
std::unique_ptr<Team> follow(Team::Terms terms);

}  // namespace hilsense
