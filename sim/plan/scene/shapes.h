#pragma once

#include "sim/plan/scene/surface.h"

namespace hilsense {

// Centred on the origin. Round ones are within 0.03% of their radius.
Surface box_surface(Vec3 edges);
Surface sphere_surface(double radius);
Surface cylinder_surface(double radius, double height);
Surface ground_surface(double edge);

}  // namespace hilsense
