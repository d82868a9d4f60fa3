#include "sim/bridges/lidar/ouster.h"

#include <fmt/format.h>

#include "sim/base/errors.h"

namespace hilsense::bridges::ouster {
namespace {

constexpr std::size_t columns_in_packet = 16;
constexpr std::size_t header_and_footer_bytes = 32;  // each
constexpr std::size_t column_header_bytes = 12;
constexpr std::uint32_t most_range_mm = (1 << 19) - 1;
constexpr std::uint32_t initialization_id = 1;
constexpr std::uint32_t serial_number = 1;

std::optional<std::string> difference_from_ouster(const v1::Sweep& sweep, double rate_hz) {
  const std::string mode = fmt::format("{}x{:.9g}", sweep.columns(), rate_hz);
  const std::array modes{"512x10", "512x20", "1024x10", "1024x20", "2048x10", "4096x5"};
  const int rings = sweep.elevations_size();
  if (rings == 0 || sweep.azimuths_size() != rings) return "it does not spin";
  if (sweep.azimuth_step() > 0) return "it spins counterclockwise";
  if (std::abs(sweep.azimuth_step() * sweep.columns() + two_pi) > 1e-6)
    return "its columns do not fill a turn evenly";
  if (rings != 16 && rings != 32 && rings != 64 && rings != 128)
    return fmt::format("it has {} beam(s), not 16, 32, 64 or 128", rings);
  if (std::ranges::count(modes, mode) == 0)
    return fmt::format("its columns and rate, {}, are none of {}", mode, fmt::join(modes, ", "));
  if (sweep.firing_time() > 0) return "its lasers do not fire together";
  if (sweep.beam_origin_size() != 3 || sweep.beam_origin(1) != 0 || sweep.beam_origin(0) < 0)
    return "its beams do not start at one point ahead of its axis";
  return std::nullopt;
}

}  // namespace

Packetiser::Packetiser(const Source& source)
    : sweep_(source.info.figures().sweep()), rate_hz_(source.info.rate_hz()) {
  if (const auto cause = difference_from_ouster(sweep_, rate_hz_)) {
    throw InputError(
        fmt::format("{} cannot be an Ouster, since {}; give it a preset such as os1-64",
                    source.name(), *cause));
  }
  const Vec3 origin{sweep_.beam_origin(0), 0, sweep_.beam_origin(2)};
  for (std::uint32_t column = 0; column < sweep_.columns(); ++column) {
    const double azimuth = sweep_.first_azimuth() + column * sweep_.azimuth_step();
    origins_.push_back(narrowed(Rotation::about_up(azimuth) * origin));
  }
}

Packetiser::Format Packetiser::format() const {
  return {
      fmt::format("an Ouster of {} beams with {} returns", rings(), is_dual() ? "dual" : "single"),
      time_ns(columns_in_packet),
      2 * header_and_footer_bytes +
          columns_in_packet * (column_header_bytes + rings() * pixel_bytes()),
      data_port, most_range_mm / 1000};
}

std::int64_t Packetiser::time_ns(std::size_t column) const {
  return std::llround(1e9 * sweep_.column_time() * static_cast<double>(column));
}

/// An Ouster's range includes the way from its axis to the beams' origin. Its rows run downward.
void Packetiser::place(const lidar::Return& found, bool is_range_image) {
  const std::optional<std::size_t> column = lidar::column_of(found, sweep_);
  const Float3 origin = column && !is_range_image ? origins_[*column] : Float3{};
  const auto range_mm =
      saturated<std::uint32_t>(1e3 * (norm(found.position - origin) + sweep_.beam_origin(0)));
  if (!column || found.ring >= rings() || found.echo >= sweep_.echoes() ||
      range_mm > most_range_mm) {
    ++misfits_;
    return;
  }
  std::uint8_t* pixel = &pixels_[(*column * rings() + rings() - 1 - found.ring) * pixel_bytes()];
  const auto signal = saturated<std::uint16_t>(1000 * found.intensity);
  std::memcpy(pixel + 4 * found.echo, &range_mm, sizeof range_mm);
  std::memcpy(pixel + (is_dual() ? 8 + 2 * found.echo : 6), &signal, sizeof signal);
  pixel[is_dual() ? 3 + 4 * found.echo : 4] = saturated<std::uint8_t>(100 * found.intensity);
}

void Packetiser::add(const v1::PointCloud& sweep, std::int64_t unix_ns, const Emit& emit) {
  constexpr std::uint16_t lidar_packet = 1;
  constexpr std::uint16_t is_valid = 1;
  const std::size_t column_bytes = rings() * pixel_bytes();
  pixels_.assign(sweep_.columns() * column_bytes, 0);
  lidar::read_returns(sweep, returns_);
  for (const lidar::Return& found : returns_) place(found, sweep.range_scale() > 0);
  const std::size_t packet_bytes = format().packet_bytes;
  for (std::size_t column = 0; column < sweep_.columns();) {
    Bytes packet;
    packet.reserve(packet_bytes);
    put<std::uint16_t>(packet, lidar_packet, sweep.header().sample_index());
    put<std::uint32_t>(packet, initialization_id | serial_number << 24);
    packet.resize(header_and_footer_bytes);
    for (const std::size_t end = column + columns_in_packet; column < end; ++column) {
      put<std::uint64_t>(packet, unix_ns + time_ns(column));
      put<std::uint16_t>(packet, column, is_valid);
      const ByteSpan pixels = ByteSpan(pixels_).subspan(column * column_bytes, column_bytes);
      packet.insert(packet.end(), pixels.begin(), pixels.end());
    }
    packet.resize(packet_bytes);
    emit(std::move(packet), unix_ns + time_ns(column - 1));
  }
}

std::string Packetiser::metadata(std::uint16_t port) const {
  std::vector<double> altitudes;
  std::vector<double> azimuths;
  std::vector<long> shifts;
  for (int ring = sweep_.elevations_size(); ring-- > 0;) {
    altitudes.push_back(sweep_.elevations(ring) / radians_per_degree);
    azimuths.push_back(0 - sweep_.azimuths(ring) / radians_per_degree);
    shifts.push_back(std::lround(sweep_.azimuths(ring) / sweep_.azimuth_step()));
  }
  const double cosine = std::cos(sweep_.first_azimuth());
  const double sine = std::sin(sweep_.first_azimuth());
  // Firmware from 2.5 on ends a packet with a checksum, so it claims to be older.
  return fmt::format(
      R"({{
  "sensor_info": {{"prod_line": "OS-1-{rings}", "prod_pn": "hilsense", "prod_sn": "{serial}",
    "build_rev": "v2.4.0", "image_rev": "ousteros-image-prod-aries-v2.4.0",
    "build_date": "2022-09-21T00:00:00Z", "initialization_id": {id}, "status": "RUNNING"}},
  "config_params": {{"lidar_mode": "{columns}x{rate}", "columns_per_packet": 16,
    "azimuth_window": [0, 360000], "operating_mode": "NORMAL",
    "timestamp_mode": "TIME_FROM_PTP_1588", "udp_port_lidar": {port}, "udp_port_imu": 0,
    "udp_profile_lidar": "{profile}", "udp_profile_imu": "LEGACY"}},
  "lidar_data_format": {{"columns_per_frame": {columns}, "columns_per_packet": 16,
    "column_window": [0, {last}], "pixels_per_column": {rings},
    "udp_profile_lidar": "{profile}", "udp_profile_imu": "LEGACY",
    "pixel_shift_by_row": [{shifts}]}},
  "beam_intrinsics": {{"lidar_origin_to_beam_origin_mm": {ahead:.4f},
    "beam_to_lidar_transform": [1, 0, 0, {ahead:.4f}, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1],
    "beam_altitude_angles": [{altitudes:.6f}],
    "beam_azimuth_angles": [{azimuths:.6f}]}},
  "lidar_intrinsics": {{"lidar_to_sensor_transform":
    [{cos:.9f}, {minus_sin:.9f}, 0, 0, {sin:.9f}, {cos:.9f}, 0, 0, 0, 0, 1, {up:.4f}, 0, 0, 0, 1]}},
  "imu_intrinsics": {{"imu_to_sensor_transform": [1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1]}},
  "calibration_status": {{"reflectivity": {{"valid": false}}}}
}}
)",
      fmt::arg("rings", rings()), fmt::arg("serial", serial_number),
      fmt::arg("id", initialization_id), fmt::arg("columns", sweep_.columns()),
      fmt::arg("last", sweep_.columns() - 1), fmt::arg("rate", std::lround(rate_hz_)),
      fmt::arg("port", port),
      fmt::arg("profile", is_dual() ? "RNG19_RFL8_SIG16_NIR16_DUAL" : "RNG19_RFL8_SIG16_NIR16"),
      fmt::arg("shifts", fmt::join(shifts, ", ")),
      fmt::arg("altitudes", fmt::join(altitudes, ", ")),
      fmt::arg("azimuths", fmt::join(azimuths, ", ")),
      fmt::arg("ahead", 1e3 * sweep_.beam_origin(0)), fmt::arg("up", 1e3 * sweep_.beam_origin(2)),
      fmt::arg("cos", cosine), fmt::arg("sin", sine), fmt::arg("minus_sin", -sine));
}

}  // namespace hilsense::bridges::ouster
