#pragma once

#include <map>

#include "sim/client/delivery.h"
#include "sim/tools/judge/tracker.h"
#include "sim/wire/schedule.h"

namespace hilsense::judging {

/// The least and the greatest of a value over time, in bounded memory.
struct Trace {
  struct Bin {
    std::int64_t time_ns;
    double lowest;
    double highest;
  };
  std::map<std::int64_t, Bin> bins;
};

struct Outcome {
  const Expectation* expectation;
  Finding finding;
  std::optional<std::int64_t> zero_ns;  // from which its times count
  Trace trace;
};

struct Verdict {
  std::string title;
  std::int64_t end_ns = 0;
  std::vector<Outcome> outcomes{};
  std::vector<std::string> run_failures{};  // of all else
  std::vector<std::string> notes{};

  bool passed() const {
    return run_failures.empty() &&
           std::ranges::all_of(outcomes, [](const Outcome& one) { return one.finding.passed; });
  }
};

/// Follows all of a run's frames, for its expectations and for what was lost.
class Judge {
 public:
  /// The expectations must outlive it and its verdict.
  Judge(const std::vector<Expectation>& expectations, v1::Describe run);

  /// A new fault, or one in place of that with its id.
  void follow(const v1::FaultInfo& fault) { faults_[fault.id()] = fault; }
  void take(const Delivery& frame);
  /// Adds its findings, for a run that came as far as the verdict's `end_ns`.
  void conclude(const v1::End& end, Verdict& verdict);

 private:
  /// One expectation's elements in one topic.
  struct Watch {
    std::size_t outcome;
    std::vector<const ValueElement*> elements;
    Tracker tracker;
  };

  void anchor_before(std::int64_t time_ns);
  void add_sample(Watch& watch, const Delivery& frame, std::uint32_t sample);

  v1::Describe run_;
  std::vector<SampleReader> readers_;
  std::vector<FrameSchedule> schedules_;
  std::vector<std::uint64_t> received_;
  std::multimap<int, Watch> watches_;  // by topic
  std::vector<Outcome> outcomes_;
  std::map<std::uint64_t, v1::FaultInfo> faults_;  // that have yet to begin
};

}  // namespace hilsense::judging
