#pragma once

#include "kernels/program.h"

namespace hilsense {

/// Where one frame's work lies. `job` has that one frame, or a sector of it.
struct RayFrame {
  const Memory& memory;
  const Job& job;

  HILSENSE_HD const Program& program() const { return memory.programs[job.program]; }
  HILSENSE_HD const RayWork& work() const { return program().rays; }
  HILSENSE_HD std::uint32_t tiles() const { return job.sector.tiles(work().layout); }

  template <class Item>
  HILSENSE_HD Item* scratch(std::uint64_t offset) const {
    return reinterpret_cast<Item*>(memory.scratch + job.scratch_offset + offset);
  }
  HILSENSE_HD FrameSurvey& survey() const { return *scratch<FrameSurvey>(0); }
  HILSENSE_HD Snapshot& sensor_at(std::uint32_t instant) const {
    return scratch<Snapshot>(work().scratch.snapshots)[instant];
  }
  /// A moving one, at the same instant as the sensor's snapshot.
  HILSENSE_HD Snapshot& body_beside(Snapshot& sensor, std::uint32_t body) const {
    return (&sensor)[(1 + body - work().scene.still) * work().instants];
  }
  HILSENSE_HD Snapshot& lamp_beside(Snapshot& sensor, std::uint32_t lamp) const {
    return body_beside(sensor, static_cast<std::uint32_t>(work().scene.bodies.size) + lamp);
  }
  /// What outlasts a window.
  HILSENSE_HD std::byte* state() const { return memory.states + memory.state_offsets[job.program]; }

  HILSENSE_HD bool moves_records() const { return job.sector.moves_records(work().layout); }
  /// Sectors gather theirs in the program's state.
  HILSENSE_HD std::byte* traced_records() const {
    if (job.sector.exists()) return state();
    return work().layout.is_compacted ? scratch<std::byte>(work().scratch.loose_records)
                                      : final_records();
  }
  HILSENSE_HD std::byte* final_records() const {
    return memory.output + job.output_offset + RayWork::count_bytes;
  }
  HILSENSE_HD RecordCounts& counts() const {
    return *reinterpret_cast<RecordCounts*>(memory.output + job.output_offset);
  }

  /// In a compacted layout.
  HILSENSE_HD bool is_kept(std::uint64_t record) const {
    return !std::isnan(
        *reinterpret_cast<const float*>(traced_records() + record * work().layout.record_bytes));
  }
};

}  // namespace hilsense
