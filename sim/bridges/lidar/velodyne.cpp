#include "sim/bridges/lidar/velodyne.h"

#include <fmt/core.h>

#include "models/lidar.h"
#include "sim/base/errors.h"

namespace hilsense::bridges::velodyne {
namespace {

constexpr double range_step = 0.002;

InputError not_a_velodyne(const std::string& name, std::string_view cause) {
  return InputError(fmt::format(
      "{} {}; give it 'preset: vlp16' or 'preset: hdl32e', and leave its beams, columns and spin "
      "as they are",
      name, cause));
}

/// From the first column's first laser to the last column's.
std::int64_t columns_span_ns(const Source& lidar, const Model& model) {
  return lidar.info.span_ns() - (model.lasers - 1) * model.laser_ns;
}

Model model_of(const Source& lidar) {
  for (const Model& model : models) {
    const std::int64_t span_ns = columns_span_ns(lidar, model);
    if (span_ns > 0 && std::abs(span_ns - rounded_to(span_ns, model.column_ns)) <= 1) return model;
  }
  throw not_a_velodyne(lidar.name(), "does not fire when a VLP-16 or an HDL-32E does");
}

Float3 toward(double clockwise, double elevation) {
  return narrowed({std::cos(elevation) * std::cos(clockwise),
                   -std::cos(elevation) * std::sin(clockwise), std::sin(elevation)});
}

}  // namespace

Packetiser::Packetiser(const Source& lidar)
    : name_(lidar.name()),
      model_(model_of(lidar)),
      columns_((columns_span_ns(lidar, model_) + 1) / model_.column_ns + 1),
      blocks_((columns_ + model_.columns_in_block() - 1) / model_.columns_in_block()),
      turn_rate_(two_pi * lidar.info.rate_hz()) {
  const auto rays = static_cast<std::size_t>(columns_ * model_.lasers);
  echoes_ = lidar.info.message_bytes() >= 2 * rays * sizeof(Lidar::Point) ? 2 : 1;
  for (std::int64_t ring = 0; ring < model_.lasers; ++ring) {
    laser_heights_.push_back(
        static_cast<float>(-model_.lens_distance * std::tan(model_.elevation(ring))));
    laser_directions_.push_back(toward(
        turn_rate_ * seconds(model_.laser_of(ring) * model_.laser_ns), model_.elevation(ring)));
  }
}

Packetiser::Format Packetiser::format() const {
  return {fmt::format("a {} with {} returns", model_.name, is_dual() ? "dual" : "single"),
          model_.block_ns() * static_cast<std::int64_t>(blocks_in_packet / echoes_), packet_bytes,
          data_port, static_cast<int>(range_step * UINT16_MAX)};
}

std::optional<std::size_t> Packetiser::place_of(const Return& found) const {
  if (found.ring >= model_.lasers || found.echo >= echoes_) return std::nullopt;
  const double columns = found.time / seconds(model_.column_ns);
  if (!(columns > -0.1 && columns + 0.1 < static_cast<double>(columns_))) return std::nullopt;
  const auto column = static_cast<std::size_t>(columns + 0.1);
  const Float3 heading = column_headings_[column];
  const Float3 decoded = Lidar::Heading{heading.x, heading.y}.turn(laser_directions_[found.ring]);
  // A calibration file may set the lasers a little off the axis, and off their nominal angles.
  const float range = norm(found.position);
  if (!(norm(found.position - range * decoded) < 0.05F + 0.001F * range)) return std::nullopt;
  const auto laser = static_cast<std::size_t>(model_.laser_of(found.ring));
  return (column * laser_directions_.size() + laser) * echoes_ + found.echo;
}

/// From the laser's own place on the axis, as the real sensor measures it.
float Packetiser::range_of(const Return& found) const {
  return norm(found.position - Float3{0, 0, laser_heights_[found.ring]});
}

void Packetiser::sort_returns(bool is_faulty) {
  if (!is_azimuth_known_ && !returns_.empty()) {
    const Return& any = returns_[returns_.size() / 2];
    first_azimuth_ = std::atan2(-any.position.y, any.position.x) - turn_rate_ * any.time;
    column_headings_.clear();
    for (std::int64_t column = 0; column < columns_; ++column) {
      column_headings_.push_back(
          toward(first_azimuth_ + turn_rate_ * seconds(column * model_.column_ns), 0));
    }
  }
  channels_.assign(static_cast<std::size_t>(blocks_) * channels_in_block * echoes_, {});
  std::size_t along_beams = 0;
  for (const Return& found : returns_) {
    const std::optional<std::size_t> place = place_of(found);
    const double steps = place ? range_of(found) / range_step + 0.5 : 0;
    along_beams += place ? 1 : 0;
    if (steps >= 1 && steps < UINT16_MAX + 1) {
      // A reflectivity of 100 is a perfect diffuse reflector.
      channels_[*place] = {static_cast<std::uint16_t>(steps),
                           saturated<std::uint8_t>(100 * found.intensity)};
    } else {
      ++misfits_;
    }
  }
  if (is_azimuth_known_ || returns_.empty() || is_faulty) return;
  if (along_beams < returns_.size() * 9 / 10)
    throw not_a_velodyne(name_, fmt::format("does not look where a {} does", model_.name));
  is_azimuth_known_ = true;
}

void Packetiser::add(const v1::PointCloud& sweep, std::int64_t unix_ns, const Emit& emit) {
  const std::int64_t gap_ns = unix_ns - sweep_unix_ns_ - blocks_ * model_.block_ns();
  if (std::abs(gap_ns) > model_.column_ns) flush(emit);
  read_returns(sweep, returns_);
  sort_returns(sweep.header().faults_size() > 0);
  sweep_unix_ns_ = unix_ns;
  for (std::int64_t block = 0; block < blocks_; ++block) add_block(block, emit);
}

void Packetiser::flush(const Emit& emit) {
  for (std::int64_t block = blocks_; !packet_.empty(); ++block) add_block(block, emit);
}

void Packetiser::add_block(std::int64_t block, const Emit& emit) {
  constexpr std::uint16_t flag = 0xEEFF;
  constexpr std::size_t trailer_bytes = 6;
  constexpr std::uint8_t strongest = 0x37;
  constexpr std::uint8_t dual = 0x39;
  const std::int64_t offset_ns = block * model_.block_ns();
  const double azimuth = first_azimuth_ + turn_rate_ * seconds(offset_ns);
  if (packet_.empty()) packet_unix_ns_ = sweep_unix_ns_ + offset_ns;
  packet_.reserve(packet_bytes);
  // Of a pair of blocks, the first has the last return. A lone return is in both.
  for (std::size_t echo = echoes_; echo-- > 0;) {
    put<std::uint16_t>(packet_, flag,
                       wrapped(saturated<std::int32_t>(100 * azimuth / radians_per_degree), 36000));
    const std::size_t begin = packet_.size();
    packet_.resize(begin + 3 * channels_in_block);
    for (std::size_t i = 0; i < channels_in_block && block < blocks_; ++i) {
      const Channel* echoes =
          &channels_[(static_cast<std::size_t>(block) * channels_in_block + i) * echoes_];
      const Channel channel = echoes[echoes[echo].range > 0 ? echo : 0];
      std::memcpy(&packet_[begin + 3 * i], &channel.range, sizeof channel.range);
      packet_[begin + 3 * i + 2] = channel.reflectivity;
    }
  }
  if (packet_.size() + trailer_bytes < packet_bytes) return;
  put<std::uint32_t>(
      packet_, wrapped(rounded_to(packet_unix_ns_, microsecond), 3600 * second) / microsecond);
  put<std::uint8_t>(packet_, is_dual() ? dual : strongest, model_.product);
  emit(std::exchange(packet_, {}), sweep_unix_ns_ + offset_ns + model_.block_ns());
}

}  // namespace hilsense::bridges::velodyne
