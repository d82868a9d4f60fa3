// A named array of numbers as a function of time. A scripted one runs through its points, and keeps
// the first before them and the last after them. A live one holds each write until the next.
#pragma once

#include "models/core/context.h"
#include "models/faults/input_fault.h"

namespace hilsense {

struct VariableSource {
  /// A live variable's state begins with these. Its values follow, and then as many more: for a
  /// shaft its integral up to the stamp, and otherwise what a fault is holding in their place.
  enum Heading { stamp, padding, heading_numbers };

  std::uint32_t target = 0;  // of its faults
  std::uint32_t input = 0;   // its number, if it is live
  std::uint32_t columns = 1;
  bool is_stepped = false;  // between its points
  Table<std::int64_t> times_ns;
  Table<double> values;     // [point][column]; of a live one, the initial values
  Table<double> integrals;  // likewise, from time zero on; only for a shaft

  /// What is known at one time, from the point or the write before it.
  struct Piece {
    std::int64_t from_ns;
    double value;
    double slope;
    const double* extra;  // the integral, or the value that is held

    HILSENSE_HD double at(std::int64_t time_ns) const {
      return value + slope * seconds(time_ns - from_ns);
    }
    HILSENSE_HD double integral(std::int64_t time_ns) const {
      return (extra != nullptr ? *extra : 0) +
             seconds(time_ns - from_ns) * (value + at(time_ns)) / 2;
    }
  };

  HILSENSE_HD Piece piece(Tables tables, std::uint32_t element, std::int64_t time_ns) const {
    if (input > 0 && tables.live != nullptr && tables.live[input].states.count > 0)
      return written(tables.live[input], element, time_ns);
    const Rows<std::int64_t> times = tables[times_ns];
    const std::int64_t point =
        partition_point(1, times.size, [&](std::int64_t i) { return times[i] <= time_ns; }) - 1;
    const std::int64_t place = point * columns + element % columns;
    const double* value = &tables[values][place];
    const bool is_flat = is_stepped || point + 1 == times.size || time_ns < times[point];
    return {times[point], *value,
            is_flat ? 0 : (value[columns] - *value) / seconds(times[point + 1] - times[point]),
            integrals.size > 0 ? &tables[integrals][place] : nullptr};
  }

  HILSENSE_HD double at(Tables tables, std::uint32_t element, std::int64_t time_ns) const {
    const InputFaults faults = InputFaults::of(target, tables);
    const std::int64_t stuck_ns = faults.began_ns(InputFault::Kind::hold, element, time_ns);
    const std::int64_t when_ns = stuck_ns >= 0 && input == 0 ? stuck_ns : time_ns;
    const Piece found = piece(tables, element, when_ns);
    const bool is_held = stuck_ns >= 0 && input > 0 && found.from_ns > stuck_ns;
    return faults.changed(is_held ? *found.extra : found.at(when_ns), element, time_ns);
  }

 private:
  HILSENSE_HD Piece written(const LiveCopy& ring, std::uint32_t element,
                            std::int64_t time_ns) const {
    std::int64_t state = ring.states.count - 1;
    if (ring.stamp_ns(state) > time_ns) {
      state = partition_point(ring.states.oldest + 1, state,
                              [&](std::int64_t i) { return ring.stamp_ns(i) <= time_ns; }) -
              1;
    }
    const double* value = ring[state] + heading_numbers + element;
    return {ring.stamp_ns(state), *value, 0, value + columns};
  }
};

/// How a sensor's instances read a variable, in the unit that its model asked for.
struct VariableReader {
  VariableSource source;
  std::uint32_t first = 0;  // the element of instance 0
  std::uint32_t step = 0;   // from one instance to the next
  double scale = 0;
  double offset = 0;

  HILSENSE_HD bool exists() const { return source.times_ns.size > 0; }

  HILSENSE_HD double at(const Context& context) const {
    if (!exists()) return offset;
    return offset + scale * source.at(context.tables, element(context), context.time_ns);
  }

  HILSENSE_HD std::uint32_t element(const Context& context) const {
    return first + step * context.instance;
  }
};

}  // namespace hilsense
