// An ultrasonic or single-beam range finder, looking along its mount's forward axis:
//
//   range = errors(the nearest surface within the cone)
//
// A cone is 61 rays in four rings around the axis. With nothing in reach the reading is infinite.
// Left out: the loss of echoes from slanted surfaces, and the speed of sound's change.
#pragma once

#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/rays/scene.h"

namespace hilsense {

struct RangeFinder {
  static constexpr std::string_view type = "range";
  static constexpr std::string_view message = "Range";
  static constexpr bool mounted = true;
  static constexpr bool traces = true;

  struct State {
    ErrorChain<1>::State errors;
    bool has_return = false;
  };

  using Sample = std::array<float, 1>;

  Scene scene;
  Table<Float3> directions;
  float min_range = 0;
  float max_range = 0;
  ErrorChain<1> errors;
  Temperature temperature;

  HILSENSE_HD static State init(const Noise& /*noise*/) { return {}; }

  /// `tracer.trace(mesh, ray)` gives a Hit.
  template <class Tracer>
  HILSENSE_HD void advance(State& state, const Context& context, const Noise& noise,
                           const Tracer& tracer) const {
    const Motion motion = context.motion();
    const Snapshot sensor = Snapshot::of(motion, motion.position);
    float nearest = no_return;
    for (const Body& body : context.tables[scene.bodies]) {
      const Snapshot target =
          Snapshot::of(body.motion_at(context.time_s(), context.tables), motion.position);
      for (const Float3& direction : context.tables[directions]) {
        const Ray ray{{}, sensor.outward(direction, 0), min_range, fminf(nearest, max_range)};
        if (target.is_near(ray, body.radius, 0))
          nearest = fminf(nearest, tracer.trace(body.mesh, target.inward(ray, 0)).distance);
      }
    }
    state.has_return = nearest < no_return;
    errors.advance(state.errors, {fminf(nearest, max_range)}, context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    if (!state.has_return) return {no_return};
    return errors.measure(state.errors, temperature.kelvin(context.time_s()), context.sample,
                          noise);
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("range", "m", sample);
  }
};

}  // namespace hilsense
