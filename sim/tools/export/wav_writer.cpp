#include "sim/tools/export/wav_writer.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/formats/config/quantity.h"

namespace hilsense {
namespace {

SNDFILE* open_wav(const SensorPlan& sensor, const std::filesystem::path& path) {
  SF_INFO info{};
  info.samplerate = static_cast<int>(sensor.schedule.clock.rate().samples);
  info.channels = static_cast<int>(sensor.program.count);
  info.format = SF_FORMAT_RF64 | SF_FORMAT_FLOAT;
  SNDFILE* file = sf_open(path.c_str(), SFM_WRITE, &info);
  if (file == nullptr)
    throw InputError(path.string() + ": cannot write it: " + sf_strerror(nullptr));
  sf_command(file, SFC_RF64_AUTO_DOWNGRADE, nullptr, SF_TRUE);  // to plain WAV, below 4 GB
  return file;
}

}  // namespace

void WavWriter::check(const SensorPlan& sensor) {
  constexpr std::uint32_t most_tracks = 1024;
  const Rate rate = sensor.schedule.clock.rate();
  if (rate.per_seconds != 1)
    throw InputError(fmt::format("{}: WAV needs a whole number of samples a second, not {}",
                                 sensor.name, format_rate(rate)));
  if (sensor.program.count > most_tracks)
    throw InputError(fmt::format("{}: it has {} channels, and WAV takes {}", sensor.name,
                                 sensor.program.count, most_tracks));
}

WavWriter::WavWriter(const SensorPlan& sensor, const std::filesystem::path& path)
    : sensor_(sensor),
      path_(path),
      file_(open_wav(sensor, path), sf_close),
      values_(std::size_t{sensor.program.block} * sensor.program.count) {}

void WavWriter::add(const RawFrame& frame) {
  fill_until(frame.index);
  const std::span<const float> values = frame.values<float>(sensor_.arrays[0]);
  for (std::size_t i = 0; i < values_.size(); ++i) {
    values_[i] = frame.is_valid(i) ? values[i] : 0;
    if (!frame.is_valid(i)) ++filled_;
  }
  write();
}

void WavWriter::fill_until(std::int64_t frame) {
  for (; frames_ < frame; filled_ += values_.size()) {
    std::ranges::fill(values_, 0);
    write();
  }
}

void WavWriter::write() {
  if (sf_write_float(file_.get(), values_.data(), std::ssize(values_)) != std::ssize(values_))
    throw std::runtime_error(path_ + ": cannot write it: " + sf_strerror(file_.get()));
  ++frames_;
}

std::uint64_t WavWriter::finish(std::int64_t duration_ns) {
  fill_until(sensor_.schedule.frames_begun_before(duration_ns));
  file_.reset();
  return filled_;
}

}  // namespace hilsense
