// GPS and Galileo in RINEX. Versions 2 and 3 are read, and 3.04 is written. Times are GPS time.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "models/satellites/delays.h"

namespace hilsense::rinex {

struct Navigation {
  std::vector<Ephemeris> ephemerides;  // of healthy satellites, and for Galileo those of E1
  std::optional<Ionosphere> ionosphere;
};

/// An ephemeris counts its times from `start_ns`. Throws InputError naming the file and line.
Navigation read_navigation(const std::string& name, std::string_view text, std::int64_t start_ns);

std::string navigation_header(const Ionosphere& ionosphere, std::int64_t leap_seconds);
std::string navigation_record(const Ephemeris& ephemeris, std::int64_t start_ns);

struct Observation {
  std::int64_t id;
  double pseudorange;
  double phase;
  double doppler;
  double strength;
  bool has_slipped;
};

/// `near` is the Earth-fixed position to begin a solution from.
std::string observation_header(const std::string& marker, Vec3 near, std::int64_t first_ns);
/// It leaves out an observation that does not fit its fields, as a fault can make one.
std::string observation_epoch(std::int64_t time_ns, std::span<const Observation> observations);

}  // namespace hilsense::rinex
