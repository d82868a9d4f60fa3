#include "sim/formats/tables/table_file.h"

#include <algorithm>
#include <charconv>

#include <fmt/core.h>

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/cells.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/time_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {

TableFile::TableFile(std::string name, std::string_view text, const Dialect& dialect)
    : name_(std::move(name)), shape_(find_shape(name_, text, dialect)), decimal_(dialect.decimal) {
  if (text.size() > UINT32_MAX) throw InputError(name_ + ": it is too large");
  if (!dialect.titles.empty()) retitle(dialect.titles);
  leave_out_ending();
  if (decimal_ == 0) decimal_ = detect_decimal_mark();
  read_rows();
}

const TableFile& TableFile::open(FileCache& files, const std::filesystem::path& path,
                                 const Dialect& dialect) {
  return files.get<TableFile>(path, dialect.key(), [&] {
    return TableFile(path.string(),
                     files.get<std::string>(path, "", [&] { return read_text(path, most_bytes); }),
                     dialect);
  });
}

template <class Take>
void TableFile::scan(Take take) const {
  std::vector<std::string_view> cells;
  for (LineScanner lines = shape_.rows; !lines.at_end();) {
    const LineScanner start = lines;
    const std::string_view line = lines.next();
    if (is_comment(line) || std::ranges::count(shape_.heading, line) > 0) continue;
    split_cells(line, shape_.separator, cells);
    if (!cells.empty() && !take(start, cells)) return;
  }
}

void TableFile::retitle(std::string_view stated) {
  const std::vector<std::string_view> words = words_of(stated, " ,;\t");
  if (words.size() > width()) {
    throw InputError(fmt::format("{}:{}: it has {} columns, and 'columns' names {}", name_,
                                 shape_.rows.line + 1, width(), words.size()));
  }
  std::vector<std::string> titles(words.begin(), words.end());
  titles.resize(width());
  for (std::size_t i = 0; i < width(); ++i) {
    const auto ours = TimeTitle::of(titles[i]);
    const auto theirs = TimeTitle::of(title(i));
    if (ours && ours->unit.empty() && theirs && !theirs->unit.empty())
      titles[i] += " [" + theirs->unit + "]";
  }
  shape_.titles = std::move(titles);
  shape_.are_titles_a_comment = false;
}

// A footer, or a last row that its logger never finished.
void TableFile::leave_out_ending() {
  constexpr int longest_footer = 50;
  std::string_view& text = shape_.rows.text;
  const std::string_view whole = text;
  const auto last_line = [](std::string_view part) { return part.substr(part.rfind('\n') + 1); };
  std::vector<std::string_view> cells;
  std::string_view lost;
  for (std::string_view rest = whole; footer_lines_ <= longest_footer;) {
    const std::string_view line = last_line(rest);
    if (rest.size() - line.size() <= shape_.rows.offset) break;
    rest.remove_suffix(line.size() + 1);
    const std::size_t above = split_cells(last_line(rest), shape_.separator, cells);
    const std::size_t filled_above = cells.size();
    const std::size_t written = split_cells(line, shape_.separator, cells);
    if (cells.empty() || is_comment(line)) continue;
    const bool is_cut = line.end() == whole.end() && written < std::min(above, filled_above);
    if (!is_cut && !shape_.starts_with_text(cells)) break;
    if (std::ranges::any_of(cells, is_figure)) lost = line;
    ++footer_lines_;
    text = rest;
  }
  if (footer_lines_ > longest_footer) {
    text = whole;
    footer_lines_ = 0;
  } else if (!lost.empty()) {
    raise_warning(fmt::format("{}:{}: the table ends before {}, which is not a whole row", name_,
                              1 + std::count(whole.data(), lost.data(), '\n'), in_quotes(lost)));
  }
}

char TableFile::detect_decimal_mark() const {
  const char usual = shape_.separator == ';' ? ',' : '.';
  const char foreign = usual == '.' ? ',' : '.';
  char proven = 0;
  std::string doubt;
  scan([&](const LineScanner& start, const std::vector<std::string_view>& cells) {
    for (const std::string_view cell : cells) {
      if (const char mark = proven_decimal_mark(cell)) proven = mark;
      if (doubt.empty() && cell.find(foreign) != npos && is_figure(cell) &&
          could_be_grouping(cell, foreign)) {
        doubt = fmt::format("{}:{}: in {} the '{}' may mark decimals or thousands; set 'decimal'",
                            name_, start.line + 1, in_quotes(cell), foreign);
      }
    }
    return proven == 0;
  });
  if (proven == 0 && !doubt.empty()) throw InputError(doubt);
  return proven != 0 ? proven : usual;
}

// With a decimal point and no grouping. Nothing if its marks are not this file's.
std::optional<std::string> TableFile::plain_digits(std::string_view cell) const {
  std::string text(cell);
  const std::string whole = text.substr(0, text.find(decimal_));
  for (const char mark : {decimal_ == '.' ? ',' : '.', ' ', '\''}) {
    if (whole.find(mark) == npos) continue;
    if (!could_be_grouping(whole, mark)) return std::nullopt;
    text.replace(0, whole.size(), replaced(whole, {&mark, 1}, ""));
    break;
  }
  std::ranges::replace(text, decimal_, '.');
  return text;
}

double TableFile::value_of(std::string_view cell) const {
  if (cell.empty()) return NAN;
  if (const auto value = decimal_ == '.' ? to_number(cell) : std::nullopt) return *value;
  if (is_missing(cell)) return NAN;
  return is_figure(cell) ? to_number(plain_digits(cell).value_or("")).value_or(INFINITY) : INFINITY;
}

// From a column's first cell. A lone point of the compass is a hemisphere, and no unit.
void TableFile::adopt_unit(std::size_t column, std::string_view cell) {
  const std::size_t end = cell.find_first_not_of("0123456789+-.,");
  if (end == npos || titles().empty() || !std::isfinite(value_of(cell.substr(0, end)))) return;
  const std::string_view unit = trimmed(cell.substr(end));
  const std::string titled = ColumnTitle(title(column)).unit;
  if (titled.empty() ? !is_unit(unit) || has_digit(unit.substr(0, 1)) || is_among(unit, "N S E W")
                     : titled != unit)
    return;
  tallies_[column].unit = unit;
  if (titled.empty()) shape_.titles[column] += fmt::format(" [{}]", unit);
}

void TableFile::read_rows() {
  tallies_.resize(width());
  scan([&](const LineScanner& start, const std::vector<std::string_view>& cells) {
    const std::size_t row = rows();
    rows_.push_back({static_cast<std::uint32_t>(start.offset),
                     static_cast<std::uint32_t>(values_.size()), start.line + 1});
    // Where spaces separate, a missing cell shifts the others instead of leaving a gap.
    if (cells.size() > width() || (shape_.separator == ' ' && cells.size() < width())) {
      throw error(row, fmt::format("this row has {} cells and the others {}; if the table is not "
                                   "what it seems, set 'separator' or 'skip_lines'",
                                   cells.size(), width()));
    }
    for (std::size_t i = 0; i < cells.size(); ++i) {
      Tally& tally = tallies_[i];
      double& value = values_.emplace_back(value_of(cells[i]));
      if (std::isnan(value)) continue;
      if (std::isinf(value) && tally.first_filled > row) adopt_unit(i, cells[i]);
      if (!tally.unit.empty() && cells[i].ends_with(tally.unit))
        value = value_of(trimmed(cells[i].substr(0, cells[i].size() - tally.unit.size())));
      ++(std::isinf(value) ? tally.texts : tally.numbers);
      tally.first_filled = std::min(tally.first_filled, row);
    }
    return true;
  });
  if (rows_.empty()) throw InputError(name_ + ": it holds no rows of numbers");
}

std::vector<std::size_t> TableFile::columns_of_numbers() const {
  std::vector<std::size_t> columns;
  for (std::size_t i = 0; i < width(); ++i) {
    const Tally& tally = tallies_[i];
    // Some oscilloscopes write their settings beside the first rows.
    const bool is_aside = titles().empty() && tally.texts > 0 && 2 * tally.numbers <= rows();
    if (4 * tally.numbers > tally.texts && !is_aside) columns.push_back(i);
  }
  return columns;
}

std::string TableFile::column_name(std::size_t column) const {
  return title(column).empty() ? std::to_string(column + 1) : in_quotes(title(column));
}

std::string TableFile::assumptions() const {
  const auto skipped = [](int lines, const char* kind) {
    return lines == 0 ? "" : fmt::format(", {} {} line(s) skipped", lines, kind);
  };
  const char separator = shape_.separator;
  return fmt::format("{} column{} separated by {}, decimal '{}', {} header{}{}", width(),
                     width() == 1 ? "" : "s",
                     separator == ' '    ? "spaces"
                     : separator == '\t' ? "tabs"
                                         : in_quotes({&separator, 1}),
                     decimal_, titles().empty() ? "no" : "a",
                     skipped(shape_.preamble_lines, "title"), skipped(footer_lines_, "footer"));
}

std::string_view TableFile::cell(std::size_t row, std::size_t column) const {
  CellScanner cells(LineScanner{shape_.rows.text, rows_[row].offset}.next(), shape_.separator);
  while (column > 0 && cells.next()) --column;
  return cells.next().value_or("");
}

long double TableFile::exact_number(std::size_t row, std::size_t column) const {
  constexpr double exact_when_whole = 0x1p53;
  const double rough = number(row, column);
  if (std::isnan(rough) || (rough == std::floor(rough) && std::abs(rough) < exact_when_whole))
    return rough;
  const std::string plain = plain_digits(cell(row, column)).value_or("");
  long double value = rough;
  std::from_chars(plain.data() + (plain.starts_with('+') ? 1 : 0), plain.data() + plain.size(),
                  value);
  return value;
}

std::optional<std::size_t> TableFile::first_filled(std::size_t column) const {
  const std::size_t row = tallies_[column].first_filled;
  return row < rows() ? std::optional(row) : std::nullopt;
}

InputError TableFile::not_a_number(std::size_t row, std::size_t column) const {
  const std::string_view text = cell(row, column);
  if (is_figure(text) && !plain_digits(text)) {
    return error(row, fmt::format("{} is not a number with the decimal mark '{}', which this file "
                                  "uses; if it does not, set 'decimal'",
                                  in_quotes(text), decimal_));
  }
  return error(row, fmt::format("{} in column {} is not a finite number{}", in_quotes(text),
                                column_name(column),
                                row == 0 ? "; if the table starts later, set 'skip_lines'" : ""));
}

InputError TableFile::error(std::size_t row, const std::string& cause) const {
  return InputError(fmt::format("{}:{}: {}", name_, line(row), cause));
}

}  // namespace hilsense
