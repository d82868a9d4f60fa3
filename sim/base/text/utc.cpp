#include "sim/base/text/utc.h"

#include <chrono>
#include <ctime>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

class Scanner {
 public:
  explicit Scanner(std::string_view text) : rest_(text) {}

  bool at_digit() const { return !rest_.empty() && rest_[0] >= '0' && rest_[0] <= '9'; }
  bool matched_all() const { return valid_ && rest_.empty(); }

  bool skip(std::string_view any_of) {
    if (rest_.empty() || any_of.find(rest_[0]) == std::string_view::npos) return false;
    rest_.remove_prefix(1);
    return true;
  }

  void expect(std::string_view any_of) { valid_ &= skip(any_of); }

  int number(int most_digits, int highest) {
    valid_ &= at_digit();
    int value = 0;
    for (int i = 0; i < most_digits && at_digit(); ++i, rest_.remove_prefix(1)) {
      value = 10 * value + (rest_[0] - '0');
    }
    valid_ &= value <= highest;
    return value;
  }

 private:
  std::string_view rest_;
  bool valid_ = true;
};

std::int64_t time_of_day_ns(Scanner& scanner) {
  std::int64_t time_ns = 3600 * second * scanner.number(2, 23);
  scanner.expect(":");
  time_ns += 60 * second * scanner.number(2, 59);
  if (scanner.skip(":")) time_ns += second * scanner.number(2, 60);
  if (scanner.skip(".,")) {
    for (std::int64_t place = second / 10; scanner.at_digit(); place /= 10) {
      time_ns += place * scanner.number(1, 9);
    }
  }
  return time_ns;
}

std::int64_t zone_offset_ns(Scanner& scanner) {
  scanner.skip(" ");
  const int sign = scanner.skip("+") ? 1 : scanner.skip("-") ? -1 : 0;
  if (sign == 0) {
    scanner.skip("Zz");
    return 0;
  }
  std::int64_t minutes = 60L * scanner.number(2, 14);
  if (scanner.skip(":") || scanner.at_digit()) minutes += scanner.number(2, 59);
  return sign * minutes * 60 * second;
}

}  // namespace

std::optional<std::int64_t> parse_utc(std::string_view text) {
  namespace chrono = std::chrono;
  Scanner scanner(trimmed(text));
  const int year = scanner.number(4, 2200);
  scanner.expect("-/");
  const int month = scanner.number(2, 12);
  scanner.expect("-/");
  const auto date = chrono::year(year) / month / scanner.number(2, 31);
  std::int64_t time_ns = 0;
  if (scanner.skip("Tt ")) {
    time_ns = time_of_day_ns(scanner);
    time_ns -= zone_offset_ns(scanner);
  }
  if (!scanner.matched_all() || !date.ok() || year < 1900) return std::nullopt;
  return chrono::nanoseconds(chrono::sys_days(date).time_since_epoch()).count() + time_ns;
}

double decimal_year(std::int64_t unix_ns) {
  namespace chrono = std::chrono;
  const chrono::sys_time<chrono::nanoseconds> time{chrono::nanoseconds(unix_ns)};
  const chrono::year year = chrono::year_month_day(chrono::floor<chrono::days>(time)).year();
  const chrono::duration<double, chrono::days::period> elapsed =
      time - chrono::sys_days(year / 1 / 1);
  return static_cast<int>(year) + elapsed.count() / (year.is_leap() ? 366 : 365);
}

std::int64_t unix_now_ns() {
  return std::chrono::nanoseconds(std::chrono::system_clock::now().time_since_epoch()).count();
}

std::tm calendar_of(std::int64_t unix_ns) {
  const std::time_t whole = unix_ns / second - (unix_ns % second < 0 ? 1 : 0);
  std::tm calendar{};
  gmtime_r(&whole, &calendar);
  return calendar;
}

std::string format_utc(std::int64_t unix_ns) {
  const std::int64_t fraction_ns = (unix_ns % second + second) % second;
  const std::tm t = calendar_of(unix_ns);
  return fmt::format("{}-{:02}-{:02}T{:02}:{:02}:{:02}{}Z", t.tm_year + 1900, t.tm_mon + 1,
                     t.tm_mday, t.tm_hour, t.tm_min, t.tm_sec,
                     fraction_ns == 0 ? "" : fmt::format(".{:09}", fraction_ns));
}

}  // namespace hilsense
