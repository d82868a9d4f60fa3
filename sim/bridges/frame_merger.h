#pragma once

#include <map>
#include <optional>
#include <string>
#include <vector>

#include "kernels/host/host_clock.h"
#include "sim/client/subscriber.h"
#include "sim/wire/schedule.h"

namespace hilsense::bridges {

/// Puts the frames of several endpoints into the order of their deadlines. An unpaced run has no
/// clock to do that, and ZeroMQ takes from each endpoint in turn, however their rates differ.
class FrameMerger {
 public:
  /// Where a pause or a step has ended, and how many frames the whole run had sent by then.
  struct Rest {
    std::int64_t time_ns = 0;
    std::uint64_t frames_sent = 0;
  };

  /// It merges the first `merged` of the subscribed topics, whose schedules say when to expect a
  /// frame, and only counts the frames of the others.
  FrameMerger(const v1::Describe& run, const v1::Describe& subscribed, int merged);

  /// Keeps a frame. From `Stats` it learns that an endpoint's silence is no backlog.
  void add(const Delivery& delivery);
  /// The news may overtake the frames that it counts.
  void expect(Rest rest);
  /// The first frame, `at_once` or else once no other can come before it and it is due by then.
  std::optional<Delivery> take(bool at_once, std::int64_t due_by_ns = never);
  bool is_empty() const { return held_.empty(); }
  /// No frame that is due before this is still on its way.
  std::int64_t complete_before_ns() const;

 private:
  /// Among frames that are due together, as on one endpoint: by size, and then by the run's order.
  using Precedence = std::pair<std::uint64_t, std::size_t>;

  struct Topic {
    std::string endpoint;
    FrameSchedule schedule;
    Precedence precedence;
    bool may_duplicate = false;
    std::int64_t awaited = 0;  // the first frame that may yet come, delayed or as a copy
  };

  void add_frame(const Delivery& frame);
  void note_sent_before(const std::string& endpoint, std::int64_t time_ns);
  void reach_rest();

  std::vector<Topic> topics_;
  std::size_t merged_;
  std::map<std::string, std::int64_t> sent_before_ns_;                 // by endpoint
  std::multimap<std::pair<std::int64_t, Precedence>, Delivery> held_;  // by deadline
  std::size_t held_bytes_ = 0;
  Rest rest_;
  std::uint64_t frames_ = 0;  // that have come, or are known not to
  std::int64_t latest_due_ns_ = 0;
};

}  // namespace hilsense::bridges
