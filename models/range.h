// An ultrasonic or single-beam range finder, looking along its mount's forward axis:
//
//   range = errors(the nearest surface within the cone)
//
// A cone is 61 rays in four rings around the axis. With nothing in reach the reading is infinite,
// and with a surface inside the minimum range it is minus infinity.
// Left out: the loss of echoes from slanted surfaces, and the speed of sound's change.
#pragma once

#include <string_view>

#include "models/core/context.h"
#include "models/core/error_chain.h"
#include "models/rays/neighbours.h"

namespace hilsense {

struct RangeFinder {
  static constexpr std::string_view type = "range";
  static constexpr std::string_view message = "Range";
  static constexpr bool mounted = true;
  static constexpr bool traces = true;

  struct State {
    ErrorChain<1>::State errors;
    float nearest = no_return;
    Neighbours neighbours;
  };

  using Sample = std::array<float, 1>;

  Scene scene;
  Table<Float3> directions;  // the widest last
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
    const Rows<Float3> own = context.tables[directions];
    const Rows<Body> bodies = context.tables[scene.bodies];
    Cone cone{{}, sensor.forward, 0, Cone::sine_between({1, 0, 0}, own[own.size - 1]), max_range};
    float nearest = no_return;
    const auto look_at = [&](const Body& body, const Snapshot& target) {
      const float near = body.blocks_from(min_range, context.placement, context.member());
      for (const Float3& direction : own) {
        const Ray ray{{}, sensor.outward(direction, 0), near, cone.reach};
        const Ray in_mesh = body.toward_mesh(ray, target, 0);
        const Hit hit = in_mesh.is_live() ? tracer.trace(body.mesh, in_mesh) : Hit{};
        if (hit.exists()) cone.reach = nearest = Body::metres(hit.distance, in_mesh, ray);
      }
    };
    scene.still_tree(motion.position, context.tables).for_each_within(cone, [&](std::uint32_t i) {
      look_at(bodies[i], bodies[i].still_snapshot(motion.position));
    });
    state.neighbours.for_each(scene, motion.position, max_range, context, [&](std::uint32_t i) {
      look_at(bodies[i],
              bodies[i].moving_snapshot(context.time_s(), motion.position, context.tables));
    });
    state.nearest = nearest;
    errors.advance(state.errors, {fminf(nearest, max_range)}, context.sample, noise);
  }

  HILSENSE_HD Sample measure(const State& state, const Context& context, const Noise& noise) const {
    if (state.nearest == no_return) return {no_return};
    if (state.nearest < min_range) return {too_close};
    return errors.measure(state.errors, temperature.kelvin(context.time_s()), context.sample,
                          noise);
  }

  template <class Field>
  HILSENSE_HD void fields(const Sample& sample, Field& field) const {
    field("range", "m", sample);
  }
};

}  // namespace hilsense
