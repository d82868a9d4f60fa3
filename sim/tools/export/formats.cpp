#include "sim/tools/export/formats.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/utc.h"
#include "sim/base/warnings.h"
#include "sim/plan/plan_description.h"
#include "sim/tools/export/wav_writer.h"
#include "sim/tools/record/mdf_sink.h"

namespace hilsense {
namespace {

void run_export(const ExportJob& job, const SensorGroup& sensors, const FrameWriter& write) {
  simulate(job.plan, sensors, job.backend, job.duration_ns, [&](const RawFrame& frame) {
    job.on_progress(frame.sensor.schedule.time_ns(frame.index));
    write(frame);
  });
}

void export_csv(const ExportJob& job) {
  std::map<const SensorPlan*, std::vector<FrameWriter>> writers;
  for (const SensorPlan& sensor : job.plan.sensors) {
    writers[&sensor] = writers_for(sensor, job.folder, job.depth);
    if (FrameWriter rinex = rinex_writer(job.plan, sensor, job.folder, job.duration_ns))
      writers[&sensor].push_back(std::move(rinex));
  }
  try {
    run_export(job, all_sensors(job.plan), [&](const RawFrame& frame) {
      for (const FrameWriter& write : writers.at(&frame.sensor)) write(frame);
    });
  } catch (const std::runtime_error&) {
    job.folder.flush();
    throw;
  }
  job.folder.flush();
}

void export_mdf(const ExportJob& job) {
  v1::Describe run = describe_plan(job.plan);
  if (!run.has_start_time_unix_ns()) run.set_start_time_unix_ns(unix_now_ns());
  recording::MdfLayout layout(run);
  SensorGroup sensors = all_sensors(job.plan);
  std::erase_if(sensors, [](const SensorPlan* sensor) { return sensor->program.rays.exists(); });
  if (sensors.empty()) throw InputError("the file has no sensor that MDF can hold");
  job.folder.claim(job.single_name);
  mcap::OutputFile file(job.folder.path_for(job.single_name), true);
  recording::MdfSink sink(run, std::move(layout), file);
  std::vector<Numbers> arrays;
  run_export(job, sensors, [&](const RawFrame& frame) {
    arrays.clear();
    for (const ArrayLayout& array : frame.sensor.arrays)
      arrays.push_back(
          {static_cast<Numbers::Type>(array.number), {frame.bytes + array.offset, array.bytes}});
    sink.add_frame(static_cast<std::size_t>(&frame.sensor - job.plan.sensors.data()),
                   frame.decision.header, arrays, run);
  });
  sink.finish(run);
}

void export_wav(const ExportJob& job) {
  SensorGroup sensors;
  for (const SensorPlan& sensor : job.plan.sensors) {
    if (sensor.type->name == "analog") {
      WavWriter::check(sensor);
      job.folder.claim(sensor.name + ".wav");
      sensors.push_back(&sensor);
    } else if (sensor.type->name != "truth" && sensor.type != &variable_type()) {
      raise_warning(sensor.name + " is left out, since WAV is only for type analog");
    }
  }
  if (sensors.empty()) throw InputError("the file has no sensor of type analog, which WAV is for");
  std::map<const SensorPlan*, WavWriter> writers;
  for (const SensorPlan* sensor : sensors)
    writers.try_emplace(sensor, *sensor, job.folder.path_for(sensor->name + ".wav"));
  run_export(job, sensors, [&](const RawFrame& frame) { writers.at(&frame.sensor).add(frame); });
  for (auto& [sensor, writer] : writers) {
    if (const std::uint64_t filled = writer.finish(job.duration_ns); filled > 0)
      raise_warning(fmt::format("{}: {} samples that faults removed are written as zero",
                                sensor->name, filled));
  }
}

}  // namespace

void export_as(std::size_t format, const ExportJob& job) {
  std::array{export_csv, export_mdf, export_wav}.at(format)(job);
}

}  // namespace hilsense
