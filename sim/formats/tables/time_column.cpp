#include "sim/formats/tables/time_column.h"

#include <algorithm>
#include <cmath>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/dates.h"
#include "sim/formats/tables/time_title.h"

namespace hilsense {
namespace {

constexpr std::size_t most_time_candidates = 12;

bool holds_dates(const TableFile& table, std::size_t column) {
  const std::optional<std::size_t> row = table.first_filled(column);
  return row && table.is_text(*row, column);
}

/// The size of its unit, if its title ends with one below a second.
std::optional<long double> fraction_ns(const TableFile& table, std::size_t column) {
  const std::vector<std::string> words = title_words(table.title(column));
  const auto size = words.empty() ? std::nullopt : nanoseconds_in(words.back());
  return size && *size < 1e9L ? size : std::nullopt;
}

/// Dates in nanoseconds, or numbers as they are written.
std::vector<long double> read_stamps(const TableFile& table, std::size_t rows,
                                     const TimeColumn& time, const TimeOptions& options) {
  const bool is_dates = holds_dates(table, time.column);
  std::vector<long double> stamps(is_dates ? 0 : rows);
  if (is_dates) stamps = read_dates(table, rows, time.column, time.date, options.date_order);
  const long double fraction_scale =
      time.fraction ? fraction_ns(table, *time.fraction).value_or(0) / (is_dates ? 1 : 1e9L) : 0;
  double days_s = 0;
  for (std::size_t row = 0; row < rows; ++row) {
    if (!is_dates) stamps[row] = table.exact_number(row, time.column);
    if (time.follows_minutes) {
      const double hour = table.number(row, time.column - 2);
      if (row > 0 && hour < table.number(row - 1, time.column - 2) - 12) days_s += 86'400;
      stamps[row] += days_s + 3600 * hour + 60 * table.number(row, time.column - 1);
    }
    if (time.fraction) stamps[row] += fraction_scale * table.number(row, *time.fraction);
  }
  return stamps;
}

std::size_t rows_in_trial(const TableFile& table) {
  return std::min<std::size_t>(table.rows(), 2000);
}

/// How a column does as a clock, in the first rows.
struct ClockTrial {
  std::ptrdiff_t ticks = 0;  // less its steps back
  std::size_t steps_back = 0;
  bool is_steady = false;
  bool is_in_whole_seconds = true;

