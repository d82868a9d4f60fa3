#include "sim/plan/sensors/lens_settings.h"

namespace hilsense {
namespace {

void read_intrinsics(Section& sensor, const CellLayout& layout, Lens& lens) {
  const double fov = sensor.number({"fov",
                                    "Full horizontal field of view, before distortion",
                                    "rad",
                                    {1e-4, lens.is_fisheye() ? two_pi : 3.1}},
                                   pi / 2);
  lens.fx = lens.fy = layout.columns / 2.0 / lens.radius_at(fov / 2);
  if (lens.kind == Lens::Kind::double_sphere && !sensor.has("intrinsics") &&
      !(lens.radius_at(0.4999 * fov) > 0 &&
        lens.radius_at(fov / 2) > lens.radius_at(0.4999 * fov))) {
    sensor.error("fov", "a lens with this 'xi' and 'alpha' does not see so wide");
    lens.fx = lens.fy = 1;
  }
  lens.cx = (layout.columns - 1) / 2.0;
  lens.cy = (layout.rows - 1) / 2.0;
  Section intrinsics =
      sensor.child({"intrinsics", "Camera intrinsics in pixels, as an alternative to `fov`"});
  if (!sensor.prefers("intrinsics", "fov") && !sensor.documenting()) return intrinsics.abandon();
  lens.fx = intrinsics.required_number({"fx", "Focal length in x", "", {1e-3, 1e9}});
  lens.fy =
      intrinsics
          .optional_number({"fy", "Focal length in y; if absent, equal to `fx`", "", {1e-3, 1e9}})
          .value_or(lens.fx);
  lens.cx = intrinsics
                .optional_number(
                    {"cx", "Principal point's x; if absent, the image centre", "", {-1e6, 1e6}})
                .value_or(lens.cx);
  lens.cy = intrinsics
                .optional_number(
                    {"cy", "Principal point's y; if absent, the image centre", "", {-1e6, 1e6}})
                .value_or(lens.cy);
}

std::array<double, 5> read_distortion(Section& sensor, Lens::Kind kind) {
  Section distortion = sensor.child({"distortion", "Distortion coefficients of the lens"});
  sensor.only_with("distortion", kind != Lens::Kind::pinhole,
                   "'lens: radtan', 'lens: equidistant' or 'lens: double_sphere'");
  const auto term = [&](const char* key, const char* help) {
    return distortion.number({key, help, "", {-1e3, 1e3}}, 0);
  };
  const std::array k{term("k1", "Radial coefficient"), term("k2", "Radial coefficient"),
                     term("k3", "Radial coefficient"),
                     term("k4", "Radial coefficient; `equidistant` only")};
  const std::array p{term("p1", "Tangential coefficient; `radtan` only"),
                     term("p2", "Tangential coefficient; `radtan` only")};
  const double xi = distortion.number(
      {"xi", "Distance between the two spheres; `double_sphere` only", "", {-0.999, 1}}, 0);
  const double alpha = distortion.number(
      {"alpha", "Shift of the projection's centre; `double_sphere` only", "", {0, 1}}, 0);
  const bool is_equidistant = kind == Lens::Kind::equidistant;
  const bool has_spheres = kind == Lens::Kind::double_sphere;
  for (const char* key : {"k1", "k2", "k3"})
    distortion.only_with(key, !has_spheres, "'lens: radtan' or 'lens: equidistant'");
  distortion.only_with("k4", is_equidistant, "'lens: equidistant'");
  for (const char* key : {"p1", "p2"})
    distortion.only_with(key, !is_equidistant && !has_spheres, "'lens: radtan'");
  for (const char* key : {"xi", "alpha"})
    distortion.only_with(key, has_spheres, "'lens: double_sphere'");
  if (has_spheres) return {xi, alpha};
  return is_equidistant ? std::array{k[0], k[1], k[2], k[3], 0.0}
                        : std::array{k[0], k[1], p[0], p[1], k[2]};
}

/// Undistorting takes many steps, so it is done once for each pixel.
void tabulate_lens(Section& sensor, Camera& camera, TableBuilder& tables) {
  constexpr std::uint64_t most_pixels = 100'000'000;
  if (camera.lens.kind == Lens::Kind::pinhole) return;
  if (camera.layout.records() > most_pixels)
    return sensor.error("lens", "a lens that distorts may have 100 million pixels at most");
  std::vector<Float3> directions;
  directions.reserve(camera.layout.records());
  for (std::uint32_t row = 0; row < camera.layout.rows; ++row) {
    for (std::uint32_t column = 0; column < camera.layout.columns; ++column)
      directions.push_back(narrowed(camera.lens.direction(column, row)));
  }
  const auto blind =
      std::ranges::count_if(directions, [](Float3 direction) { return norm(direction) == 0; });
  if (blind > 0)
    sensor.warn("lens",
                "no ray reaches " + std::to_string(blind) + " of its pixels, which stay empty");
  camera.directions = tables.add(directions);
}

}  // namespace

void read_lens(Section& sensor, Camera& camera, TableBuilder& tables) {
  Lens& lens = camera.lens;
  lens.kind = static_cast<Lens::Kind>(*sensor.choice(
      {"lens", "The lens model, as Kalibr defines it"}, {lens_names.begin(), lens_names.end()}, 0));
  lens.distortion = read_distortion(sensor, lens.kind);
  read_intrinsics(sensor, camera.layout, lens);
  camera.layout.shape_tiles(1 / lens.fy, 1 / lens.fx);
  constexpr double small_angle = 1e-4;
  camera.pixel_angle =
      static_cast<float>(small_angle / lens.radius_at(small_angle) / std::sqrt(lens.fx * lens.fy));
  tabulate_lens(sensor, camera, tables);
}

}  // namespace hilsense
