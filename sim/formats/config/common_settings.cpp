#include "sim/formats/config/common_settings.h"

#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"

namespace hilsense {

Pose read_pose(Section& section, const std::string& frame) {
  constexpr Range reach{-1e9, 1e9};
  const Vec3 position = section.vector({"position", "Position in " + frame, "m", reach});
  const Vec3 rpy =
      section.vector({"rpy", "Roll, pitch and yaw about the fixed axes of the same frame", "rad"});
  return {position, from_roll_pitch_yaw(rpy)};
}

std::optional<std::string> read_unit(Section& section, const std::string& key,
                                     const std::string& help, const std::string& si_unit) {
  std::optional<std::string> unit;
  section.custom({key, help}, "", [&](const Node& node) {
    conversion(node.scalar, si_unit);
    return unit.emplace(trimmed(node.scalar));
  });
  return unit;
}

TableOptions read_table_options(Section& section) {
  const auto separator =
      section.choice({"separator", "A CSV file's column separator; detected if absent"},
                     {"comma", "semicolon", "tab", "space", "bar"}, std::nullopt);
  const auto decimal = section.choice({"decimal", "A CSV file's decimal mark; detected if absent"},
                                      {"point", "comma"}, std::nullopt);
  TableOptions options{{separator ? ",;\t |"[*separator] : '\0', decimal ? ".,"[*decimal] : '\0'}};
  const auto skipped = section.optional_number(
      {"skip_lines",
       "Number of lines above a table's titles, or above its first row if it has none; detected if "
       "absent",
       "",
       {0, 1e9}});
  if (skipped) options.dialect.skip_lines = static_cast<int>(*skipped);
  if (skipped && *skipped != options.dialect.skip_lines)
    section.error("skip_lines", "it must be a whole number");
  options.time.column = section.text(
      {"time_column",
       "The column of times, by name or by number from 1, or `none`; detected if absent"});
  options.time.unit =
      read_unit(section, "time_unit",
                "Unit of the file's times; by default it comes from the column name, "
                "or from the format and the stamps' size and step",
                "s");
  const auto order = section.choice(
      {"date_order", "Order of year, month and day in the file's dates; detected if absent"},
      {"ymd", "dmy", "mdy"}, std::nullopt);
  if (order) options.time.date_order = static_cast<DateOrder>(*order);
  return options;
}

std::optional<std::string> read_value_unit(Section& section, const std::string& wanted) {
  return read_unit(section, "value_unit",
                   "Unit of a table's values; by default it comes from the column name", wanted);
}

}  // namespace hilsense
