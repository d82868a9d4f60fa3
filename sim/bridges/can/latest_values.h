#pragma once

#include "sim/bridges/can/bus.h"
#include "sim/bridges/source.h"
#include "sim/client/delivery.h"

namespace hilsense::bridges::can {

/// The newest sample of each value that a bus sends, as a control unit would hold it.
class LatestValues {
 public:
  struct Reading {
    double value = std::nan("");  // the last that there was
    bool is_missing = true;
  };

  LatestValues(const Bus& bus, const v1::Describe& run);

  /// The topics to subscribe to, in the order of a delivery's `topic_index`.
  const std::vector<Source>& sources() const { return sources_; }
  /// In simulated time.
  std::int64_t due_ns(const Delivery& frame) const;
  void take(const Delivery& frame);
  /// The deadline of a first frame that is overdue at that time, but not by long; or else `never`.
  std::int64_t awaited_ns(std::int64_t time_ns) const;
  /// A topic whose next frame counts as late by then is missing.
  Reading at(const ValueElement& element, std::int64_t time_ns) const;

 private:
  using Key = std::tuple<std::uint32_t, int, std::uint32_t, ValueElement::Form>;

  struct Topic {
    SampleReader reader;
    FrameSchedule schedule;
    std::int64_t patience_ns;
    std::int64_t expires_ns = -1;
    std::map<Key, Reading> readings{};
  };

  static Key key_of(const ValueElement& element) {
    return {element.place, element.array, element.axis, element.form};
  }

  std::vector<Source> sources_;
  std::vector<Topic> topics_;
  std::map<int, std::size_t> places_;  // of the run's topics among these
};

}  // namespace hilsense::bridges::can
