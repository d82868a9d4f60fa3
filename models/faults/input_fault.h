// Faults on what a model reads: a variable, or the signal ahead of a converter. Each reader works
// them out for its own instant, so all readers agree however far ahead they are.
#pragma once

#include "models/core/constants.h"
#include "models/core/live_copy.h"
#include "models/core/noise.h"
#include "models/core/tables.h"

namespace hilsense {

/// When a fault acts: from `from_ns` to `until_ns`, or for `duration_ns` of each `every_ns` in
/// that.
struct FaultWindow {
  std::int64_t from_ns = 0;
  std::int64_t until_ns = INT64_MAX;
  std::int64_t every_ns = 0;
  std::int64_t duration_ns = 0;

  /// Since when it has been acting at that time. Negative if it is not.
  HILSENSE_HD std::int64_t began_ns(std::int64_t time_ns) const {
    if (time_ns < from_ns || time_ns >= until_ns) return -1;
    if (every_ns == 0) return from_ns;
    const std::int64_t age_ns = (time_ns - from_ns) % every_ns;
    return age_ns < duration_ns ? time_ns - age_ns : -1;
  }
};

struct InputFault {
  enum class Kind : std::uint32_t { hold, dropout, set, offset, drift, scale, noise, spikes };

  std::uint32_t target;
  Kind kind;
  std::uint32_t first;  // element
  std::uint32_t last;
  FaultWindow window;
  double amount;
  double probability;
  std::uint64_t noise_key;

  HILSENSE_HD std::int64_t began_ns(std::uint32_t element, std::int64_t time_ns) const {
    return element < first || element > last ? -1 : window.began_ns(time_ns);
  }

  HILSENSE_HD double changed(double value, std::uint32_t element, std::int64_t time_ns) const {
    const std::int64_t since_ns = began_ns(element, time_ns);
    if (since_ns < 0 || kind < Kind::set) return value;
    if (kind == Kind::set) return amount;
    if (kind == Kind::offset) return value + amount;
    if (kind == Kind::drift) return value + amount * seconds(time_ns - since_ns);
    if (kind == Kind::scale) return value * amount;
    const Words words = Noise(noise_key, element).block({}, time_ns, 0);
    if (kind == Kind::noise) return value + amount * normal_pair(words[0], words[1])[0];
    if (uniform_from(words[0]) >= probability) return value;
    return words[1] % 2 == 0 ? value + amount : value - amount;
  }
};

/// Those of one target, in the order in which they act.
struct InputFaults : Rows<InputFault> {
  /// All of a run's are one state of the live input of this number, sorted by target.
  static constexpr std::uint32_t input = 0;
  enum Heading { stamp, count, heading_numbers };

  HILSENSE_HD static InputFaults of(std::uint32_t target, Tables tables) {
    if (tables.live == nullptr || tables.live[input].states.count == 0) return {};
    const double* state = tables.live[input][tables.live[input].states.count - 1];
    const auto* all = reinterpret_cast<const InputFault*>(state + heading_numbers);
    const auto total = static_cast<std::int64_t>(state[count]);
    const std::int64_t begin =
        partition_point(0, total, [&](std::int64_t i) { return all[i].target < target; });
    const std::int64_t end =
        partition_point(begin, total, [&](std::int64_t i) { return all[i].target == target; });
    return {{all + begin, end - begin}};
  }

  /// Since when the longest-running fault of that kind has been acting. Negative if none is.
  HILSENSE_HD std::int64_t began_ns(InputFault::Kind kind, std::uint32_t element,
                                    std::int64_t time_ns) const {
    std::int64_t earliest_ns = -1;
    for (const InputFault& fault : *this) {
      const std::int64_t since_ns = fault.kind == kind ? fault.began_ns(element, time_ns) : -1;
      if (since_ns >= 0 && (earliest_ns < 0 || since_ns < earliest_ns)) earliest_ns = since_ns;
    }
    return earliest_ns;
  }

  HILSENSE_HD double changed(double value, std::uint32_t element, std::int64_t time_ns) const {
    for (const InputFault& fault : *this) value = fault.changed(value, element, time_ns);
    return value;
  }
};

}  // namespace hilsense
