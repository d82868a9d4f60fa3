// Finds a table among the lines that instruments and people put above it.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "sim/formats/tables/line_sample.h"
#include "sim/formats/tables/table_options.h"

namespace hilsense {

struct TableShape {
  char separator = 0;
  std::size_t width = 0;
  std::vector<std::string> titles;  // with their units; empty, or one for each column
  bool are_titles_a_comment = false;
  std::vector<std::string_view>
      heading;  // the lines of titles and units, which joined files repeat
  int preamble_lines = 0;
  std::optional<double> stated_rate_hz;     // by the preamble
  std::vector<std::size_t> figure_columns;  // of the usual row
  LineScanner rows;                         // at the first

  /// Whether it has text where the usual row has its first figure.
  bool starts_with_text(const std::vector<std::string_view>& cells) const;
};

/// Throws InputError if there is no table.
TableShape find_shape(const std::string& name, std::string_view text, const Dialect& dialect);

}  // namespace hilsense
