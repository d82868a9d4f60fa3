#include "sim/plan/sensors/beam_table.h"

#include <fmt/core.h>

#include "sim/base/text/files.h"

namespace hilsense {
namespace {

constexpr Range elevations{-pi / 2, pi / 2};
constexpr double most_lasers = 4096;
constexpr std::size_t most_beam_file_bytes = 16'000'000;

std::vector<BeamTable::Laser> evenly_spaced(Section& beams) {
  const std::uint64_t count =
      beams.whole_number({"count", "Number of evenly spaced lasers", "", {1, most_lasers}}, 16);
  const double half = count == 1 ? 0 : 15 * radians_per_degree;
  const double lowest =
      beams
          .optional_number(
              {"lowest",
               "Elevation of the lowest laser; if absent, -15 deg, or 0 for a single laser", "rad",
               elevations})
          .value_or(-half);
  const double highest =
      beams
          .optional_number(
              {"highest",
               "Elevation of the highest laser; if absent, 15 deg, or `lowest` for a single laser",
               "rad", elevations})
          .value_or(count == 1 ? lowest : half);
  const bool is_interleaved = beams.flag(
      {"interleaved", "Fire the lower and upper halves alternately, as Velodyne lidars do"}, false);
  if (highest < lowest) beams.error("highest", "it must not be below 'lowest'");
  std::vector<BeamTable::Laser> lasers;
  for (std::uint64_t i = 0; i < count; ++i) {
    const std::uint64_t ring = is_interleaved ? i / 2 + i % 2 * ((count + 1) / 2) : i;
    const double share =
        count == 1 ? 0.5 : static_cast<double>(ring) / static_cast<double>(count - 1);
    lasers.push_back({std::lerp(lowest, highest, share)});
  }
  return lasers;
}

}  // namespace

BeamTable read_beams(Section& sensor, FileCache& files) {
  Section beams = sensor.child(
      {"beams", "The lasers: evenly spaced, listed in `elevations`, or read from a `file`"});
  BeamTable table{evenly_spaced(beams)};
  const std::vector<double> listed = beams.numbers(
      {"elevations", "List of the lasers' elevations, in firing order", "rad", elevations});
  const auto file = beams.file({"file",
                                "Velodyne calibration YAML, Ouster metadata JSON, or a CSV file of "
                                "elevations and azimuths"});
  bool is_listed = beams.prefers("elevations", "file");
  bool is_filed = file.has_value() && !is_listed;
  for (const char* key : {"count", "lowest", "highest", "interleaved"}) {
    is_listed = is_listed && beams.prefers("elevations", key);
    is_filed = is_filed && beams.prefers("file", key);
  }
  if (is_listed && !listed.empty()) {
    table.lasers.clear();
    for (const double elevation : listed) table.lasers.push_back({elevation});
  }
  if (is_filed && file) {
    beams.guard("file", [&] {
      table = files.get<BeamTable>(
          *file, "", [&] { return read_beam_file(read_text(*file, most_beam_file_bytes), *file); });
      beams.note(
          fmt::format("{}: {} lasers; {}", file->string(), table.lasers.size(), table.assumptions));
    });
  }
  if (static_cast<double>(table.lasers.size()) > most_lasers) {
    beams.error("", fmt::format("the limit is {} lasers", most_lasers));
    table.lasers.resize(1);
  }
  table.firing_interval_s =
      beams.number({"firing_interval", "Time from one laser's firing to the next", "s", {0, 1}}, 0);
  return table;
}

}  // namespace hilsense
