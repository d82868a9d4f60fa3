#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/config/foreign_map.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/columns.h"
#include "sim/plan/sensors/beam_table.h"

namespace hilsense {
namespace {

BeamTable read_velodyne(ForeignMap& file) {
  const Node& lasers = file.node("lasers");
  const std::size_t count = lasers.children.size();
  if (count == 0 ||
      (file.has("num_lasers") && file.number("num_lasers") != static_cast<double>(count))) {
    throw file.error("lasers", fmt::format("it lists {}, which is not 'num_lasers'", count));
  }
  BeamTable table{.lasers = std::vector<BeamTable::Laser>(count), .is_clockwise = true};
  table.assumptions =
      "Velodyne calibration, firing in the order of laser_id, clockwise; its distance corrections "
      "are not used";
  std::vector<bool> is_known(count);
  for (const Node& entry : lasers.children) {
    ForeignMap laser(entry);
    const auto optional = [&](const char* key) { return laser.has(key) ? laser.number(key) : 0; };
    const double id = laser.number("laser_id");
    if (id < 0 || id >= static_cast<double>(count) || is_known[static_cast<std::size_t>(id)])
      throw laser.error("laser_id", "the ids must count from 0, each once");
    const double elevation = laser.number("vert_correction");
    if (std::abs(elevation) > pi / 2)
      throw laser.error("vert_correction", "it is not an elevation in radians");
    is_known[static_cast<std::size_t>(id)] = true;
    table.lasers[static_cast<std::size_t>(id)] = {
        elevation,
        optional("rot_correction"),
        {0, optional("horiz_offset_correction"), optional("vert_offset_correction")}};
  }
  return table;
}

/// Newer firmware puts the same keys one level down.
ForeignMap holder_of(const Node& document, std::string_view key) {
  if (document.find(key) != nullptr) return ForeignMap(document);
  for (const Node& entry : document.children) {
    if (entry.find(key) != nullptr) return ForeignMap(entry);
  }
  return ForeignMap(document);
}

/// Both ends of `column_window` are included, and it may wrap round. `azimuth_window` counts the
/// other way, in millidegrees; the first firmware has only that, and gives 36000 for a full turn.
std::optional<BeamTable::Window> read_window(const Node& document, double columns) {
  constexpr double turn_millidegrees = 360'000;
  ForeignMap format = holder_of(document, "column_window");
  ForeignMap config = holder_of(document, "azimuth_window");
  if (format.has("columns_per_frame")) columns = format.number("columns_per_frame");
  std::vector<double> ends;
  if (format.has("column_window")) {
    ends = format.numbers("column_window", 2);
    if (std::ranges::min(ends) < 0 || std::ranges::max(ends) >= columns)
      throw format.error("column_window",
                         fmt::format("it must lie within the {} columns", columns));
  } else if (config.has("azimuth_window")) {
    const std::vector<double> angles = config.numbers("azimuth_window", 2);
    if (std::ranges::min(angles) < 0 || std::ranges::max(angles) > turn_millidegrees)
      throw config.error("azimuth_window", "it must lie between 0 and 360000");
    if (angles[0] == angles[1] || angles == std::vector<double>{0, 36'000}) return std::nullopt;
    for (const double angle : {angles[1], angles[0]})
      ends.push_back(std::min(std::round(columns * (1 - angle / turn_millidegrees)), columns - 1));
  }
  const double width = ends.empty() ? columns : std::fmod(ends[1] - ends[0] + columns, columns) + 1;
  if (!(width < columns)) return std::nullopt;
  return BeamTable::Window{ends[0] / columns, width / columns};
}

// Its encoder starts at the back, and both that and each beam's azimuth count clockwise.
BeamTable read_ouster(const Node& document, ForeignMap& beams) {
  constexpr double metres_per_mm = 1e-3;
  const std::vector<double> elevations = beams.numbers("beam_altitude_angles");
  if (elevations.empty()) throw beams.error("beam_altitude_angles", "it is empty");
  const std::vector<double> azimuths = beams.numbers("beam_azimuth_angles", elevations.size());
  Vec3 origin;
  if (beams.has("beam_to_lidar_transform")) {
    const std::vector<double> transform = beams.numbers("beam_to_lidar_transform", 16);
    origin = {transform[3], 0, transform[11]};
  } else if (beams.has("lidar_origin_to_beam_origin_mm")) {
    origin.x = beams.number("lidar_origin_to_beam_origin_mm");
  }
  BeamTable table{.lasers = {}, .is_clockwise = true, .first_azimuth = pi};
  if (ForeignMap housing = holder_of(document, "lidar_to_sensor_transform");
      housing.has("lidar_to_sensor_transform")) {
    const std::vector<double> transform = housing.numbers("lidar_to_sensor_transform", 16);
    table.first_azimuth = std::atan2(transform[4], transform[0]);
    origin.z += transform[11];
  }
  table.assumptions = "Ouster metadata, in its sensor frame, clockwise from the back";
  // Early units of 16 and 32 beams fill the other rows of 64 with zeros.
  std::size_t zeros = 0;
  for (std::size_t i = 0; i < elevations.size(); ++i)
    zeros += elevations[i] == 0 && azimuths[i] == 0 ? 1 : 0;
  const bool is_padded = zeros > 1 && zeros < elevations.size();
  if (is_padded) table.assumptions += fmt::format("; {} rows of zeros left out", zeros);
  for (std::size_t i = 0; i < elevations.size(); ++i) {
    if (is_padded && elevations[i] == 0 && azimuths[i] == 0) continue;
    if (std::abs(elevations[i]) > 90)
      throw beams.error("beam_altitude_angles", "they are not elevations in degrees");
    table.lasers.push_back({elevations[i] * radians_per_degree, -azimuths[i] * radians_per_degree,
                            metres_per_mm * origin});
  }
  if (ForeignMap mode = holder_of(document, "lidar_mode"); mode.has("lidar_mode")) {
    const long columns = std::strtol(mode.text("lidar_mode").c_str(), nullptr, 10);
    if (columns < 1 || columns > 65535)
      throw mode.error("lidar_mode", "expected a mode such as 1024x10");
    table.columns = static_cast<std::uint32_t>(columns);
  }
  table.window = read_window(document, table.columns.value_or(1024));
  if (table.window)
    table.assumptions += fmt::format("; a window of {:.4g} deg", 360 * table.window->width);
  return table;
}

/// Without titles, it has a laser's elevation and azimuth, perhaps after its number.
std::optional<std::size_t> angle_column(const TableFile& file, std::string_view words,
                                        std::size_t place) {
  for (std::size_t i = 0; i < file.titles().size(); ++i) {
    const ColumnTitle title(file.title(i));
    if (has_word_among(title_words(title.label), words) && !try_conversion(title.unit, "m"))
      return i;
  }
  if (!file.titles().empty() || file.width() < 2 || file.width() > 3) return std::nullopt;
  const bool is_numbered =
      file.rows() > 1 && file.number(0, 0) >= 0 && file.number(0, 0) <= 1 &&
      file.number(file.rows() - 1, 0) - file.number(0, 0) == static_cast<double>(file.rows() - 1);
  if (file.width() == 3 && !is_numbered) return std::nullopt;
  place += is_numbered ? 1 : 0;
  return place < file.width() ? std::optional(place) : std::nullopt;
}

/// As Hesai and RoboSense give it: the head turns clockwise, and so do the azimuths.
BeamTable read_angle_table(const TableFile& file) {
  const auto elevation = angle_column(file, "elevation elev el vertical vert altitude pitch", 0);
  const auto azimuth = angle_column(file, "azimuth azim az horizontal horiz rot yaw", 1);
  if (!elevation) {
    throw InputError(file.name() +
                     ": it has neither Velodyne's 'lasers', Ouster's "
                     "'beam_altitude_angles' nor a column titled 'elevation'");
  }
  const auto unit_of = [&](std::size_t column) {
    const ColumnTitle title(file.title(column));
    const std::vector<std::string> words = title_words(title.label);
    return try_conversion(title.unit.empty() && !words.empty() ? words.back() : title.unit, "rad");
  };
  const auto angle = [&](std::size_t row, std::size_t column) {
    const double value = file.number(row, column);
    if (std::isnan(value))
      throw file.error(row, fmt::format("column {} is empty", file.column_name(column)));
    return unit_of(column).value_or(Conversion{radians_per_degree})(value);
  };
  BeamTable table{.lasers = {}, .is_clockwise = true};
  table.assumptions = fmt::format(
      "a table of angles, firing in the order of its rows, clockwise; elevations in column {}, {}",
      file.column_name(*elevation),
      azimuth ? "azimuths in column " + file.column_name(*azimuth) : "no azimuths");
  double steepest = 0;
  for (std::size_t row = 0; row < file.rows(); ++row) {
    table.lasers.push_back({angle(row, *elevation), azimuth ? -angle(row, *azimuth) : 0});
    steepest = std::max(steepest, std::abs(table.lasers.back().elevation));
    if (steepest > pi / 2) throw file.error(row, "its elevation is beyond 90 deg");
  }
  if (!unit_of(*elevation) && file.rows() > 4 && steepest < radians_per_degree) {
    raise_warning(file.name() +
                  ": its angles are taken as degrees, but may be radians; title them as in "
                  "'elevation [rad]'");
  }
  return table;
}

}  // namespace

BeamTable read_beam_file(const std::string& text, const std::string& name) {
  if (text.find("lasers:") == npos && text.find('{') == npos &&
      text.find("beam_altitude_angles") == npos)
    return read_angle_table(TableFile(name, text, {}));
  const Node document = parse_yaml(text, {name, {}});  // JSON is YAML too
  if (ForeignMap file(document); file.has("lasers")) return read_velodyne(file);
  if (ForeignMap beams = holder_of(document, "beam_altitude_angles");
      beams.has("beam_altitude_angles"))
    return read_ouster(document, beams);
  throw InputError(name +
                   ": it has neither Velodyne's 'lasers' nor Ouster's 'beam_altitude_angles'");
}

}  // namespace hilsense
