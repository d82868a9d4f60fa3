// What one line or cell of a table shows by itself.
#pragma once

#include <optional>
#include <string_view>
#include <vector>

namespace hilsense {

bool has_digit(std::string_view text);
bool is_comment(std::string_view line);

/// Gives a line's cells one by one, without their quotes.
class CellScanner {
 public:
  CellScanner(std::string_view line, char separator) : line_(line), separator_(separator) {}

  std::optional<std::string_view> next();

 private:
  std::string_view line_;
  char separator_;
  std::size_t at_ = 0;
};

/// Leaves out the empty cells at the end, and gives the count with them.
std::size_t split_cells(std::string_view line, char separator,
                        std::vector<std::string_view>& cells);

/// Empty, or a word for that such as NaN.
bool is_missing(std::string_view cell);

/// A number or a date, in any convention.
bool is_figure(std::string_view cell);

/// A title such as "Run, 3" or "2026-01-05" has fewer cells than the rows, which settles the rest.
bool is_mostly_figures(const std::vector<std::string_view>& cells);

/// Whether `mark` could be grouping the thousands of this whole number, as in 1,234,567.
bool could_be_grouping(std::string_view whole, char mark);

/// As where tabs and spaces both separate. "1 234,5" and a date with its time are single figures.
bool is_several_figures(std::string_view cell);

/// The decimal mark that a figure proves, or 0.
char proven_decimal_mark(std::string_view cell);

}  // namespace hilsense
