#include "sim/tools/allan/analysis.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/engine/offline.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

/// Leaves out what never changes.
std::vector<AllanCurve> finish(std::vector<AllanCurve> curves, const std::string& source) {
  constexpr std::size_t fewest_points = 8;
  for (AllanCurve& curve : curves) {
    if (curve.points.size() < fewest_points)
      throw InputError(source + ": an Allan deviation needs at least 50 samples");
    curve.fit = fit_allan(curve.points);
  }
  std::erase_if(curves, [](const AllanCurve& curve) { return !(curve.points[0].deviation > 0); });
  if (curves.empty()) throw InputError(source + ": it has no noise to analyse");
  return curves;
}

/// Where a column's title says what it measures, it goes into SI and into that array's group.
AllanCurve curve_for(const std::string& cell, double& scale, const SensorPlan* sensor) {
  struct Quantity {
    const char* array;
    const char* unit;
    std::string_view words;
  };
  static constexpr std::array<Quantity, 4> quantities{
      {{"gyro", "rad/s", "gyr angularvel wrs omega gx gy gz wx wy wz"},
       {"accel", "m/s^2", "acc linearacc ars ax ay az"},
       {"field", "T", "field mag mx my mz"},
       {"pressure", "Pa", "press"}}};
  ColumnTitle title(cell);
  if (title.name.starts_with("field") && title.name.size() > 6)
    title.name.erase(0, 5);  // as ROS writes them
  AllanCurve curve{printable(title.label), "", printable(title.unit)};
  curve.group = curve.name;
  for (const Quantity& quantity : quantities) {
    const auto to_si =
        title.unit.empty() ? Conversion{} : try_conversion(title.unit, quantity.unit);
    const bool is_named = std::ranges::any_of(words_of(quantity.words), [&](std::string_view word) {
      return title.name.starts_with(word);
    });
    if (!to_si || !is_named || title.name.find("bias") != std::string::npos) continue;
    scale = static_cast<double>(to_si->scale);
    curve.group = quantity.array;
    if (!title.unit.empty()) curve.unit = quantity.unit;
    if (sensor == nullptr || !sensor->noise.contains(quantity.array)) break;
    const std::vector<NoiseFigures>& axes = sensor->noise.at(quantity.array);
    curve.configured = axes[std::min(
        std::string_view(title.label.ends_with(']') ? "012" : "xyz").find(title.name.back()),
        axes.size() - 1)];
    break;
  }
  return curve;
}

/// The stamps of one column's samples. Jitter is harmless, but a gap is not.
class Steps {
 public:
  void add(double time_ns, int line) {
    if (samples_++ == 0) first_ns_ = last_ns_ = time_ns;
    if (time_ns - last_ns_ > longest_ns_) {
      longest_ns_ = time_ns - last_ns_;
      longest_line_ = line;
    }
    last_ns_ = time_ns;
  }

  double rate_hz() const { return 1e9 * (samples_ - 1) / (last_ns_ - first_ns_); }
  bool has_gap() const {
    return longest_ns_ > std::max(0.01 * (last_ns_ - first_ns_), 1e10 / rate_hz());
  }

  void check(const std::string& file) const {
    if (last_ns_ == first_ns_)
      throw InputError(file + ": its times do not advance; give --time-column or --rate");
    if (!has_gap()) return;
    throw InputError(fmt::format(
        "{}:{}: a gap of {:.6g} s before this row would distort the result; cut the log there",
        file, longest_line_, longest_ns_ / 1e9));
  }

  std::string longest() const {
    return fmt::format("the longest step is {:.3g} s, before line {}", longest_ns_ / 1e9,
                       longest_line_);
  }

 private:
  double samples_ = 0;
  double first_ns_ = 0;
  double last_ns_ = 0;
  double longest_ns_ = 0;
  int longest_line_ = 0;
};

}  // namespace

