#include "sim/formats/paths/pose_title.h"

#include <algorithm>
#include <map>

#include "sim/base/text/strings.h"
#include "sim/formats/tables/cells.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

using Part = PoseTitle::Role;
using TitleWords = std::vector<std::string>;

/// These change nothing about a part.
constexpr std::string_view neutral_words =
    "field pose transform translation position pos location loc coord coordinate gps gnss ins nav "
    "fix osd vehicle global local world utm ned enu true compass attitude att euler angle decimal "
    "dd "
    "wgs msl amsl asl above mean sea level absolute abs of";
/// These make a height that serves if there is no better.
constexpr std::string_view relative_words =
    "rel relative agl ground takeoff baro barometric pressure ellipsoid ellipsoidal hae geo";
/// These make it another quantity, or another thing's.
constexpr std::string_view barring_words =
    "vel velocity speed spd rate acc accel acceleration accelerometer gyro gyroscope mag magnetic "
    "magnetometer twist linear angular force torque gravity wind err error std stddev sd sigma "
    "accuracy uncertainty var variance cov covariance dop bias delta diff dot offset min max home "
    "origin ref target goal wp waypoint sp setpoint des desired cmd command gimbal stick rc trim "
    "valid "
    "reset counter timestamp time mode source type dir direction hemisphere";

std::optional<Part> part_named(std::string_view name) {
  static const std::map<std::string, Part, std::less<>> parts = [] {
    std::map<std::string, Part, std::less<>> known;
    const auto add = [&](Part part, std::string_view names, const std::string& ending = "") {
      for (const std::string_view one : split(names, ' ')) known[std::string(one) + ending] = part;
    };
    for (int i = 0; i < 4; ++i) {
      const std::string axis(1, "xyzw"[i]);
      if (i < 3) add(static_cast<Part>(Part::x + i), " t p pos position translation prsr", axis);
      add(static_cast<Part>(Part::qx + i), "q quat quaternion orientation rotation qrs", axis);
    }
    add(Part::qw, "w");
    add(Part::x, "east easting xpos");
    add(Part::y, "north northing ypos");
    add(Part::z, "up zpos");
    add(Part::down, "down");
    add(Part::latitude, "lat latitude");
    add(Part::longitude, "lon long lng longitude");
    add(Part::altitude, "alt altitude ele elevation height");
    add(Part::roll, "roll");
    add(Part::pitch, "pitch");
    add(Part::yaw, "yaw");
    add(Part::heading, "heading");
    add(Part::track, "track trackid instance vehicle vehicleid vehiclename");
    return known;
  }();
  const auto found = parts.find(name);
  return found == parts.end() ? std::nullopt : std::optional(found->second);
}

bool is_angle(Part part) {
  return part == Part::latitude || part == Part::longitude ||
         (part >= Part::roll && part <= Part::heading);
}

bool is_pose_unit(std::string_view word) {
  return !has_digit(word) && (try_conversion(word, "m") || try_conversion(word, "rad"));
}

/// With "GPSALT" and "ALTFT" taken apart as well.
TitleWords pose_words(std::string_view label) {
  TitleWords words;
  for (std::string word : title_words(label)) {
    if (word.size() > 3 && word.starts_with("gps")) word.erase(0, 3);
    for (const std::string stem : {"altitude", "alt", "height"}) {
      const std::string rest = word.starts_with(stem) ? word.substr(stem.size()) : "";
      if (rest.empty() ||
          !(is_pose_unit(rest) || is_among(rest, neutral_words) || is_among(rest, relative_words)))
        continue;
      words.push_back(stem);
      word = rest;
    }
    words.push_back(word);
  }
  return words;
}

/// Takes the words that name the part out of `words`.
std::optional<Part> take_part(TitleWords& words, bool is_indexed) {
  const auto take = [&](std::string_view list) -> std::string {
    const auto found =
        std::ranges::find_if(words, [&](const auto& word) { return is_among(word, list); });
    if (found == words.end()) return "";
    std::string word = std::move(*found);
    words.erase(found);
    return word;
  };
  const auto by_place = [&](std::string_view letters, Part first) -> std::optional<Part> {
    const std::string word = take(letters);
    if (word.empty()) return std::nullopt;
    return static_cast<Part>(first + static_cast<int>(letters.find(word) / 2));
  };
  if (const std::string word =
          take("lat latitude lon long lng longitude alt altitude elevation height "
               "roll pitch yaw heading east easting north northing up down qx qy qz qw");
      !word.empty())
    return part_named(word);
  for (const auto& [list, part] : {std::pair{"hmsl elev ascent agl hae", Part::altitude},
                                   {"hdg", Part::heading},
                                   {"phi", Part::roll},
                                   {"ptch", Part::pitch},
                                   {"psi theta", Part::yaw}}) {
    if (!take(list).empty()) return part;
  }
  if (!take("q quat quaternion orientation rotation rot").empty()) {
    const std::optional<Part> part = by_place("x y z w", Part::qx);
    return part ? part : by_place("1 2 3 0", Part::qx);
  }
  if (!has_word_among(words, "position pos translation")) return by_place("x y z", Part::x);
  if (!take("d").empty()) return Part::down;
  for (const char* letters : {"x y z", "e n u", is_indexed ? "0 1 2" : ""}) {
    if (const std::optional<Part> part = by_place(letters, Part::x)) return part;
  }
  return std::nullopt;
}

