#include "sim/formats/tables/even_rows.h"

#include <algorithm>
#include <numeric>
#include <optional>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/formats/tables/holes.h"

namespace hilsense {
namespace {

/// Each stamp lies nearer to its own place than to a neighbour's.
bool are_even(const std::vector<double>& times_ns) {
  const double step_ns = times_ns.back() / static_cast<double>(times_ns.size() - 1);
  for (std::size_t i = 1; i < times_ns.size(); ++i) {
    if (std::abs(times_ns[i] - static_cast<double>(i) * step_ns) >= step_ns / 2 ||
        std::abs(times_ns[i] - times_ns[i - 1] - step_ns) >= step_ns / 2)
      return false;
  }
  return true;
}

/// The step of rows that are even, but whose clock is too coarse to show it. It comes from the rows
/// at which that clock ticks.
std::optional<double> step_between_ticks(const std::vector<double>& times_ns) {
  std::vector<std::size_t> ticks;
  std::vector<double> sizes;
  for (std::size_t i = 1; i < times_ns.size(); ++i) {
    if (times_ns[i] == times_ns[i - 1]) continue;
    ticks.push_back(i);
    sizes.push_back(times_ns[i] - times_ns[i - 1]);
  }
  if (ticks.size() < 3 || ticks.size() + 1 == times_ns.size()) return std::nullopt;
  std::ranges::sort(sizes);
  const double step_ns =
      (times_ns.back() - times_ns[ticks[0]]) / static_cast<double>(ticks.back() - ticks[0]);
  for (const std::size_t i : ticks) {
    const double miss_ns =
        times_ns[i] - times_ns[ticks[0]] - static_cast<double>(i - ticks[0]) * step_ns;
    if (std::abs(miss_ns) > sizes[(sizes.size() - 1) * 9 / 10]) return std::nullopt;
  }
  return step_ns;
}

/// Rows that share a stamp, from a coarse clock or a burst, are spread until the next stamp. Those
/// of the last are spaced as the ones before them.
void spread_repeats(std::vector<double>& times_ns) {
  double step_ns = 0;
  for (auto first = times_ns.begin(); first != times_ns.end();) {
    const auto next = std::upper_bound(first, times_ns.end(), *first);
    if (next != times_ns.end()) step_ns = (*next - *first) / static_cast<double>(next - first);
    for (auto time = first + 1; time != next; ++time) *time = time[-1] + step_ns;
    first = next;
  }
}

std::vector<double> sorted_steps(const std::vector<double>& times_ns) {
  std::vector<double> steps(times_ns.size() - 1);
  for (std::size_t i = 0; i < steps.size(); ++i) steps[i] = times_ns[i + 1] - times_ns[i];
  std::ranges::sort(steps);
  return steps;
}

/// The row of each stamp, if all lie close to multiples of about `step_ns`.
std::optional<std::vector<double>> slots_of(const std::vector<double>& times_ns, double step_ns,
                                            double tolerance) {
  std::vector<double> slots{0};
  for (std::size_t i = 1; i < times_ns.size(); ++i)
    slots.push_back(slots.back() +
                    std::max(1.0, std::round((times_ns[i] - times_ns[i - 1]) / step_ns)));
  for (std::size_t i = 1; i < times_ns.size(); ++i) {
    if (!(std::abs(times_ns[i] / times_ns.back() * slots.back() - slots[i]) <= tolerance))
      return std::nullopt;
  }
  return slots;
}

}  // namespace

EvenRows EvenRows::at_rate(std::size_t rows, double rate_hz) {
  EvenRows even;
  even.places_.resize(even.size_ = rows);
  std::iota(even.places_.begin(), even.places_.end(), 0);
  even.rate_hz_ = even.logged_hz_ = rate_hz;
  return even;
}

EvenRows EvenRows::following(std::vector<double> times_ns, const std::string& file) {
  constexpr double affordable_rows = 1e6;
  const auto rows = static_cast<double>(times_ns.size());
  if (!(times_ns.back() > 1e-6))
    throw InputError(file + ": its times do not advance; set 'time_column' or 'rate'");
  if (are_even(times_ns)) return at_rate(times_ns.size(), 1 / (times_ns.back() / 1e9 / (rows - 1)));
  if (const auto step_ns = step_between_ticks(times_ns))
    return at_rate(times_ns.size(), 1e9 / *step_ns);
  spread_repeats(times_ns);
  const std::vector<double> steps = sorted_steps(times_ns);
  const double usual_ns = steps[(steps.size() - 1) / 2];
  const double most_rows = affordable_rows + 4 * rows;
  if (!(times_ns.back() / usual_ns < most_rows)) {
    throw InputError(
        fmt::format("{}: its rows are {:.6g} s apart, but its gaps of up to {:.6g} s are too long "
                    "to fill; read it as a variable, or set 'rate' and 'time_column: none'",
                    file, usual_ns / 1e9, steps.back() / 1e9));
  }
  EvenRows even;
  even.logged_hz_ = 1e9 / usual_ns;
  auto slots = slots_of(times_ns, usual_ns, 0.1);
  // Stamps that are typed or rounded fall exactly on finer rows.
  for (int parts = 1; !slots && parts <= 10; ++parts) {
    if (times_ns.back() * parts / steps[0] < most_rows)
      slots = slots_of(times_ns, steps[0] / parts, 1e-3);
  }
  if (!slots) {
    const double last = std::ceil(std::min(most_rows, 16 * times_ns.back() / usual_ns));
    slots = times_ns;
    for (double& place : *slots) place = place / times_ns.back() * last;
  }
  even.places_ = std::move(*slots);
  even.size_ = static_cast<std::size_t>(even.places_.back()) + 1;
  even.rate_hz_ = even.places_.back() / (times_ns.back() / 1e9);
  even.assumption_ =
      fmt::format(", {} uneven rows with steps of up to {:.6g} s joined by straight lines",
                  times_ns.size(), steps.back() / 1e9);
  return even;
}

std::vector<double> EvenRows::resampled(std::vector<double> values) const {
  fill_holes(values, places_);
  if (assumption_.empty()) return values;
  std::vector<double> even(size_);
  for (std::size_t row = 0, from = 0; row < size_; ++row) {
    const auto place = static_cast<double>(row);
    while (from + 2 < places_.size() && places_[from + 1] <= place) ++from;
    const double span = places_[from + 1] - places_[from];
    even[row] =
        std::lerp(values[from], values[from + 1], span > 0 ? (place - places_[from]) / span : 1);
  }
  return even;
}

}  // namespace hilsense
