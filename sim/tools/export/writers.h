#pragma once

#include <functional>
#include <vector>

#include "sim/engine/offline.h"
#include "sim/tools/export/output_folder.h"

namespace hilsense {

/// Takes one sensor's frames, in order.
using FrameWriter = std::function<void(const RawFrame&)>;

/// 16 bits of millimetres, or floats of metres.
enum class DepthFormat { png, pfm };

/// Every one that suits the sensor.
std::vector<FrameWriter> writers_for(const SensorPlan& sensor, OutputFolder& folder,
                                     DepthFormat depth);

// Those behind it for ray models.

/// NAME/000000.png and so on, with their times in NAME.csv.
FrameWriter image_writer(const SensorPlan& sensor, OutputFolder& folder, DepthFormat depth);

/// The same with PLY files, or with PNG files for a range image.
FrameWriter cloud_writer(const SensorPlan& sensor, OutputFolder& folder);

/// NAME.csv: a row for each record of a ray model, such as a radar's detections.
FrameWriter record_writer(const SensorPlan& sensor, OutputFolder& folder);

}  // namespace hilsense
