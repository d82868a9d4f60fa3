#include "sim/formats/paths/path.h"

#include <fmt/core.h>

#include "sim/formats/paths/endings.h"
#include "sim/formats/paths/gaps.h"
#include "sim/formats/paths/heading.h"
#include "sim/formats/paths/on_map.h"
#include "sim/formats/paths/position_noise.h"
#include "sim/formats/paths/spline_fit.h"

namespace hilsense {
namespace {

using AtEnd = PathOptions::AtEnd;

// The direction of travel is a derivative, and so noisier than the positions that it comes from.
constexpr double heading_bandwidth_hz = 2;

template <int Size, class Part>
Samples<Size> samples_of(const std::vector<Track::Point>& points, std::int64_t zero_ns,
                         Part Track::Point::*part) {
  Samples<Size> samples;
  samples.reserve(points.size());
  for (const Track::Point& point : points) {
    if ((Size == 4 ? point.attitude_is : point.position_is) == Track::Reading::absent) continue;
    Sample<Size> sample{seconds(point.time_ns - zero_ns), to_array(point.*part)};
    // A quaternion and its negative are one attitude, and files switch between them at will.
    if (Size == 4 && !samples.empty() && inner(sample.value, samples.back().value) < 0)
      negate(sample.value);
    samples.push_back(sample);
  }
  return samples;
}

/// Three laps of waypoints, so that the middle one is fitted without ends. Gives a lap's time.
std::int64_t lay_out_laps(std::vector<Track::Point>& points) {
  double distance = 0;
  for (std::size_t i = 1; i < points.size(); ++i)
    distance += norm(points[i].position - points[i - 1].position);
  const double way_back = norm(points.front().position - points.back().position);
  std::int64_t lap_ns = points.back().time_ns - points.front().time_ns;
  if (way_back > 1e-6 * distance) {
    lap_ns += std::llround(static_cast<double>(lap_ns) * way_back / distance) + 1;
  } else {
    points.pop_back();
  }
  const std::size_t size = points.size();
  for (std::size_t i = 0; i <= 2 * size; ++i) {
    points.push_back(points[i]);
    points.back().time_ns += lap_ns;
  }
  return lap_ns;
}

void draw(Path& path, std::vector<Track::Point> points, bool with_attitude, bool loops) {
  const std::int64_t lap_ns = loops ? lay_out_laps(points) : 0;
  const std::int64_t zero_ns = points.front().time_ns + lap_ns;
  path.positions = interpolate(samples_of<3>(points, zero_ns, &Track::Point::position));
  if (with_attitude)
    path.attitudes = interpolate(samples_of<4>(points, zero_ns, &Track::Point::attitude));
  if (!loops) return;
  path.period_s = seconds(lap_ns);
  const auto is_another_lap = [&](const auto& knot) {
    return knot.time_s < 0 || knot.time_s > path.period_s;
  };
  std::erase_if(path.positions, is_another_lap);
  std::erase_if(path.attitudes, is_another_lap);
}

void report_fit(Path& path, const Samples<3>& samples, const Track& track) {
  const double ordinary_s = longest_ordinary_step_s(median_step_s(samples));
  const auto step_s = [&](std::size_t i) {
    return i == 0 ? 0 : samples[i].time_s - samples[i - 1].time_s;
  };
  double squares = 0;
  double worst = 0;
  std::size_t gaps = 0;
  std::size_t longest = 0;
  for (std::size_t i = 0; i < samples.size(); ++i) {
    const double miss = norm(to_vector(value_at(path.positions, samples[i].time_s).value) -
                             to_vector(samples[i].value));
    squares += miss * miss;
    worst = std::max(worst, miss);
    if (step_s(i) > ordinary_s) ++gaps;
    if (step_s(i) > step_s(longest)) longest = i;
  }
  path.findings.push_back(
      fmt::format("residual {:.3f} mm RMS and {:.3f} mm at most",
                  1e3 * std::sqrt(squares / static_cast<double>(samples.size())), 1e3 * worst));
  if (gaps == 0) return;
  const auto after = std::ranges::lower_bound(
      track.points, samples[longest].time_s, {}, [&](const Track::Point& point) {
        return seconds(point.time_ns - track.points.front().time_ns);
      });
  path.findings.push_back(fmt::format("{} gap(s) bridged, the longest of {:.3g} s before line {}",
                                      gaps, step_s(longest), after->line));
}

/// 11 Hz keeps 87% of a motion at 8 Hz. Fixes on the map are metres off, which at one a second
/// would pass for hard braking unless the band ends below half their rate.
template <int Size>
double widest_bandwidth_hz(const Track& track, const Samples<Size>& samples) {
  constexpr double usual_hz = 11;
  return track.is_on_map ? std::clamp(0.4 / median_step_s(samples), 0.4, usual_hz) : usual_hz;
}

/// Gives the bandwidth that it used.
double follow(Path& path, const Track& track, const PathOptions& options, bool with_attitude) {
  const std::int64_t zero_ns = track.points.front().time_ns;
  const Samples<3> positions = samples_of<3>(track.points, zero_ns, &Track::Point::position);
  const Samples<3> bridged = options.earth ? with_gaps_bridged_over(*options.earth, positions)
                                           : with_gaps_bridged(positions);
  const double bandwidth_hz =
      options.bandwidth_hz
          ? *options.bandwidth_hz
          : bandwidth_for_noise(positions, bridged, widest_bandwidth_hz(track, positions));
  path.findings.push_back(fmt::format("smoothed at {:.3g} Hz", bandwidth_hz));
  path.positions = smooth(bridged, bandwidth_hz);
  report_fit(path, positions, track);
  if (with_attitude) {
    Samples<4> attitudes = samples_of<4>(track.points, zero_ns, &Track::Point::attitude);
    const double attitude_hz = options.bandwidth_hz.value_or(widest_bandwidth_hz(track, attitudes));
    path.attitudes = smooth(with_gaps_bridged(std::move(attitudes)), attitude_hz);
  }
  return bandwidth_hz;
}

}  // namespace

Path fit_path(const Track& track, const PathOptions& options) {
  const bool loops = options.at_end == AtEnd::loop;
  const bool has_attitude = track.has_attitude && options.attitude == PathOptions::Attitude::given;
  const double duration_s = seconds(track.points.back().time_ns - track.points.front().time_ns);
  Path path;
  path.findings.push_back(fmt::format("{} points over {:.9g} s", track.points.size(), duration_s));
  double turning_hz = heading_bandwidth_hz;
  if (!options.passes_through_points) {
    turning_hz = std::min(turning_hz, follow(path, track, options, has_attitude));
    if (loops) path.period_s = lap_time_s(path.positions);
  } else {
    draw(path, track.points, has_attitude, loops);
  }
  if (loops) close_loop(path.positions, path.period_s);
  const Peak peak = peak_curvature(path.positions);
  path.peak_acceleration = peak.size;
  path.peak_time_s = peak.time_s;
  path.findings.push_back(fmt::format("peak acceleration {:.2f} m/s^2", peak.size));

  if (!has_attitude) {
    const Samples<4> attitudes = attitudes_along(
        path.positions, options.attitude == PathOptions::Attitude::level, options.earth);
    path.attitudes = smooth(attitudes, turning_hz);
    path.findings.emplace_back("attitude from the direction of travel");
  }
  if (loops) {
    close_loop(path.attitudes, path.period_s);
    path.findings.push_back(fmt::format("a lap takes {:.6g} s", path.period_s));
  } else {
    come_to_rest(path.positions);
    come_to_rest(path.attitudes);
  }
  if (options.at_end == AtEnd::stop) path.stop_s = duration_s;
  return path;
}

}  // namespace hilsense
