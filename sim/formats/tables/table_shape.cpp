#include "sim/formats/tables/table_shape.h"

#include <algorithm>
#include <span>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/cells.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/preamble.h"
#include "sim/formats/tables/time_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

constexpr std::size_t farthest_titles = 5;  // lines above the first row

bool is_unit_cell(std::string_view cell) {
  return cell.find_first_of("[(") == 0 || names_unit(cell) || lower_case(cell) == "sequence";
}

/// Among its cells of text.
double share_of_units(const SampledLine& line) {
  double units = 0;
  double texts = 0;
  for (std::size_t i = 0; i < line.cells.size(); ++i) {
    if (line.kinds[i] != 'T') continue;
    ++texts;
    if (is_unit_cell(line.cells[i])) ++units;
  }
  return texts > 0 ? units / texts : line.has('F') ? 0 : 1;
}

bool names_time(const SampledLine& line) {
  return std::ranges::any_of(line.cells,
                             [](auto cell) { return TimeTitle::of(cell) && !is_unit_cell(cell); });
}

/// Figures other than the numbers of channels, as an oscilloscope's "x-axis,1,2" has.
bool holds_measures(const SampledLine& line) {
  return std::ranges::any_of(line.cells,
                             [](auto cell) { return is_figure(cell) && cell.size() > 2; });
}

bool has_numbers_as_titles(const SampledLine& line) {
  return !is_mostly_figures(line.cells) ||
         (names_time(line) && (line.cells.size() > 2 || !holds_measures(line)));
}

class ShapeFinder {
 public:
  ShapeFinder(const std::vector<SampledLine>& lines, const SampledLine& usual, TableShape& shape)
      : lines_(lines), usual_(usual), shape_(shape) {
    for (std::size_t i = 0; i < usual.kinds.size(); ++i) {
      if (usual.kinds[i] == 'F') shape.figure_columns.push_back(i);
    }
  }

  /// Gives the first row's place among the lines.
  std::size_t find(bool may_have_preamble) {
    std::size_t first = first_row();
    const std::size_t titled = may_have_preamble              ? title_line(first).value_or(npos)
                               : first > 0 && fits(lines_[0]) ? 0
                                                              : npos;
    // A line of figures below the titles is a broken row, which must not vanish.
    const std::size_t highest = titled != npos ? titled + 1 : may_have_preamble ? first : 0;
    for (std::size_t i = first; i-- > highest;) {
      if (!lines_[i].is_comment && holds_figures(lines_[i])) first = i;
    }
    shape_.rows = lines_[first].start;
    shape_.preamble_lines = static_cast<int>(std::min(titled, first));
    shape_.width = usual_.cells.size();
    for (const SampledLine& line : std::span(lines_).subspan(first)) {
      if (!line.is_comment && line.cells.size() <= usual_.written)
        shape_.width = std::max(shape_.width, line.cells.size());
    }
    if (titled != npos) take_titles(titled, first);
    return first;
  }

 private:
  bool holds_figures(const SampledLine& line) const {
    for (std::size_t i = 0; i < std::min(line.kinds.size(), usual_.kinds.size()); ++i) {
      if (line.kinds[i] == 'F' && usual_.kinds[i] == 'F') return true;
    }
    return false;
  }

  /// A short one is a row too if it is all figures, so that it is refused and not skipped.
  bool is_row(const SampledLine& line) const {
    if (line.is_comment || shape_.starts_with_text(line.cells)) return false;
    if (line.written >= usual_.cells.size())
      return line.has('F') || (!line.has('T') && line.cells[0] != "-");  // or units
    return line.written > 1 && !line.has('T');
  }

  std::vector<std::string> titles_in(const SampledLine& line) const {
    std::vector<std::string_view> cells = line.cells;
    const bool is_spaced = shape_.separator == ' ' ||
                           (line.is_comment && cells.size() == 1 && usual_.cells.size() > 2);
    if (!is_spaced) return {cells.begin(), cells.end()};
    if (shape_.separator != ' ') split_cells(line.cells[0], ' ', cells);
    std::vector<std::string> titles;
    for (const std::string_view cell : cells) {
      if (cell.ends_with(':')) {  // as in "# format: time x y"
        titles.clear();
      } else if (!titles.empty() && cell.find_first_of("[(") == 0) {
        titles.back().append(" ").append(cell);
      } else {
        titles.emplace_back(cell);
      }
    }
    // One title may stand over a date and its time of day.
    if (titles.size() + 1 == usual_.cells.size() && !titles.empty() &&
        usual_.cells[1].find(':') != npos)
      titles.insert(titles.begin(), "date");
    if (titles.size() != usual_.cells.size()) titles.clear();
    return titles;
  }

  bool fits(const SampledLine& line) const { return titles_in(line).size() >= usual_.cells.size(); }

  std::size_t first_row() const {
    constexpr std::ptrdiff_t most_in_preamble = 3;
    const auto is_usual = [&](const SampledLine& line) {
      return !line.is_comment && line.kinds == usual_.kinds;
    };
    const auto usual_rows = std::ranges::count_if(lines_, is_usual);
    std::size_t first = npos;
    std::ptrdiff_t seen = 0;
    for (std::size_t i = 0; i < lines_.size() && seen <= most_in_preamble; ++i) {
      const SampledLine& line = lines_[i];
      if (is_usual(line)) {
        first = std::min(first, i);
        ++seen;
      } else if (first != npos && 2 * seen < usual_rows && !line.is_comment && !line.has('F') &&
                 line.has('T') && fits(line) &&
                 (first == 0 || line.text != lines_[first - 1].text)) {
        first = npos;  // titles follow, so those figures were the preamble's
      }
    }
    for (std::size_t i = first; i-- > 0 && (lines_[i].is_comment || is_row(lines_[i]));) {
      if (!lines_[i].is_comment) first = i;
    }
    return first;
  }

