// A single-frequency receiver that tracks satellites through the scene. For each signal:
//
//   pseudorange = range + extra path + c (receiver clock - satellite clock) + ionosphere
//                 + troposphere + slow error + noise
//   phase       = (the same, with minus the ionosphere and no slow error) / wavelength
//                 + whole cycles
//   doppler     = -(the rate of the range, the extra path and the clocks) / wavelength + noise
//
// The fix is the weighted least-squares solution of each epoch by itself. The receiver's models of
// the atmosphere are right, and the slow error stands for what real ones leave.
// Left out: a direct and a reflected signal together, diffraction, loss in foliage, and filtering.
#pragma once

#include "models/gnss.h"
#include "models/satellites/channel.h"
#include "models/satellites/delays.h"
#include "models/satellites/least_squares.h"
#include "models/satellites/sky_view.h"

namespace hilsense {

struct SatelliteGnss {
  static constexpr std::string_view type = Gnss::type;
  static constexpr std::string_view message = Gnss::message;
  static constexpr bool mounted = true;
  static constexpr bool traces = true;

  /// Zeros where it is empty, and from `strength` on where no signal arrives.
  struct Tracking {
    std::int16_t id = 0;
    SignalPath::Kind path = SignalPath::Kind::blocked;
    bool is_current = false;
    float azimuth = 0;
    float elevation = 0;
    float slow_error = 0;  // of deviation 1
    float strength = 0;
    float extra_path = 0;
    float doppler = 0;
    float lock_s = 0;
    double pseudorange = 0;
    double phase = 0;
    std::int64_t locked_at = 0;  // the sample
  };

  struct State {
    Gnss::State added;
    Neighbours neighbours;
    Gnss::Solution solution;
    std::array<float, 4> dilution;
    std::array<Tracking, gnss_channels> channels;
  };

  struct Sample {
    Gnss::Sample fix;
    const State* state = nullptr;
  };

  /// Standard deviations at 45 dB-Hz, in m and m/s.
  struct Errors {
    double pseudorange = 0;
    double slow = 0;
    double phase = 0;
    double rate = 0;
    GaussMarkov slow_course;  // of deviation 1
  };

  Gnss receiver;  // whose errors are added to the solution
  Scene scene;
  Table<Satellite> satellites;
  std::int64_t start_gps_ns = 0;
  double sine_of_mask = 0;
  float reflection_loss = 0;
  Ionosphere ionosphere;
  bool has_ionosphere = true;
  bool has_troposphere = true;
  double clock_offset_s = 0;
  double clock_drift = 0;
  Errors errors;
  SatelliteArrays arrays = SatelliteArrays::none;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  template <class Tracer>
  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise,
                           const Tracer& tracer) const {
    receiver.step(state.added, receiver.drive(context, noise), context.sample);
    const Motion motion = context.motion();
    const Epoch epoch = epoch_of(motion, context);
    SkyView<Tracer> view(scene, motion.position, state.neighbours, context, tracer);
    std::array<Solvers, 2> solvers{};  // of all signals, and of the direct ones
    // Satellites come in one by one, and the fourth gives the first fix.
    const std::int64_t most = context.time_ns < receiver.first_fix_ns
                                  ? 4 * context.time_ns / receiver.first_fix_ns
                                  : std::int64_t{gnss_channels};
    for (Tracking& own : state.channels) own.is_current = false;
    for (const Satellite& satellite : context.tables[satellites]) {
      const Ephemeris* ephemeris = satellite.at(context.time_s(), context.tables);
      if (ephemeris == nullptr) continue;
      const Vec3 line = ephemeris->at(epoch.time_s - usual_flight_s).position - epoch.position;
      const Vec3 toward = epoch.local_from_earth * unit(line);
      Tracking* own = toward.z >= sine_of_mask ? channel_for(ephemeris->id, state) : nullptr;
      if (own == nullptr) continue;
      const Float3 in_world = narrowed(receiver.earth.earth_from_world.transposed() * unit(line));
      SignalPath path;
      if (solvers[0].count < most) path = view.path_from(in_world, epoch.up_in_world);
      const Flaws flaws =
          track(*own, ephemeris->id, toward, path,
                dot(widened(in_world - path.arrival), motion.velocity), context, noise);
      if (own->strength == 0) continue;
      if (arrays == SatelliteArrays::raw)
        observe(*own, *ephemeris, norm(line), flaws, epoch, noise);
      solvers[0].add(toward, own->strength, flaws);
      if (own->path == SignalPath::Kind::direct) solvers[1].add(toward, own->strength, flaws);
    }
    for (Tracking& own : state.channels) {
      if (!own.is_current) own = {};
    }
    // RTK resolves its whole cycles only from five direct signals, and then drops the others.
    const bool is_rtk = receiver.fix_type > differential && solvers[1].count >= 5;
    solve(solvers[is_rtk ? 1 : 0],
          is_rtk || receiver.fix_type < differential ? receiver.fix_type : differential, state);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    return {receiver.report(state.added, state.solution, context, noise), &state};
  }

