#include "sim/formats/tables/columns.h"

#include <algorithm>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/column_title.h"

namespace hilsense {
namespace {

/// Lower is closer.
std::optional<int> distance_of_title(std::string_view cell, const ColumnTitle& wanted) {
  const ColumnTitle title(cell);
  const bool has_same_unit = lower_case(title.unit) == lower_case(wanted.unit);
  if (!has_same_unit && !wanted.unit.empty() && !title.unit.empty()) return std::nullopt;
  if (title.label == wanted.label) return has_same_unit ? 0 : 1;
  if (wanted.name.empty()) return std::nullopt;
  if (title.name == wanted.name) return has_same_unit ? 2 : 3;
  if (ColumnTitle(cell.substr(0, cell.find_first_of("[("))).name == wanted.name) return 4;
  if (lower_case(title.unit) == wanted.name) return 5;  // a title that passed for a unit
  return std::nullopt;
}

}  // namespace

std::size_t find_column(const std::string& wanted, const std::vector<std::string>& titles,
                        std::size_t width, const std::string& file, const std::string& key) {
  constexpr int exact = -1;
  const ColumnTitle sought(wanted);
  const bool has_exact = std::ranges::count(titles, trimmed(wanted)) > 0;
  std::vector<std::pair<int, std::size_t>> fits;
  for (std::size_t i = 0; i < titles.size(); ++i) {
    if (titles[i] == trimmed(wanted)) {
      fits.emplace_back(exact, i);
    } else if (!has_exact && !sought.unit.empty() &&
               ColumnTitle(titles[i]).label == trimmed(wanted)) {
      fits.emplace_back(0, i);  // it ends in a remark, and got its unit from another row
    } else if (const auto distance =
                   has_exact ? std::nullopt : distance_of_title(titles[i], sought)) {
      fits.emplace_back(*distance, i);
    }
  }
  std::ranges::sort(fits);
  if (fits.size() > 1 && fits[0].first == fits[1].first) {
    throw InputError(fmt::format(
        "{}: {} fits both column {}, {}, and column {}, {}; set '{}' to a whole title or a number",
        file, in_quotes(wanted), fits[0].second + 1, in_quotes(titles[fits[0].second]),
        fits[1].second + 1, in_quotes(titles[fits[1].second]), key));
  }
  if (!fits.empty()) return fits[0].second;
  const double number = to_number(trimmed(wanted)).value_or(0);
  if (number >= 1 && number <= static_cast<double>(width) && number == std::floor(number))
    return static_cast<std::size_t>(number) - 1;
  throw InputError(fmt::format("{}: it has no column {} for '{}'{}", file, in_quotes(wanted), key,
                               suggestion(wanted, titles)));
}

std::optional<Conversion> conversion_of(const TableFile& table, std::size_t column,
                                        const std::optional<std::string>& stated_unit,
                                        const std::string& wanted_unit, const std::string& remedy) {
  const std::string unit = stated_unit.value_or(ColumnTitle(table.title(column)).unit);
  if (unit.empty()) return std::nullopt;
  const std::optional<Conversion> found = try_conversion(unit, wanted_unit);
  if (found || remedy.empty()) return found;
  if (!names_unit(unit)) {  // it may be any other remark
    if (!wanted_unit.empty() && lower_case(unit) != lower_case(wanted_unit)) {
      raise_warning(
          fmt::format("{}: {} in column {} is not a known unit, so its values are taken to be in "
                      "{}; set 'value_unit'",
                      table.name(), in_quotes(unit), table.column_name(column), wanted_unit));
    }
    return std::nullopt;
  }
  throw InputError(
      fmt::format("{}: column {} is not in a unit like the sensor's or variable's, {}; {}",
                  table.name(), table.column_name(column), in_quotes(wanted_unit), remedy));
}

}  // namespace hilsense
