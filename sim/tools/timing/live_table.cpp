#include "sim/tools/timing/live_table.h"

#include <utility>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/os/clock_id.h"
#include "sim/base/text/strings.h"
#include "sim/wire/topics.h"

namespace hilsense {

LiveTable::LiveTable(const v1::Describe& description, const std::vector<LossCounter>& losses)
    : shares_clock_(description.clock_id() == clock_id()) {
  for (const v1::TopicInfo& info : description.topics())
    rows_.push_back(
        {printable(info.topic()), second + 2 * info.late_after_ns(), losses[rows_.size()]});
}

void LiveTable::add(const Delivery& delivery) {
  if (delivery.topic_index >= 0) {
    Row& row = rows_[static_cast<std::size_t>(delivery.topic_index)];
    row.heard_ns = delivery.received_ns;
    row.current.frames_over_time.add(seconds(delivery.received_ns),
                                     static_cast<double>(row.loss.received()));
    row.current.lateness.add((shares_clock_ ? delivery.received_ns : delivery.header.sent_ns) -
                             delivery.header.due_ns);
  } else if (v1::Stats stats; delivery.topic == topics::stats && delivery.parse_into(stats)) {
    note_counts(stats.topics());
  } else if (v1::End end; delivery.topic == topics::end && delivery.parse_into(end)) {
    note_counts(end.topics());
  }
}

void LiveTable::note_counts(const google::protobuf::RepeatedPtrField<v1::TopicCounts>& counts) {
  for (int i = 0; i < std::min(counts.size(), static_cast<int>(rows_.size())); ++i)
    rows_[static_cast<std::size_t>(i)].counts = counts[i];
}

Grid LiveTable::take(std::int64_t now_ns) {
  const std::string kind = shares_clock_ ? "arrival" : "release";
  Grid grid{{"topic", "frames/s", kind + " p50", "p99", "max", "received", "lost", "sent late",
             "dropped", "injected"}};
  for (Row& row : rows_) {
    // A slow topic keeps its figures between frames; one that has stalled does not.
    if (row.current.lateness.count() > 1 || now_ns - row.heard_ns > row.patience_ns)
      row.shown = std::exchange(row.current, {});
    const std::optional<double> rate_hz = row.shown.frames_over_time.slope();
    grid.push_back({row.topic, rate_hz ? fmt::format("{:.1f}", *rate_hz) : "-"});
    for (const double share : {0.5, 0.99, 1.0})
      grid.back().push_back(rate_hz ? format_duration(row.shown.lateness.quantile(share)) : "-");
    for (const std::uint64_t total :
         {row.loss.received(), row.loss.lost(), row.counts.late(),
          row.counts.dropped_overrun() + row.counts.dropped_at_stop() + row.counts.dropped_stale(),
          row.counts.dropped_injected()}) {
      grid.back().push_back(std::to_string(total));
    }
  }
  return grid;
}

}  // namespace hilsense
