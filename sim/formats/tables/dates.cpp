#include "sim/formats/tables/dates.h"

#include <algorithm>
#include <array>
#include <chrono>
#include <ctime>

#include <fmt/core.h>

#include "models/core/constants.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/cells.h"

namespace hilsense {
namespace {

constexpr std::int64_t hour_ns = 3600 * second;
constexpr std::int64_t day_ns = 24 * hour_ns;
constexpr std::array date_orders{DateOrder::ymd, DateOrder::dmy, DateOrder::mdy};
constexpr std::string_view decimal_digits = "0123456789";

/// Since 1970.
std::optional<std::int64_t> days_in(std::string_view date, DateOrder order) {
  static constexpr std::array<std::array<const char*, 3>, 3> by_order{
      {{"%Y %m %d", "%y %m %d", "%Y%m%d"},
       {"%d %m %Y", "%d %m %y", "%d %b %y"},
       {"%m %d %Y", "%m %d %y", "%b %d %y"}}};
  const std::vector<std::string_view> parts = words_of(date, " -/.,");
  const std::string plain = joined(std::vector<std::string>(parts.begin(), parts.end()), " ");
  const auto& own = by_order[static_cast<std::size_t>(order)];
  for (const char* format :
       {own[0], own[1], own[2], "%d %b %Y", "%b %d %Y", "%Y %b %d", "%a %d %b %Y", "%a %b %d %Y"}) {
    const std::size_t fields = words_of(format).size();
    if (parts.size() != fields || (fields == 1 && plain.size() != 8)) continue;
    std::tm t{};
    const char* end = strptime(plain.c_str(), format, &t);
    const auto day = std::chrono::year(t.tm_year + 1900) / (t.tm_mon + 1) / t.tm_mday;
    if (end != nullptr && *end == 0 && day.ok() && t.tm_year >= 0 && t.tm_year <= 300)
      return std::chrono::sys_days(day).time_since_epoch().count();
  }
  return std::nullopt;
}

struct WrittenStamp {
  std::string_view date;
  std::int64_t clock_ns = 0;
  std::int64_t period_ns = 0;  // after which its clock starts again; zero if it has none
};

/// What may follow a time of day: AM or PM, and a zone.
bool apply_suffix(std::string_view written, std::int64_t& clock_ns) {
  const std::string lower = lower_case(trimmed(written));
  std::string_view rest = lower;
  if (rest.starts_with("am") || rest.starts_with("pm")) {
    clock_ns = clock_ns % (12 * hour_ns) + (rest[0] == 'p' ? 12 * hour_ns : 0);
    rest = trimmed(rest.substr(2));
  }
  rest.remove_prefix(std::min(rest.find_first_not_of("abcdefghijklmnopqrstuvwxyz "), rest.size()));
  if (rest.empty()) return true;
  const std::string figure = replaced(std::string(split(rest, ' ')[0].substr(1)), ":", "");
  if (rest.find_first_of("+-") != 0 || figure.empty() || figure.size() > 4 ||
      figure.find_first_not_of(decimal_digits) != npos)
    return false;
  const std::int64_t hhmm = std::stol(figure) * (figure.size() <= 2 ? 100 : 1);
  clock_ns -= (rest[0] == '-' ? -1 : 1) * (hhmm / 100 * 60 + hhmm % 100) * 60 * second;
  return true;
}

std::optional<WrittenStamp> split_stamp(std::string_view cell) {
  const std::size_t colon = cell.find(':');
  if (colon == npos) return WrittenStamp{cell};
  if (colon == 0) return std::nullopt;
  const std::size_t start = cell.find_last_not_of(decimal_digits, colon - 1) + 1;
  std::string_view rest = cell.substr(start);
  const auto take_digits = [&] {
    const std::string_view run = rest.substr(0, rest.find_first_not_of(decimal_digits));
    rest.remove_prefix(run.size());
    return run;
  };
  std::vector<std::int64_t> fields;
  for (bool goes_on = true; goes_on;) {
    const std::string_view run = take_digits();
    if (run.empty() || run.size() > 4) return std::nullopt;
    fields.push_back(std::stol(std::string(run)));
    if (fields.size() > 1 && fields.back() > 60) return std::nullopt;
    goes_on = fields.size() < 3 && rest.starts_with(':');
    if (goes_on) rest.remove_prefix(1);
  }
  WrittenStamp stamp{cell.substr(0, cell.substr(0, start).find_last_not_of(" Tt_/-,") + 1), 0,
                     day_ns};
  const bool has_fraction = rest.find_first_of(".,:") == 0;
  if (has_fraction) {
    const bool counts_milliseconds = rest[0] == ':';  // as in 10:00:00:7
    rest.remove_prefix(1);
    std::string fraction(take_digits());
    if (counts_milliseconds && fraction.size() < 3) fraction.insert(0, 3 - fraction.size(), '0');
    fraction.resize(9, '0');
    stamp.clock_ns = std::stol(fraction);
  }
  if (fields.size() == 2 && has_fraction) {  // minutes and seconds, as a spreadsheet shows a time
    fields.insert(fields.begin(), 0);
    stamp.period_ns = hour_ns;
  }
  fields.resize(3);
  stamp.clock_ns += ((fields[0] * 60 + fields[1]) * 60 + fields[2]) * second;
  return apply_suffix(rest, stamp.clock_ns) ? std::optional(stamp) : std::nullopt;
}

/// The first row of a date.
struct DateRun {
  std::string_view date;
  std::size_t row;
};

/// The day of each run. The order of day and month matters only where the date changes, and then
/// a log that has times of day goes on to the next day.
std::vector<std::int64_t> days_of(const std::vector<DateRun>& runs, std::optional<DateOrder> stated,
                                  bool has_clock, const TableFile& table) {
  std::vector<std::vector<std::int64_t>> readings;
  std::size_t furthest = 0;
  for (const DateOrder order : date_orders) {
    const bool is_dotted = runs[0].date.find('.') != npos;
    if (stated ? order != stated : order == DateOrder::mdy && is_dotted) continue;
    std::vector<std::int64_t> days;
    for (const DateRun& run : runs) {
      const std::optional<std::int64_t> day = days_in(run.date, order);
      if (!day) break;
      days.push_back(*day);
    }
    furthest = std::max(furthest, days.size());
    if (days.size() == runs.size()) readings.push_back(std::move(days));
  }
  if (readings.empty()) {
    throw table.error(runs[furthest].row,
                      in_quotes(runs[furthest].date) +
                          " is not a time such as 2026-01-31 12:00:00.5; set 'date_order' or "
                          "'time_column' if the wrong one is used");
  }
  if (runs.size() == 1 || std::ranges::count(readings, readings[0]) == std::ssize(readings))
    return readings[0];
  for (const std::vector<std::int64_t>& days : readings) {
    const auto leaps = [](std::int64_t a, std::int64_t b) { return std::abs(b - a) > 1; };
    if (has_clock && std::ranges::adjacent_find(days, leaps) == days.end()) return days;
  }
  throw table.error(runs[1].row, fmt::format("in {} the day or the month may come first; set "
                                             "'date_order'",
                                             in_quotes(runs[1].date)));
}

}  // namespace

bool is_bare_date(std::string_view cell) {
  return std::ranges::any_of(date_orders,
                             [&](DateOrder order) { return days_in(cell, order).has_value(); });
}

std::vector<long double> read_dates(const TableFile& table, std::size_t rows, std::size_t column,
                                    std::optional<std::size_t> date_column,
                                    std::optional<DateOrder> order) {
  std::vector<long double> times(rows, NAN);
  std::vector<DateRun> runs;
  bool has_clock = false;
  long double wraps_ns = 0;
  std::optional<std::int64_t> last_clock_ns;
  for (std::size_t row = 0; row < rows; ++row) {
    const std::string_view cell = table.cell(row, column);
    if (is_missing(cell)) continue;
    std::optional<WrittenStamp> stamp = split_stamp(cell);
    if (!stamp) {
      throw table.error(row, in_quotes(cell) +
                                 " is not a time such as 2026-01-31 12:00:00.5; set 'time_column' "
                                 "if the wrong one is used");
    }
    has_clock |= stamp->period_ns > 0;
    if (stamp->date.empty() && date_column && stamp->period_ns == day_ns) {
      stamp->date = table.cell(row, *date_column);
      if (is_missing(stamp->date)) stamp->date = runs.empty() ? "" : runs.back().date;
      if (stamp->date.empty()) continue;
    }
    if (stamp->date.empty()) {
      const std::int64_t step_ns = stamp->clock_ns - last_clock_ns.value_or(stamp->clock_ns);
      if (step_ns < -stamp->period_ns / 2) wraps_ns += stamp->period_ns;
      if (step_ns > stamp->period_ns * 9 / 10 && wraps_ns > 0) wraps_ns -= stamp->period_ns;
      last_clock_ns = stamp->clock_ns;
    } else if (runs.empty() || runs.back().date != stamp->date) {
      runs.push_back({stamp->date, row});
    }
    times[row] = wraps_ns + stamp->clock_ns;
  }
  if (runs.empty()) return times;
  const std::vector<std::int64_t> days = days_of(runs, order, has_clock, table);
  for (std::size_t row = 0, run = 0; row < rows; ++row) {
    if (run + 1 < runs.size() && runs[run + 1].row == row) ++run;
    times[row] += static_cast<long double>(days[run]) * day_ns;
  }
  return times;
}

}  // namespace hilsense