  /// Faults rely on this order; see GnssFix.
  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    receiver.fix_fields(sample.fix, field);
    field("dilution", "",
          sample.state != nullptr ? sample.state->dilution : std::array<float, 4>{});
    field("satellite_id", "", each<std::int64_t>(sample, &Tracking::id));
    field("azimuth", "rad", each<float>(sample, &Tracking::azimuth));
    field("elevation", "rad", each<float>(sample, &Tracking::elevation));
    field("carrier_to_noise", "dBHz", each<float>(sample, &Tracking::strength));
    if (arrays == SatelliteArrays::raw) {
      field("pseudorange", "m", each<double>(sample, &Tracking::pseudorange));
      field("carrier_phase", "cycles", each<double>(sample, &Tracking::phase));
      field("doppler", "Hz", each<float>(sample, &Tracking::doppler));
      field("lock_time", "s", each<float>(sample, &Tracking::lock_s));
    }
    receiver.optional_fields(sample.fix, field);
    if (receiver.reports_bias)
      field("extra_path", "m", each<float>(sample, &Tracking::extra_path), FieldRole::truth);
  }

 private:
  static constexpr double usual_flight_s = 0.077;
  static constexpr std::int64_t differential = 4;

  /// The instant at which the receiver's own clock shows the sample's time. It is Earth-fixed.
  struct Epoch {
    double time_s;
    double clock_s;
    double time_of_day_s;
    Vec3 position;
    Vec3 velocity;
    Geodetic place;
    Mat3 local_from_earth;
    Float3 up_in_world;
  };

  /// What the receiver cannot know of a measurement, in m and m/s.
  struct Flaws {
    double range = 0;
    double phase = 0;
    double rate = 0;
  };

  struct Solvers {
    RangeSolver geometry;
    RangeSolver position;
    RangeSolver velocity;
    std::int64_t count = 0;

    HILSENSE_HD void add(Vec3 toward, float strength, const Flaws& flaws) {
      const double weight = weight_of_strength(strength);
      geometry.add(toward, 1);
      position.add(toward, weight, flaws.range);
      velocity.add(toward, weight, flaws.rate);
      ++count;
    }
  };

  HILSENSE_HD Epoch epoch_of(const Motion& motion, const Context& context) const {
    constexpr double reset_s = 2e-3;  // its clock jumps back whenever it is 1 ms off
    const Earth& earth = receiver.earth;
    const double clock_s = std::remainder(clock_offset_s + clock_drift * context.time_s(), reset_s);
    const Vec3 position = earth.earth_centred(motion.position - clock_s * motion.velocity);
    const Geodetic place = earth.locate(position);
    const Mat3 local_from_earth = place.local_from_earth();
    return {context.time_s() - clock_s,
            clock_s,
            seconds((start_gps_ns + context.time_ns) % (86400 * second)),
            position,
            earth.earth_from_world * motion.velocity,
            place,
            local_from_earth,
            narrowed(earth.earth_from_world.transposed() * local_from_earth.z)};
  }

  HILSENSE_HD static Tracking* channel_for(std::int32_t id, State& state) {
    Tracking* empty = nullptr;
    for (Tracking& own : state.channels) {
      if (own.id == id) return &own;
      if (own.id == 0 && empty == nullptr) empty = &own;
    }
    return empty;
  }

  HILSENSE_HD Flaws track(Tracking& own, std::int32_t id, Vec3 toward, const SignalPath& path,
                          double extra_rate, const Context& context, const Noise& noise) const {
    constexpr Channel channel = Channel::named("satellite");
    constexpr float weakest = 20;  // dB-Hz
    const std::array<float, 4> normals = normals_from(noise.block(channel, context.sample, id));
    const float strength = open_sky_strength(toward.z) -
                           (path.kind == SignalPath::Kind::reflected ? reflection_loss : 0);
    const Tracking before = own;
    own = {static_cast<std::int16_t>(id),
           strength < weakest ? SignalPath::Kind::blocked : path.kind,
           true,
           static_cast<float>(two_pi * part_turn(std::atan2(toward.x, toward.y) / two_pi)),
           static_cast<float>(std::asin(std::fmin(toward.z, 1))),
           static_cast<float>(before.id == 0
                                  ? normals[0]
                                  : errors.slow_course.next(before.slow_error, normals[0]))};
    if (own.path == SignalPath::Kind::blocked) return {};
    own.strength = strength;
    own.extra_path = path.extra;
    // The carrier is lost when the signal finds another way, which a jump of its length shows.
    const SampleClock& clock = context.placement.clock;
    const double step_s =
        seconds(context.time_ns - clock.time_ns(context.sample > 0 ? context.sample - 1 : 0));
    const bool is_held = before.path == own.path &&
                         std::fabs(path.extra - before.extra_path - extra_rate * step_s) < 1;
    own.locked_at = is_held ? before.locked_at : context.sample;
    own.lock_s = static_cast<float>(seconds(context.time_ns - clock.time_ns(own.locked_at)));
    const double scale = 1 / std::sqrt(weight_of_strength(strength));
    return {path.extra + scale * (errors.slow * own.slow_error + errors.pseudorange * normals[1]),
            path.extra + scale * errors.phase * normals[2],
            extra_rate + scale * errors.rate * normals[3]};
  }

  HILSENSE_HD void observe(Tracking& own, const Ephemeris& ephemeris, double distance,
                           const Flaws& flaws, const Epoch& epoch, const Noise& noise) const {
    constexpr Channel channel = Channel::named("cycles");
    constexpr double flattest = 0.035;  // the sine of 2 degrees, below which the model fails
    const Ranging ranging =
        Ranging::of(ephemeris, epoch.time_s, distance, epoch.position, epoch.velocity);
    const double ions = has_ionosphere ? ionosphere.delay(epoch.place, own.azimuth, own.elevation,
                                                          epoch.time_of_day_s)
                                       : 0;
    const double air = has_troposphere ? zenith_troposphere(epoch.place) /
                                             std::fmax(std::sin(double{own.elevation}), flattest)
                                       : 0;
    const double range = ranging.range + light_speed * epoch.clock_s + air;
    const double cycles = noise.block(channel, own.locked_at, own.id)[0] % 201 - 100.0;
    own.pseudorange = range + ions + flaws.range;
    own.phase = (range - ions + flaws.phase) / l1_wavelength + cycles;
    own.doppler = static_cast<float>(-(ranging.rate + light_speed * clock_drift + flaws.rate) /
                                     l1_wavelength);
  }

  /// It reports the accuracy that its noise gives, unless its residuals are far larger than that.
  HILSENSE_HD void solve(const Solvers& solvers, std::int64_t fix_type, State& state) const {
    constexpr double worst_dilution = 20;
    const std::array<double, 4> geometry = solvers.geometry.variances();
    const double spread = geometry[0] + geometry[1] + geometry[2];
    state.solution = {.satellites = solvers.count};
    state.dilution = {};
    if (solvers.count < 4 || !(spread > 0 && spread < worst_dilution * worst_dilution)) return;
    for (std::size_t i = 0; i < geometry.size(); ++i)
      state.dilution[i] = static_cast<float>(std::sqrt(geometry[i]));
    const auto accuracy = [&](const RangeSolver& solver, double variance) {
      const double seen =
          solvers.count > 4 ? solver.misfit() / static_cast<double>(solvers.count - 4) : 0;
      const double used = seen > 4 * variance ? seen : variance;
      const std::array<double, 4> own = solver.variances();
      return Vec3{std::sqrt(used * own[0]), std::sqrt(used * own[1]), std::sqrt(used * own[2])};
    };
    state.solution = {fix_type,
                      solvers.count,
                      solvers.position.offset(),
                      solvers.velocity.offset(),
                      accuracy(solvers.position,
                               errors.slow * errors.slow + errors.pseudorange * errors.pseudorange),
                      accuracy(solvers.velocity, errors.rate * errors.rate)};
  }

  template <class Number, class Member>
  HILSENSE_HD static std::array<Number, gnss_channels> each(const Sample& sample, Member member) {
    std::array<Number, gnss_channels> values{};
    for (std::size_t i = 0; sample.state != nullptr && i < gnss_channels; ++i)
      values[i] = sample.state->channels[i].*member;
    return values;
  }
};

}  // namespace hilsense
