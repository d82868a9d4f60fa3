#pragma once

#include <functional>
#include <vector>

#include "sim/export/output_folder.h"
#include "sim/runtime/offline.h"

namespace hilsense {

/// Takes one sensor's frames, in order.
using FrameWriter = std::function<void(const RawFrame&)>;

/// NAME.csv: a row for each sample of each instance.
FrameWriter csv_writer(const SensorPlan& sensor, OutputFolder& folder);

/// NAME.tum, or NAME/0.tum and so on for a fleet: the time in seconds, then the pose.
FrameWriter tum_writer(const SensorPlan& truth, OutputFolder& folder);

/// NAME/000000.png and so on, with their times in NAME.csv. Depth is 16 bits of millimetres.
FrameWriter image_writer(const SensorPlan& sensor, OutputFolder& folder);

/// The same with PLY files, or with PNG files for a range image.
FrameWriter cloud_writer(const SensorPlan& sensor, OutputFolder& folder);

/// NAME.csv: a row for each record of a ray model, such as a radar's detections.
FrameWriter record_writer(const SensorPlan& sensor, OutputFolder& folder);

/// Every one that suits the sensor.
std::vector<FrameWriter> writers_for(const SensorPlan& sensor, OutputFolder& folder);

}  // namespace hilsense
