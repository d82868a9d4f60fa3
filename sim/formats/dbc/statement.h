#pragma once

#include <charconv>
#include <cmath>
#include <string>
#include <string_view>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"

namespace hilsense::dbc {

/// Takes one statement apart from the left. Whatever is not there throws InputError.
class Statement {
 public:
  explicit Statement(std::string_view text) : rest_(trimmed(text)) {}

  bool starts_with(char c) const { return rest_.starts_with(c); }
  bool skip(char c) { return starts_with(c) && !take(1).empty(); }
  void expect(char c) {
    if (!skip(c)) refuse(in_quotes({&c, 1}));
  }

  /// Empty if there is none.
  std::string_view word() { return take(rest_.find_first_of(" \t\n:;,|\"")); }

  std::string_view quoted() {
    const std::size_t end = rest_.find('"', 1);
    if (!starts_with('"') || end == npos) refuse("text in double quotes");
    return take(end + 1).substr(1, end - 1);
  }

  template <class Number>
  Number number() {
    if (std::is_floating_point_v<Number>) skip('+');
    Number value{};
    const auto [end, error] = std::from_chars(rest_.begin(), rest_.end(), value);
    if (error != std::errc{} || !std::isfinite(static_cast<double>(value))) refuse("a number");
    take(static_cast<std::size_t>(end - rest_.begin()));
    return value;
  }

  /// Tools round the largest double upward, out of range.
  double limit() {
    const std::string text(take(rest_.find_first_of("|]")));
    char* end = nullptr;
    const double value = std::strtod(text.c_str(), &end);
    if (end == text.c_str() || !trimmed(end).empty())
      throw InputError(in_quotes(text) + " is not a number");
    return value;
  }

 private:
  std::string_view take(std::size_t size) {
    const std::string_view taken = rest_.substr(0, size);
    rest_ = trimmed(rest_.substr(taken.size()));
    return taken;
  }

  [[noreturn]] void refuse(const std::string& wanted) const {
    throw InputError(
        "expected " + wanted +
        (rest_.empty() ? " before the line ends" : " at " + in_quotes(rest_.substr(0, 20))));
  }

  std::string_view rest_;
};

}  // namespace hilsense::dbc
