#include "sim/world/world.h"

#include <fmt/core.h>

#include "sim/config/quantity.h"
#include "sim/errors.h"
#include "sim/text/strings.h"
#include "sim/text/utc.h"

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
  origin.latitude_deg = read_degrees(section, "latitude", "North is positive", 90);
  origin.longitude_deg = read_degrees(section, "longitude", "East is positive", 180);
  origin.altitude = section.number({"altitude", "Height above sea level", "m", {-12e3, 1e6}}, 0);
  origin.geoid_separation = section.number(
      {"geoid_separation", "Height of sea level above the ellipsoid", "m", {-200, 200}}, 0);
  return origin;
}

}  // namespace

World::World(Section section)
    : section_(section),
      origin_(read_origin(section.child({"origin", "Where the world frame lies on the Earth"}))),
      start_time_unix_ns_(parse_utc(default_start_time)) {
  const Setting start{"start_time", "UTC of time zero, or `now` to follow the wall clock"};
  section.custom(start, default_start_time, [this](const Node& node) -> std::string {
    start_time_unix_ns_ = parse_utc(node.scalar);
    if (start_time_unix_ns_) return format_utc(*start_time_unix_ns_);
    if (lower_case(node.scalar) == "now") return "now";
    throw InputError(fmt::format("{} is neither `now` nor a time such as {}",
                                 in_quotes(node.scalar), default_start_time));
  });
}

const Origin& World::origin() {
  origin_used_ = true;
  return origin_;
}

void World::warn_of_unused_entries() {
  if (section_.has("origin") && !origin_used_) section_.warn("origin", "no sensor uses it");
}

}  // namespace hilsense
