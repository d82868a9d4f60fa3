// A GNSS receiver's solution at its antenna. Errors are in metres along the local east, north and
// up, so they are the same at every latitude:
//
//   position = wgs84(true position + errors),  velocity = true velocity + errors
//
// With a second antenna it also measures the baseline to that one, and gives its heading.
//
// The reported accuracy is the deviation of the random errors. Until the first fix, positions,
// velocities and accuracies are NaN.
// SatelliteGnss adds the sky.
#pragma once

#include <array>
#include <limits>
#include <string_view>

#include "models/core/context.h"
#include "models/core/contract.h"
#include "models/core/error_chain.h"
#include "models/earth/geodesy.h"

namespace hilsense {

struct Gnss {
  static constexpr std::string_view type = "gnss";
  static constexpr std::string_view message = "Gnss";
  static constexpr bool mounted = true;

  struct State {
    ErrorChain<3>::State position;
    ErrorChain<3>::State velocity;
  };

  struct Bearing {
    std::array<float, 1> heading;
    std::array<float, 1> accuracy;
    std::array<float, 3> baseline;
  };

  struct Sample {
    Geodetic place;
    std::array<float, 3> velocity;
    std::array<float, 3> position_accuracy;
    std::array<float, 3> velocity_accuracy;
    std::array<float, 3> position_bias;
    std::int64_t fix_type;
    std::int64_t satellites;
    Bearing bearing;
  };

  /// What satellites make of a sample, east, north and up, before the errors of this model.
  struct Solution {
    std::int64_t fix_type = 0;
    std::int64_t satellites = 0;
    Vec3 position_error{};
    Vec3 velocity_error{};
    Vec3 position_deviation{};
    Vec3 velocity_deviation{};
  };

  struct Drive {
    ErrorChain<3>::Drift position;
    ErrorChain<3>::Drift velocity;
  };

  Earth earth;
  ErrorChain<3> position_errors;
  ErrorChain<3> velocity_errors;
  std::int64_t fix_type = 3;
  std::int64_t satellites = 12;
  std::int64_t first_fix_ns = 0;
  Vec3 baseline;  // in the sensor's frame; zero with one antenna
  double baseline_deviation = 0;
  bool reports_bias = false;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    return {position_errors.drift(context.sample, noise),
            velocity_errors.drift(context.sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    position_errors.step(state.position, {}, drive.position, sample);
    velocity_errors.step(state.velocity, {}, drive.velocity, sample);
  }

  /// Satellites come in one by one, and the fourth gives the fix.
  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    return report(state,
                  context.time_ns < first_fix_ns ? Solution{0, 4 * context.time_ns / first_fix_ns}
                                                 : Solution{fix_type, satellites},
                  context, noise);
  }

  HILSENSE_HD Sample report(const State& state, const Solution& solution, const Context& context,
                            const Noise& noise) const {
    constexpr double kelvin = Temperature::reference_k;
    if (solution.fix_type == 0) return searching(solution.satellites);
    const Motion motion = context.motion();
    const Vec3 antenna = earth.earth_centred(motion.position);
    const Mat3 local_from_earth = earth.locate(antenna).local_from_earth();
    const Vec3 position_error =
        solution.position_error +
        to_vector(position_errors.measure(state.position, kelvin, context.sample, noise));
    const Vec3 velocity_error =
        solution.velocity_error +
        to_vector(velocity_errors.measure(state.velocity, kelvin, context.sample, noise));
    return {
        earth.locate(antenna + local_from_earth.transposed() * position_error),
        to_floats(to_array(local_from_earth * (earth.earth_from_world * motion.velocity) +
                           velocity_error)),
        combined(position_errors.deviation(context.sample), solution.position_deviation),
        combined(velocity_errors.deviation(context.sample), solution.velocity_deviation),
        to_floats(position_errors.bias(state.position, kelvin)),
        solution.fix_type,
        solution.satellites,
        bearing(local_from_earth * (earth.earth_from_world * (motion.world_from_body * baseline)),
                context.sample, noise)};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    fix_fields(sample, field);
    optional_fields(sample, field);
  }

  /// Faults rely on this order; see GnssFix.
  template <class Field>
  HILSENSE_HD void fix_fields(const Sample& sample, Field& field) const {
    field("latitude", "deg", std::array{sample.place.latitude / radians_per_degree});
    field("longitude", "deg", std::array{sample.place.longitude / radians_per_degree});
    field("altitude", "m", std::array{sample.place.altitude});
    field("ellipsoid_height", "m", std::array{sample.place.ellipsoid_height});
    field("velocity", "m/s", sample.velocity);
    field("position_accuracy", "m", sample.position_accuracy);
    field("velocity_accuracy", "m/s", sample.velocity_accuracy);
    field("fix_type", "", std::array{sample.fix_type});
    field("satellites", "", std::array{sample.satellites});
  }

  template <class Field>
  HILSENSE_HD void optional_fields(const Sample& sample, Field& field) const {
    if (!is_zero(baseline)) {
      field("heading", "rad", sample.bearing.heading);
      field("heading_accuracy", "rad", sample.bearing.accuracy);
      field("baseline", "m", sample.bearing.baseline);
    }
    if (reports_bias) field("position_bias", "m", sample.position_bias, FieldRole::truth);
  }

 private:
  HILSENSE_HD static std::array<float, 3> combined(const std::array<float, 3>& own, Vec3 other) {
    if (is_zero(other)) return own;
    const Float3 more = narrowed(other);
    return {hypotf(own[0], more.x), hypotf(own[1], more.y), hypotf(own[2], more.z)};
  }

  HILSENSE_HD Bearing bearing(Vec3 line, std::int64_t sample, const Noise& noise) const {
    if (is_zero(baseline)) return {};
    constexpr Channel channel = Channel::named("baseline");
    const Vec3 found = line + baseline_deviation * to_vector(noise.normals<3>(channel, sample));
    return {{static_cast<float>(two_pi * part_turn(std::atan2(found.x, found.y) / two_pi))},
            {static_cast<float>(std::atan2(baseline_deviation, std::hypot(line.x, line.y)))},
            to_floats(to_array(found))};
  }

  HILSENSE_HD static Sample searching(std::int64_t tracked) {
    constexpr float nan = std::numeric_limits<float>::quiet_NaN();
    constexpr std::array<float, 3> unknown{nan, nan, nan};
    return {{nan, nan, nan, nan},   unknown, unknown, unknown, unknown, 0, tracked,
            {{nan}, {nan}, unknown}};
  }
};

}  // namespace hilsense
