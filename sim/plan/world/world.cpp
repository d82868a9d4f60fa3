#include "sim/plan/world/world.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/paths/on_map.h"
#include "sim/plan/world/wind_settings.h"

namespace hilsense {
namespace {

constexpr const char* default_start_time = "2026-01-01T00:00:00Z";

/// The one kind of angle for which a bare number means degrees.
double read_degrees(Section& section, const std::string& key, const std::string& help,
                    double limit) {
  double degrees = 0;
  section.custom({key, help, "deg", {-limit, limit}}, "0", [&](const Node& node) {
    const std::optional<double> bare = to_number(trimmed(node.scalar));
    degrees = bare ? *bare : parse_quantity(node.scalar, "rad") / radians_per_degree;
    if (std::abs(degrees) > limit) {
      throw InputError(
          fmt::format("{} deg is out of range: it must lie within {} deg of zero", degrees, limit));
    }
    return fmt::format("{:.12g} deg", degrees);
  });
  return degrees;
}

Origin read_origin(Section section) {
  Origin origin;
  origin.latitude_deg = read_degrees(section, "latitude", "Latitude; north is positive", 90);
  origin.longitude_deg = read_degrees(section, "longitude", "Longitude; east is positive", 180);
  origin.altitude = section.number({"altitude", "Height above sea level", "m", {-12e3, 1e6}}, 0);
  origin.geoid_separation =
      section.number({"geoid_separation",
                      "Height of sea level (the geoid) above the WGS84 ellipsoid",
                      "m",
                      {-200, 200}},
                     0);
  return origin;
}

Air read_atmosphere(Section section) {
  const Air standard;
  return {
      section.number({"sea_level_pressure", "Air pressure at sea level (QNH)", "Pa", {5e4, 1.5e5}},
                     standard.pressure),
      section.number(
          {"sea_level_temperature", "Air temperature at sea level", absolute("K"), {200, 350}},
          standard.temperature_k)};
}

}  // namespace

World::World(Section section, std::uint64_t seed, TableBuilder& tables)
    : section_(section),
      origin_(
          read_origin(section.child({"origin", "Geodetic position of the world frame's origin"}))) {
  read_start_time();
  read_magnetic_field(section.child(
      {"magnetic_field",
       "The Earth's magnetic field: a built-in model, a model file, or a uniform field"}));
  sea_level_air_ =
      read_atmosphere(section.child({"atmosphere", "The atmosphere that barometers measure"}));
  wind_ = read_wind(section.child({"wind", "The wind that airspeed sensors and multirotors feel"}),
                    seed, tables);
  daylight_ = read_daylight(section);
}

void World::read_start_time() {
  start_time_unix_ns_ = parse_utc(default_start_time);
  const Setting start{
      "start_time", "UTC date and time at simulated time zero, or `now` to follow the wall clock"};
  section_.custom(start, default_start_time, [this](const Node& node) -> std::string {
    start_time_unix_ns_ = parse_utc(node.scalar);
    if (start_time_unix_ns_) return format_utc(*start_time_unix_ns_);
    if (lower_case(trimmed(node.scalar)) == "now") return "now";
    throw InputError(fmt::format("{} is neither `now` nor a time such as {}",
                                 in_quotes(node.scalar), default_start_time));
  });
}

void World::read_magnetic_field(Section section) {
  // The limit also catches a bare 20 that was meant as microtesla.
  const auto part = [&](const char* key) {
    return section.number({key, "One component of a uniform field", "T", {-0.01, 0.01}}, 0);
  };
  const double north = part("north");
  const Vec3 uniform{part("east"), north, -part("down")};
  const auto file =
      section.file({"file", "A World Magnetic Model coefficient file, such as WMM.COF"});
  const auto model = section.choice(
      {"model", "A built-in model: the World Magnetic Model for 2025 to 2030, or a tilted dipole"},
      {"wmm2025", "dipole"}, 0);
  const bool is_uniform = section.has("north") || section.has("east") || section.has("down");
  if (is_uniform) uniform_field_ = uniform;
  if (is_uniform && file) section.error("file", "give either 'file' or a uniform field");
  if (section.has("model") && (is_uniform || file))
    section.error("model", "give only one of 'model', 'file' and a uniform field");
  magnetic_model_ = model == 0 ? MagneticModel::wmm2025() : MagneticModel::tilted_dipole();
  if (file) section.guard("file", [&] { magnetic_model_ = MagneticModel::load(*file); });
}

const Origin& World::origin() {
  origin_used_ = true;
  return origin_;
}

bool World::offer_origin(double latitude_deg, double longitude_deg, double altitude) {
  if (has_origin() || origin_used_) return false;
  origin_ = {latitude_deg, longitude_deg, altitude, 0};
  return true;
}

Earth World::earth() { return origin().earth(); }

Air World::sea_level_air() {
  air_used_ = true;
  return sea_level_air_;
}

Wind World::wind() {
  wind_used_ = true;
  return wind_;
}

FieldAt World::magnetic_field(bool is_on_map) {
  field_used_ = true;
  if (!uniform_field_) {
    if (!modelled_field_) modelled_field_ = modelled_field();
    return modelled_field_;
  }
  if (!is_on_map) return [field = *uniform_field_](Vec3 /*position*/) { return field; };
  return [field = *uniform_field_, globe = earth()](Vec3 position) {
    return world_from_local(globe, position) * field;
  };
}

FieldAt World::modelled_field() {
  const MagneticModel& model = magnetic_model_;
  const double year = decimal_year(start_time_unix_ns_.value_or(unix_now_ns()));
  const double last_year = model.epoch_year + model.valid_years.value_or(0);
  if (model.valid_years && (year < model.epoch_year || year > last_year)) {
    section_.warn(section_.has("magnetic_field") ? "magnetic_field" : "start_time",
                  fmt::format("{} is valid from {:.1f} to {:.1f}, and 'start_time' is in {:.1f}; "
                              "name that year's coefficients in 'magnetic_field.file'",
                              model.name, model.epoch_year, last_year, year));
  }
  FieldAt field = model.field(earth(), year);
  const Vec3 microtesla = 1e6 * field({});
  section_.note(
      fmt::format("the magnetic field is that of {}: north {:.3f} uT, east {:.3f} uT, down {:.3f} "
                  "uT at the origin",
                  model.name, microtesla.y, microtesla.x, -microtesla.z));
  return field;
}

Scene World::load_scene(const PlatformFinder& find_platform, TableBuilder& tables,
                        Geometry& geometry) {
  lamps_ = tables.add(read_lamps(section_, find_platform));
  return scene_ = read_scene(section_, find_platform, tables, geometry);
}

Scene World::scene() {
  scene_used_ = true;
  return scene_;
}

Daylight World::daylight() {
  light_used_ = fog_used_ = true;
  return daylight_;
}

Table<Lamp> World::lamps() {
  lamps_used_ = true;
  return lamps_;
}

float World::fog_extinction() {
  fog_used_ = true;
  return daylight_.extinction;
}

void World::warn_of_unused_entries() {
  const auto check = [this](const char* key, bool is_used) {
    if (section_.has(key) && !is_used) section_.warn(key, "no sensor uses it");
  };
  check("origin", origin_used_);
  check("magnetic_field", field_used_);
  check("atmosphere", air_used_);
  check("wind", wind_used_);
  check("scene", scene_used_);
  check("sun", light_used_);
  check("sky", light_used_);
  check("visibility", fog_used_);
  if (section_.has("lamps") && !lamps_used_)
    section_.warn("lamps", "only a camera with 'lighting: shadows' or 'bounce' sees their light");
}

}  // namespace hilsense