/// As the manual lists it, with a unit after it or the prefixes of ROS before it.
std::optional<PoseTitle> plain_pose_title(const ColumnTitle& title) {
  std::string name = title.name;
  const std::size_t cut = title.label.find_last_of("_ ");
  if (title.unit.empty() && cut != npos && is_pose_unit(lower_case(title.label.substr(cut + 1))))
    name = ColumnTitle(title.label.substr(0, cut)).name;
  for (const std::string_view prefix : {"field", "pose", "pose", "transform"}) {
    if (name.starts_with(prefix)) name.erase(0, prefix.size());
  }
  const std::optional<Part> part = part_named(name);
  if (!part) return std::nullopt;
  return PoseTitle{.role = *part,
                   .doubt = is_among(name, "height w") ? PoseTitle::plain : 0,
                   .names_direction = is_among(name, "east easting north northing up")};
}

std::optional<PoseTitle> worded_pose_title(const ColumnTitle& title) {
  TitleWords words = pose_words(title.label);
  if (is_among(title.name, "pn pe pd")) words = {"pos", title.name.substr(1)};
  if (title.name == "hmsl") words = {"height", "msl"};
  if (has_word_among(words, barring_words)) return std::nullopt;
  const TitleWords all = words;
  const std::optional<Part> part = take_part(words, title.label.ends_with(']'));
  if (!part) return std::nullopt;
  PoseTitle found{.role = *part,
                  .doubt = has_word_among(all, "msl amsl asl sea") ? 2 : 3,
                  .names_direction = has_word_among(all, "east easting north northing up e n u"),
                  .says_ned = has_word_among(all, "ned")};
  const bool is_coordinate = *part == Part::latitude || *part == Part::longitude;
  for (const std::string& word : words) {
    if (is_among(word, neutral_words) || is_pose_unit(word) || word == "84" ||
        (is_coordinate && is_among(word, "n s e w 1 7 semicircles")))
      continue;
    const bool is_known = is_among(word, relative_words) || has_digit(word);
    found.doubt += is_known ? 2 : 20;
    if (!is_known) found.owner += word + ' ';
  }
  // "foo_x" could be anything.
  if (*part <= Part::down && found.doubt > 3 && !has_word_among(all, "position pos translation"))
    return std::nullopt;
  return found;
}

}  // namespace

std::string PoseTitle::unit_in(std::string_view cell, Role role) {
  const ColumnTitle title(cell);
  const char* si_unit = is_angle(role) ? "rad" : "m";
  if (try_conversion(title.unit, si_unit)) return title.unit;
  // As in "[ft msl]" or "yaw_deg". A remark such as "(WGS84)" is no unit.
  const TitleWords remark = title_words(title.unit);
  const TitleWords words = pose_words(title.label);
  const auto fits = [&](const std::string& word) {
    return try_conversion(word, si_unit).has_value();
  };
  const auto is_remark = [&](const std::string& word) {
    return fits(word) || has_digit(word) || is_among(word, neutral_words) ||
           is_among(word, relative_words);
  };
  if (!std::ranges::all_of(remark, is_remark) || title.unit.find('/') != npos) return title.unit;
  if (const auto unit = std::ranges::find_if(remark, fits); unit != remark.end()) return *unit;
  return words.size() > 1 && is_pose_unit(words.back()) ? words.back() : "";
}

std::optional<PoseTitle> PoseTitle::of(std::string_view cell) {
  const ColumnTitle title(cell);
  std::optional<PoseTitle> found = plain_pose_title(title);
  if (!found) found = worded_pose_title(title);
  if (!found) return found;
  found->unit = unit_in(cell, found->role);
  const bool is_other_quantity =
      names_unit(found->unit) && !try_conversion(found->unit, is_angle(found->role) ? "rad" : "m");
  return found->doubt > plain && is_other_quantity ? std::nullopt : found;
}

}  // namespace hilsense
