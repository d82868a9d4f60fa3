#include "sim/formats/tables/line_sample.h"

#include <algorithm>
#include <cmath>
#include <map>

#include "sim/base/text/strings.h"
#include "sim/formats/tables/cells.h"

namespace hilsense {
namespace {

constexpr std::size_t sampled_lines = 1000;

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

}  // namespace

std::string_view LineScanner::next() {
  const std::size_t end = std::min(text.find('\n', offset), text.size());
  const std::string_view taken = text.substr(offset, end - offset);
  offset = end + 1;
  ++line;
  return taken;
}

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

}  // namespace hilsense
