#include "sim/plan/sensors/recording.h"

#include <algorithm>
#include <cfloat>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>
#include <numeric>

#include <fmt/core.h>
#include <sndfile.h>

#include "sim/base/quantile.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/even_rows.h"
#include "sim/formats/tables/time_series.h"

namespace hilsense {
namespace {

constexpr std::int64_t most_values = 500'000'000;

bool is_wav(const std::filesystem::path& path) {
  std::error_code problem;
  if (!std::filesystem::is_regular_file(path, problem))
    return false;  // a pipe can be read but once
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return magic == "RIFF" || magic == "RIFX" || magic == "RF64";
}

/// libsndfile quietly shortens a file that ends early, and says so only in its log.
bool is_truncated(SNDFILE* file) {
  std::string log(4096, '\0');
  sf_command(file, SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
  return std::ranges::any_of(split(log, '\n'), [](std::string_view line) {
    return line.starts_with("data :") && line.find("should be") != std::string_view::npos;
  });
}

Recording load_wav(const std::filesystem::path& path) {
  const auto broken = [&](std::string_view cause) {
    return InputError(fmt::format("{}: {}", path.string(), cause));
  };
  SF_INFO info{};
  const std::unique_ptr<SNDFILE, int (*)(SNDFILE*)> file(sf_open(path.c_str(), SFM_READ, &info),
                                                         sf_close);
  if (!file) throw broken(sf_strerror(nullptr));
  if (is_truncated(file.get())) throw broken("it is shorter than its header says");
  if (info.frames == 0) throw broken("it holds no samples");
  if (info.frames > most_values / info.channels)
    throw broken(fmt::format("it holds over {} values", most_values));
  const auto channels = static_cast<std::size_t>(info.channels);
  std::vector<float> all(static_cast<std::size_t>(info.frames) * channels);
  if (sf_readf_float(file.get(), all.data(), info.frames) != info.frames)
    throw broken(sf_strerror(file.get()));
  if (!std::ranges::all_of(all, [](float value) { return std::isfinite(value); })) {
    throw broken("it holds a sample that is not a finite number");
  }
  return {std::move(all), channels, static_cast<double>(info.samplerate), "WAV, full scale as 1",
          true};
}

Recording tracks_of(const Recording& wav, const std::optional<std::string>& column,
                    const std::string& file) {
  if (!column) return wav;
  Recording one{{}, 1, wav.rate_hz, wav.assumptions, true};
  one.values.reserve(wav.values.size() / wav.tracks);
  for (std::size_t i = find_column(*column, {}, wav.tracks, file, "column"); i < wav.values.size();
       i += wav.tracks)
    one.values.push_back(wav.values[i]);
  return one;
}

/// The median, in nanoseconds.
double usual_step(std::vector<double> times_ns) {
  std::adjacent_difference(times_ns.begin(), times_ns.end(), times_ns.begin());
  return median_of(std::vector(times_ns.begin() + 1, times_ns.end()));
}

/// By the stamps, unless the user's rate differs from theirs. The preamble's rate comes last.
EvenRows rows_for(const TimeSeries& series, std::optional<double> rate_hz) {
  const TableFile& table = series.table;
  if (series.time_column) {
    const double step_ns = rate_hz ? usual_step(series.times_ns) : 0;
    if (!rate_hz || std::abs(step_ns * *rate_hz / 1e9 - 1) < 0.01)
      return EvenRows::following(series.times_ns, table.name());
    if (step_ns > 0) {
      raise_warning(fmt::format("{}: it has times of its own, at {:.6g} Hz, which 'rate' replaces",
                                table.name(), 1e9 / step_ns));
    }
  }
  if (!rate_hz) rate_hz = table.shape().stated_rate_hz;
  if (rate_hz) return EvenRows::at_rate(series.rows.size(), *rate_hz);
  throw InputError(table.name() +
                   ": 'rate' is missing, and the file has no column titled 'time'; "
                   "if another holds its times, set 'time_column'");
}

Recording load_table(const TimeSeries& series, const RecordingOptions& options) {
  const TableFile& table = series.table;
  const EvenRows rows = rows_for(series, options.rate_hz);
  if (!options.column && !options.table.time.column) series.warn_of_axis();
  const std::vector<std::size_t> tracks =
      options.column ? std::vector{find_column(table, *options.column, "column")} : series.columns;
  if (rows.size() * tracks.size() > most_values)
    throw InputError(fmt::format("{}: it holds over {} values; choose with 'column'", table.name(),
                                 most_values));
  Recording recording{std::vector<float>(rows.size() * tracks.size()), tracks.size(),
                      rows.rate_hz(), "CSV, " + series.assumptions + rows.assumption()};
  if (!series.time_column && !options.rate_hz)
    recording.assumptions += ", the rate from its preamble";
  recording.logged_hz = rows.logged_hz();
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const std::optional<Conversion> found =
        conversion_of(table, tracks[i], options.value_unit, options.si_unit,
                      options.is_scaled ? "" : "set 'scale' or 'column'");
    const Conversion to_si = found.value_or(Conversion{});
    recording.has_unit |= found.has_value();
    recording.zeros.push_back(static_cast<double>(to_si.offset));
    std::vector<double> values = series.values(tracks[i]);
    const auto ones = std::ranges::count(values, 1.0);
    recording.has_edges |= !rows.assumption().empty() && ones > 0 && ones < std::ssize(values) &&
                           ones + std::ranges::count(values, 0.0) == std::ssize(values);
    for (std::size_t row = 0; row < values.size(); ++row) {
      values[row] = static_cast<double>(values[row] * to_si.scale);
      if (std::abs(values[row]) > FLT_MAX)
        throw table.error(series.rows[row], "a value is too large");
    }
    values = rows.resampled(std::move(values));
    for (std::size_t row = 0; row < values.size(); ++row)
      recording.values[row * tracks.size() + i] = static_cast<float>(values[row]);
  }
  return recording;
}

}  // namespace

Recording load_recording(FileCache& files, const std::filesystem::path& path,
                         const RecordingOptions& options) {
  const auto& wav = files.get<std::optional<Recording>>(
      path, "", [&] { return is_wav(path) ? std::optional(load_wav(path)) : std::nullopt; });
  if (!wav)
    return load_table(TimeSeries::open(files, path, options.table, {options.rate_hz}), options);
  if (options.rate_hz)
    throw InputError(path.string() + ": it has times of its own, so 'rate' has no effect");
  return tracks_of(*wav, options.column, path.string());
}

void rescale(Recording& recording, double scale, bool adds_zeros) {
  for (std::size_t i = 0; i < recording.values.size(); ++i) {
    const double zero = adds_zeros ? recording.zeros[i % recording.tracks] : 0;
    recording.values[i] = static_cast<float>(zero + scale * recording.values[i]);
    if (!std::isfinite(recording.values[i])) throw InputError("'scale' makes a value too large");
  }
}

}  // namespace hilsense
