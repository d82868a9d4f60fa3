#include "sim/engine/inputs/velocity_check.h"

#include <utility>

#include <fmt/format.h>

#include "sim/base/warnings.h"

namespace hilsense {

void VelocityCheck::add(std::int64_t time_ns, Vec3 position, Vec3 velocity) {
  constexpr std::int64_t window_ns = 250 * millisecond;
  constexpr int enough_windows = 3;  // a reset spoils only one
  constexpr double least_miss = 0.05;
  constexpr double least_share = 0.1;
  if (bad_windows_ == enough_windows) return;
  const std::int64_t before_ns = std::exchange(time_ns_, time_ns);
  const Vec3 moved = position - std::exchange(position_, position);
  const Vec3 integral =
      seconds(time_ns - before_ns) / 2 * (velocity + std::exchange(velocity_, Vec3{velocity}));
  if (before_ns < 0 || time_ns - before_ns > max_age_ns_) return;
  window_ = {window_.span_ns + time_ns - before_ns, window_.moved + moved,
             window_.integral + integral, window_.length + norm(integral)};
  if (window_.span_ns < window_ns) return;

  const Window whole = std::exchange(window_, {});
  const bool is_bad = norm(whole.moved - whole.integral) > least_miss + least_share * whole.length;
  bad_windows_ = is_bad ? bad_windows_ + 1 : 0;
  if (bad_windows_ < enough_windows) return;
  const double per_s = 1 / seconds(whole.span_ns);
  raise_warning(fmt::format(
      "the states of {} disagree at {:.3f} s: east, north and up, their position changes at "
      "[{:.2f}] m/s, and their velocity is [{:.2f}] m/s; check their frame, units and times",
      platform_, seconds(time_ns), fmt::join(to_array(per_s * whole.moved), ", "),
      fmt::join(to_array(per_s * whole.integral), ", ")));
}

}  // namespace hilsense
