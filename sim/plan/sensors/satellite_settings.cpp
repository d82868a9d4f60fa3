#include "sim/plan/sensors/satellite_settings.h"

#include <numeric>
#include <set>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/gps_time.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/rinex/rinex.h"
#include "sim/plan/world/orbits.h"

namespace hilsense {
namespace {

constexpr double usual_mask = 10 * radians_per_degree;

std::string constellation_of(const Ephemeris& ephemeris) {
  return ephemeris.is_galileo() ? "galileo" : "gps";
}

std::set<std::string> read_constellations(Section& sensor) {
  std::set<std::string> chosen;
  sensor.custom_list({"constellations",
                      "`gps`, `galileo` or both: the fix is then solved from the satellites that "
                      "the scene lets through"},
                     "", [&](const Node& node) {
                       const std::vector<std::string> names{"gps", "galileo"};
                       std::string name = lower_case(trimmed(node.scalar));
                       if (std::ranges::count(names, name) == 0)
                         throw InputError("there is no constellation " + in_quotes(node.scalar) +
                                          suggestion(name, names));
                       chosen.insert(name);
                       return name;
                     });
  return chosen;
}

/// Throws InputError unless the file gives each constellation a satellite at the start.
void note_coverage(Section& sensor, const Orbits& orbits, const std::string& constellation,
                   const std::string& file, std::int64_t start_unix_ns) {
  double from_s = HUGE_VAL;
  double until_s = -HUGE_VAL;
  int at_start = 0;
  for (const std::vector<Ephemeris>& own : orbits) {
    if (constellation_of(own[0]) != constellation) continue;
    from_s = std::min(from_s, own.front().from_s);
    until_s = std::max(until_s, own.back().until_s);
    at_start += static_cast<int>(std::ranges::count_if(
        own, [](const Ephemeris& one) { return one.from_s <= 0 && 0 < one.until_s; }));
  }
  if (from_s > until_s)
    throw InputError(fmt::format("{} has no healthy satellite of {}", file, constellation));
  const auto utc = [&](double time_s) {
    return format_utc(start_unix_ns + std::llround(time_s) * second);
  };
  const std::string span =
      fmt::format("{} covers {} from {} to {}", file, constellation, utc(from_s), utc(until_s));
  if (at_start == 0)
    throw InputError(fmt::format("{}, but not {}; set 'world.start_time'", span, utc(0)));
  sensor.note(fmt::format("{}, with {} satellites at the start", span, at_start));
}

/// Toward each satellite that is above the mask at the origin, in the world's axes.
std::vector<Vec3> lines_of_sight(const SatelliteGnss& gnss, Tables tables, double time_s,
                                 double sine_of_mask) {
  const Earth& earth = gnss.receiver.earth;
  std::vector<Vec3> lines;
  for (const Satellite& satellite : tables[gnss.satellites]) {
    const Ephemeris* ephemeris = satellite.at(time_s, tables);
    if (ephemeris == nullptr) continue;
    const Vec3 toward =
        earth.earth_from_world.transposed() * unit(ephemeris->at(time_s).position - earth.origin);
    if (toward.z >= sine_of_mask) lines.push_back(toward);
  }
  return lines;
}

/// The root mean square of the east and north errors under an open sky at the origin, over a day,
/// for ranges whose deviation is 1 at 45 dB-Hz.
double open_sky_dilution(const SatelliteGnss& gnss, Tables tables) {
  std::vector<double> variances;
  for (int quarter_hour = 0; quarter_hour < 96; ++quarter_hour) {
    const std::vector<Vec3> lines =
        lines_of_sight(gnss, tables, 900.0 * quarter_hour, std::sin(usual_mask));
    RangeSolver solver;
    for (const Vec3& toward : lines)
      solver.add(toward, weight_of_strength(open_sky_strength(toward.z)));
    if (lines.size() > 5) variances.push_back((solver.variances()[0] + solver.variances()[1]) / 2);
  }
  if (variances.empty()) return 1;
  return std::sqrt(std::accumulate(variances.begin(), variances.end(), 0.0) /
                   static_cast<double>(variances.size()));
}

/// Takes a term out of the errors that are added to the fix, and gives its horizontal size.
template <class Term>
double take_term(ErrorChain<3>& chain, Term term) {
  const double size = std::hypot(term(chain.axes[0]), term(chain.axes[1])) / std::numbers::sqrt2;
  for (AxisErrors& axis : chain.axes) term(axis) = 0;
  return size;
}

void read_measurement_errors(Section section, const Setup& setup, SatelliteGnss& gnss) {
  const auto deviation = [&](const char* key, const char* help, const char* unit) {
    return section.optional_number({key, help, unit, {0, 1e4}});
  };
  const auto white = deviation("pseudorange_noise",
                               "White noise; if absent, that which gives `position.noise`", "m");
  const auto slow = deviation(
      "pseudorange_bias",
      "A slow Gauss-Markov error; if absent, that which gives `position.markov_bias`", "m");
  const auto slowness = section.optional_number(
      {"correlation_time",
       "Correlation time of that error; if absent, that of `position`, or 20 minutes", "s",
       positive});
  const auto rate = deviation("doppler_noise",
                              "White noise; if absent, that which gives `velocity.noise`", "m/s");
  gnss.errors.phase = section.number({"carrier_phase_noise", "White noise", "m", {0, 1}}, 0);
  if (gnss.arrays == SatelliteArrays::none) return;
  const double dilution = open_sky_dilution(gnss, setup.tables.tables());
  ErrorChain<3>& position = gnss.receiver.position_errors;
  const GaussMarkov given = position.axes[0].markov;
  const auto white_term = [](AxisErrors& axis) -> double& { return axis.white_deviation; };
  SatelliteGnss::Errors& errors = gnss.errors;
  errors.slow_course = !slowness && given.deviation > 0
                           ? GaussMarkov{1, given.decay, given.drive / given.deviation}
                           : GaussMarkov::sampled(1, slowness.value_or(1200), setup.rate_hz);
  // The fix has these terms from its measurements, and so loses its own in any case.
  const double own_white = take_term(position, white_term);
  const double own_slow =
      take_term(position, [](AxisErrors& axis) -> double& { return axis.markov.deviation; });
  const double own_rate = take_term(gnss.receiver.velocity_errors, white_term);
  errors.pseudorange = white.value_or(own_white / dilution);
  errors.slow = slow.value_or(own_slow / dilution);
  errors.rate = rate.value_or(own_rate / dilution);
  for (AxisErrors& axis : position.axes) axis.markov = {};
  section.note(
      fmt::format("at 45 dB-Hz a pseudorange has {:.3g} m of noise and a slow error of {:.3g} m, "
                  "and its rate {:.3g} m/s of noise",
                  errors.pseudorange, errors.slow, errors.rate));
}

void read_signals(Section& sensor, SatelliteGnss& gnss) {
  gnss.sine_of_mask = std::sin(sensor.number(
      {"elevation_mask", "Satellites below this elevation are ignored", "rad", {0, pi / 2}},
      usual_mask));
  gnss.reflection_loss = static_cast<float>(
      sensor.number({"reflection_loss",
                     "How much weaker a reflected signal is; 30 or more leaves them all out",
                     "dB",
                     {0, 100}},
                    10));
  gnss.has_ionosphere =
      sensor.flag({"ionosphere", "Whether raw measurements have its delay"}, true);
  gnss.has_troposphere =
      sensor.flag({"troposphere", "Whether raw measurements have its delay"}, true);
  Section clock =
      sensor.child({"receiver_clock", "The error of the clock behind raw measurements"});
  gnss.clock_offset_s = clock.number({"offset", "At the start", "s", {-1e-3, 1e-3}}, 1e-6);
  gnss.clock_drift = clock.number({"drift", "Its rate", "", {-1e-4, 1e-4}}, 1e-8);
}

}  // namespace

void read_satellites(Section& sensor, const Setup& setup, SatelliteGnss& gnss) {
  const std::set<std::string> constellations = read_constellations(sensor);
  const auto file =
      sensor.file({"navigation", "A RINEX navigation file; if absent, the orbits are nominal"});
  const bool is_raw = sensor.flag(
      {"raw", "Adds pseudorange, carrier phase and Doppler, which `export` also writes as RINEX"},
      false);
  read_signals(sensor, gnss);
  for (const char* key : {"navigation", "raw", "elevation_mask", "reflection_loss", "measurements"})
    sensor.only_with(key, sensor.has("constellations"), "'constellations'");
  for (const char* key : {"ionosphere", "troposphere", "receiver_clock"})
    sensor.only_with(key, is_raw, "'raw: true'");
  if (sensor.has("satellites") && !constellations.empty())
    sensor.error("satellites", "with 'constellations', their number follows from the sky");
  const std::int64_t start_unix_ns = setup.world.start_time_unix_ns().value_or(unix_now_ns());
  if (is_raw && !setup.world.start_time_unix_ns())
    sensor.error("raw",
                 "it needs a date as 'world.start_time', since with `now` the ranges could not "
                 "match their times");
  if (is_raw && constellations.empty() && sensor.has("constellations"))
    sensor.error("raw", "'constellations' is empty");
  if (!constellations.empty() && start_unix_ns < (gps_epoch_unix_s + gps_week_s) * second) {
    sensor.error("constellations", "'world.start_time' is before GPS time began in 1980");
  } else if (!constellations.empty()) {
    gnss.arrays = is_raw ? SatelliteArrays::raw : SatelliteArrays::sky;
    gnss.scene = setup.world.scene();
    gnss.start_gps_ns = gps_ns_of(start_unix_ns);
    Orbits orbits = nominal_orbits(gnss.start_gps_ns);
    sensor.guard("navigation", [&] {
      if (!file) return;
      const auto& read = setup.files.get<rinex::Navigation>(*file, "", [&] {
        return rinex::read_navigation(file->string(), read_text(*file, 200'000'000),
                                      gnss.start_gps_ns);
      });
      gnss.ionosphere = read.ionosphere.value_or(Ionosphere{});
      orbits = broadcast_orbits(read.ephemerides);
      for (const std::string& name : constellations)
        note_coverage(sensor, orbits, name, file->string(), start_unix_ns);
    });
    std::vector<Satellite> satellites;
    for (const std::vector<Ephemeris>& own : orbits) {
      if (constellations.contains(constellation_of(own[0])))
        satellites.push_back({setup.tables.add(own)});
    }
    gnss.satellites = setup.tables.add(satellites);
    const std::size_t in_view =
        lines_of_sight(gnss, setup.tables.tables(), 0, gnss.sine_of_mask).size();
    sensor.note(fmt::format("{} satellites are above the mask at the start{}", in_view,
                            in_view < 4 ? ", which is too few for a fix" : ""));
  }
  read_measurement_errors(
      sensor.child(
          {"measurements", "Standard deviations of each satellite's measurements at 45 dB-Hz"}),
      setup, gnss);
}

}  // namespace hilsense
