// What an executor runs, in a form that names no model and can be copied to a GPU as it is.
#pragma once

#include <cstddef>
#include <cstdint>

#include "kernels/rays/ray_work.h"
#include "models/core/context.h"

namespace hilsense {

/// One sensor.
struct Program {
  Placement placement;
  std::uint64_t noise_key = 0;
  std::uint32_t count = 1;         // instances
  std::uint32_t block = 1;         // samples in a frame
  std::uint32_t model_index = 0;   // in AllModels
  std::uint64_t model_offset = 0;  // of its constants, among the tables
  std::uint64_t state_bytes = 0;   // of one instance
  /// A frame holds one aligned [block][count][axis] array for each of the model's fields.
  std::uint64_t frame_bytes = 0;

  /// A ray model's frame holds the records of one instance instead.
  RayWork rays;
  std::uint32_t first_instance = 0;  // of a sensor that is split over topics
  bool traces = false;               // whether it needs the scene's triangles
};

/// A sensor's share of a window: successive frames, written one after another.
struct Job {
  std::uint32_t program = 0;
  std::uint32_t frames = 0;
  std::int64_t first_frame = 0;
  std::uint64_t output_offset = 0;
  std::uint64_t scratch_offset = 0;  // which the executor chooses
  Sector sector{};                   // of its one frame

  Job frame(std::uint32_t index, const Program& of) const {
    return {program, 1, first_frame + index, output_offset + index * of.frame_bytes, 0, sector};
  }
};

/// Some of a window's output, and where it is wanted.
struct Copy {
  std::uint64_t offset = 0;
  std::uint64_t bytes = 0;
  std::byte* destination = nullptr;  // null: the same offset in the window's slot
};

/// Where one processor keeps everything that a job touches.
struct Memory {
  const Program* programs = nullptr;
  const std::uint64_t* state_offsets = nullptr;  // of each program's first instance
  Tables tables;
  std::byte* states = nullptr;
  std::byte* output = nullptr;
  std::byte* scratch = nullptr;
};

}  // namespace hilsense
