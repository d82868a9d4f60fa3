#include "sim/formats/paths/coordinates.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/cells.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

using Coordinates = TrackOptions::Coordinates;

/// 1 or -1 for one of the two `sides`, as a letter or a word, and otherwise 0.
int sign_of_side(std::string_view cell, std::string_view sides) {
  const std::string word = lower_case(cell);
  if (!is_among(word, "n s e w north south east west")) return 0;
  return word[0] == sides[0] ? 1 : word[0] == sides[1] ? -1 : 0;
}

/// Degrees, perhaps with minutes and seconds, and with a side before or after them.
std::optional<double> parse_coordinate(std::string_view cell, std::string_view sides) {
  int sign = cell.starts_with('-') ? -1 : 1;
  for (const bool is_first : {true, false}) {
    const int side =
        cell.empty() ? 0 : sign_of_side(cell.substr(is_first ? 0 : cell.size() - 1, 1), sides);
    if (side == 0) continue;
    sign = side;
    cell = cell.substr(is_first ? 1 : 0, cell.size() - 1);
  }
  std::string text = replaced(std::string(cell), ",", ".");
  for (const char* mark : {"\u00B0", "\u00BA", "\u2032", "\u2033", "deg"})
    text = replaced(std::move(text), mark, " ");
  const std::vector<std::string_view> parts = words_of(text, " '\":");
  double degrees = 0;
  for (std::size_t i = 0; i < parts.size(); ++i) {
    const std::optional<double> part = to_number(parts[i]);
    if (!part || i > 2 || (i > 0 && (*part < 0 || *part > 60 || parts[i - 1].find('.') != npos)))
      return std::nullopt;
    degrees += std::abs(*part) / std::pow(60, i);
  }
  return parts.empty() ? std::nullopt : std::optional(sign * degrees);
}

double in_degrees(double value, Coordinates unit) {
  if (unit == Coordinates::ddmm) return std::trunc(value / 100) + std::fmod(value, 100) / 60;
  if (unit == Coordinates::vbox) return value / 60;
  if (unit == Coordinates::semicircles) return value * 180 / 0x1p31;
  return unit == Coordinates::deg_e7 ? value / 1e7
         : unit == Coordinates::rad  ? value / radians_per_degree
                                     : value;
}

}  // namespace

CoordinateReader::CoordinateReader(const TableFile& table, const PoseColumns& columns,
                                   std::optional<Coordinates> stated)
    : table_(table),
      axes_{{{columns[PoseTitle::longitude].index, "ew"},
             {columns[PoseTitle::latitude].index, "ns"}}} {
  for (Axis& axis : axes_) axis.side_column = find_side_column(axis);
  find_fix_column();
  unit_ = stated ? *stated : detect_unit(columns[PoseTitle::latitude]);
}

// One that never tells of a fix was not filled in.
void CoordinateReader::find_fix_column() {
  for (std::size_t i = 0; i < table_.titles().size(); ++i) {
    if (!is_among(ColumnTitle(table_.title(i)).name,
                  "valid fix fixtype fixmode fixquality gpsfix gpsfixtype"))
      continue;
    fix_column_ = i;
    std::size_t without = 0;
    for (std::size_t row = 0; row < table_.rows(); ++row) without += lacks_fix(row) ? 1 : 0;
    if (without > 0 && without < table_.rows()) return;
  }
  fix_column_.reset();
}

bool CoordinateReader::lacks_fix(std::size_t row) const {
  if (!fix_column_) return false;
  const std::string_view cell = table_.cell(row, *fix_column_);
  return table_.is_text(row, *fix_column_)
             ? is_among(ColumnTitle(cell).name, "nofix invalid false none")
             : table_.number(row, *fix_column_) == 0;
}

// By its content, beside the coordinate or under a title that says so.
std::optional<std::size_t> CoordinateReader::find_side_column(const Axis& axis) const {
  std::optional<std::size_t> found;
  for (std::size_t i = 0; i < table_.width(); ++i) {
    const std::optional<std::size_t> row = table_.first_filled(i);
    const bool is_titled =
        is_among(ColumnTitle(table_.title(i)).name, "ns ew") ||
        has_word_among(title_words(table_.title(i)),
                       "ns ew hemisphere hemi hem lat latitude lon lng long longitude");
    if (!row || !table_.is_text(*row, i) || (!is_titled && i != axis.column + 1)) continue;
    if (sign_of_side(table_.cell(*row, i), axis.sides) != 0 && (!found || i == axis.column + 1))
      found = i;
  }
  return found;
}

