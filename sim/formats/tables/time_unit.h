// The unit of stamps whose title gives none.
#pragma once

#include <string>
#include <vector>

namespace hilsense {

/// What a column of stamps shows of its unit.
struct StampFigures {
  double first = 0;
  double middle = 0;
  double span = 0;
  double step = 0;  // the median of those that advance
  std::size_t count = 0;
  bool are_whole = true;

  /// Passes over NaN.
  explicit StampFigures(const std::vector<long double>& stamps);
};

struct UnitGuess {
  std::string unit;
  std::string other{};  // that may be meant instead
  bool is_toss_up = false;
};

/// What is known beside the stamps.
struct TimeClues {
  std::string format_unit{};  // that the file's format usually has
  double distance = 0;        // that a path covers, in metres
};

UnitGuess guess_time_unit(const StampFigures& stamps, const TimeClues& clues);

/// Turns times of day that are written as one number, such as 235959.5, into seconds. They show by
/// leaping from 59 to 100. Gives false, and changes nothing, for any other stamps.
bool convert_clock_digits(std::vector<long double>& stamps, const StampFigures& figures);

}  // namespace hilsense
