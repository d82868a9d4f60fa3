#include "sim/tools/timing/topic_meter.h"

#include <algorithm>

#include "kernels/host/host_clock.h"
#include "sim/wire/release_rule.h"
#include "sim/wire/topic_info.h"

namespace hilsense {

TopicMeter::TopicMeter(const v1::TopicInfo& info, double speed, bool shares_clock)
    : schedule_(schedule_of(info)), timeline_{0, speed}, shares_clock_(shares_clock) {
  timing_.name = name_of(info);
  timing_.rate_hz = schedule_.rate_hz() * speed;
  timing_.late_after_ns = info.late_after_ns();
  timing_.sets_late_after =
      info.late_after_ns() !=
      ReleaseRule{info.topic(), schedule_.period_ns()}.lateness_limit_ns(speed);
  timing_.message_bytes = info.message_bytes();
}

void TopicMeter::limit_to(std::int64_t from_ns, std::optional<std::int64_t> until_ns) {
  next_frame_ = first_frame_ = schedule_.frames_begun_before(from_ns);
  if (until_ns) end_frame_ = schedule_.frames_begun_before(*until_ns);
  if (first_frame_ == 0) {
    injected_before_ = 0;
    transport_ = LossCounter::from_zero();
  }
  is_complete_ = end_frame_ && first_frame_ >= *end_frame_;
}

void TopicMeter::add(const FrameHeader& header, std::int64_t received_ns) {
  const std::int64_t frame = header.sample_index / schedule_.block;
  const std::uint64_t skipped = transport_.add(header.sequence);
  longest_delay_ns_ = std::max(longest_delay_ns_, header.delay_ns);
  if (frame < first_frame_ && next_frame_ == first_frame_)
    injected_before_ = std::max(injected_before_.value_or(0), header.injected_losses);
  if (frame < first_frame_ || is_complete()) return;

  timing_.lost_in_transport += skipped;
  awaited_ -= static_cast<std::int64_t>(skipped);
  const bool counts = frame < end_frame_.value_or(never);
  if (header.is_duplicate) {
    timing_.duplicated += counts ? 1 : 0;
  } else if (frame < next_frame_ && header.delay_ns == 0) {
    ++timing_.off_schedule;
  } else {
    if (frame < next_frame_) --awaited_;
    const std::uint64_t lost_before = frame < next_frame_ ? 0 : count_gap(frame, header);
    const std::int64_t due_ns = schedule_.due_ns(frame) + header.delay_ns;
    if (counts)
      measure({timeline_.real_span_ns(due_ns), header.due_ns, received_ns}, header, lost_before);
  }
  is_complete_ = end_frame_ && next_frame_ >= *end_frame_ && awaited_ <= 0;
}

/// Gives the number of frames missing before this one that nobody removed on purpose.
std::uint64_t TopicMeter::count_gap(std::int64_t frame, const FrameHeader& header) {
  const auto missing = static_cast<std::uint64_t>(
      std::max<std::int64_t>(std::min(frame, end_frame_.value_or(frame)) - next_frame_, 0));
  const auto passed = static_cast<std::uint64_t>(frame - next_frame_);  // beyond the span too
  const std::uint64_t removed =
      std::min(header.injected_losses - injected_before_.value_or(0), passed);
  const std::uint64_t injected = std::min(removed, missing);
  awaited_ += static_cast<std::int64_t>(passed - removed);
  timing_.injected += injected;
  injected_before_ = header.injected_losses;
  next_frame_ = frame + 1;
  return missing - injected;
}

void TopicMeter::measure(const Arrival& arrival, const FrameHeader& header,
                         std::uint64_t lost_before) {
  if (!first_) {
    first_ = last_ = arrival;
    pace_changes_ = header.pace_changes;
  }
  const std::int64_t elapsed_ns = arrival.nominal_ns - first_->nominal_ns;
  // After a pause or a change of speed, only lateness and loss still mean anything.
  if (header.pace_changes == pace_changes_) {
    const std::int64_t gap_ns = arrival.received_ns - last_.received_ns;
    timing_.worst_gap_ns = std::max(timing_.worst_gap_ns, gap_ns);
    if (timing_.received > 0)
      timing_.jitter.add(std::abs(gap_ns - (arrival.nominal_ns - last_.nominal_ns)));
    trend_.add(static_cast<double>(elapsed_ns),
               static_cast<double>(arrival.received_ns - first_->received_ns - elapsed_ns));
    if (arrival.due_ns - first_->due_ns != elapsed_ns) ++timing_.off_schedule;
    last_ = arrival;
  }

  const std::int64_t release_ns = header.sent_ns - arrival.due_ns;
  const std::int64_t lateness_ns =
      shares_clock_ ? arrival.received_ns - arrival.due_ns : release_ns;
  ++timing_.received;
  if (std::min(release_ns, lateness_ns) < 0) ++timing_.early;
  if (lateness_ns > timing_.late_after_ns) ++timing_.late;
  timing_.release.add(release_ns);
  if (shares_clock_) timing_.arrival.add(lateness_ns);
  timing_.history.add(std::max<std::int64_t>(elapsed_ns, 0), lateness_ns, lost_before);
}

TopicTiming TopicMeter::after_end(const v1::TopicCounts& counts, bool was_cut_short) const {
  const auto produced = static_cast<std::int64_t>(counts.produced());
  const std::int64_t planned = end_frame_.value_or(produced);
  TopicTiming timing = summary(was_cut_short ? std::min(planned, produced) : planned, counts);
  if (!is_complete()) {
    const std::uint64_t unheard =
        LossCounter(transport_.received() > 0 ? transport_ : LossCounter::from_zero())
            .end_at(counts.sent());
    timing.lost_in_transport = std::min(timing.lost_in_transport + unheard, timing.lost());
  }
  return timing;
}

TopicTiming TopicMeter::without_end(bool expects_whole_span) const {
  const std::int64_t planned = end_frame_.value_or(next_frame_);
  if (expects_whole_span) return summary(planned, counts_);
  TopicTiming timing = summary(std::min(planned, next_frame_), counts_);
  // It stopped listening while delayed frames were on their way.
  const auto withheld =
      static_cast<std::int64_t>(counts_.dropped_overrun() + counts_.dropped_stale());
  if (longest_delay_ns_ > 0 && awaited_ > withheld)
    timing.expected -= std::min(static_cast<std::uint64_t>(awaited_ - withheld),
                                timing.lost() - timing.lost_in_transport);
  return timing;
}

TopicTiming TopicMeter::summary(std::int64_t end_frame, const v1::TopicCounts& counts) const {
  TopicTiming timing = timing_;
  timing.expected =
      std::max(static_cast<std::uint64_t>(std::max<std::int64_t>(end_frame - first_frame_, 0)),
               timing.received);
  const auto tail = static_cast<std::uint64_t>(std::max<std::int64_t>(end_frame - next_frame_, 0));
  const std::uint64_t removed = counts.dropped_injected();
  timing.injected += std::min(tail, removed - std::min(removed, injected_before_.value_or(0)));
  timing.injected = std::min(timing.injected, timing.expected - timing.received);
  timing.lost_in_transport = std::min(timing.lost_in_transport, timing.lost());
  if (const auto slope = trend_.slope(); slope && first_) {
    timing.rate_error_ppm = 1e6 * (1 / (1 + *slope) - 1);
    timing.fitted_ns = last_.nominal_ns - first_->nominal_ns;
    timing.drift_ns = std::llround(*slope * static_cast<double>(timing.fitted_ns));
  }
  return timing;
}

}  // namespace hilsense
