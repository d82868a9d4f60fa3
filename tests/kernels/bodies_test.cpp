// Scenes of many bodies, against the geometry of spheres.
#include <fmt/core.h>

#include "sim/plan/scene/top_speed.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/flight.h"
#include "tests/support/frames.h"

namespace hilsense::test {
namespace {

/// From the origin to a sphere, or infinity.
double range_to(Vec3 centre, double radius, Vec3 direction) {
  const double along = dot(centre, direction);
  const double square = radius * radius - (dot(centre, centre) - along * along);
  return square >= 0 && along > 0 ? along - std::sqrt(square) : HUGE_VAL;
}

constexpr const char* ring_lidar =
    "type: lidar, rate: 10, columns: 720, max_range: 60, output: organised, "
    "beams: {elevations: [-1 deg, 0, 1 deg]}";

/// `centre(index, time_s)` gives each of `count` spheres of radius 1. Rays that graze one are left
/// out.
template <class Centre>
void check_sweep(const v1::PointCloud& cloud, int count, Centre centre) {
  const std::vector<Vec3> points = points_of(cloud);
  const std::vector<double> times = field_of(cloud, "time");
  const std::vector<Vec3> aims =
      points_of(first_frame<v1::PointCloud>({"{box: [9, 9, 9]}", ring_lidar}));
  int hits = 0;
  int wrong = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    std::array<double, 2> ranges{HUGE_VAL, HUGE_VAL};
    for (int body = 0; body < count; ++body) {
      ranges[0] = std::min(ranges[0], range_to(centre(body, times[i]), 1.002, unit(aims[i])));
      ranges[1] = std::min(ranges[1], range_to(centre(body, times[i]), 0.998, unit(aims[i])));
    }
    const double found = std::isnan(points[i].x) ? HUGE_VAL : norm(points[i]);
    hits += found < HUGE_VAL ? 1 : 0;
    wrong += found >= ranges[0] && found <= (ranges[1] < 60 ? ranges[1] : HUGE_VAL) ? 0 : 1;
  }
  CHECK(hits > 300);
  CHECK(wrong == 0);
}

// They fill three levels of the tree, and at 300 m/s many come within reach only during the sweep.
void check_traffic(const Backend& backend) {
  const Stage stage{"{sphere: 1, platform: other}", ring_lidar, "",
                    "count: 10000, spread: {distance: 3, time: 0}, position: [-320, -151.5, 0], "
                    "trajectory: {line: {velocity: [300, 0, 0]}}"};
  check_sweep(frames_of<v1::PointCloud>(plan_of(stage.yaml()), 1e-9, backend).at(0), 10'000,
              [](int body, double time_s) {
                const std::div_t place = std::div(body, 100);
                return Vec3{-320 + 3 * place.rem + 300 * time_s, -151.5 + 3 * place.quot, 0};
              });
}

void check_forest(const Backend& backend) {
  const auto centre = [](int body, double /*time_s*/) {
    return (4 + 1.7 * std::sqrt(body)) * Vec3{std::cos(2.4 * body), std::sin(2.4 * body), 0};
  };
  std::string scene;
  for (int body = 0; body < 1500; ++body) {
    // Each is a unit sphere in the end, from another size and mirrored or turned.
    const double size = 0.5 + body % 7;
    scene += fmt::format(
        "{{sphere: {}, scale: [{}, {}, {}], rpy: [{} rad, 1 rad, 2 rad], position: [{}, {}, 0]}},",
        size, (body % 2 == 0 ? 1 : -1) / size, 1 / size, 1 / size, body % 3, centre(body, 0).x,
        centre(body, 0).y);
  }
  const Plan plan = plan_of(Stage{scene, ring_lidar}.yaml());
  CHECK(plan.geometry.meshes.size() == 1);
  check_sweep(frames_of<v1::PointCloud>(plan, 1e-9, backend).at(0), 1500, centre);
}

void check_stretched(const Backend& backend) {
  // An ellipsoid of 3 x 2 x 1 m, on a platform that has turned it by a quarter, and another far
  // off.
  const Stage stage{
      "{sphere: 1, scale: [3, 2, 1], platform: other, reflectivity: 1}, {sphere: 1, position: [0, "
      "0, 99]}",
      ring_lidar, "", "position: [8, 0, 0], rpy: [0, 0, 90 deg]"};
  const auto cloud = frames_of<v1::PointCloud>(plan_of(stage.yaml()), 1e-9, backend).at(0);
  const std::vector<Vec3> points = points_of(cloud);
  const std::vector<double> intensity = field_of(cloud, "intensity");
  int hits = 0;
  for (std::size_t i = 0; i < points.size(); ++i) {
    if (std::isnan(points[i].x)) continue;
    ++hits;
    const Vec3 per_size{1 / 2.0, 1 / 3.0, 1};
    const Vec3 on_sphere = per_axis_product(points[i] - Vec3{8, 0, 0}, per_size);
    REQUIRE_THAT(norm(on_sphere), near(1, 1e-3));
    REQUIRE_THAT(intensity[i],
                 near(-dot(unit(per_axis_product(on_sphere, per_size)), unit(points[i])), 0.06));
  }
  CHECK(hits > 200);
}

// Bodies come from far beyond its reach and pass it: one at a time, or in a crowd.
void check_passers_by(const Backend& backend, int count, double spacing) {
  const Stage stage{
      "{sphere: 1, platform: other}, {sphere: 1, position: [7, 0, 0]}, {sphere: 1, position: [0, "
      "9, 0]}",
      "type: range, rate: 200, max_range: 10", "",
      fmt::format("count: {}, spread: {{time: {} s, distance: 0}}, position: [3, -200, 0], "
                  "trajectory: {{line: {{velocity: [0, 40, 0]}}}}",
                  count, count * spacing / 40)};
  const Trace ranges = record(plan_of(stage.yaml()), 6, backend).at("s.range");
  int blocked = 0;
  for (std::size_t i = 0; i < ranges.samples(); ++i) {
    double aside = HUGE_VAL;
    for (int body = 0; body < count; ++body)
      aside = std::min(aside, std::abs(-200 + spacing * body + 0.2 * static_cast<double>(i)));
    if (std::abs(aside - 1) < 0.05) continue;
    blocked += aside < 1 ? 1 : 0;
    REQUIRE_THAT(ranges.at(i), near(aside < 1 ? 3 - std::sqrt(1 - aside * aside) : 6, 0.005));
  }
  CHECK(blocked >= 9 * count);
}

void check_bodies(const Backend& backend) {
  check_traffic(backend);
  check_forest(backend);
  check_stretched(backend);
  check_passers_by(backend, 4, 45);
  check_passers_by(backend, 40, 2.4);
}

}  // namespace

