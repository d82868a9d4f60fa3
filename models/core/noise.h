// Noise is addressed, never stored: a value is a function of where it is used and of nothing else.
//
//   key     = mix(mix(mix(seed) xor fnv1a(sensor name)) + instance), mix being SplitMix64's step
//   counter = (sample's low word, sample's high word, block number, low word of fnv1a(channel))
//   block   = Philox4x32-10(counter, key), four words, which Box-Muller turns into four normals
#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/core/normals.h"

namespace hilsense {

constexpr std::uint64_t fnv1a(std::string_view text) {
  std::uint64_t hash = 0xcbf29ce484222325;
  for (const char c : text) hash = (hash ^ static_cast<unsigned char>(c)) * 0x100000001b3;
  return hash;
}

constexpr std::uint64_t splitmix64(std::uint64_t x) {
  x += 0x9e3779b97f4a7c15;
  x = (x ^ (x >> 30)) * 0xbf58476d1ce4e5b9;
  x = (x ^ (x >> 27)) * 0x94d049bb133111eb;
  return x ^ (x >> 31);
}

constexpr std::uint64_t sensor_noise_key(std::uint64_t seed, std::string_view sensor_name) {
  return splitmix64(splitmix64(seed) ^ fnv1a(sensor_name));
}

constexpr std::uint64_t instance_noise_key(std::uint64_t sensor_key, std::uint32_t instance) {
  return splitmix64(sensor_key + instance);
}

/// Names one independent source of noise within a sensor.
struct Channel {
  std::uint32_t id = 0;

  static constexpr Channel named(std::string_view name) {
    return {static_cast<std::uint32_t>(fnv1a(name))};
  }
};

using Words = std::array<std::uint32_t, 4>;

HILSENSE_HD Words philox(const Words& counter, std::uint64_t key) {
  const philox4x32_ctr_t block =
      philox4x32_R(10, {{counter[0], counter[1], counter[2], counter[3]}},
                   {{static_cast<std::uint32_t>(key), static_cast<std::uint32_t>(key >> 32)}});
  return {block.v[0], block.v[1], block.v[2], block.v[3]};
}

HILSENSE_HD std::array<float, 4> normals_from(const Words& words) {
  const auto first = normal_pair(words[0], words[1]);
  const auto last = normal_pair(words[2], words[3]);
  return {first[0], first[1], last[0], last[1]};
}

/// In [0, 1).
HILSENSE_HD float uniform_from(std::uint32_t word) {
  return 0x1p-24F * static_cast<float>(word >> 8);
}

/// A faster way to one instance's `normals_from(philox(counter, key))`, on the CPU.
class SharedNoise {
 public:
  virtual std::array<float, 4> normals(const Words& counter) = 0;

 protected:
  ~SharedNoise() = default;
};

/// All the noise of one instance of one sensor. Draw from each channel in one way only.
class Noise {
 public:
  HILSENSE_HD Noise(std::uint64_t sensor_key, std::uint32_t instance, SharedNoise* shared = nullptr)
      : key_(instance_noise_key(sensor_key, instance)), shared_(shared) {}

  /// `Count` independent standard normals for one sample.
  template <int Count>
  HILSENSE_HD std::array<float, Count> normals(Channel channel, std::int64_t sample) const {
    std::array<float, Count> values{};
    if constexpr (Count == 1) {
      values[0] = normal(channel, sample);
    } else {
      std::array<float, 4> four{};
      HILSENSE_UNROLL
      for (int i = 0; i < Count; ++i) {
        if (i % 4 == 0) four = normals_at(counter_of(channel, sample, i / 4));
        values[i] = four[i % 4];
      }
    }
    return values;
  }

  /// One standard normal. Four successive samples share a block, so no output is wasted.
  HILSENSE_HD float normal(Channel channel, std::int64_t sample) const {
    if (sample / 4 != latest_.group || channel.id != latest_.channel) {
      latest_ = {normals<4>(channel, sample / 4), sample / 4, channel.id};
    }
    const auto& four = latest_.values;
    const auto place = sample % 4;  // selected, not indexed, to keep `four` in registers
    return place == 0 ? four[0] : place == 1 ? four[1] : place == 2 ? four[2] : four[3];
  }

  /// Uniform in (-1, 1).
  HILSENSE_HD double symmetric(Channel channel, std::int64_t sample) const {
    return r123::uneg11<double>(block(channel, sample, 0)[0]);
  }

  /// For a ray model, `number` is the cell.
  HILSENSE_HD Words block(Channel channel, std::int64_t sample, std::uint32_t number) const {
    return philox(counter_of(channel, sample, number), key_);
  }

  HILSENSE_HD static Words counter_of(Channel channel, std::int64_t sample, std::uint32_t number) {
    return {static_cast<std::uint32_t>(sample), static_cast<std::uint32_t>(sample >> 32), number,
            channel.id};
  }

 private:
  struct Memo {
    std::array<float, 4> values{};
    std::int64_t group = -1;
    std::uint32_t channel = 0;
  };

  HILSENSE_HD std::array<float, 4> normals_at(const Words& counter) const {
#ifndef __CUDA_ARCH__
    if (shared_ != nullptr) return shared_->normals(counter);
#endif
    return normals_from(philox(counter, key_));
  }

  std::uint64_t key_;
  SharedNoise* shared_;
  mutable Memo latest_;
};

}  // namespace hilsense
