#pragma once

#include <cmath>
#include <optional>
#include <string>
#include <vector>

#include "kernels/host/host_clock.h"
#include "sim/formats/config/section.h"
#include "sim/wire/value.h"

namespace hilsense {

/// One item of `expect`.
struct Expectation {
  std::string name;
  std::string text;  // of its value
  Value value;
  double lowest = -HUGE_VAL;
  double highest = HUGE_VAL;
  std::string fault;  // from whose start its times count, if any
  std::int64_t from_ns = 0;
  std::int64_t until_ns = never;
  std::optional<std::int64_t> within_ns;
};

/// The run's topics are those of the plan, in its order.
std::vector<Expectation> read_expectations(std::vector<Section>& sections, const v1::Describe& run);

}  // namespace hilsense
