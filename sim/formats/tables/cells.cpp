#include "sim/formats/tables/cells.h"

#include <algorithm>

#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

constexpr std::string_view digits = "0123456789";

bool is_any_of(std::string_view cell, std::initializer_list<std::string_view> words) {
  constexpr std::size_t longest_word = 9;
  return cell.size() <= longest_word && std::ranges::count(words, lower_case(cell)) > 0;
}

}  // namespace

bool has_digit(std::string_view text) { return text.find_first_of(digits) != npos; }

bool is_comment(std::string_view line) {
  line = trimmed(line);
  if (line.starts_with('"')) line.remove_prefix(1);  // a spreadsheet quotes one that has a comma
  // A spreadsheet's error value is a broken cell, which must not make its row vanish.
  for (const char* error :
       {"#DIV/", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!", "#WERT!"}) {
    if (line.starts_with(error)) return false;
  }
  return line.starts_with('#') || line.starts_with('%') || line.starts_with("//") ||
         line.starts_with("```");
}

std::optional<std::string_view> CellScanner::next() {
  const auto is_blank = [](char c) { return c == ' ' || c == '\t'; };
  const auto separates = [&](char c) { return separator_ == ' ' ? is_blank(c) : c == separator_; };
  const std::size_t size = line_.size();
  while (at_ < size && is_blank(line_[at_]) && (separator_ != '\t' || line_[at_] == ' ')) ++at_;
  if (at_ > size || (at_ == size && separator_ == ' ')) return std::nullopt;
  const std::size_t start = at_;
  // Elsewhere than at a cell's start, a quote stands for inches or seconds of arc.
  const bool opens_quote = at_ < size && line_[at_] == '"';
  for (bool in_quote = false; at_ < size && (in_quote || !separates(line_[at_])); ++at_)
    in_quote ^= opens_quote && line_[at_] == '"';
  const std::string_view cell = trimmed(line_.substr(start, at_++ - start));
  const bool is_quoted = opens_quote && cell.size() >= 2 && cell.back() == '"';
  return is_quoted ? trimmed(cell.substr(1, cell.size() - 2)) : cell;
}

std::size_t split_cells(std::string_view line, char separator,
                        std::vector<std::string_view>& cells) {
  cells.clear();
  for (CellScanner scanner(line, separator); const auto cell = scanner.next();)
    cells.push_back(*cell);
  const std::size_t written = cells.size();
  while (!cells.empty() && cells.back().empty()) cells.pop_back();
  return written;
}

bool is_missing(std::string_view cell) {
  return is_any_of(cell, {"", "nan", "-nan", "nan(ind)", "-nan(ind)", "na", "n/a", "null", "none",
                          "-", "--", "---"});
}

bool is_figure(std::string_view cell) {
  if (!has_digit(cell)) return is_any_of(cell, {"inf", "-inf"});  // to be refused, not skipped
  return cell.find_first_not_of("0123456789+-.,:/' eEtTzZ") == npos &&
         cell.find_first_of("0123456789+-.,") == 0;
}

bool is_mostly_figures(const std::vector<std::string_view>& cells) {
  const auto filled =
      cells.size() - static_cast<std::size_t>(std::ranges::count_if(cells, is_missing));
  const auto figures = static_cast<std::size_t>(std::ranges::count_if(cells, is_figure));
  return figures > 0 && 2 * figures >= filled;
}

bool could_be_grouping(std::string_view whole, char mark) {
  if (whole.find_first_of("+-") == 0) whole.remove_prefix(1);
  const std::vector<std::string_view> groups = split(whole, mark);
  if (groups[0].empty() || groups[0].size() > 3 || groups[0].starts_with('0')) return false;
  return std::all_of(groups.begin() + 1, groups.end(), [](std::string_view group) {
    return group.size() == 3 && group.find_first_not_of(digits) == npos;
  });
}

bool is_several_figures(std::string_view cell) {
  return is_figure(cell) && cell.find(' ') != npos && cell.find(':') == npos &&
         (cell.rfind(' ') > cell.find_first_of(".,") ||
          !could_be_grouping(cell.substr(0, cell.find_first_of(".,")), ' '));
}

char proven_decimal_mark(std::string_view cell) {
  const std::size_t last = cell.find_last_of(".,");
  if (last == npos || !is_figure(cell) || cell.find_first_of(":/") != npos) return 0;
  const char mark = cell[last];
  const char other = mark == '.' ? ',' : '.';
  const bool repeats = cell.find(mark) != last;
  if (could_be_grouping(cell, mark)) return repeats ? other : '\0';
  return repeats ? '\0' : mark;  // as in the date 31.01.2026
}

}  // namespace hilsense
