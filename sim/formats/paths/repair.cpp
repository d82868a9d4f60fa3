#include "sim/formats/paths/repair.h"

#include <algorithm>
#include <numeric>
#include <tuple>
#include <utility>

#include <fmt/core.h>

#include "sim/formats/paths/held_readings.h"
#include "sim/formats/tables/holes.h"
#include "sim/formats/tables/stray_stamps.h"

namespace hilsense {
namespace {

using Point = Track::Point;

constexpr double longest_path_s = 1e8;

bool has_time(const Point& point) { return point.time_ns != Track::no_time; }

bool has_position(const Point& point) { return point.position_is != Track::Reading::absent; }

/// Rows of one instant may also each give a part of its pose.
void drop_copies(Track& track) {
  std::vector<Point>& points = track.points;
  std::size_t kept = 0;
  for (std::size_t i = 1; i < points.size(); ++i) {
    Point& last = points[kept];
    const Point& point = points[i];
    if (last.time_ns != point.time_ns ||
        (has_position(last) && has_position(point) && !is_zero(last.position - point.position))) {
      points[++kept] = point;
      continue;
    }
    if (!has_position(last))
      std::tie(last.position, last.position_is) = std::tie(point.position, point.position_is);
    if (last.attitude_is == Track::Reading::absent)
      std::tie(last.attitude, last.attitude_is) = std::tie(point.attitude, point.attitude_is);
  }
  if (kept + 1 < points.size())
    track.assumptions.push_back(
        fmt::format("{} repeated point(s) dropped", points.size() - kept - 1));
  points.resize(kept + 1);
}

/// The distance to each point. A small step is added, so that points at one place still differ.
std::vector<double> progress_along(const std::vector<Point>& points, double least_step) {
  std::vector<double> progress(points.size());
  for (std::size_t i = 1; i < points.size(); ++i)
    progress[i] = progress[i - 1] + least_step + norm(points[i].position - points[i - 1].position);
  return progress;
}

/// Takes away a track's times, and the points at which it dawdles: at a steady speed, the noise of
/// a stop would be a wild dance.
void forget_times(Track& track) {
  std::vector<Point>& points = track.points;
  std::erase_if(points, [](const Point& point) { return !has_position(point); });
  std::vector<double> steps;
  for (std::size_t i = 1; i < points.size(); ++i)
    steps.push_back(norm(points[i].position - points[i - 1].position));
  std::ranges::sort(steps);
  std::vector<double> sums(steps.size());
  std::partial_sum(steps.begin(), steps.end(), sums.begin());
  const double least = steps[std::ranges::lower_bound(sums, sums.back() / 4) - sums.begin()] / 4;
  const Point end = points.back();
  const auto is_near = [&](const Point& a, const Point& b) {
    return norm(a.position - b.position) < least;
  };
  points.erase(std::unique(points.begin(), points.end(), is_near), points.end());
  if (points.size() > 1 && is_near(points.back(), end)) points.pop_back();
  points.push_back(end);
  for (Point& point : points) {
    point.time_ns = Track::no_time;
    point.position_is = Track::Reading::fresh;
  }
  track.assumptions.emplace_back("its times are replaced by 'speed'");
}

void invent_times(Track& track, std::optional<Rate> rate, std::optional<double> speed) {
  if (!rate && !speed)
    throw InputError(track.source +
                     ": it has no times; set 'times' to a file of them, or 'rate', or 'speed', or "
                     "name their column with "
                     "'time_column'");
  if (!rate) drop_copies(track);
  const std::vector<double> distances = progress_along(track.points, 0);
  for (std::size_t i = 0; i < track.points.size(); ++i) {
    const double time_s = rate ? static_cast<double>(i) / rate->hz() : distances[i] / *speed;
    track.points[i].time_ns = std::llround(1e9 * std::min(time_s, 2 * longest_path_s));
  }
}

void drop_strays(Track& track) {
  std::vector<Point>& points = track.points;
  std::vector<long double> times_ns;
  times_ns.reserve(points.size());
  for (const Point& point : points)
    times_ns.push_back(has_time(point) ? static_cast<long double>(point.time_ns) : NAN);
  const std::vector<std::size_t> strays =
      stray_stamps(times_ns, track.source,
                   "choose with 'track' or 'time_column', or set 'speed' to do without its times",
                   [&](std::size_t i) { return points[i].line; });
  if (strays.empty()) return;
  track.assumptions.push_back(fmt::format("{} point(s) with a stray stamp dropped, from line {}",
                                          strays.size(), points[strays[0]].line));
  std::erase_if(points, [&](const Point& point) {
    return std::ranges::binary_search(strays, static_cast<std::size_t>(&point - points.data()));
  });
}

/// Only a point between two stamps can be given a time.
void warn_of_unstamped_ends(const Track& track) {
  const std::vector<Point>& points = track.points;
  const auto first = std::ranges::find_if(points, has_time);
  const auto end = std::find_if(points.rbegin(), points.rend(), has_time).base();
  std::vector<int> lines;
  for (auto point = points.begin(); point != points.end(); ++point) {
    if ((point < first || point >= end) && has_position(*point)) lines.push_back(point->line);
  }
  warn_of_unstamped(track.source, lines);
}

/// A stamp that repeats comes from a clock too coarse for the rows, and is as good as missing.
void forget_repeated_times(Track& track) {
  std::int64_t latest_ns = Track::no_time;
  for (Point& point : track.points) {
    if (has_time(point) && std::exchange(latest_ns, point.time_ns) == point.time_ns)
      point.time_ns = Track::no_time;
  }
}

void fill_times(Track& track) {
  std::vector<Point>& points = track.points;
  const std::size_t missing =
      points.size() - static_cast<std::size_t>(std::ranges::count_if(points, has_time));
  if (missing == 0) return;
  const std::size_t before = points.size();
  points.erase(std::find_if(points.rbegin(), points.rend(), has_time).base(), points.end());
  points.erase(points.begin(), std::ranges::find_if(points, has_time));
  const std::size_t dropped = before - points.size();
  const std::int64_t first_ns = points.front().time_ns;
  std::vector<double> offsets_ns(points.size());
  std::ranges::transform(points, offsets_ns.begin(), [&](const Point& point) {
    return has_time(point) ? static_cast<double>(point.time_ns - first_ns) : std::nan("");
  });
  fill_holes(offsets_ns, progress_along(points, 1e-3));
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (!has_time(points[i])) points[i].time_ns = first_ns + std::llround(offsets_ns[i]);
  }
  track.assumptions.push_back(
      fmt::format("of {} missing or repeated time(s), {} interpolated and {} dropped at the ends",
                  missing, missing - dropped, dropped));
}

}  // namespace