  /// The line above the rows, unless that holds units, a remark or a broken row.
  std::optional<std::size_t> title_line(std::size_t first) const {
    std::optional<std::size_t> nearest;
    bool has_passed_units = false;
    for (std::size_t i = first; i-- > 0 && first - i <= farthest_titles;) {
      const SampledLine& line = lines_[i];
      const double units = share_of_units(line);
      if (fits(line)) {
        const bool is_adjacent = i + 1 == first;
        const bool is_below_units = nearest == i + 1 && share_of_units(lines_[i + 1]) > 0.6;
        if (is_below_units && line.kinds.find('F') != 0 && !holds_measures(line)) return i;
        if (!holds_figures(line) || (is_adjacent && has_numbers_as_titles(line))) {
          if (names_time(line) && (!nearest || has_passed_units)) return i;
          if (!nearest && (is_adjacent || (!line.is_comment && is_only_remarks(i + 1, first))))
            nearest = i;
        }
      }
      has_passed_units |= 3 * units >= 1;
    }
    return nearest;
  }

  /// Comments, or one broken row.
  bool is_only_remarks(std::size_t from, std::size_t until) const {
    return (until - from == 1 && holds_figures(lines_[from])) ||
           std::ranges::all_of(std::span(lines_).subspan(from, until - from),
                               &SampledLine::is_comment);
  }

  /// Units lie below the titles, in the line above them, or in a line labelled as such.
  const SampledLine* unit_line(std::size_t titled, std::size_t first) const {
    for (std::size_t i = titled + 1; i < first; ++i) {
      if (3 * share_of_units(lines_[i]) >= 1) return &lines_[i];
    }
    for (std::size_t i = titled; i-- > 0;) {
      const SampledLine& line = lines_[i];
      if (i + 1 == titled && line.cells.size() == shape_.width && shape_.width > 2 &&
          !line.has('F') && share_of_units(line) > 0.5)
        return &line;
      if (is_among(ColumnTitle(line.cells[0]).name, "yunitlabel verticalunits") &&
          share_of_units(line) > 0)
        return &line;
    }
    return nullptr;
  }

  void take_titles(std::size_t titled, std::size_t first) {
    shape_.titles = titles_in(lines_[titled]);
    shape_.are_titles_a_comment = lines_[titled].is_comment;
    shape_.width = shape_.titles.size();
    for (std::size_t i = titled; i < std::min(first, titled + farthest_titles); ++i)
      shape_.heading.push_back(lines_[i].text);
    const SampledLine* units = unit_line(titled, first);
    for (std::size_t i = 0; units != nullptr && i < std::min(shape_.width, units->cells.size());
         ++i) {
      const std::string_view unit = units->cells[i];
      const bool is_label = i == 0 && !is_unit_cell(unit);
      const std::string own = ColumnTitle(shape_.titles[i]).unit;
      const bool is_better = own.empty() || (!names_unit(own) && names_unit(unit));
      if (units->kinds[i] != 'T' || is_label || !is_better) continue;
      shape_.titles[i] +=
          unit.find_first_of("[(") == 0 ? fmt::format(" {}", unit) : fmt::format(" [{}]", unit);
    }
  }

  const std::vector<SampledLine>& lines_;
  const SampledLine& usual_;
  TableShape& shape_;
};

}  // namespace

bool TableShape::starts_with_text(const std::vector<std::string_view>& cells) const {
  for (const std::size_t column : figure_columns) {
    if (column >= cells.size()) break;
    if (!is_missing(cells[column])) return !is_figure(cells[column]);
  }
  return false;
}

TableShape find_shape(const std::string& name, std::string_view text, const Dialect& dialect) {
  LineScanner scanner{text};
  while (!scanner.at_end() && scanner.line < dialect.skip_lines.value_or(0)) scanner.next();
  TableShape shape;
  shape.separator = dialect.separator != 0 ? dialect.separator : detect_separator(scanner);
  const std::vector<SampledLine> lines = sample_lines(scanner, shape.separator);
  const SampledLine* usual = usual_row(lines);
  if (usual == nullptr)
    throw InputError(name + ": it holds no rows of numbers; if it does, set 'separator'");
  const std::size_t first = ShapeFinder(lines, *usual, shape).find(!dialect.skip_lines);
  if (shape.separator == ',' && shape.width == 2 && shape.titles.empty() && first > 0 &&
      lines[first - 1].cells.size() == 1 && dialect.decimal != '.' && dialect.separator == 0 &&
      usual->text.find('.') == npos) {
    throw InputError(fmt::format(
        "{}:{}: this is either two columns or one with a decimal comma; set 'separator'", name,
        shape.rows.line + 1));
  }
  shape.preamble_lines += dialect.skip_lines.value_or(0);
  shape.stated_rate_hz = rate_in_preamble(text.substr(0, shape.rows.offset), shape.separator);
  return shape;
}

}  // namespace hilsense
