#include "sim/formats/tables/time_unit.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <optional>

#include "sim/base/quantile.h"

namespace hilsense {
namespace {

constexpr std::array<const char*, 4> decimal_units{"s", "ms", "us", "ns"};
constexpr double day_s = 86'400;

double seconds_in(std::size_t unit) { return std::pow(1e-3, unit); }

std::size_t place_of(const std::string& unit) {
  return static_cast<std::size_t>(std::ranges::find(decimal_units, unit) - decimal_units.begin());
}

/// As a quarter of a minute or an hour is. Clocks that count from boot tick in tens.
bool is_part_of_day(double step_s) {
  const double whole = std::round(step_s);
  return whole > 0 && std::fmod(whole, 15) == 0 && std::fmod(day_s, whole) == 0;
}

/// Each unit gives the years from 2000 to 2100 a range of their own. A clock that counts from boot
/// passes through those ranges too, but its step is then hours.
std::optional<std::size_t> unix_unit(const StampFigures& stamps) {
  for (std::size_t unit = 0; unit < decimal_units.size(); ++unit) {
    const double time_s = stamps.middle * seconds_in(unit);
    const double step_s = stamps.step * seconds_in(unit);
    if (time_s > 9.4e8 && time_s < 4.2e9 && (step_s < 900 || is_part_of_day(step_s))) return unit;
  }
  return std::nullopt;
}

/// A spreadsheet counts days from 1900. As seconds, they would be a burst at over 1 kHz.
bool are_serial_dates(const StampFigures& stamps) {
  return stamps.middle > 30'000 && stamps.middle < 60'000 && stamps.step > 0 && stamps.step < 8e-4;
}

/// The unit in which the rate lies between 0.45 and 450 Hz. Near 1 Hz it may as well be 1 kHz,
/// unless the log would then start within a second of boot, or else after a month.
UnitGuess unit_by_step(const StampFigures& stamps, std::size_t unit) {
  while (unit + 1 < decimal_units.size() && stamps.step * seconds_in(unit) > 2.2) ++unit;
  const double step_s = stamps.step * seconds_in(unit);
  const double first_s = stamps.first * seconds_in(unit);
  if (step_s < 0.45 || unit + 1 == decimal_units.size()) {
    const bool may_be_slower = unit > 0 && first_s < 1 && step_s <= 0.06;
    return {decimal_units[unit], may_be_slower ? decimal_units[unit - 1] : ""};
  }
  if (first_s > 30 * day_s) return {decimal_units[unit + 1]};
  if (first_s >= 1 && first_s < 1000) return {decimal_units[unit]};
  return {decimal_units[unit], decimal_units[unit + 1], first_s >= 1000};
}

UnitGuess unit_by_stamps(const StampFigures& stamps, const std::string& format_unit) {
  const std::optional<std::size_t> since_1970 = unix_unit(stamps);
  const std::size_t fixed = place_of(format_unit);
  const bool is_surely_unix = since_1970 && stamps.step * seconds_in(*since_1970) <= 2.2;
  if (!is_surely_unix && fixed < decimal_units.size() && (stamps.are_whole || fixed == 0)) {
    const double step_s = stamps.step * seconds_in(fixed);
    if (step_s >= 2e-4 && step_s <= 60 && stamps.middle * seconds_in(fixed) < 4.2e9)
      return {format_unit};
  }
  if (since_1970) return {decimal_units[*since_1970]};
  if (are_serial_dates(stamps)) return {"days"};
  std::size_t coarsest = 0;
  while (coarsest + 1 < decimal_units.size() && stamps.middle * seconds_in(coarsest) >= 1e11)
    ++coarsest;
  if (coarsest > 0) return unit_by_step(stamps, coarsest);

  // Seconds are the default, up to a second of the GPS week.
  const bool may_be_seconds = stamps.first <= 7 * day_s || !stamps.are_whole;
  if (stamps.step < 5 || (may_be_seconds && is_part_of_day(stamps.step))) return {"s"};
  if (may_be_seconds && (stamps.step < 1000 || (stamps.first == 0 && stamps.span <= day_s))) {
    const bool is_typed = stamps.count < (stamps.step < 100 ? 10 : 5);
    return {"s", is_typed ? "" : "ms"};
  }
  return unit_by_step(stamps, 0);
}

}  // namespace

StampFigures::StampFigures(const std::vector<long double>& stamps) {
  std::vector<double> values;
  std::vector<double> steps;
  long double last = NAN;
  for (const long double stamp : stamps) {
    if (std::isnan(stamp)) continue;
    if (stamp > last) steps.push_back(static_cast<double>(stamp - last));
    values.push_back(static_cast<double>(last = stamp));
    are_whole = are_whole && values.back() == std::floor(values.back());
  }
  if (values.empty()) return;
  count = values.size();
  first = values.front();
  span = values.back() - first;
  middle = median_of(std::move(values));
  step = median_of(std::move(steps));
}

UnitGuess guess_time_unit(const StampFigures& stamps, const TimeClues& clues) {
  constexpr double fastest = 400;  // m/s
  constexpr double slowest = 0.02;
  UnitGuess guess = unit_by_stamps(stamps, clues.format_unit);
  if (guess.other.empty() || !(clues.distance > 0 && stamps.span > 0)) return guess;
  const std::size_t slow = std::min(place_of(guess.unit), place_of(guess.other));
  const double speed = clues.distance / (stamps.span * seconds_in(slow));
  if (1000 * speed > fastest) return {decimal_units[slow]};
  if (speed < slowest && slow == 0) return {"ms", "s"};
  return guess;
}

bool convert_clock_digits(std::vector<long double>& stamps, const StampFigures& figures) {
  if (std::max(figures.first, figures.middle) < 1000 || figures.step > 10) return false;
  const auto seconds_of = [](long double hhmmss) {
    return hhmmss - 40 * std::floor(hhmmss / 100) - 2400 * std::floor(hhmmss / 10'000);
  };
  bool leaps = false;
  long double last = NAN;
  for (const long double stamp : stamps) {
    if (stamp < 0 || stamp >= 240'000 || std::fmod(stamp, 100) >= 60 ||
        std::fmod(stamp, 10'000) >= 6000)
      return false;
    leaps |= std::abs(stamp - last) > 40 &&
             std::fmod(seconds_of(stamp) - seconds_of(last) + day_s, day_s) < 1.5 * figures.step;
    if (!std::isnan(stamp)) last = stamp;
  }
  if (!leaps) return false;
  long double days_s = 0;
  last = NAN;
  for (long double& stamp : stamps) {
    if (std::isnan(stamp)) continue;
    if (seconds_of(stamp) + days_s < last - day_s / 2) days_s += day_s;
    last = stamp = seconds_of(stamp) + days_s;
  }
  return true;
}

}  // namespace hilsense
