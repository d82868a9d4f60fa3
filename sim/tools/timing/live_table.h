#pragma once

#include <vector>

#include <hilsense/v1/run.pb.h>

#include "sim/base/text/format.h"
#include "sim/client/delivery.h"
#include "sim/client/loss_counter.h"
#include "sim/tools/timing/histogram.h"
#include "sim/tools/timing/line_fit.h"

namespace hilsense {

/// Each topic's recent rate and lateness, and its totals.
class LiveTable {
 public:
  /// The counts are those of its subscriber, which must outlive it.
  LiveTable(const v1::Describe& description, const std::vector<LossCounter>& losses);

  void add(const Delivery& delivery);
  /// The table as it stands. Each topic with enough new frames then starts a new interval.
  Grid take(std::int64_t now_ns);

 private:
  struct Interval {
    LineFit frames_over_time;
    Histogram lateness;
  };

  struct Row {
    std::string topic;
    std::int64_t patience_ns;
    const LossCounter& loss;
    std::int64_t heard_ns = 0;
    v1::TopicCounts counts{};
    Interval current{};
    Interval shown{};
  };

  void note_counts(const google::protobuf::RepeatedPtrField<v1::TopicCounts>& counts);

  bool shares_clock_;
  std::vector<Row> rows_;
};

}  // namespace hilsense
