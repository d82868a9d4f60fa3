#pragma once

#include <thread>

#include "sim/engine/inputs/inputs.h"
#include "sim/publish/broadcast.h"
#include "sim/run/shards/team.h"

namespace hilsense {

/// A rank other than 0. One thread does as Replicas orders, and another reports how far it has
/// come.
class Replica {
 public:
  /// Once the run has all of its endpoints. `lead_ns` is as a Controller's.
  Replica(Team& team, RunState& run, const Broadcast& broadcast, Inputs& inputs,
          std::function<std::int64_t()> lead_ns);

 private:
  void obey(const std::stop_token& stop);
  void take(const v1::RankOrder::Input& input);
  void take(const v1::RankOrder::Clock& given);
  void take(const v1::RankOrder::Faults& faults);
  void answer(v1::RankOrder::Question question);
  void report(const std::stop_token& stop);
  void send(v1::RankReport& report);

  Team& team_;
  RunState& run_;
  const Broadcast& broadcast_;
  Inputs& inputs_;
  std::map<std::uint32_t, LiveInput*> by_number_;
  std::function<std::int64_t()> lead_ns_;
  std::atomic<std::uint64_t> position_ = 0;
  std::mutex sending_;
  std::jthread obeying_;
  std::jthread reporting_;
};

}  // namespace hilsense
