// One part of an analog signal, with when it is there and how much of it each channel gets.
#pragma once

#include <cmath>

#include "models/core/context.h"

namespace hilsense {

/// Zero before `from_ns` and from `until_ns` on. In between it rises in a straight line to one.
struct Envelope {
  std::int64_t from_ns = 0;
  std::int64_t until_ns = INT64_MAX;
  double rise_s = 0;
  double pole = 0;  // of a low-pass filter behind it

  HILSENSE_HD double at(std::int64_t time_ns) const {
    if (time_ns < from_ns) return 0;
    if (time_ns < until_ns) return risen(seconds(time_ns - from_ns));
    if (pole == 0) return 0;
    return risen(seconds(until_ns - from_ns)) * std::exp(-pole * seconds(time_ns - until_ns));
  }

 private:
  HILSENSE_HD double risen(double age_s) const {
    const double rising_s = std::fmin(age_s, rise_s);
    const double level = age_s >= rise_s ? 1 : age_s / rise_s;
    if (pole == 0) return level;
    const double lag = rise_s == 0 ? 1 : -std::expm1(-pole * rising_s) / (pole * rise_s);
    return level - lag * std::exp(-pole * (age_s - rising_s));
  }
};

struct Weight {
  bool has_envelope = false;
  Envelope envelope;
  Table<double> by_channel;  // empty if all are alike

  HILSENSE_HD double at(const Context& context) const {
    const double share = by_channel.size > 0 ? context.tables[by_channel][context.instance] : 1;
    return has_envelope ? share * envelope.at(context.time_ns) : share;
  }
};

template <class Source>
struct Part {
  Source source;
  Weight weight;
};

}  // namespace hilsense
