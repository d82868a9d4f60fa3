#pragma once

#include <string>

#include "sim/base/os/descriptor.h"
#include "sim/bridges/bytes.h"

namespace hilsense::bridges::lidar {

/// A capture of a lidar's broadcasts, from the factory address of a Velodyne.
class PcapFile {
 public:
  /// Throws InputError if it cannot be made, or exists and may not be replaced.
  PcapFile(std::string path, bool may_replace, std::uint16_t port);

  /// Throws if it cannot be written, leaving the packets before it whole.
  void add(ByteSpan payload, std::int64_t unix_ns);
  std::uint64_t packets() const { return packets_; }

 private:
  void write_whole(ByteSpan bytes);

  std::string path_;
  std::uint16_t port_;
  Descriptor file_;
  off_t size_ = 0;
  std::uint64_t packets_ = 0;
};

}  // namespace hilsense::bridges::lidar
