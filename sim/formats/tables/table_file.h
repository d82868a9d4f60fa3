#pragma once

#include <cmath>
#include <cstdint>
#include <deque>

#include "sim/formats/tables/file_cache.h"
#include "sim/formats/tables/table_shape.h"

namespace hilsense {

/// Rows of figures as instruments, programs and spreadsheets save them: separated by commas,
/// semicolons, tabs, bars or spaces; with a decimal point or comma; with or without a preamble,
/// titles, units, comments, quotes, empty cells and a footer. Whatever is ambiguous or broken
/// throws InputError, but a broken cell only when it is asked for.
class TableFile {
 public:
  static constexpr std::size_t most_bytes = 2'000'000'000;

  /// `text` has been through `decode_text`, and must outlive the table.
  TableFile(std::string name, std::string_view text, const Dialect& dialect);

  static const TableFile& open(FileCache& files, const std::filesystem::path& path,
                               const Dialect& dialect);

  const std::string& name() const { return name_; }
  const TableShape& shape() const { return shape_; }
  /// One for each column, or none.
  const std::vector<std::string>& titles() const { return shape_.titles; }
  /// Empty if it has none.
  std::string title(std::size_t column) const { return titles().empty() ? "" : titles()[column]; }
  /// Its title in quotes, or its number, for a message.
  std::string column_name(std::size_t column) const;
  std::size_t width() const { return shape_.width; }
  /// At least one.
  std::size_t rows() const { return rows_.size(); }
  /// Those that hold numbers, and not text, dates or nothing.
  std::vector<std::size_t> columns_of_numbers() const;
  /// How it was read, for the user to verify.
  std::string assumptions() const;

  int line(std::size_t row) const { return rows_[row].line; }
  /// Takes time in proportion to `column`.
  std::string_view cell(std::size_t row, std::size_t column) const;
  bool is_text(std::size_t row, std::size_t column) const {
    return std::isinf(stored(row, column));
  }
  /// NaN if it is missing.
  double number(std::size_t row, std::size_t column) const {
    const double value = stored(row, column);
    if (std::isinf(value)) throw not_a_number(row, column);
    return value;
  }
  /// The same with 64 bits, which hold a Unix time to the nanosecond.
  long double exact_number(std::size_t row, std::size_t column) const;
  /// The first row in which it is not missing.
  std::optional<std::size_t> first_filled(std::size_t column) const;

  /// An error that names the file and the row's line.
  InputError error(std::size_t row, const std::string& cause) const;

 private:
  struct Row {
    std::uint32_t offset;       // in the text
    std::uint32_t first_value;  // its last is before the next row's first
    int line;
  };

  struct Tally {
    std::size_t numbers = 0;
    std::size_t texts = 0;
    std::size_t first_filled = SIZE_MAX;
    std::string_view unit{};  // that its cells end with, as in "146 m"
  };

  double stored(std::size_t row, std::size_t column) const {
    const std::size_t at = rows_[row].first_value + column;
    return at < (row + 1 < rows() ? rows_[row + 1].first_value : values_.size()) ? values_[at]
                                                                                 : NAN;
  }
  /// Calls `take(line, cells)` for each row until it gives false.
  template <class Take>
  void scan(Take take) const;
  void retitle(std::string_view stated);
  void leave_out_ending();
  char detect_decimal_mark() const;
  std::optional<std::string> plain_digits(std::string_view cell) const;
  double value_of(std::string_view cell) const;
  void adopt_unit(std::size_t column, std::string_view cell);
  void read_rows();
  InputError not_a_number(std::size_t row, std::size_t column) const;

  std::string name_;
  TableShape shape_;
  char decimal_;
  int footer_lines_ = 0;
  std::deque<Row> rows_;
  std::deque<double> values_;  // NaN for a missing cell, and infinity for text
  std::vector<Tally> tallies_;
};

}  // namespace hilsense
