#include "sim/plan/world/orbits.h"

#include <algorithm>

#include "sim/base/gps_time.h"

namespace hilsense {

Ephemeris restated(Ephemeris circle, std::int64_t whole_gps_s, std::int64_t start_ns) {
  const double toe = seconds(whole_gps_s * second - start_ns);
  const auto toe_of_week = static_cast<double>(whole_gps_s % gps_week_s);
  const double age = toe - circle.toe;
  circle.m0 = std::remainder(circle.m0 + circle.mean_motion() * age, two_pi);
  circle.omega0 = std::remainder(
      circle.omega0 - broadcast_earth_rate * (age + circle.toe_of_week - toe_of_week), two_pi);
  circle.af0 += circle.af1 * (toe - circle.toc);
  circle.toe = circle.toc = toe;
  circle.toe_of_week = toe_of_week;
  circle.issue = static_cast<double>(whole_gps_s / 3600 % 240);
  return circle;
}

Orbits nominal_orbits(std::int64_t start_ns) {
  constexpr int slots = 24;
  // The argument of latitude of each, in degrees, plane by plane.
  constexpr std::array<double, slots> gps_slots{
      268.126, 161.786, 11.676,  41.806,  80.956,  173.336, 309.976, 204.376,
      111.876, 11.796,  339.666, 241.556, 135.226, 265.446, 35.156,  167.356,
      197.046, 302.596, 66.066,  333.686, 238.886, 345.226, 105.206, 135.346};
  Orbits orbits;
  const auto add = [&](int id, double sqrt_a, double tilt, double node, double latitude) {
    const Ephemeris at_gps_epoch{.id = id,
                                 .toe = -seconds(start_ns),
                                 .sqrt_a = sqrt_a,
                                 .m0 = latitude * radians_per_degree,
                                 .omega0 = node * radians_per_degree,
                                 .i0 = tilt * radians_per_degree};
    Ephemeris own = restated(at_gps_epoch, start_ns / second, start_ns);
    // Clocks as far off as real ones are, so that software which forgets them fails here too.
    own.af0 = 1e-5 * (7 * id % 41 - 20);
    own.af1 = 1e-12 * (5 * id % 11 - 5);
    orbits.push_back({own});
  };
  for (int slot = 0; slot < slots; ++slot) {
    const int plane = slot / 4;
    add(1 + slot, 5153.61, 55, 272.847 + 60 * plane, gps_slots.at(slot));
  }
  for (int slot = 0; slot < slots; ++slot) {
    const int plane = slot / 8;
    add(galileo_ids + 1 + slot, 5440.57, 56, 120 * plane, 45 * slot + 15 * plane);
  }
  return orbits;
}

Orbits broadcast_orbits(std::vector<Ephemeris> ephemerides) {
  constexpr double hour_s = 3600;
  std::ranges::stable_sort(ephemerides, {},
                           [](const Ephemeris& own) { return std::pair(own.id, own.toe); });
  Orbits orbits;
  for (Ephemeris own : ephemerides) {
    if (orbits.empty() || orbits.back()[0].id != own.id) orbits.emplace_back();
    std::vector<Ephemeris>& earlier = orbits.back();
    if (!earlier.empty() && earlier.back().toe == own.toe) continue;
    own.from_s = own.toe + (own.is_galileo() ? 1e-6 : -2 * hour_s);
    own.until_s = own.toe + (own.is_galileo() ? 4 : 2) * hour_s;
    if (!earlier.empty() && earlier.back().until_s > own.from_s)
      earlier.back().until_s = own.from_s =
          std::max(own.from_s, (earlier.back().toe + own.toe) / 2);
    earlier.push_back(own);
  }
  return orbits;
}

}  // namespace hilsense
