#pragma once

#include <functional>
#include <string>

#include <hilsense/v1/lidar.pb.h>

#include "sim/bridges/bytes.h"

namespace hilsense::bridges::lidar {

/// Turns whole sweeps back into the packets that a lidar sends while it turns.
class Packetiser {
 public:
  /// Takes a packet, and the UTC at which its last firing ended.
  using Emit = std::function<void(Bytes, std::int64_t)>;

  struct Format {
    std::string device;  // "a VLP-16 with single returns"
    std::int64_t packet_ns;
    std::size_t packet_bytes;
    std::uint16_t port;
    int reach_m;
  };

  virtual ~Packetiser() = default;

  virtual Format format() const = 0;
  virtual void add(const v1::PointCloud& sweep, std::int64_t unix_ns, const Emit& emit) = 0;
  /// Completes a packet that was waiting for the next sweep.
  virtual void flush(const Emit& /*emit*/) {}

  /// Returns that no packet could hold: too far, or along none of the beams.
  std::uint64_t misfits() const { return misfits_; }

 protected:
  std::uint64_t misfits_ = 0;
};

}  // namespace hilsense::bridges::lidar
