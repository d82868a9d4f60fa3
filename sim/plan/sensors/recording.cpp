#include "sim/plan/sensors/recording.h"

#include <algorithm>
#include <cmath>
#include <cstring>
#include <fstream>
#include <memory>
#include <numeric>

#include <fmt/core.h>
#include <sndfile.h>

#include "models/core/constants.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/columns.h"
#include "sim/formats/tables/time_column.h"

namespace hilsense {
namespace {

constexpr std::int64_t most_values = 500'000'000;

bool is_wav(const std::filesystem::path& path) {
  std::string magic(4, ' ');
  std::ifstream(path, std::ios::binary).read(magic.data(), 4);
  return magic == "RIFF" || magic == "RIFX" || magic == "RF64";
}

/// All of `columns`, or the one that the user named.
std::vector<std::size_t> select(std::vector<std::size_t> columns,
                                const std::optional<std::string>& wanted,
                                const std::vector<std::string>& titles, const std::string& file) {
  if (wanted) columns = {find_column(columns, *wanted, titles, file)};
  return columns;
}

std::vector<std::size_t> count_to(std::size_t size) {
  std::vector<std::size_t> indices(size);
  std::iota(indices.begin(), indices.end(), 0);
  return indices;
}

/// libsndfile quietly shortens a file that ends early, and says so only in its log.
bool is_truncated(SNDFILE* file) {
  std::string log(4096, '\0');
  sf_command(file, SFC_GET_LOG_INFO, log.data(), static_cast<int>(log.size()));
  return std::ranges::any_of(split(log, '\n'), [](std::string_view line) {
    return line.starts_with("data :") && line.find("should be") != std::string_view::npos;
  });
}

Recording load_wav(const std::filesystem::path& path, const std::optional<std::string>& column) {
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

  const auto tracks = select(count_to(channels), column, {}, path.string());
  Recording recording{{}, tracks.size(), info.samplerate, "WAV, full scale as 1", true};
  recording.values.reserve(all.size() / channels * tracks.size());
  for (std::size_t row = 0; row < all.size(); row += channels) {
    for (const std::size_t track : tracks) recording.values.push_back(all[row + track]);
  }
  return recording;
}

/// The rate of `times_ns`, each of which must lie nearer to its own place than to a neighbour's.
double even_rate_hz(const std::vector<std::int64_t>& times_ns, const std::vector<int>& lines,
                    const std::string& file) {
  const double span_s = seconds(times_ns.back() - times_ns.front());
  const double step_s = span_s / static_cast<double>(std::max<std::size_t>(times_ns.size() - 1, 1));
  if (step_s <= 0) throw InputError(file + ": its times do not advance");
  std::size_t worst = 1;
  bool is_even = true;
  const auto step_error = [&](std::size_t i) {
    return std::abs(seconds(times_ns[i] - times_ns[i - 1]) - step_s);
  };
  for (std::size_t i = 1; i < times_ns.size(); ++i) {
    const double drift_s = seconds(times_ns[i] - times_ns[0]) - static_cast<double>(i) * step_s;
    is_even &= std::abs(drift_s) < step_s / 2 && step_error(i) < step_s / 2;
    if (step_error(i) > step_error(worst)) worst = i;
  }
  if (is_even) return 1 / step_s;
  throw InputError(
      fmt::format("{}:{}: the rows are not evenly spaced: this one follows after {} s, and the "
                  "mean step is {:.6g} s",
                  file, lines[worst], seconds(times_ns[worst] - times_ns[worst - 1]), step_s));
}

Recording load_csv(TableFile& table, const std::optional<std::string>& column,
                   const std::string& si_unit) {
  const std::optional<std::size_t> time_at = TimeColumn::find(table);
  std::vector<std::size_t> tracks = table.columns_of_figures();
  if (time_at) std::erase(tracks, *time_at);
  tracks = select(tracks, column, table.header(), table.name());
  if (tracks.empty()) throw InputError(table.name() + ": it has times but no values");

  Recording recording{{}, tracks.size(), std::nullopt, "CSV, " + table.assumptions()};
  std::vector<Conversion> conversions(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    const std::optional<Conversion> found = conversion_of(table, tracks[i], si_unit);
    conversions[i] = found.value_or(Conversion{});
    recording.has_unit |= found.has_value();
  }

  for (const Conversion& to : conversions)
    recording.zeros.push_back(static_cast<double>(to.offset));
  std::optional<TimeColumn> time;
  if (time_at) time.emplace(table, *time_at, std::nullopt);
  std::vector<std::int64_t> times_ns;
  std::vector<int> lines;
  while (table.next_row()) {
    for (std::size_t i = 0; i < tracks.size(); ++i) {
      recording.values.push_back(
          static_cast<float>(table.number(tracks[i]) * conversions[i].scale));
      if (!std::isfinite(recording.values.back())) throw table.error("a value is too large");
    }
    if (!time) continue;
    times_ns.push_back(time->time_ns());
    lines.push_back(table.line());
  }
  if (time) {
    recording.rate_hz = even_rate_hz(times_ns, lines, table.name());
    recording.assumptions += ", " + time->assumption();
  }
  return recording;
}

}  // namespace

Recording load_recording(const std::filesystem::path& path, TableFile::Dialect dialect,
                         const std::optional<std::string>& column, const std::string& si_unit) {
  if (is_wav(path)) return load_wav(path, column);
  TableFile table(path, dialect);
  return load_csv(table, column, si_unit);
}

void rescale(Recording& recording, double scale, bool adds_zeros) {
  for (std::size_t i = 0; i < recording.values.size(); ++i) {
    const double zero = adds_zeros ? recording.zeros[i % recording.tracks] : 0;
    recording.values[i] = static_cast<float>(zero + scale * recording.values[i]);
    if (!std::isfinite(recording.values[i])) throw InputError("'scale' makes a value too large");
  }
}

}  // namespace hilsense
