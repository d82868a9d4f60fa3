#pragma once

#include "models/core/context.h"
#include "models/rays/neighbours.h"

namespace hilsense {

/// A few rays around a forward axis, for a sensor that only asks how far the nearest surface is.
struct Beam {
  Scene scene;
  Table<Float3> directions;  // the widest last
  float min_range = 0;
  float max_range = 0;

  /// `no_return` if there is none. `tracer.trace(mesh, ray, cut_outs)` gives a Hit.
  template <class Tracer>
  HILSENSE_HD float nearest(const Motion& motion, Neighbours& neighbours, const Context& context,
                            const Tracer& tracer) const {
    const Snapshot sensor = Snapshot::of(motion, motion.position);
    const Rows<Float3> own = context.tables[directions];
    const Rows<Body> bodies = context.tables[scene.bodies];
    Cone cone{{}, sensor.forward, 0, Cone::sine_between({1, 0, 0}, own[own.size - 1]), max_range};
    float found = no_return;
    const auto look_at = [&](const Body& body, const Snapshot& target) {
      const float near = body.blocks_from(min_range, context.placement, context.member());
      for (const Float3& direction : own) {
        const Ray ray{{}, sensor.outward(direction, 0), near, cone.reach};
        const Ray in_mesh = body.toward_mesh(ray, target, 0);
        const Hit hit = in_mesh.is_live() ? tracer.trace(body.mesh, in_mesh,
                                                         scene.cut_outs_of(body, context.tables))
                                          : Hit{};
        if (hit.exists()) cone.reach = found = Body::metres(hit.distance, in_mesh, ray);
      }
    };
    scene.still_tree(motion.position, context.tables).for_each_within(cone, [&](std::uint32_t i) {
      look_at(bodies[i], bodies[i].still_snapshot(motion.position));
    });
    neighbours.for_each(scene, motion.position, max_range, context, [&](std::uint32_t i) {
      look_at(bodies[i],
              bodies[i].moving_snapshot(context.time_s(), motion.position, context.tables));
    });
    return found;
  }
};

}  // namespace hilsense
