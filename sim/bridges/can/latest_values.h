#pragma once

#include "models/faults/input_fault.h"
#include "sim/bridges/can/bus.h"
#include "sim/bridges/source.h"
#include "sim/client/delivery.h"

namespace hilsense::bridges::can {

FaultWindow window_of(const v1::FaultInfo& fault);

/// The newest sample of each value that a bus sends, as a control unit would hold it.
class LatestValues {
 public:
  struct Reading {
    std::optional<double> value{};  // the last that there was
    bool is_missing = false;        // never before the first frame is due
  };

  LatestValues(const Bus& bus, const v1::Describe& run);

  /// The topics to subscribe to, in the order of a delivery's `topic_index`.
  const std::vector<Source>& sources() const { return sources_; }
  /// In simulated time.
  std::int64_t due_ns(const Delivery& frame) const;
  void take(const Delivery& frame);
  /// Learns of dropouts, by which it tells a removed frame from a late one at once.
  void follow(const v1::FaultInfo& fault);
  /// The deadline of a first frame that is overdue at that time, but not by long; or else `never`.
  std::int64_t awaited_ns(std::int64_t time_ns) const;
  /// A topic is missing if a dropout took its latest frame, or if that counts as late by then.
  Reading at(const ValueElement& element, std::int64_t time_ns) const;

 private:
  using Key = std::tuple<std::uint32_t, int, std::uint32_t, ValueElement::Form>;

  struct Topic {
    SampleReader reader;
    FrameSchedule schedule;
    std::int64_t patience_ns;
    std::string sensor;
    std::int64_t expires_ns = schedule.due_ns(0) + patience_ns - std::llround(schedule.period_ns());
    std::int64_t last_frame = -1;
    std::int64_t delay_ns = 0;  // of that frame
    std::map<Key, Reading> readings{};
    std::map<std::uint64_t, FaultWindow> dropouts{};

    bool is_covered(std::int64_t frame, const FaultWindow& window) const;
    bool is_missing(std::int64_t time_ns) const;
  };

  static Key key_of(const ValueElement& element) {
    return {element.place, element.array, element.axis, element.form};
  }

  std::vector<Source> sources_;
  std::vector<Topic> topics_;
  std::map<int, std::size_t> places_;  // of the run's topics among these
};

}  // namespace hilsense::bridges::can
