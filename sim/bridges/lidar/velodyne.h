#pragma once

#include "sim/bridges/lidar/cloud.h"
#include "sim/bridges/lidar/packetiser.h"
#include "sim/bridges/lidar/velodyne_model.h"
#include "sim/bridges/source.h"

namespace hilsense::bridges::velodyne {

class Packetiser final : public lidar::Packetiser {
 public:
  /// Knows the model by its firing times. Throws InputError if they are no Velodyne's.
  explicit Packetiser(const Source& lidar);

  Format format() const override;
  /// Packets do not end with sweeps, so the last blocks may wait for the next one. Throws
  /// InputError if the first returns do not lie along the model's beams.
  void add(const v1::PointCloud& sweep, std::int64_t unix_ns, const Emit& emit) override;
  /// With empty blocks.
  void flush(const Emit& emit) override;

 private:
  using Return = lidar::Return;

  struct Channel {
    std::uint16_t range = 0;
    std::uint8_t reflectivity = 0;
  };

  bool is_dual() const { return echoes_ == 2; }
  void sort_returns(bool is_faulty);
  /// Where a return belongs in `channels_`, if a decoder would put it back where it is.
  std::optional<std::size_t> place_of(const Return& found) const;
  float range_of(const Return& found) const;
  void add_block(std::int64_t block, const Emit& emit);

  std::string name_;
  Model model_;
  std::int64_t columns_;
  std::int64_t blocks_;  // in a sweep
  std::size_t echoes_;
  double turn_rate_;  // clockwise, as azimuths are here
  std::vector<float> laser_heights_;
  std::vector<Float3> laser_directions_;
  std::vector<Float3> column_headings_;
  double first_azimuth_ = 0;
  bool is_azimuth_known_ = false;

  std::vector<Return> returns_;
  std::vector<Channel> channels_;  // [column][laser][echo]
  std::int64_t sweep_unix_ns_ = 0;
  Bytes packet_;
  std::int64_t packet_unix_ns_ = 0;
};

}  // namespace hilsense::bridges::velodyne
