#pragma once

#include <optional>
#include <string>

#include <hilsense/v1/run.pb.h>

#include "sim/client/loss_counter.h"
#include "sim/tools/timing/histogram.h"
#include "sim/tools/timing/history.h"
#include "sim/tools/timing/line_fit.h"
#include "sim/wire/header.h"
#include "sim/wire/schedule.h"
#include "sim/wire/timeline.h"

namespace hilsense {

/// What a subscriber saw of one topic.
struct TopicTiming {
  std::string name;
  double rate_hz = 0;  // frames a real second
  std::int64_t late_after_ns = 0;
  bool sets_late_after = false;  // to other than the default
  std::uint64_t message_bytes = 0;

  std::uint64_t expected = 0;
  std::uint64_t received = 0;
  std::uint64_t lost_in_transport = 0;  // the publisher itself withheld the rest of those lost
  std::uint64_t injected = 0;           // removed by a fault or a link, and so not lost
  std::uint64_t duplicated = 0;
  std::uint64_t early = 0;
  std::uint64_t late = 0;
  std::uint64_t off_schedule = 0;  // repeated, out of order, or with a deadline off the grid

  std::optional<double> rate_error_ppm;
  std::optional<std::int64_t> drift_ns;  // of the arrivals, from the first to the last
  std::int64_t fitted_ns = 0;            // the real time that those two cover
  std::int64_t worst_gap_ns = 0;
  Histogram release;
  Histogram arrival;  // empty across hosts
  Histogram jitter;
  History history;  // of arrival, or across hosts of release

  std::uint64_t lost() const { return expected - received - injected; }
};

/// Measures one topic against a schedule that it works out for itself.
class TopicMeter {
 public:
  TopicMeter(const v1::TopicInfo& info, double speed, bool shares_clock);

  const FrameSchedule& schedule() const { return schedule_; }

  /// Only the frames that begin in this span of simulated time count.
  void limit_to(std::int64_t from_ns, std::optional<std::int64_t> until_ns);
  void add(const FrameHeader& header, std::int64_t received_ns);
  /// The publisher's counts tell of frames that were removed while the topic was silent.
  void note_counts(const v1::TopicCounts& counts) { counts_ = counts; }
  /// Whether the span's last frame, or a later one, has come, with any that it may have overtaken.
  bool is_complete() const { return is_complete_; }
  std::int64_t longest_delay_ns() const { return longest_delay_ns_; }

  /// Expects the whole span, less what a run that was cut short never reached.
  TopicTiming after_end(const v1::TopicCounts& counts, bool was_cut_short) const;
  /// Without the publisher's final counts: expects the whole span, or only up to the last frame.
  TopicTiming without_end(bool expects_whole_span) const;

 private:
  struct Arrival {
    std::int64_t nominal_ns;  // its deadline, counted from time zero
    std::int64_t due_ns;
    std::int64_t received_ns;
  };

  std::uint64_t count_gap(std::int64_t frame, const FrameHeader& header);
  void measure(const Arrival& arrival, const FrameHeader& header, std::uint64_t lost_before);
  TopicTiming summary(std::int64_t end_frame, const v1::TopicCounts& counts) const;

  FrameSchedule schedule_;
  Timeline timeline_;
  bool shares_clock_;
  std::int64_t first_frame_ = 0;
  std::optional<std::int64_t> end_frame_;
  std::int64_t next_frame_ = 0;
  /// Overtaken frames that no fault removed and no gap in `sequence` explains. They are on their
  /// way, unless the publisher withheld them.
  std::int64_t awaited_ = 0;
  bool is_complete_ = false;
  std::int64_t longest_delay_ns_ = 0;
  LossCounter transport_;
  std::optional<std::uint64_t> injected_before_;  // the next frame
  std::uint32_t pace_changes_ = 0;
  v1::TopicCounts counts_;
  std::optional<Arrival> first_;
  Arrival last_{};
  LineFit trend_;
  TopicTiming timing_;
};

}  // namespace hilsense
