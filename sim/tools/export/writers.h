#pragma once

#include <functional>
#include <vector>

#include "sim/engine/offline.h"
#include "sim/tools/export/output_folder.h"

namespace hilsense {

/// Takes one sensor's frames, in order.
using FrameWriter = std::function<void(const RawFrame&)>;

/// Calls `write(time_ns, instance, cell)`, which gives the bytes that it added.
template <class Write>
void for_each_cell(const RawFrame& frame, OutputFolder& folder, Write write) {
  const Program& program = frame.sensor.program;
  for (std::uint32_t sample = 0; sample < program.block; ++sample) {
    const std::int64_t time_ns =
        program.placement.clock.time_ns(frame.index * program.block + sample);
    for (std::uint32_t instance = 0; instance < program.count; ++instance) {
      const std::size_t cell = std::size_t{sample} * program.count + instance;
      if (frame.is_valid(cell)) folder.added(write(time_ns, instance, cell));
    }
  }
}

/// 16 bits of millimetres, or floats of metres.
enum class DepthFormat { png, pfm };

/// Every one that suits the sensor.
std::vector<FrameWriter> writers_for(const SensorPlan& sensor, OutputFolder& folder,
                                     DepthFormat depth);

/// NAME.nav, and NAME.obs or NAME/0.obs and so on. Empty for all but a raw GNSS receiver.
FrameWriter rinex_writer(const Plan& plan, const SensorPlan& sensor, OutputFolder& folder,
                         std::int64_t duration_ns);

// Those behind `writers_for` for ray models.

/// NAME/000000.png and so on, with their times in NAME.csv.
FrameWriter image_writer(const SensorPlan& sensor, OutputFolder& folder, DepthFormat depth);

/// The same with PLY files, or with PNG files for a range image.
FrameWriter cloud_writer(const SensorPlan& sensor, OutputFolder& folder);

/// NAME.csv: a row for each record of a ray model, such as a radar's detections.
FrameWriter record_writer(const SensorPlan& sensor, OutputFolder& folder);

}  // namespace hilsense
