#pragma once

#include <functional>

#include "hilsense/v1/control.pb.h"
#include "sim/bridges/can/latest_values.h"

namespace hilsense::bridges::can {

/// Makes each message's frames, and gives them the bus one at a time, the lowest id first. All its
/// times are simulated, and it reads no clock.
class Transmitter {
 public:
  using Emit = std::function<void(const Frame&, std::int64_t time_ns)>;

  struct Counts {
    std::uint64_t overwritten = 0;  // still waiting for the bus at their next cycle
    std::uint64_t without_values = 0;
    std::uint64_t injected = 0;
    std::uint64_t saturated = 0;  // signals
  };

  /// Both must outlive it. No cycle begins before `from_ns`, or at `until_ns` or later.
  Transmitter(const Bus& bus, const LatestValues& values, std::int64_t from_ns,
              std::int64_t until_ns);

  /// A new fault, or one in place of that with its id. It passes over those that are not its own.
  /// False if the fault is its own, but its messages have no checksum or counter for it to spoil.
  bool follow(const v1::FaultInfo& fault);
  /// When it next has something to do.
  std::int64_t next_ns() const;
  /// Does all that falls at or before that time.
  void advance(std::int64_t time_ns, const Emit& emit);
  const Counts& counts() const { return counts_; }

 private:
  struct MessageFault {
    std::string kind;
    FaultWindow window;
    std::int64_t delay_ns;
  };

  struct State {
    std::uint64_t cycles = 0;
    std::uint64_t count = 0;
    bool has_sent = false;
    std::map<std::uint64_t, MessageFault> faults;
  };

  void run_cycle(std::size_t message, std::int64_t time_ns);
  std::optional<Frame> fill(const SentMessage& sent, const SentMessage::Page& page,
                            std::int64_t time_ns);

  const Bus& bus_;
  const LatestValues& values_;
  std::int64_t until_ns_;
  std::vector<State> states_;
  std::multimap<std::int64_t, std::size_t> cycles_;  // each message's next
  std::multimap<std::int64_t, Frame> made_;          // by when they are ready
  std::map<std::uint32_t, Frame> waiting_;           // by rank
  std::int64_t free_ns_ = 0;
  Counts counts_;
};

}  // namespace hilsense::bridges::can
