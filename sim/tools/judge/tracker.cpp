#include "sim/tools/judge/tracker.h"

#include <utility>

#include <fmt/core.h>

#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense::judging {
namespace {

std::string instant(std::int64_t time_ns) { return fmt::format("{:.9g} s", seconds(time_ns)); }

}  // namespace

void Tracker::anchor(std::int64_t zero_ns) {
  from_ns_ = zero_ns + expectation_.from_ns;
  until_ns_ = expectation_.until_ns == never ? never : zero_ns + expectation_.until_ns;
  for (const Span& span : std::exchange(backlog_, {})) add(span);
}

std::optional<Span::Extreme> Tracker::excess(const Span& span) const {
  const auto slack = [&](double limit) {
    return std::isinf(limit) ? 0 : rounding_ * std::abs(limit);
  };
  if (!(span.lowest.value >= expectation_.lowest - slack(expectation_.lowest))) return span.lowest;
  if (span.highest.value > expectation_.highest + slack(expectation_.highest)) return span.highest;
  return std::nullopt;
}

void Tracker::add(const Span& span) {
  constexpr std::size_t most_kept = 100'000;
  if (!from_ns_) {
    if (backlog_.size() == most_kept) backlog_.pop_front();
    return backlog_.push_back(span);
  }
  if (span.time_ns < *from_ns_ || span.time_ns >= until_ns_) return;
  const bool is_outside = excess(span).has_value();
  if (const std::optional<std::int64_t> within_ns = expectation_.within_ns) {
    if (!reached_ns_ && !is_outside) reached_ns_ = span.time_ns;
    if (!reached_ns_ && span.time_ns - *from_ns_ <= *within_ns) last_outside_ = span;
    if (!reached_ns_ || span.time_ns < *reached_ns_ || until_ns_ == never) return;
  }
  ++samples_;
  lowest_ = std::min(lowest_, span.lowest.value);
  highest_ = std::max(highest_, span.highest.value);
  if (is_outside && (!violation_ || span.time_ns < violation_->time_ns)) violation_ = span;
}

std::string Tracker::shown(double value) const {
  return std::string(trimmed(fmt::format("{:.7g} {}", value, expectation_.value.unit)));
}

Finding Tracker::failure(const std::string& prefix, const Span& span,
                         const v1::Describe& run) const {
  const Span::Extreme culprit = excess(span).value_or(span.lowest);
  const std::string limit =
      culprit.value < expectation_.lowest    ? ", below " + shown(expectation_.lowest)
      : culprit.value > expectation_.highest ? ", above " + shown(expectation_.highest)
                                             : "";
  return {false,
          fmt::format("{}{} was {} at {}{}", prefix, culprit.element->name(run),
                      shown(culprit.value), instant(span.time_ns), limit),
          culprit, span.time_ns};
}

Finding Tracker::finding(std::int64_t end_ns, const v1::Describe& run) const {
  if (!from_ns_) return {false, "the fault " + in_quotes(expectation_.fault) + " never began"};
  if (*from_ns_ >= end_ns)
    return {false, fmt::format("the run ended at {}, and it begins at {}", instant(end_ns),
                               instant(*from_ns_))};
  std::string text;
  if (const std::optional<std::int64_t> within_ns = expectation_.within_ns) {
    if (reached_ns_)
      text = "it came within the limits after " + format_duration(*reached_ns_ - *from_ns_);
    if (!reached_ns_ || *reached_ns_ - *from_ns_ > *within_ns) {
      text = reached_ns_ ? text + ", not within " + format_duration(*within_ns)
                         : "it never came within the limits";
      return last_outside_ ? failure(text + "; ", *last_outside_, run)
                           : Finding{false, text + "; no sample came in that time"};
    }
    if (until_ns_ == never) return {true, text};
    text += "; ";
  }
  if (violation_) return failure(text, *violation_, run);
  if (samples_ == 0)
    return {false, fmt::format("no sample of {} came in its window", expectation_.text)};
  text += fmt::format("{} samples, from {} to {}", samples_, shown(lowest_), shown(highest_));
  if (until_ns_ != never && until_ns_ > end_ns)
    return {false, text + "; but the run ended before 'until', at " + instant(end_ns)};
  return {true, text};
}

}  // namespace hilsense::judging
