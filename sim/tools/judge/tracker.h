#pragma once

#include <deque>

#include "sim/plan/expectation.h"

namespace hilsense::judging {

/// What one topic showed of an expectation's value at one instant.
struct Span {
  struct Extreme {
    double value;
    const ValueElement* element;
  };

  std::int64_t time_ns;
  Extreme lowest;  // NaN if any was
  Extreme highest;
};

struct Finding {
  bool passed = false;
  std::string text{};
  std::optional<Span::Extreme> culprit{};
  std::int64_t time_ns = 0;  // of that one
};

/// Judges an expectation by the samples of one topic, as they come.
class Tracker {
 public:
  /// A sample may pass a limit by `rounding` times that limit.
  Tracker(const Expectation& expectation, double rounding)
      : expectation_(expectation), rounding_(rounding) {}

  /// Its times count from then. Until it knows, it keeps the latest samples.
  void anchor(std::int64_t zero_ns);
  void add(const Span& span);
  /// For a run that came as far as `end_ns`.
  Finding finding(std::int64_t end_ns, const v1::Describe& run) const;

 private:
  std::optional<Span::Extreme> excess(const Span& span) const;
  std::string shown(double value) const;
  Finding failure(const std::string& prefix, const Span& span, const v1::Describe& run) const;

  const Expectation& expectation_;
  double rounding_;
  std::optional<std::int64_t> from_ns_;
  std::int64_t until_ns_ = never;
  std::deque<Span> backlog_;
  std::uint64_t samples_ = 0;
  double lowest_ = HUGE_VAL;
  double highest_ = -HUGE_VAL;
  std::optional<std::int64_t> reached_ns_;
  std::optional<Span> last_outside_;  // before it was reached
  std::optional<Span> violation_;     // the first
};

}  // namespace hilsense::judging
