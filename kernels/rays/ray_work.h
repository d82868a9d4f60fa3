#pragma once

#include <algorithm>

#include "kernels/rays/lanes.h"
#include "models/core/alignment.h"
#include "models/rays/cells.h"

namespace hilsense {

/// What an executor must know of a ray model, without knowing the model.
struct RayWork {
  /// A frame begins with the number of its records.
  static constexpr std::uint64_t count_bytes = 16;
  /// Compaction counts records in chunks of this many.
  static constexpr std::uint32_t chunk_records = 1024;

  CellLayout layout;
  Scene scene;
  std::uint32_t instants = 0;  // at which everything is posed
  float instant_step_s = 0;
  float instants_per_s = 0;

  static RayWork of(const CellLayout& layout, const Scene& scene) {
    constexpr std::int64_t most_steps = 1000;
    if (layout.span_ns == 0) return {layout, scene, 1};
    const std::int64_t steps = std::min(layout.span_ns / millisecond + 1, most_steps);
    const auto step_s = static_cast<float>(seconds(layout.span_ns) / static_cast<double>(steps));
    return {layout, scene, static_cast<std::uint32_t>(steps + 1), step_s, 1 / step_s};
  }

  HILSENSE_HD bool exists() const { return instants > 0; }
  HILSENSE_HD std::uint32_t snapshots_per_instant() const {
    return 1 + static_cast<std::uint32_t>(scene.bodies.size);
  }
  HILSENSE_HD std::uint32_t snapshots() const { return instants * snapshots_per_instant(); }
  HILSENSE_HD std::uint32_t chunks() const {
    return layout.is_compacted
               ? static_cast<std::uint32_t>((layout.records() + chunk_records - 1) / chunk_records)
               : 0;
  }

  HILSENSE_HD std::uint64_t snapshot_bytes() const { return snapshots() * sizeof(Snapshot); }
  HILSENSE_HD std::uint64_t record_bytes() const {
    return aligned(layout.records() * layout.record_bytes);
  }
  std::uint64_t scratch_bytes() const {
    return snapshot_bytes() +
           (layout.is_compacted ? record_bytes() + aligned(chunks() * sizeof(std::uint32_t)) : 0);
  }
};

/// Which cell each lane of a tile takes. Lanes go down a tile's columns, so that any eight of them
/// are a compact patch, as Embree's packets like.
class TilePlace {
 public:
  HILSENSE_HD TilePlace(const CellLayout& layout, std::uint32_t tile)
      : first_row_(tile / layout.tiles_across() * layout.tile_rows),
        first_column_(tile % layout.tiles_across() * layout.tile_columns()),
        row_bits_(lanes::highest_of(layout.tile_rows)) {}

  HILSENSE_HD std::uint32_t row(int lane) const {
    return first_row_ + (lane & ((1 << row_bits_) - 1));
  }
  HILSENSE_HD std::uint32_t column(int lane) const { return first_column_ + (lane >> row_bits_); }

 private:
  std::uint32_t first_row_;
  std::uint32_t first_column_;
  int row_bits_;
};

}  // namespace hilsense
