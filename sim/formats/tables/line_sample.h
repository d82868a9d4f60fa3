// The first lines of a text, from which the shape of its table is judged.
#pragma once

#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hilsense {

/// Takes lines from a text, and counts them.
struct LineScanner {
  std::string_view text;
  std::size_t offset = 0;
  int line = 0;  // of the last one taken

  bool at_end() const { return offset >= text.size(); }
  std::string_view next();
};

struct SampledLine {
  LineScanner start;
  std::string_view text;
  bool is_comment = false;
  std::vector<std::string_view> cells{};
  std::size_t written = 0;  // cells, with the empty ones at the end
  std::string kinds{};      // of each cell: Figure, Text or missing

  bool has(char kind) const { return kinds.find(kind) != std::string::npos; }
};

/// The first separator that most lines of figures contain. The later ones judge, since a preamble
/// may follow other rules.
char detect_separator(LineScanner scanner);

/// Without the empty ones.
std::vector<SampledLine> sample_lines(LineScanner scanner, char separator);

/// The commonest kind of line. One with text counts for less, since a preamble labels its figures.
/// Null if none has a figure.
const SampledLine* usual_row(std::span<const SampledLine> lines);

}  // namespace hilsense
