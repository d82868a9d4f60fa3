#pragma once

#include <cstdint>
#include <optional>

#include "models/earth/atmosphere.h"
#include "models/earth/geodesy.h"
#include "models/earth/wind.h"
#include "sim/formats/config/section.h"
#include "sim/plan/scene/light_settings.h"
#include "sim/plan/world/magnetic_model.h"
#include "sim/plan/world/origin.h"

namespace hilsense {

/// The rate file's `world`. It remembers which entries the sensors asked for.
class World {
 public:
  World(Section section, std::uint64_t seed, TableBuilder& tables);

  /// Once the platforms that its things may ride on are known.
  Scene load_scene(const PlatformFinder& find_platform, TableBuilder& tables, Geometry& geometry);

  const Origin& origin();
  bool has_origin() const { return section_.has("origin"); }
  /// Where the file gives no origin, the first path on the map sets it. Says whether this one did.
  bool offer_origin(double latitude_deg, double longitude_deg, double altitude);

  Earth earth();
  Air sea_level_air();
  Wind wind();
  /// On the map, a uniform field keeps to the local north, east and down.
  FieldAt magnetic_field(bool is_on_map);
  Scene scene();
  Daylight daylight();
  Table<Lamp> lamps();
  float fog_extinction();
  /// UTC of time zero in nanoseconds since 1970; nothing if it follows the wall clock.
  std::optional<std::int64_t> start_time_unix_ns() const { return start_time_unix_ns_; }

  void warn_of_unused_entries();

 private:
  void read_start_time();
  void read_magnetic_field(Section section);
  FieldAt modelled_field();

  Section section_;
  Origin origin_;
  std::optional<std::int64_t> start_time_unix_ns_;
  Air sea_level_air_;
  Wind wind_;
  MagneticModel magnetic_model_;
  std::optional<Vec3> uniform_field_;
  FieldAt modelled_field_;
  Scene scene_;
  Daylight daylight_;
  Table<Lamp> lamps_;
  bool lamps_used_ = false;
  bool scene_used_ = false;
  bool light_used_ = false;
  bool fog_used_ = false;
  bool origin_used_ = false;
  bool air_used_ = false;
  bool wind_used_ = false;
  bool field_used_ = false;
};

}  // namespace hilsense
