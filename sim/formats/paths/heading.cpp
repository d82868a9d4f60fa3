#include "sim/formats/paths/heading.h"

#include "sim/formats/paths/on_map.h"
#include "sim/formats/tables/holes.h"

namespace hilsense {
namespace {

Samples<3> velocities_of(const Knots<3>& positions) {
  constexpr double finest_step_s = 0.05;
  constexpr double most_pieces = 32;
  Samples<3> velocities{{positions[0].time_s, positions[0].slope}};
  for (std::size_t k = 1; k < positions.size(); ++k) {
    const Knot<3>& from = positions[k - 1];
    const double span_s = positions[k].time_s - from.time_s;
    const auto pieces = static_cast<int>(std::clamp(span_s / finest_step_s, 1.0, most_pieces));
    for (int piece = 1; piece <= pieces; ++piece) {
      const Knot<3> at = between(from, positions[k], from.time_s + span_s * piece / pieces);
      velocities.push_back({at.time_s, at.slope});
    }
  }
  return velocities;
}

double ground_speed(const Sample<3>& velocity) {
  return std::hypot(velocity.value[0], velocity.value[1]);
}

/// The direction means nothing at a crawl, and swings wildly just around one where a path reverses.
std::vector<bool> has_direction(const Samples<3>& velocities) {
  constexpr double swing_s = 1.5;
  const double crawl =
      std::clamp(0.1 * ground_speed(std::ranges::max(velocities, {}, ground_speed)), 1e-6, 0.5);
  std::vector<bool> moving(velocities.size(), true);
  for (const bool backward : {false, true}) {
    double crawled_s = HUGE_VAL;
    for (std::size_t step = 0; step < velocities.size(); ++step) {
      const std::size_t i = backward ? velocities.size() - 1 - step : step;
      const double speed = ground_speed(velocities[i]);
      if (speed <= crawl) crawled_s = velocities[i].time_s;
      if (speed < 4 * crawl && std::abs(velocities[i].time_s - crawled_s) < swing_s)
        moving[i] = false;
    }
  }
  return moving;
}

}  // namespace

Samples<4> attitudes_along(const Knots<3>& positions, bool is_level,
                           const std::optional<Earth>& earth) {
  Samples<3> velocities = velocities_of(positions);
  std::vector<Rotation> horizons(velocities.size());
  for (std::size_t i = 0; earth && i < velocities.size(); ++i) {
    Sample<3>& velocity = velocities[i];
    horizons[i] = world_from_local(*earth, to_vector(value_at(positions, velocity.time_s).value));
    velocity.value = to_array(horizons[i].inverse() * to_vector(velocity.value));
  }
  const std::vector<bool> moving = has_direction(velocities);
  std::vector<double> times_s;
  std::vector<double> yaws;
  std::vector<double> pitches;
  double yaw = 0;
  for (const Sample<3>& velocity : velocities) {
    const bool is_moving = moving[times_s.size()];
    if (is_moving)
      yaw += std::remainder(std::atan2(velocity.value[1], velocity.value[0]) - yaw, two_pi);
    times_s.push_back(velocity.time_s);
    yaws.push_back(is_moving ? yaw : std::nan(""));
    pitches.push_back(is_moving ? -std::atan2(velocity.value[2], ground_speed(velocity))
                                : std::nan(""));
  }
  const bool ever_moves = fill_holes(yaws, times_s) && fill_holes(pitches, times_s);
  Samples<4> attitudes;
  for (std::size_t i = 0; i < times_s.size(); ++i) {
    const Rotation local =
        ever_moves ? from_roll_pitch_yaw({0, is_level ? 0 : pitches[i], yaws[i]}) : Rotation{};
    attitudes.push_back({times_s[i], to_array(horizons[i] * local)});
    if (i > 0 && inner(attitudes[i].value, attitudes[i - 1].value) < 0) negate(attitudes[i].value);
  }
  return attitudes;
}

}  // namespace hilsense
