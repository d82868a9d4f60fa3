#include "models/magnetometer.h"

#include "sim/plan/sensors/error_terms.h"
#include "sim/plan/sensors/setup.h"

namespace hilsense {
namespace {

/// Places along a path, near enough together that the field is linear around each.
std::vector<Vec3> places_along(const Trajectory& path, Tables tables) {
  constexpr double usual_spacing = 20e3;
  constexpr double most_places = 500;
  const Rows<Knot<3>> knots = tables[path.spline.positions];
  const auto step = [&](std::int64_t k) {
    return norm(to_vector(knots[k].value) - to_vector(knots[k - 1].value));
  };
  double length = 0;
  for (std::int64_t k = 1; k < knots.size; ++k) length += step(k);
  const double spacing = std::max(usual_spacing, length / most_places);

  std::vector<Vec3> places;
  for (std::int64_t k = 1; k < knots.size; ++k) {
    const int pieces = 1 + static_cast<int>(10 * step(k) / spacing);
    for (int piece = 0; piece < pieces; ++piece) {
      const double time_s = std::lerp(knots[k - 1].time_s, knots[k].time_s, 1.0 * piece / pieces);
      const Vec3 place =
          path.place.position +
          path.place.rotation * to_vector(between(knots[k - 1], knots[k], time_s).value);
      if (places.empty() || norm(place - places.back()) > spacing) places.push_back(place);
    }
  }
  return places;
}

MagneticField field_around(const FieldAt& field_at, Vec3 place) {
  const auto change_along = [&](Vec3 axis) {
    constexpr double step = 100;
    return 0.5 / step * (field_at(place + step * axis) - field_at(place - step * axis));
  };
  return {
      place, field_at(place),
      Mat3{change_along({1, 0, 0}), change_along({0, 1, 0}), change_along({0, 0, 1})}.transposed()};
}

std::vector<MagneticField> fields_for(const Setup& setup) {
  const bool is_on_map = setup.platform != nullptr && setup.platform->trajectory.is_on_map();
  const FieldAt field_at = setup.world.magnetic_field(is_on_map);
  if (!is_on_map || setup.platform->trajectory.is_live()) return {field_around(field_at, {})};
  std::vector<MagneticField> fields;
  for (const Vec3& place : places_along(setup.platform->trajectory, setup.tables.tables()))
    fields.push_back(field_around(field_at, place));
  return fields;
}

}  // namespace

template <>
Magnetometer read_model<Magnetometer>(Section& sensor, const Setup& setup) {
  Magnetometer magnetometer;
  magnetometer.earth = setup.tables.add(fields_for(setup));
  magnetometer.hard_iron = sensor.vector(
      {"hard_iron", "Hard-iron offset: a constant field in the sensor's frame", "T", {-1, 1}});
  magnetometer.soft_iron =
      sensor.matrix({"soft_iron",
                     "Soft-iron matrix that multiplies the field: 3 x 3, or its diagonal",
                     "",
                     {-10, 10}},
                    {1, 1, 1});
  magnetometer.errors = read_error_terms<3>(sensor, {"field", "T"}, setup);
  magnetometer.errors.converter = read_converter(sensor, "T");
  magnetometer.temperature = read_temperature(sensor);
  check_temperature_has_effect(sensor, {sensor});
  magnetometer.reports_bias = read_true_bias(sensor);
  return magnetometer;
}

}  // namespace hilsense
