#pragma once

#include "sim/bridges/lidar/cloud.h"
#include "sim/bridges/lidar/packetiser.h"
#include "sim/bridges/source.h"

namespace hilsense::bridges::ouster {

inline constexpr std::uint16_t data_port = 7502;

/// The profile RNG19_RFL8_SIG16_NIR16, with single or dual returns.
class Packetiser final : public lidar::Packetiser {
 public:
  /// Throws InputError, with the cause, unless an Ouster could scan as it does.
  explicit Packetiser(const Source& source);

  Format format() const override;
  void add(const v1::PointCloud& sweep, std::int64_t unix_ns, const Emit& emit) override;

  /// The JSON that a decoder needs beside the packets.
  std::string metadata(std::uint16_t port) const;

 private:
  bool is_dual() const { return sweep_.echoes() == 2; }
  std::size_t rings() const { return static_cast<std::size_t>(sweep_.elevations_size()); }
  std::size_t pixel_bytes() const { return is_dual() ? 16 : 12; }
  std::int64_t time_ns(std::size_t column) const;
  void place(const lidar::Return& found, bool is_range_image);

  v1::Sweep sweep_;
  double rate_hz_;
  std::vector<Float3> origins_;  // of the beams, by column
  std::vector<lidar::Return> returns_;
  Bytes pixels_;  // [column][row]
};

}  // namespace hilsense::bridges::ouster
