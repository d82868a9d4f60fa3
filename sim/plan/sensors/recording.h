#pragma once

#include <filesystem>
#include <optional>
#include <string>
#include <vector>

#include "sim/formats/tables/file_cache.h"
#include "sim/formats/tables/table_options.h"

namespace hilsense {

/// Evenly spaced samples of one or more tracks.
struct Recording {
  std::vector<float> values;  // [row][track]
  std::size_t tracks = 0;
  double rate_hz = 0;
  std::string assumptions;
  bool is_audio = false;
  bool has_unit = false;        // a title gives one
  std::vector<double> zeros{};  // what a 0 of each track stands for; `values` leave it out
  double logged_hz = rate_hz;   // lower if uneven stamps made finer rows necessary
  bool has_edges = false;       // a track of 0 and 1 in uneven rows, as a logic analyser writes
};

struct RecordingOptions {
  TableOptions table;
  std::optional<std::string> column;  // picks one track by its title or its number from 1
  std::optional<double> rate_hz;      // in place of the file's own
  std::string si_unit;
  bool is_scaled = false;  // so that the file's unit may be of another kind, as volts are
  std::optional<std::string> value_unit{};  // in place of the titles'
};

/// Reads a WAV file, in fractions of full scale, or a table, in `si_unit`; which it is follows from
/// the content.
Recording load_recording(FileCache& files, const std::filesystem::path& path,
                         const RecordingOptions& options);

/// Multiplies the values, and then adds the zeros unless the values are differences.
void rescale(Recording& recording, double scale, bool adds_zeros);

}  // namespace hilsense
