#include <GeographicLib/Geodesic.hpp>
#include <GeographicLib/LocalCartesian.hpp>
#include <fmt/core.h>

#include "tests/support/availability.h"
#include "tests/support/catch.h"
#include "tests/support/simulate.h"
#include "tests/support/statistics.h"

namespace hilsense::test {

namespace {

std::string receiver(const std::string& origin, const std::string& platform,
                     const std::string& settings = "") {
  return fmt::format(
      "world: {{origin: {{{}}}}}\nplatforms: {{p: {{{}}}}}\nsensors: {{s: {{type: gnss, rate: 1, "
      "platform: p, {}}}}}",
      origin, platform, settings);
}

void check_against_geographiclib(const Backend& backend) {
  for (const double latitude : {-90.0, -33.9, 0.0, 47.0, 89.999}) {
    const std::string origin = fmt::format(
        "latitude: {}, longitude: 179.9, altitude: 488, geoid_separation: 48", latitude);
    const Traces traces =
        record(plan_of(receiver(origin, "trajectory: {line: {velocity: [5000, -3000, 400]}}")), 200,
               backend);
    const GeographicLib::LocalCartesian frame(latitude, 179.9, 488 + 48);
    for (std::size_t k = 1; k < 200; k += 9) {
      const Vec3 position = static_cast<double>(k) * Vec3{5000, -3000, 400};
      Vec3 place;
      std::vector<double> m(9);
      frame.Reverse(position.x, position.y, position.z, place.y, place.x, place.z, m);
      REQUIRE_THAT(traces.at("s.latitude").at(k), near(place.y, 1e-11));
      REQUIRE_THAT(traces.at("s.longitude").at(k), near(place.x, 1e-10));
      REQUIRE_THAT(traces.at("s.ellipsoid_height").at(k), near(place.z, 1e-7));
      REQUIRE_THAT(traces.at("s.altitude").at(k), near(place.z - 48, 1e-7));
      const Mat3 local_from_world{{m[0], m[3], m[6]}, {m[1], m[4], m[7]}, {m[2], m[5], m[8]}};
      REQUIRE(distance(traces.at("s.velocity").vector(k),
                       local_from_world * Vec3{5000, -3000, 400}) < 1e-3);
    }
  }
}

}  // namespace

TEST_CASE("100 m north and east at 47 N are the right angles on WGS84") {
  CHECK_THAT(record(receiver("latitude: 47", "position: [0, 100, 0]"), 1).at("s.latitude").at(0),
             near(47.00089952, 5e-9));
  CHECK_THAT(record(receiver("latitude: 47", "position: [100, 0, 0]"), 1).at("s.longitude").at(0),
             near(0.00131482, 5e-9));
}

TEST_CASE("GNSS agrees with GeographicLib on the CPU") { check_against_geographiclib({}); }

TEST_CASE("GNSS agrees with GeographicLib on the GPU", "[gpu]") {
  if (const auto gpu = gpu_or_skip()) check_against_geographiclib(*gpu);
}

TEST_CASE("GNSS errors are in metres at any latitude and match the reported accuracy") {
  const double latitude = GENERATE(0, 60);
  const Traces traces =
      record(receiver(fmt::format("latitude: {}", latitude), "",
                      "count: 20000, position: {noise: [0.9, 0.9, 3], markov_bias: [1.2, 1.2, 4], "
                      "correlation_time: 10 s}, velocity: {noise: 0.05}"),
             11);
  std::vector<double> east;
  std::vector<double> north;
  for (std::size_t i = 0; i < 20000; ++i) {
    double metres = 0;
    double azimuth = 0;
    double unused = 0;
    GeographicLib::Geodesic::WGS84().Inverse(latitude, 0, traces.at("s.latitude").at(0, 0, i),
                                             traces.at("s.longitude").at(0, 0, i), metres, azimuth,
                                             unused);
    east.push_back(metres * std::sin(azimuth * radians_per_degree));
    north.push_back(metres * std::cos(azimuth * radians_per_degree));
  }
  CHECK_THAT(deviation(east), within_share(1.5, 0.02));
  CHECK_THAT(deviation(north), within_share(1.5, 0.02));
  const Trace& altitude = traces.at("s.altitude");
  CHECK_THAT(deviation(altitude.over_instances(0)), within_share(5, 0.02));
  CHECK_THAT(correlation(altitude.over_instances(0), altitude.over_instances(10)),
             near(16.0 / 25 * std::exp(-1), 0.03));
  CHECK_THAT(deviation(traces.at("s.velocity").over_instances(3, 1)), within_share(0.05, 0.02));
  CHECK(distance(traces.at("s.position_accuracy").vector(5), {1.5, 1.5, 5}) < 1e-6);
}

TEST_CASE("a receiver has no position before its first fix") {
  const Traces traces = record(
      receiver("latitude: 47", "", "time_to_first_fix: 3 s, fix: RTK_fixed, satellites: 17"), 5);
  CHECK(traces.at("s.fix_type").values == std::vector<double>{0, 0, 0, 6, 6});
  CHECK(traces.at("s.satellites").values == std::vector<double>{0, 1, 2, 17, 17});
  CHECK(std::isnan(traces.at("s.latitude").at(2)));
  CHECK_THAT(traces.at("s.latitude").at(3), near(47, 1e-12));
}

TEST_CASE("an antenna on a lever arm has its own velocity") {
  const Traces traces = record(
      receiver("", "trajectory: {turntable: {rate: 2}}", "mount: {position: [0.5, 0, 0]}"), 1);
  CHECK(distance(traces.at("s.velocity").vector(0), {0, 1, 0}) < 1e-6);
}

TEST_CASE("two antennas give the heading of the line between them") {
  // It starts facing east and turns left, and the second antenna is on its left.
  const std::string rig =
      "platforms: {p: {trajectory: {turntable: {rate: 30 deg/s}}}}\n"
      "sensors: {s: {type: gnss, rate: 1, platform: p, count: 4000, time_to_first_fix: 1 s,\n"
      "              second_antenna: {position: [0, 2, 0.5], noise: 1 cm}}}\n"
      "faults: [{sensor: s, kind: offset, field: heading, value: 10 deg, from: 2 s}]";
  const Traces traces = record(rig, 3);
  const Trace& heading = traces.at("s.heading");
  CHECK(std::isnan(heading.at(0)));
  CHECK(mean(heading.over_instances(1)) / radians_per_degree == Approx(330).margin(0.02));
  CHECK(deviation(heading.over_instances(1)) == Approx(0.01 / 2).epsilon(0.05));
  CHECK(traces.at("s.heading_accuracy").at(1) == Approx(0.01 / 2).epsilon(1e-4));
  CHECK(distance(traces.at("s.baseline").vector(1), {-1, std::sqrt(3), 0.5}) < 0.05);
  CHECK(mean(heading.over_instances(2)) / radians_per_degree == Approx(310).margin(0.02));
}

}  // namespace hilsense::test
