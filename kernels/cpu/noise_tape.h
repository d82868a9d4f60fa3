#pragma once

#include <array>
#include <cstdint>

#include "models/core/noise.h"

namespace hilsense {

/// Vectorises the noise of neighbouring instances, which ask for the same blocks in the same order.
/// The first one's requests are computed for all of them at once, and the others read along.
class NoiseTape final : public SharedNoise {
 public:
  static constexpr std::uint32_t width = 8;

  NoiseTape(std::uint64_t sensor_key, std::uint32_t first_instance) {
    for (std::uint32_t i = 0; i < width; ++i)
      keys_[i] = instance_noise_key(sensor_key, first_instance + i);
  }

  /// Goes back to the start, for the instance at that place.
  void rewind(std::uint32_t lane) {
    lane_ = lane;
    next_ = 0;
  }

  std::array<float, 4> normals(const Words& counter) override {
    if (next_ == recorded_ && recorded_ < entries_.size()) record(counter, entries_[recorded_++]);
    if (next_ == recorded_ || !is_same(entries_[next_].counter, counter))
      return normals_from(philox(counter, keys_[lane_]));
    const auto& values = entries_[next_++].values;
    return {values[0][lane_], values[1][lane_], values[2][lane_], values[3][lane_]};
  }

 private:
  struct Entry {
    Words counter;
    std::array<std::array<float, width>, 4> values;
  };

  static bool is_same(const Words& a, const Words& b) {
    return a[0] == b[0] && a[1] == b[1] && a[2] == b[2] && a[3] == b[3];
  }
  void record(const Words& counter, Entry& entry) const;

  std::array<std::uint64_t, width> keys_{};
  std::uint32_t lane_ = 0;
  std::size_t next_ = 0;
  std::size_t recorded_ = 0;
  std::array<Entry, 512> entries_;
};

}  // namespace hilsense
