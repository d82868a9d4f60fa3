#include "sim/tools/export/writers.h"

#include <iterator>

#include <fmt/compile.h>
#include <fmt/format.h>

namespace hilsense {
namespace {

std::string csv_header(const SensorPlan& sensor) {
  std::string header = sensor.source_count > 1 ? "time_ns,stamp_ns,instance" : "time_ns,stamp_ns";
  for (const ArrayLayout& array : sensor.arrays) {
    for (std::uint32_t axis = 0; axis < array.axes; ++axis) header += "," + array.column_name(axis);
  }
  return header + "\n";
}

/// Each number with the fewest digits that read back as the same value.
void append_cell(std::string& row, const RawFrame& frame, const ArrayLayout& array,
                 std::size_t cell, char separator) {
  frame.visit(array, [&](auto values) {
    for (const auto value : values.subspan(cell * array.axes, array.axes))
      fmt::format_to(std::back_inserter(row), FMT_COMPILE("{}{}"), separator, value);
  });
}

/// NAME.csv: a row for each sample of each instance.
FrameWriter csv_writer(const SensorPlan& sensor, OutputFolder& folder) {
  std::string& text = folder.text_of(sensor.name + ".csv");
  text = csv_header(sensor);
  return [&](const RawFrame& frame) {
    for_each_cell(frame, folder,
                  [&](std::int64_t time_ns, std::uint32_t instance, std::size_t cell) {
                    const std::size_t before = text.size();
                    fmt::format_to(std::back_inserter(text), FMT_COMPILE("{},{}"), time_ns,
                                   sensor.stamp_ns(time_ns, frame.decision.clock_error_ns));
                    if (sensor.source_count > 1)
                      text += "," + std::to_string(sensor.program.first_instance + instance);
                    for (const ArrayLayout& array : sensor.arrays)
                      append_cell(text, frame, array, cell, ',');
                    return (text += '\n').size() - before;
                  });
  };
}

/// NAME.tum, or NAME/0.tum and so on for a fleet: the time in seconds, then the pose.
FrameWriter tum_writer(const SensorPlan& truth, OutputFolder& folder) {
  std::vector<std::string*> texts(truth.program.count);
  for (std::size_t i = 0; i < texts.size(); ++i) {
    texts[i] = &folder.text_of(texts.size() == 1 ? truth.name + ".tum"
                                                 : fmt::format("{}/{}.tum", truth.name, i));
  }
  return [&, texts](const RawFrame& frame) {
    for_each_cell(frame, folder,
                  [&](std::int64_t time_ns, std::uint32_t instance, std::size_t cell) {
                    std::string& text = *texts[instance];
                    const std::size_t before = text.size();
                    text += fmt::format("{}.{:09}", time_ns / second, time_ns % second);
                    for (const char* name : {"position", "orientation"})
                      append_cell(text, frame, truth.array(name), cell, ' ');
                    return (text += '\n').size() - before;
                  });
  };
}

}  // namespace

std::vector<FrameWriter> writers_for(const SensorPlan& sensor, OutputFolder& folder,
                                     DepthFormat depth) {
  if (sensor.type->message.ends_with(".Image")) return {image_writer(sensor, folder, depth)};
  if (sensor.type->message.ends_with(".PointCloud")) return {cloud_writer(sensor, folder)};
  if (sensor.program.rays.exists()) return {record_writer(sensor, folder)};
  std::vector<FrameWriter> writers{csv_writer(sensor, folder)};
  if (sensor.type->name == "truth") writers.push_back(tum_writer(sensor, folder));
  return writers;
}

}  // namespace hilsense