double CoordinateReader::written(std::size_t row, const Axis& axis) const {
  double value = NAN;
  if (table_.is_text(row, axis.column) || axes_[0].column == axes_[1].column) {
    std::string_view cell = table_.cell(row, axis.column);
    if (axes_[0].column == axes_[1].column) {
      const std::vector<std::string_view> pair = words_of(cell, " ,");
      if (pair.size() != 2) return NAN;
      cell = pair[axis.sides == "ns" ? 0 : 1];
    }
    const std::optional<double> parsed = parse_coordinate(cell, axis.sides);
    value = parsed ? *parsed : table_.number(row, axis.column);  // which refuses it
  } else {
    value = table_.number(row, axis.column);
  }
  if (!axis.side_column || std::isnan(value)) return value;
  const std::string_view side = table_.cell(row, *axis.side_column);
  if (const int sign = sign_of_side(side, axis.sides)) return sign < 0 ? -std::abs(value) : value;
  if (is_missing(side) || value == 0) return NAN;
  throw table_.error(row, fmt::format("{} in column {} is not a hemisphere", in_quotes(side),
                                      table_.column_name(*axis.side_column)));
}

Coordinates CoordinateReader::detect_unit(const PoseColumns::Column& latitude) {
  const std::string title = lower_case(latitude.title);
  if (title.find("e7") != npos || title.find("e-7") != npos) return Coordinates::deg_e7;
  if (title.find("semicircle") != npos) return Coordinates::semicircles;
  if (const auto unit = try_conversion(latitude.unit, "rad"); unit && unit->scale == 1)
    return Coordinates::rad;
  std::array<double, 2> most{};
  std::optional<std::size_t> beyond;
  std::size_t within = 0;
  std::size_t beyond_rows = 0;
  bool are_whole = true;
  bool have_minutes = true;
  for (std::size_t row = 0; row < table_.rows(); ++row) {
    const std::array<double, 2> size{std::abs(written(row, axes_[0])),
                                     std::abs(written(row, axes_[1]))};
    if (!(size[0] + size[1] > 0)) continue;
    if (size[0] <= 360 && size[1] <= 90) {
      ++within;
    } else if (beyond_rows++ == 0) {
      beyond = row;
    }
    for (std::size_t i = 0; i < 2; ++i) {
      most[i] = std::max(most[i], size[i]);
      are_whole &= size[i] == std::floor(size[i]);
      have_minutes &= std::fmod(size[i], 100) < 60;
    }
  }
  const bool is_vbox = table_.titles().size() > 3 && table_.title(0).starts_with("sats") &&
                       table_.title(3) == "long";
  if (beyond && is_vbox) return Coordinates::vbox;
  if (!beyond) {
    if (latitude.unit.empty() && most[1] > 0.2 && most[1] < pi / 2 && most[0] < pi && !are_whole) {
      raise_warning(table_.name() +
                    ": its latitudes and longitudes are taken as degrees, but may be "
                    "radians; set 'coordinate_unit'");
    }
    return Coordinates::deg;
  }
  if (100 * beyond_rows <= within) {
    raise_warning(
        fmt::format("{}:{}: {} fix(es) that are not on the Earth are left out, the first here",
                    table_.name(), table_.line(*beyond), beyond_rows));
    has_wild_fixes_ = true;
    return Coordinates::deg;
  }
  // Smaller integers could be in millionths as well. Fitness devices have their own title.
  if (within == 0 && are_whole && title == "position_lat") return Coordinates::semicircles;
  if (within == 0 && are_whole && most[1] <= 90e7 && most[0] <= 180e7 &&
      (most[1] > 90e6 || most[0] > 180e6))
    return Coordinates::deg_e7;
  if (within == 0 && !are_whole && have_minutes && most[1] > 180 && most[1] <= 9000 &&
      most[0] <= 18'000)
    return Coordinates::ddmm;
  throw table_.error(*beyond,
                     fmt::format("latitude {} and longitude {} are not degrees on the Earth; "
                                 "set 'coordinate_unit' or 'columns'",
                                 written(*beyond, axes_[1]), written(*beyond, axes_[0])));
}

std::array<double, 2> CoordinateReader::in(std::size_t row) const {
  if (lacks_fix(row)) return {NAN, NAN};
  std::array place{written(row, axes_[0]), written(row, axes_[1])};
  for (double& value : place) {
    if (unit_ == Coordinates::ddmm && std::abs(std::fmod(value, 100)) > 60)
      throw table_.error(row, fmt::format("{} has over 60 minutes; see 'coordinate_unit'", value));
    value = in_degrees(value, unit_);
  }
  if (unit_ == Coordinates::vbox) place[0] = -place[0];
  const bool is_wild = has_wild_fixes_ && (std::abs(place[0]) > 360 || std::abs(place[1]) > 90);
  return is_wild ? std::array<double, 2>{NAN, NAN} : place;
}

std::string CoordinateReader::assumption() const {
  constexpr std::array units{"",
                             "radians",
                             "degrees x 1e7",
                             "degrees and minutes",
                             "semicircles",
                             "minutes with west positive"};
  std::vector<std::string> parts;
  if (unit_ != Coordinates::deg)
    parts.push_back(fmt::format("coordinates in {}", units[static_cast<std::size_t>(unit_)]));
  for (const Axis& axis : axes_) {
    if (axis.side_column)
      parts.push_back("hemisphere in column " + table_.column_name(*axis.side_column));
  }
  if (fix_column_)
    parts.push_back("without the rows that have no fix by column " +
                    table_.column_name(*fix_column_));
  return joined(parts, ", ");
}

}  // namespace hilsense
