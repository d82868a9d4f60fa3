#include "sim/formats/tables/table_shape.h"

#include <algorithm>
#include <cmath>
#include <map>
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

constexpr std::size_t sampled_lines = 1000;
constexpr std::size_t farthest_titles = 5;  // lines above the first row

/// One that marks neither decimals nor thousands.
bool has_separating_comma(std::string_view cell) {
  const std::size_t comma = cell.find(',');
  const std::size_t point = cell.find('.');
  if (comma == npos || (cell.rfind(',') < point && could_be_grouping(cell.substr(0, point), ',')))
    return false;
  const std::string_view whole = cell.substr(0, comma);
  const std::string_view rest = cell.substr(comma + 1);
  return whole.empty() || rest.find_first_of("0123456789") != 0 ||
         rest.find_first_of(".,:") != npos || whole.find(':') != npos ||
         (whole.find('.') != npos && !could_be_grouping(whole, '.'));
}

/// The first separator that most lines of figures contain. The later ones judge, since a preamble
/// may follow other rules.
char detect_separator(LineScanner scanner) {
  std::vector<std::string_view> lines;
  while (!scanner.at_end() && lines.size() < sampled_lines) {
    const std::string_view line = scanner.next();
    if (!is_comment(line) && has_digit(line)) lines.push_back(line);
  }
  lines.erase(lines.begin(), lines.begin() + std::ssize(lines) / 2);
  std::vector<std::string_view> cells;
  const auto splits = [&](std::string_view line, char separator) {
    split_cells(line, separator, cells);
    if (!is_mostly_figures(cells) &&
        (separator == ' ' || std::ranges::count_if(cells, is_figure) < 2))
      return false;
    if (separator == '\t')
      return cells.size() > 1 && std::ranges::none_of(cells, is_several_figures);
    if (separator != ' ') return line.find(separator) != npos;
    // Not "1, 2" or "2026-01-05 12:00,3".
    return cells.size() > (line.find(':') != npos ? 2 : 1) &&
           std::ranges::none_of(cells, has_separating_comma);
  };
  for (const char separator : {';', '\t', '|', ' '}) {
    const auto good =
        std::ranges::count_if(lines, [&](auto line) { return splits(line, separator); });
    if (2 * good >= std::ssize(lines)) return separator;
  }
  return ',';
}

struct SampledLine {
  LineScanner start;
  std::string_view text;
  bool is_comment = false;
  std::vector<std::string_view> cells{};
  std::size_t written = 0;  // cells, with the empty ones at the end
  std::string kinds{};      // of each cell: Figure, Text or missing

  bool has(char kind) const { return kinds.find(kind) != npos; }
};

std::vector<SampledLine> sample_lines(LineScanner scanner, char separator) {
  std::vector<SampledLine> lines;
  for (std::size_t with_figures = 0; !scanner.at_end() && with_figures < sampled_lines;) {
    SampledLine line{scanner, scanner.next()};
    line.is_comment = is_comment(line.text);
    std::string_view bare = line.text;
    if (line.is_comment && !bare.starts_with('"'))
      bare.remove_prefix(std::min(bare.find_first_not_of("#%/ \t"), bare.size()));
    line.written = split_cells(bare, separator, line.cells);
    if (line.cells.empty()) continue;
    for (const std::string_view cell : line.cells)
      line.kinds += is_missing(cell) ? ' ' : is_figure(cell) ? 'F' : 'T';
    if (!line.is_comment && line.has('F')) ++with_figures;
    lines.push_back(std::move(line));
  }
  return lines;
}

/// The commonest kind of line. One with text counts for less, since a preamble labels its figures.
const SampledLine* usual_row(std::span<const SampledLine> lines) {
  std::map<std::string_view, double> weights;
  const SampledLine* usual = nullptr;
  for (const SampledLine& line : lines) {
    if (line.is_comment || !line.has('F')) continue;
    const auto figures = static_cast<double>(std::ranges::count(line.kinds, 'F'));
    const auto texts = static_cast<double>(std::ranges::count(line.kinds, 'T'));
    const double weight = weights[line.kinds] += std::pow(figures / (figures + texts), 4);
    if (usual == nullptr || weight > weights[usual->kinds] ||
        (weight == weights[usual->kinds] && line.cells.size() > usual->cells.size()))
      usual = &line;
  }
  return usual;
}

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
        if (!holds_figures(line) || (is_adjacent && names_time(line) && !holds_measures(line))) {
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
      if (units->kinds[i] != 'T' || is_label || !ColumnTitle(shape_.titles[i]).unit.empty())
        continue;
      shape_.titles[i] +=
          unit.find_first_of("[(") == 0 ? fmt::format(" {}", unit) : fmt::format(" [{}]", unit);
    }
  }

  const std::vector<SampledLine>& lines_;
  const SampledLine& usual_;
  TableShape& shape_;
};

}  // namespace

std::string_view LineScanner::next() {
  const std::size_t end = std::min(text.find('\n', offset), text.size());
  const std::string_view taken = text.substr(offset, end - offset);
  offset = end + 1;
  ++line;
  return taken;
}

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
