// What the user can state where a table leaves it open. Whatever is absent is detected.
#pragma once

#include <optional>
#include <string>

namespace hilsense {

struct Dialect {
  char separator = 0;  // a space stands for any run of blanks
  char decimal = 0;
  std::optional<int> skip_lines{};  // above the titles, or above the first row if there are none
  std::string titles{};             // in place of the file's

  /// Equal for equal options.
  std::string key() const {
    return std::string{separator, decimal} + std::to_string(skip_lines.value_or(-1)) + ' ' + titles;
  }
};

enum class DateOrder { ymd, dmy, mdy };

struct TimeOptions {
  std::optional<std::string> column{};  // a title, a number from 1, or "none"
  std::optional<std::string> unit{};
  std::optional<DateOrder> date_order{};

  std::string key() const {
    return '\n' + column.value_or("") + '\n' + unit.value_or("") + '\n' +
           (date_order ? std::to_string(static_cast<int>(*date_order)) : "");
  }
};

struct TableOptions {
  Dialect dialect{};
  TimeOptions time{};

  std::string key() const { return dialect.key() + time.key(); }
};

}  // namespace hilsense
