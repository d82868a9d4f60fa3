// Rank 0 alone takes requests and steps plants. It passes what comes of them on to the other ranks,
// in one stream, so each sees the same inputs, faults and holds in the same order as a single
// process.
#pragma once

#include <condition_variable>
#include <thread>

#include "sim/engine/inputs/inputs.h"
#include "sim/publish/run_state.h"
#include "sim/run/shards/team.h"

namespace hilsense {

/// The other ranks, as rank 0 steers them.
class Replicas final : private LiveInput::Mirror {
 public:
  /// Over all of them.
  struct Tally {
    bool is_flushed = true;
    std::uint64_t frames_sent = 0;
    std::int64_t lead_ns = 0;
    std::vector<std::string> awaited;
  };
  /// Makes a change here, no earlier than the given time, and gives the faults that it touched.
  using FaultChange = std::function<std::vector<Fault>(std::int64_t not_before_ns)>;

  /// Before anything writes to the inputs.
  Replicas(Team& team, RunState& run, Inputs& inputs);

  /// Once the run has all of its endpoints.
  void open();

  // For the thread that takes requests. Those that ask throw InputError if the run ends meanwhile.

  /// Stops their clocks until `share_clock`, and gives a time that none has gone beyond.
  std::int64_t hold_clocks();
  void share_clock();
  /// `injected` is the new fault's text, if there is one.
  std::vector<Fault> change_faults(const std::string& injected, std::int64_t now_ns,
                                   const FaultChange& change);
  Tally tally() const;

 private:
  void on_state(std::uint32_t input, std::int64_t time_ns, std::span<const double> numbers,
                bool is_short) override;
  void on_settled(std::uint32_t input, std::int64_t before_ns) override;

  void send(v1::RankOrder& order);
  std::int64_t ask(v1::RankOrder::Question question);
  void listen(const std::stop_token& stop);
  void take(v1::RankReport report);

  Team& team_;
  RunState& run_;
  std::mutex sending_;
  std::atomic<std::uint64_t> sent_bytes_ = 0;
  mutable std::mutex mutex_;
  std::condition_variable answered_;
  std::vector<v1::RankReport> latest_;  // of rank 1 and on
  std::vector<std::int64_t> answers_;
  std::jthread listening_;
};

}  // namespace hilsense