void fill_altitudes(Track& track, double fallback) {
  std::vector<double> altitudes;
  std::vector<double> rows;
  for (const Point& point : track.points) {
    rows.push_back(static_cast<double>(rows.size()));
    altitudes.push_back(point.position.z);
  }
  const auto missing =
      std::ranges::count_if(altitudes, [](double altitude) { return std::isnan(altitude); });
  if (missing == 0) return;
  const bool has_some = fill_holes(altitudes, rows);
  for (std::size_t i = 0; i < altitudes.size(); ++i)
    track.points[i].position.z = has_some ? altitudes[i] : fallback;
  track.assumptions.push_back(has_some ? fmt::format("{} missing altitude(s) interpolated", missing)
                                       : "no altitudes, so the origin's");
}

void settle_times(Track& track, std::optional<Rate> rate, std::optional<double> speed) {
  if (rate && std::ranges::any_of(track.points, has_time)) {
    throw InputError(
        track.source +
        ": it has times of its own, so 'rate' has no effect without 'time_column: none'");
  }
  if (speed && std::ranges::any_of(track.points, has_time)) forget_times(track);
  const bool has_stamps = std::ranges::any_of(track.points, has_time);
  if (!has_stamps) invent_times(track, rate, speed);
  warn_of_unstamped_ends(track);
  drop_strays(track);
  drop_copies(track);
  forget_repeated_times(track);
  fill_times(track);
  const Point& last = track.points.back();
  const double duration_s = seconds(last.time_ns - track.points.front().time_ns);
  if (duration_s == 0 && !has_stamps)
    throw track.error(last,
                      "the path does not advance from here, since its points are at one place");
  if (duration_s == 0)
    throw track.error(
        last,
        "time does not advance from here; a spreadsheet may have rounded the stamps, or "
        "'time_column' may be needed");
  if (duration_s > longest_path_s)
    throw track.error(
        last, fmt::format("the path lasts over {:g} s; is 'time_unit' needed?", longest_path_s));
  drop_held_readings(track);
}

}  // namespace hilsense
