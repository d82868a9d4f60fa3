#include "tests/support/catch.h"
#include "tests/support/simulate.h"

namespace hilsense::test {

namespace {

Traces at(const std::string& world, const std::string& settings = "") {
  return record(
      "world: {" + world + "}\nsensors: {s: {type: barometer, rate: 1, " + settings + "}}", 1);
}

double pressure_at(const std::string& altitude) {
  return at("origin: {latitude: 47, geoid_separation: 48, altitude: " + altitude + "}")
      .at("s.pressure")
      .at(0);
}

}  // namespace

TEST_CASE("pressure follows the standard atmosphere") {
  CHECK_THAT(pressure_at("0"), near(101325, 3));
  CHECK_THAT(pressure_at("488"), near(95598, 3));
  CHECK_THAT(pressure_at("1000"), near(89875, 3));
  // From the tables of the U.S. Standard Atmosphere, 1976.
  CHECK_THAT(pressure_at("-1000"), within_share(113930, 1e-4));
  CHECK_THAT(pressure_at("20 km"), within_share(5529.3, 1e-4));
  CHECK_THAT(pressure_at("50 km"), within_share(79.779, 1e-4));
  CHECK_THAT(pressure_at("80 km"), within_share(1.0524, 1e-4));
}

TEST_CASE("a barometer senses the height that GNSS reports") {
  // Ten kilometres along the tangent plane are 7.84 m above the equator.
  CHECK_THAT(at("", "mount: {position: [10 km, 0, 0]}").at("s.pressure").at(0),
             near(pressure_at("7.84"), 0.05));
}

TEST_CASE("the weather and the sensor's temperature shift a barometer") {
  const Traces traces =
      at("atmosphere: {sea_level_pressure: 990 hPa, sea_level_temperature: 35 degC}",
         "bias_per_kelvin: 0.75");
  CHECK_THAT(traces.at("s.pressure").at(0), near(99007.5, 0.01));
  CHECK_THAT(at("origin: {altitude: 1000}").at("s.temperature").at(0), near(281.65, 0.01));
  CHECK_THAT(at("", "temperature: 45 degC, bias_per_kelvin: 1").at("s.pressure").at(0),
             near(101345, 0.01));
}

}  // namespace hilsense::test
