#pragma once

#include <algorithm>
#include <utility>

#include "kernels/rays/lanes.h"
#include "models/core/alignment.h"
#include "models/rays/auto_exposure.h"
#include "models/rays/cells.h"

namespace hilsense {

/// What is worked out for a frame before its rays. Positions are relative to `anchor`.
struct alignas(16) FrameSurvey {
  Vec3 anchor;       // where the sensor is at the frame's time
  float travel = 0;  // the furthest that it gets from there
  float extent = 0;
  std::array<BodyTree, 2> trees{};  // of the still bodies, and of the moving ones within reach
  float exposure = 1;               // that a light meter chose
};

/// Of one tile.
struct MeterReading {
  float luminance = 0;  // summed
  float pixels = 0;
};

/// What a frame begins with.
struct RecordCounts {
  std::uint64_t all;
  std::uint64_t of_earlier_sectors;  // at least, once the GPU has compacted a sweep's last
};

/// What an executor must know of a ray model, without knowing the model.
struct RayWork {
  static constexpr std::uint64_t count_bytes = sizeof(RecordCounts);
  /// Compaction counts records in chunks of this many.
  static constexpr std::uint32_t chunk_records = 1024;

  /// Where each part of a frame's scratch memory starts, after its FrameSurvey.
  struct Scratch {
    std::uint64_t snapshots = 0;  // [the sensor, each moving body, each lamp][instant]
    std::uint64_t bounds = 0;     // of each moving body
    std::uint64_t keys = 0;
    std::uint64_t spheres = 0;
    std::uint64_t chunk_counts = 0;
    std::uint64_t loose_records = 0;
    std::uint64_t meter_readings = 0;
    std::uint64_t end = 0;
  };

  CellLayout layout;
  Scene scene;
  AutoExposure auto_exposure;
  std::uint32_t instants = 0;  // at which everything is posed
  float instant_step_s = 0;
  float instants_per_s = 0;
  Scratch scratch{};

  static RayWork of(const CellLayout& layout, const Scene& scene,
                    const AutoExposure& auto_exposure) {
    constexpr std::int64_t most_steps = 1000;
    constexpr std::int64_t most_snapshots = 12'000'000;
    const std::int64_t posed = 1 + scene.moving() + scene.lamps.size;
    RayWork work{layout, scene, auto_exposure, 1};
    if (layout.span_ns > 0) {
      const std::int64_t steps =
          std::min({layout.span_ns / millisecond + 1, most_steps, most_snapshots / posed});
      work.instants = static_cast<std::uint32_t>(steps + 1);
      work.instant_step_s =
          static_cast<float>(seconds(layout.span_ns) / static_cast<double>(steps));
      work.instants_per_s = 1 / work.instant_step_s;
    }
    std::uint64_t end = sizeof(FrameSurvey);
    const auto take = [&](std::uint64_t bytes) { return std::exchange(end, end + aligned(bytes)); };
    work.scratch = {take(sizeof(Snapshot) * work.instants * posed),
                    take(sizeof(Sphere) * scene.moving()),
                    take(sizeof(std::uint64_t) * scene.moving()),
                    take(sizeof(Sphere) * BodyTree{.count = scene.moving()}.all_spheres()),
                    take(sizeof(std::uint32_t) * work.chunks()),
                    take(layout.is_compacted ? work.record_bytes() : 0),
                    take(sizeof(MeterReading) * work.metered_tiles()),
                    end};
    return work;
  }

  HILSENSE_HD bool exists() const { return instants > 0; }
  HILSENSE_HD std::uint32_t metered_tiles() const {
    return auto_exposure.exists() ? std::min(layout.tiles(), 256U) : 0;
  }
  HILSENSE_HD std::uint32_t chunks() const {
    return static_cast<std::uint32_t>((layout.records() + chunk_records - 1) / chunk_records);
  }
  HILSENSE_HD std::uint64_t record_bytes() const {
    return aligned(layout.records() * layout.record_bytes);
  }
  std::uint64_t scratch_bytes() const { return scratch.end; }
};

/// The strips of a frame, which are columns of tiles, that one job traces as a sweep goes by.
struct Sector {
  std::uint32_t first_strip = 0;
  std::uint32_t end_strip = 0;  // zero: the whole frame at once

  HILSENSE_HD bool exists() const { return end_strip > 0; }
  HILSENSE_HD std::uint32_t strips(const CellLayout& layout) const {
    return exists() ? end_strip - first_strip : layout.tiles_across();
  }
  HILSENSE_HD std::uint32_t tiles(const CellLayout& layout) const {
    return strips(layout) * layout.tiles_down();
  }
  HILSENSE_HD bool ends_frame(const CellLayout& layout) const {
    return !exists() || end_strip == layout.tiles_across();
  }
  /// Whether its job ends by moving the traced records into the frame.
  HILSENSE_HD bool moves_records(const CellLayout& layout) const {
    return exists() ? ends_frame(layout) : layout.is_compacted;
  }
};

/// Which cell each lane of a tile takes. Lanes go down a tile's columns, so that any eight of them
/// are a compact patch, as Embree's packets like.
class TilePlace {
 public:
  HILSENSE_HD TilePlace(const CellLayout& layout, std::uint32_t tile, Sector sector = {})
      : first_row_(tile / sector.strips(layout) * layout.tile_rows),
        first_column_((sector.first_strip + tile % sector.strips(layout)) * layout.tile_columns),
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
