#include "sim/formats/tables/preamble.h"

#include <algorithm>

#include "sim/base/text/strings.h"
#include "sim/formats/tables/cells.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

/// Its unit follows it, or is the label's, or else is SI.
std::optional<double> stated_figure(std::string_view text, std::string unit, const char* si_unit) {
  const std::size_t end = std::min(text.find_first_not_of("0123456789+-.,eE"), text.size());
  if (end < text.size()) unit = trimmed(text.substr(end));
  const std::string figure(text.substr(0, end));
  if (figure.find(',') != npos && could_be_grouping(figure, ',')) return std::nullopt;
  const std::optional<double> value = to_number(replaced(figure, ",", "."));
  const auto to_si =
      unit.empty() ? Conversion{} : try_conversion(replaced(unit, "Sa/", "S/"), si_unit);
  if (!value || !to_si || !((*to_si)(*value) > 1e-15 && (*to_si)(*value) < 1e15))
    return std::nullopt;
  return (*to_si)(*value);
}

}  // namespace

std::optional<double> rate_in_preamble(std::string_view preamble, char separator) {
  if (separator == ' ') separator = '\t';
  const std::vector<std::string_view> lines = split(preamble, '\n');
  std::vector<std::string_view> cells;
  std::vector<std::string_view> below;
  for (std::size_t row = 0; row + 1 < lines.size(); ++row) {
    split_cells(lines[row], separator, cells);
    split_cells(lines[row + 1], separator, below);
    for (std::size_t i = 0; i < cells.size(); ++i) {
      const std::size_t mark = cells[i].find_first_of(":=");
      const ColumnTitle label(cells[i].substr(0, mark));
      const bool is_rate = is_among(
          label.name, "samplerate samplingrate samplefrequency samplingfrequency scanrate fs");
      if (!is_rate && !is_among(label.name,
                                "increment xincrement xinc tinc deltax deltat dt sampleinterval "
                                "samplinginterval sampleperiod samplingperiod timeinterval"))
        continue;
      for (const std::string_view text :
           {mark == npos ? "" : trimmed(cells[i].substr(mark + 1)),
            i + 1 < cells.size() ? cells[i + 1] : "", i < below.size() ? below[i] : ""}) {
        if (const auto figure = stated_figure(text, label.unit, is_rate ? "Hz" : "s"))
          return is_rate ? *figure : 1 / *figure;
      }
    }
  }
  return std::nullopt;
}

}  // namespace hilsense