TEST_CASE("rays meet the nearest of thousands of bodies and instances") { check_bodies({}); }

TEST_CASE("rays meet the nearest of thousands of bodies on the GPU", "[gpu][sanitize]") {
  if (const auto gpu = gpu_or_skip()) check_bodies(*gpu);
}

TEST_CASE("no platform exceeds its top speed, and each comes near it") {
  const Flight flight(GENERATE("trajectory: {line: {velocity: [3, 4, 5]}}, lead_in: 1",
                               "trajectory: {circle: {radius: 3, speed: 7}}",
                               "trajectory: {figure_eight: {length: 20, period: 8}}",
                               "trajectory: {waypoints: [{position: [0, 0, 0]}, {position: [9, 0, "
                               "3]}, {position: [1, 12, 0]}], "
                               "speed: 5, at_end: loop}"));
  const double fastest = flight.most(
      0, 20, [](const Motion& motion, double /*time_s*/) { return norm(motion.velocity); });
  const double top =
      top_speed(flight.plan().platforms.at("p").trajectory, flight.plan().tables.tables());
  CHECK(top >= fastest - 1e-9);
  CHECK(top < 3 * fastest);
}

TEST_CASE("frames that the GPU computes in several passes equal those computed alone", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu) return;
  const auto images = [&](int first, int end) {
    std::string yaml = "world: {scene: [{box: [9, 8, 7]}]}\nsensors:\n";
    std::string faults = "faults:\n";
    for (int i = first; i < end; ++i) {
      yaml += fmt::format(
          "  s{0}: {{type: camera, rate: 10, width: 1501, height: 999, mount: {{rpy: [0, 0, "
          "{0} rad]}}}}\n",
          i);
      faults += fmt::format("  - {{sensor: s{}, kind: noise, deviation: 9}}\n", i);
    }
    return frames_of<v1::Image>(plan_of(yaml + faults), 0.2, *gpu);
  };
  const std::vector<v1::Image> together = images(0, 5);
  for (int i = 0; i < 5; ++i) CHECK((images(i, i + 1).at(1).data() == together.at(5 + i).data()));
}

}  // namespace hilsense::test
