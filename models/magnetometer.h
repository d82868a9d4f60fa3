// A three-axis magnetometer. With R = world_from_sensor, p its position, and B and G the Earth's
// field and its gradient at a place c:
//
//   field = errors(soft_iron R^T (B + G (p - c)) + hard_iron)
//
// The place is the origin or, on a scripted path in latitude and longitude, the nearest of several
// along it. Left out: the field's curvature, about 50 nT at 100 km from that place; its change
// during a run; local anomalies; and the fields of the platform's own currents.
#pragma once

#include <array>
#include <string_view>

#include "models/core/context.h"
#include "models/core/contract.h"
#include "models/core/error_chain.h"

namespace hilsense {

/// In the world frame, in tesla.
struct MagneticField {
  Vec3 place;
  Vec3 at_place;
  Mat3 gradient;
};

struct Magnetometer {
  static constexpr std::string_view type = "magnetometer";
  static constexpr std::string_view message = "Magnetometer";
  static constexpr bool mounted = true;

  using State = ErrorChain<3>::State;

  struct Sample {
    std::array<float, 3> field;
    std::array<float, 3> bias;
  };

  struct Drive {
    Vec3 field;
    ErrorChain<3>::Drift drift;
  };

  Table<MagneticField> earth;
  Mat3 soft_iron;
  Vec3 hard_iron;
  ErrorChain<3> errors;
  Temperature temperature;
  bool reports_bias = false;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  HILSENSE_HD Drive drive(const Context& context, const Noise& noise) const {
    const Motion motion = context.motion();
    const Vec3 field = motion.world_from_body.inverse() * field_at(motion.position, context.tables);
    return {soft_iron * field + hard_iron, errors.drift(context.sample, noise)};
  }

  HILSENSE_HD void step(State& state, const Drive& drive, std::int64_t sample) const {
    errors.step(state, to_array(drive.field), drive.drift, sample);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    const double kelvin = temperature.kelvin(context.time_s());
    return {errors.measure(state, kelvin, context.sample, noise),
            to_floats(to_array(to_vector(errors.bias(state, kelvin)) + hard_iron))};
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("field", "T", sample.field);
    if (reports_bias) field("field_bias", "T", sample.bias, FieldRole::truth);
  }

 private:
  HILSENSE_HD Vec3 field_at(Vec3 position, Tables tables) const {
    const MagneticField* nearest = tables[earth].first;
    double least_square = HUGE_VAL;
    for (const MagneticField& field : tables[earth]) {
      const double square = dot(position - field.place, position - field.place);
      if (square < least_square) nearest = &field;
      least_square = std::fmin(square, least_square);
    }
    return nearest->at_place + nearest->gradient * (position - nearest->place);
  }
};

}  // namespace hilsense
