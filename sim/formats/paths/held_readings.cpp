#include "sim/formats/paths/held_readings.h"

#include <algorithm>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/quantile.h"

namespace hilsense {
namespace {

using Reading = Track::Reading;
using ReadingOf = Reading Track::Point::*;

bool is_fix(const Track::Point& point) { return point.position_is != Reading::absent; }

void trim_to_fixes(Track& track) {
  std::vector<Track::Point>& points = track.points;
  if (std::ranges::count_if(points, is_fix) < 2)
    throw InputError(track.source + ": a path needs at least two points with a position");
  points.erase(std::find_if(points.rbegin(), points.rend(), is_fix).base(), points.end());
  points.erase(points.begin(), std::ranges::find_if(points, is_fix));
}

/// Receivers write zeros until they have a fix. A path that really is there stays close by.
void forget_null_fixes(Track& track) {
  const auto is_null = [](const Track::Point& point) {
    return point.position.x == 0 && point.position.y == 0;
  };
  std::size_t near = 0;
  std::size_t far = 0;
  for (const Track::Point& point : track.points) {
    if (is_fix(point) && !is_null(point))
      ++(std::hypot(point.position.x, point.position.y) < 2 ? near : far);
  }
  if (near >= far) return;
  for (Track::Point& point : track.points) {
    if (is_null(point) && is_fix(point)) {
      point.position_is = Reading::absent;
      point.position.z = NAN;
    }
  }
}

/// The usual time from one reading to the next, if at least `least_share` of them are repeated. A
/// slow motion also repeats its last digit, but does not leap when it goes on.
std::optional<std::int64_t> hold_time_ns(const Track& track, ReadingOf reading, double least_share,
                                         double least_leap) {
  constexpr std::int64_t longest_hold_ns = 2500 * millisecond;
  constexpr std::size_t fewest_holds = 3;
  std::vector<std::int64_t> steps_ns;
  std::vector<double> leaps;
  const Track::Point* last = nullptr;
  bool is_repeated = false;
  for (const Track::Point& point : track.points) {
    is_repeated |= point.*reading == Reading::repeated;
    if (point.*reading != Reading::fresh) continue;
    if (last != nullptr) steps_ns.push_back(point.time_ns - last->time_ns);
    if (last != nullptr && is_repeated) leaps.push_back(norm(point.position - last->position));
    last = &point;
    is_repeated = false;
  }
  if (leaps.size() < fewest_holds ||
      static_cast<double>(leaps.size()) < least_share * static_cast<double>(steps_ns.size()) ||
      median_of(std::move(leaps)) < least_leap)
    return std::nullopt;
  const std::int64_t hold_ns = median_of(std::move(steps_ns));
  return hold_ns <= longest_hold_ns ? std::optional(hold_ns) : std::nullopt;
}

/// A reading that lasts much longer than usual is a standstill, and is kept once for each hold.
std::size_t drop_repeats(Track& track, ReadingOf reading, std::int64_t hold_ns) {
  std::vector<Track::Point>& points = track.points;
  const auto is_fresh = [&](const Track::Point& point) { return point.*reading == Reading::fresh; };
  std::size_t dropped = 0;
  for (auto start = points.begin(); start != points.end();) {
    const auto next = std::find_if(start + 1, points.end(), is_fresh);
    const bool is_last = next == points.end();
    const std::int64_t end_ns = is_last ? points.back().time_ns : next->time_ns;
    const bool stands = end_ns - start->time_ns > 5 * hold_ns / 2;
    std::int64_t kept_ns = start->time_ns;
    for (auto point = start + 1; point != next; ++point) {
      if ((*point).*reading != Reading::repeated) continue;
      if (stands && point->time_ns - kept_ns >= hold_ns * 9 / 10 &&
          (is_last || end_ns - point->time_ns >= hold_ns * 9 / 10)) {
        kept_ns = point->time_ns;
      } else {
        (*point).*reading = Reading::absent;
        ++dropped;
      }
    }
    start = next;
  }
  return dropped;
}

/// A log starts at any time within a hold, so its first fix is older than its stamp.
void advance_first_fix(Track& track, std::int64_t hold_ns) {
  Track::Point& first = track.points.front();
  const auto second_fix = std::find_if(track.points.begin() + 1, track.points.end(), is_fix);
  if (second_fix == track.points.end()) return;
  const double age =
      1 - static_cast<double>(second_fix->time_ns - first.time_ns) / static_cast<double>(hold_ns);
  if (age > 0) first.position += age * (second_fix->position - first.position);
}

}  // namespace

void mark_readings(Track& track) {
  if (track.is_on_map) forget_null_fixes(track);
  const auto lacking = std::ssize(track.points) - std::ranges::count_if(track.points, is_fix);
  if (lacking > 0) track.assumptions.push_back(fmt::format("{} row(s) have no position", lacking));
  trim_to_fixes(track);
  const auto has_turn = [](const Track::Point& point) {
    return point.attitude_is != Reading::absent;
  };
  const auto first_turn = std::ranges::find_if(track.points, has_turn);
  track.has_attitude &= first_turn != track.points.end();
  Vec3 place = track.points[0].position;
  Rotation turn = track.has_attitude ? first_turn->attitude : Rotation{};
  for (Track::Point& point : track.points) {
    const bool is_first = &point == track.points.data();
    Vec3& at = point.position;
    // On the map, the altitude may come from a barometer at a rate of its own.
    if (!is_fix(point)) at = {place.x, place.y, at.z};
    if (is_fix(point) && !is_first && at.x == place.x && at.y == place.y &&
        (track.is_on_map || at.z == place.z))
      point.position_is = Reading::repeated;
    if (!has_turn(point)) point.attitude = turn;
    if (has_turn(point) && !is_first && to_array(point.attitude) == to_array(turn))
      point.attitude_is = Reading::repeated;
    place = at;
    turn = point.attitude;
  }
}

void drop_held_readings(Track& track) {
  trim_to_fixes(track);
  track.points.front().position_is = track.points.front().attitude_is = Reading::fresh;
  if (const auto hold_ns = hold_time_ns(track, &Track::Point::position_is, 0.1, 2e-3)) {
    const std::size_t dropped = drop_repeats(track, &Track::Point::position_is, *hold_ns);
    advance_first_fix(track, *hold_ns);
    trim_to_fixes(track);
    track.assumptions.push_back(fmt::format("a new position at {:.3g} Hz, so {} repeat(s) dropped",
                                            1 / seconds(*hold_ns), dropped));
  }
  if (const auto hold_ns = track.has_attitude
                               ? hold_time_ns(track, &Track::Point::attitude_is, 0.5, 0)
                               : std::nullopt)
    drop_repeats(track, &Track::Point::attitude_is, *hold_ns);
  track.points.back().attitude_is = Reading::fresh;
}

}  // namespace hilsense