AllanAnalysis analyse_sensor(const Plan& plan, const SensorPlan& sensor, std::int64_t duration_ns,
                             const std::function<void(std::int64_t)>& reached) {
  std::vector<AllanCurve> curves;
  std::vector<const ArrayLayout*> arrays;
  for (const ArrayLayout& array : sensor.arrays) {
    if (!sensor.noise.contains(array.name)) continue;
    arrays.push_back(&array);
    for (std::uint32_t axis = 0; axis < array.axes; ++axis)
      curves.push_back(
          {array.column_name(axis), array.name, array.unit, sensor.noise.at(array.name)[axis]});
  }
  std::vector<AllanDeviation> streams(curves.size());
  // One instance is one long serial loop, which suits the CPU.
  simulate(plan, {&sensor}, {}, duration_ns, [&](const RawFrame& frame) {
    reached(sensor.schedule.time_ns(frame.index));
    auto stream = streams.begin();
    for (const ArrayLayout* array : arrays) {
      const std::span<const float> values = frame.values<float>(*array);
      for (std::size_t axis = 0; axis < array->axes; ++axis, ++stream) {
        for (std::size_t i = axis; i < values.size();
             i += std::size_t{array->axes} * sensor.program.count)
          stream->add(values[i]);
      }
    }
  });
  const double rate_hz = sensor.schedule.clock.rate().hz();
  for (std::size_t i = 0; i < curves.size(); ++i) curves[i].points = streams[i].points(rate_hz);
  return {fmt::format("{}, simulated at rest for {:g} s at {:g} Hz", sensor.name,
                      seconds(duration_ns), rate_hz),
          finish(std::move(curves), sensor.name)};
}

AllanAnalysis analyse_log(const TimeSeries& log, std::optional<Rate> rate,
                          const SensorPlan* configured) {
  constexpr std::size_t fewest_samples = 50;
  const TableFile& table = log.table;
  const bool is_stamped = log.time_column.has_value();
  const std::optional<double> even_hz = rate ? rate->hz() : table.shape().stated_rate_hz;
  if (!is_stamped && !even_hz)
    throw InputError(table.name() +
                     ": it has no column titled 'time', so it needs --rate or --time-column");
  const auto time_ns = [&](std::size_t i) {
    return is_stamped ? log.times_ns[i] : 1e9 * static_cast<double>(i) / *even_hz;
  };
  Steps all;
  for (std::size_t i = 0; i < log.rows.size(); ++i) all.add(time_ns(i), table.line(log.rows[i]));
  if (is_stamped) all.check(table.name());

  std::vector<AllanCurve> curves;
  std::set<std::string> names;  // "Accel (X)" and "Accel (Y)" have one
  for (const std::size_t column : log.columns) {
    double scale = 1;
    AllanCurve curve = curve_for(
        table.title(column).empty() ? fmt::format("column {}", column + 1) : table.title(column),
        scale, configured);
    if (!names.insert(curve.name).second) curve.name += fmt::format(" (column {})", column + 1);
    // A column with empty cells has a rate of its own.
    const std::vector<double> values = log.values(column);
    AllanDeviation stream;
    Steps steps;
    std::size_t samples = 0;
    for (std::size_t i = 0; i < values.size(); ++i) {
      if (std::isnan(values[i])) continue;
      stream.add(scale * values[i]);
      steps.add(time_ns(i), table.line(log.rows[i]));
      ++samples;
    }
    if (samples < values.size() &&
        (samples < fewest_samples || !std::isfinite(steps.rate_hz()) || steps.has_gap())) {
      raise_warning(fmt::format("{}: column {} is left out, since it is empty for too long",
                                table.name(), table.column_name(column)));
      continue;
    }
    curve.points =
        stream.points(is_stamped || samples < values.size() ? steps.rate_hz() : *even_hz);
    curves.push_back(std::move(curve));
  }
  return {
      fmt::format("{}: {}; {:.6g} Hz{}", table.name(), log.assumptions,
                  is_stamped ? all.rate_hz() : *even_hz, is_stamped ? "; " + all.longest() : ""),
      finish(std::move(curves), table.name())};
}

}  // namespace hilsense
