#pragma once

#include <functional>
#include <optional>
#include <string>

#include "sim/formats/tables/time_series.h"
#include "sim/plan/plan.h"
#include "sim/tools/allan/fit.h"

namespace hilsense {

/// One axis of a sensor, or one column of a log.
struct AllanCurve {
  std::string name;
  std::string group;  // the axes of one array share a plot
  std::string unit;
  std::optional<NoiseFigures> configured{};
  std::vector<AllanPoint> points{};
  AllanFit fit{};
};

struct AllanAnalysis {
  std::string source;  // what was analysed, and what was assumed about it
  std::vector<AllanCurve> curves;
};

/// Simulates the sensor's first instance. `reached` is told the simulated time as it passes.
AllanAnalysis analyse_sensor(const Plan& plan, const SensorPlan& sensor, std::int64_t duration_ns,
                             const std::function<void(std::int64_t)>& reached);

/// `rate` is for a log without times, or whose times were not read. Columns whose titles match the
/// arrays of `configured` get its curves beside them.
AllanAnalysis analyse_log(const TimeSeries& log, std::optional<Rate> rate,
                          const SensorPlan* configured);

std::string allan_text(const AllanAnalysis& analysis);
std::string allan_json(const AllanAnalysis& analysis);
std::string allan_html(const AllanAnalysis& analysis);

}  // namespace hilsense
