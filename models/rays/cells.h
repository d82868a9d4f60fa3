#pragma once

#include <cstdint>

#include "models/rays/scene.h"

namespace hilsense {

/// A frame is a grid of cells: beams, pixels or resolution cells. Each casts some rays, and writes
/// some records of a fixed size.
struct CellLayout {
  static constexpr std::uint32_t cells_in_tile = 32;

  std::uint32_t rows = 0;
  std::uint32_t columns = 0;
  std::uint32_t tile_rows = 1;  // a tile's cells are traced together
  std::uint32_t tile_columns = cells_in_tile / tile_rows;
  std::uint32_t rays_per_cell = 1;
  std::uint32_t records_per_cell = 1;
  std::uint32_t record_bytes = 0;
  bool is_compacted = false;  // records, of 8-byte words, that begin with a NaN are left out
  std::int64_t span_ns = 0;   // from the first ray to the last
  float column_s = 0;         // if a sweep takes the columns in turn, each within this time
  float reach = 0;            // no ray gets further from the sensor's origin

  HILSENSE_HD std::uint64_t records() const {
    return std::uint64_t{rows} * columns * records_per_cell;
  }
  HILSENSE_HD bool holds(std::uint32_t row, std::uint32_t column) const {
    return row < rows && column < columns;
  }
  std::uint64_t rays() const { return std::uint64_t{rows} * columns * rays_per_cell; }
  HILSENSE_HD std::uint32_t tiles_across() const {
    return (columns + tile_columns - 1) / tile_columns;
  }
  HILSENSE_HD std::uint32_t tiles_down() const { return (rows + tile_rows - 1) / tile_rows; }
  HILSENSE_HD std::uint32_t tiles() const { return tiles_across() * tiles_down(); }

  /// Makes tiles about twice as wide as they are high, given the angles between neighbours: rays
  /// that graze the ground spread much further with height than with width.
  void shape_tiles(double row_step, double column_step) {
    while (2 * tile_rows <= rows && tile_columns > 1 &&
           4 * tile_rows * row_step <= tile_columns * column_step) {
      tile_rows *= 2;
      tile_columns /= 2;
    }
  }
};

}  // namespace hilsense
