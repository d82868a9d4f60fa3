#include "sim/formats/tables/time_series.h"

#include <algorithm>
#include <numeric>

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/column_title.h"
#include "sim/formats/tables/stray_stamps.h"
#include "sim/formats/tables/time_column.h"
#include "sim/formats/tables/time_title.h"
#include "sim/formats/tables/units.h"

namespace hilsense {
namespace {

/// How a column rises in its first rows.
struct Rise {
  double step = 0;  // the median
  bool is_even = false;
  bool never_falls = false;

  Rise(const TableFile& table, std::size_t column) {
    constexpr std::size_t sampled_rows = 1000;
    constexpr std::size_t fewest_steps = 2;
    std::vector<double> steps;
    double last = NAN;
    for (std::size_t row = 0; row < std::min(table.rows(), sampled_rows); ++row) {
      if (table.is_text(row, column) || std::isnan(table.number(row, column))) continue;
      if (!std::isnan(last)) steps.push_back(table.number(row, column) - last);
      last = table.number(row, column);
    }
    if (steps.size() < fewest_steps) return;
    std::ranges::sort(steps);
    const std::size_t few = steps.size() / 10;
    step = steps[steps.size() / 2];
    never_falls = steps[few / 10] >= 0;
    is_even = never_falls && step > 0 && steps[few] > 0.5 * step &&
              steps[steps.size() - 1 - few] < 1.5 * step;
  }
};

/// Another clock, or a count of the rows.
bool is_bookkeeping(const TableFile& table, std::size_t column, bool has_time) {
  if (table.titles().empty()) return false;
  const ColumnTitle title(table.title(column));
  if (const auto time = TimeTitle::of(table.title(column))) {
    const Rise rise(table, column);
    return (rise.never_falls && rise.step > 0) || (time->is_plain && title.name != "t");
  }
  const bool may_count =
      title.name.empty() || is_among(title.name, "n no nr i number") ||
      has_word_among(title_words(table.title(column)),
                     "index idx sample seq sequence frame packet row record scan counter unnamed");
  if (!may_count) return false;
  const Rise rise(table, column);
  return rise.never_falls && (rise.step == 1 || (title.name.empty() && has_time && rise.step > 1));
}

/// An oscilloscope's first column, which has no title or just "X". With a rate from the user it
/// could be a ramp to be played, and must then agree with that rate.
std::optional<TimeColumn> untitled_time(const TableFile& table,
                                        const std::vector<std::size_t>& columns,
                                        const TimeSeries::Hints& hints) {
  if (table.titles().empty() && hints.starts_with_time) return TimeColumn{0};
  if (columns.size() < 2) return std::nullopt;
  const std::string name = ColumnTitle(table.title(columns[0])).name;
  if (!name.empty() && name != "x") return std::nullopt;
  const Rise rise(table, columns[0]);
  const bool is_unix = rise.never_falls && rise.step > 0 &&
                       table.number(*table.first_filled(columns[0]), columns[0]) > 9.4e8;
  const bool agrees =
      hints.rate_hz ? std::abs(rise.step * *hints.rate_hz - 1) < 0.01 : rise.step != 1;
  return is_unix || (rise.is_even && agrees) ? std::optional(TimeColumn{columns[0]}) : std::nullopt;
}

void take_times(TimeSeries& series, const TimeColumn& time, const TimeOptions& options) {
  const TableFile& table = series.table;
  Times times = read_times(table, time, options);
  std::vector<int> unstamped;
  for (const std::size_t row : series.rows) {
    if (std::isnan(times.ns[row])) unstamped.push_back(table.line(row));
  }
  if (unstamped.size() < series.rows.size()) warn_of_unstamped(table.name(), unstamped);
  for (const std::size_t row :
       stray_stamps(times.ns, table.name(), "set 'time_column' if the wrong one is used",
                    [&](std::size_t i) { return table.line(i); }))
    times.ns[row] = NAN;
  std::erase_if(series.rows, [&](std::size_t row) { return std::isnan(times.ns[row]); });
  if (series.rows.empty()) throw table.error(0, "its column of times is empty; set 'time_column'");
  series.times_ns.reserve(series.rows.size());
  for (const std::size_t row : series.rows)
    series.times_ns.push_back(static_cast<double>(times.ns[row] - times.ns[series.rows[0]]));
  series.time_column = time.column;
  series.assumptions += ", " + times.assumption;
  if (const std::size_t dropped = table.rows() - series.rows.size(); dropped > 0)
    series.assumptions += fmt::format(", {} row(s) with a missing or stray stamp dropped", dropped);
}

}  // namespace

TimeSeries TimeSeries::of(const TableFile& table, const TimeOptions& options, const Hints& hints) {
  TimeSeries series{table, table.columns_of_numbers()};
  series.assumptions = table.assumptions();
  series.rows.resize(table.rows());
  std::iota(series.rows.begin(), series.rows.end(), 0);
  const bool is_lone_track = hints.rate_hz && table.width() == 1;
  std::optional<TimeColumn> time =
      is_lone_track || hints.ignores_stamps ? std::nullopt : find_time_column(table, options);
  std::vector<std::size_t> others;
  for (const std::size_t column : series.columns) {
    if (!(time && time->uses(column)) && !is_bookkeeping(table, column, time.has_value()))
      others.push_back(column);
  }
  if (!others.empty()) series.columns = others;
  if (!time && !options.column) time = untitled_time(table, series.columns, hints);
  if (time) {
    std::erase_if(series.columns, [&](std::size_t column) { return time->uses(column); });
    if (!hints.ignores_stamps) take_times(series, *time, options);
  }
  if (series.columns.empty()) throw InputError(table.name() + ": it has times but no values");
  return series;
}

const TimeSeries& TimeSeries::open(FileCache& files, const std::filesystem::path& path,
                                   const TableOptions& options, const Hints& hints) {
  const std::string key = fmt::format("{} {} {} {}", options.key(), hints.rate_hz.value_or(0),
                                      hints.starts_with_time, hints.ignores_stamps);
  return files.get<TimeSeries>(path, key, [&] {
    return of(TableFile::open(files, path, options.dialect), options.time, hints);
  });
}

std::vector<double> TimeSeries::values(std::size_t column) const {
  std::vector<double> found;
  found.reserve(rows.size());
  for (const std::size_t row : rows) found.push_back(table.number(row, column));
  if (std::ranges::all_of(found, [](double value) { return std::isnan(value); })) {
    throw InputError(fmt::format("{}: column {} is empty; choose another with 'column'",
                                 table.name(), table.column_name(column)));
  }
  return found;
}

void TimeSeries::warn_of_axis() const {
  constexpr std::size_t fewest_rows = 5;
  if (time_column || columns.size() < 2 || rows.size() < fewest_rows ||
      columns[0] != table.columns_of_numbers()[0] ||
      names_unit(ColumnTitle(table.title(columns[0])).unit) || !Rise(table, columns[0]).is_even)
    return;
  raise_warning(fmt::format(
      "{}: column {} rises evenly, as a time or an index does, but is taken for values; set "
      "'time_column' to it or to 'none'",
      table.name(), table.column_name(columns[0])));
}

}  // namespace hilsense