  ClockTrial(const TableFile& table, const TimeColumn& time, const TimeOptions& options) {
    const long double one_second = holds_dates(table, time.column) ? 1e9L : 1;
    long double last = NAN;
    for (const long double stamp : read_stamps(table, rows_in_trial(table), time, options)) {
      if (std::isnan(stamp)) continue;
      if (stamp > last) ++ticks;
      if (stamp < last) ++steps_back;
      is_in_whole_seconds &= std::fmod(stamp, one_second) == 0;
      last = stamp;
    }
    is_steady = ticks > 0 && (steps_back == 0 || (steps_back <= 2 && ticks >= 6));
    ticks -= static_cast<std::ptrdiff_t>(steps_back);
  }
};

/// With the date that it lacks, and the fraction of a second that the next column may hold.
TimeColumn completed(const TableFile& table, std::size_t column, const TimeOptions& options) {
  TimeColumn time{column};
  const auto first_cell = [&](std::size_t i) {
    return table.cell(table.first_filled(i).value_or(0), i);
  };
  if (holds_dates(table, column) && first_cell(column).find(':') <= 2) {
    for (std::size_t i = 0; i < table.width() && !time.date; ++i) {
      const bool is_near = i + 1 == column || i == column + 1;
      if (holds_dates(table, i) &&
          (is_near || is_among(ColumnTitle(table.title(i)).name, "date datum")) &&
          is_bare_date(first_cell(i)))
        time.date = i;
    }
  }
  const auto is_titled = [&](std::size_t i, std::string_view words) {
    return has_word_among(title_words(table.title(i)), words);
  };
  time.follows_minutes =
      column >= 2 && !holds_dates(table, column) && is_titled(column, "s sec second seconds") &&
      is_titled(column - 1, "min minute minutes") && is_titled(column - 2, "h hr hour hours");
  const std::size_t next = column + 1;
  const auto unit_ns = next < table.width() ? fraction_ns(table, next) : std::nullopt;
  if (!unit_ns) return time;
  for (std::size_t row = 0; row < table.rows(); ++row) {
    if (table.is_text(row, next) || table.number(row, next) * *unit_ns >= 1e9L) return time;
  }
  const TimeColumn joined_up{column, time.date, next, time.follows_minutes};
  const ClockTrial alone(table, time, options);
  const ClockTrial together(table, joined_up, options);
  const bool is_pair = *unit_ns == 1 && is_titled(column, "sec secs");
  return alone.is_in_whole_seconds &&
                 (is_pair || (together.is_steady && together.ticks > alone.ticks))
             ? joined_up
             : time;
}

/// Plain titles come first. Any title will do for a first column in a unit of time.
std::vector<std::pair<std::size_t, bool>> time_candidates(const TableFile& table) {
  std::vector<std::pair<std::size_t, bool>> found;
  for (std::size_t i = 0; i < table.titles().size(); ++i) {
    const std::optional<TimeTitle> title = TimeTitle::of(table.titles()[i]);
    const bool is_axis =
        i == 0 && table.width() > 1 && nanoseconds_in(ColumnTitle(table.titles()[i]).unit);
    if ((title || is_axis) && table.first_filled(i))
      found.emplace_back(i, title && title->is_plain);
  }
  std::stable_partition(found.begin(), found.end(), [](const auto& one) { return one.second; });
  found.resize(std::min(found.size(), most_time_candidates));
  return found;
}

/// rostopic's and EuRoC's titles stand for nanoseconds, and those of PX4's logs for microseconds.
std::string unit_of_writer(const TableFile& table, std::size_t column) {
  for (const std::string& title : table.titles()) {
    if (title.starts_with("field.") || title.find("_RS_") != npos) return "ns";
    if (table.title(column) == "timestamp" &&
        (title.ends_with("[0]") || is_among(title, "timestamp_sample time_utc_usec eph")))
      return "us";
  }
  return "";
}

std::string guessed_unit(const TableFile& table, const StampFigures& figures,
                         const TimeClues& clues) {
  const UnitGuess guess = guess_time_unit(figures, clues);
  const auto rate_in = [&](const std::string& unit) {
    return fmt::format("{} ({:.4g} Hz)", unit,
                       static_cast<double>(1e9 / (figures.step * *nanoseconds_in(unit))));
  };
  if (guess.is_toss_up) {
    throw table.error(0, fmt::format("its times may be in {} or in {}; set 'time_unit'",
                                     rate_in(guess.unit), rate_in(guess.other)));
  }
  const auto span_ns = static_cast<double>(figures.span * *nanoseconds_in(guess.unit));
  if (!guess.other.empty()) {
    raise_warning(
        fmt::format("{}: its times are taken to be in {}, but may be in {}; set 'time_unit'",
                    table.name(), rate_in(guess.unit), rate_in(guess.other)));
  } else if (span_ns > 7 * 86'400e9) {
    raise_warning(fmt::format("{}: with times in {} it lasts {:.0f} days; set 'time_unit'",
                              table.name(), guess.unit, span_ns / 86'400e9));
  }
  return guess.unit;
}

}  // namespace

std::optional<TimeColumn> find_time_column(const TableFile& table, const TimeOptions& options) {
  if (options.column == "none") return std::nullopt;
  if (options.column)
    return completed(table, find_column(table, *options.column, "time_column"), options);
  std::vector<std::pair<TimeColumn, std::ptrdiff_t>> clocks;
  std::exception_ptr refusal;
  std::size_t unsteady = npos;
  std::ptrdiff_t most_ticks = 0;
  for (const auto& [column, is_plain] : time_candidates(table)) {
    try {
      const TimeColumn time = completed(table, column, options);
      const ClockTrial trial(table, time, options);
      if (!is_plain && !trial.is_steady) {
        if (trial.ticks > most_ticks) unsteady = column;
        continue;
      }
      clocks.emplace_back(time, trial.ticks);
      most_ticks = std::max(most_ticks, trial.ticks);
    } catch (const InputError&) {
      if (!refusal && (is_plain || column == 0)) refusal = std::current_exception();
    }
  }
  // A date must not stand in for a time of day that cannot be read.
  const bool is_coarse = 2 * most_ticks < static_cast<std::ptrdiff_t>(rows_in_trial(table));
  if (refusal && is_coarse) std::rethrow_exception(refusal);
  if (unsteady != npos && is_coarse && !clocks.empty()) {
    raise_warning(
        fmt::format("{}: column {} looks like a time, but is not used; choose with 'time_column'",
                    table.name(), table.column_name(unsteady)));
  }
  for (const auto& [time, ticks] : clocks) {
    if (10 * ticks >= 9 * most_ticks) return time;
  }
  return clocks.empty() ? std::nullopt : std::optional(clocks[0].first);
}

Times read_times(const TableFile& table, const TimeColumn& time, const TimeOptions& options,
                 TimeClues clues) {
  Times times{read_stamps(table, table.rows(), time, options),
              fmt::format("times in column {}", time.column + 1)};
  for (const std::optional<std::size_t>& part : {time.date, time.fraction}) {
    if (part) times.assumption += fmt::format(" and {}", *part + 1);
  }
  std::string unit = "ns";
  const StampFigures figures(times.ns);
  if (holds_dates(table, time.column)) {
    times.assumption += ", as dates";
  } else {
    const std::optional<TimeTitle> title = TimeTitle::of(table.title(time.column));
    const std::string bracket = ColumnTitle(table.title(time.column)).unit;
    unit = options.unit.value_or(time.fraction             ? "s"
                                 : title                   ? title->unit
                                 : nanoseconds_in(bracket) ? bracket
                                                           : "");
    const bool is_clock = unit.empty() && convert_clock_digits(times.ns, figures);
    if (clues.format_unit.empty()) clues.format_unit = unit_of_writer(table, time.column);
    if (unit.empty()) unit = is_clock ? "s" : guessed_unit(table, figures, clues);
    times.assumption += is_clock ? ", as hhmmss" : ", in " + unit;
  }
  const std::optional<long double> unit_ns = nanoseconds_in(unit);
  if (!unit_ns) throw table.error(0, in_quotes(unit) + " is not a unit of time; set 'time_unit'");
  // Rounding takes out what binary fractions add; a spreadsheet's dates hold milliseconds.
  const long double step_ns = figures.step * *unit_ns;
  const long double tick_ns = unit == "days" && step_ns >= 1e7L ? 1e6L : step_ns >= 1e3L ? 1 : 0;
  for (std::size_t row = 0; row < times.ns.size(); ++row) {
    long double& stamp = times.ns[row];
    stamp *= *unit_ns;
    if (tick_ns > 0) stamp = std::rint(stamp / tick_ns) * tick_ns;
    if (std::abs(stamp) > 4.6e18L) {
      throw table.error(row, fmt::format("the time {} is too large to be in {}; set 'time_unit'",
                                         in_quotes(table.cell(row, time.column)), unit));
    }
  }
  return times;
}

}  // namespace hilsense
