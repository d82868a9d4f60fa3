#pragma once

#include <array>
#include <cstdint>
#include <string_view>

#include "models/core/constants.h"

namespace hilsense::bridges::velodyne {

inline constexpr std::size_t packet_bytes = 1206;
inline constexpr std::size_t blocks_in_packet = 12;
inline constexpr std::size_t channels_in_block = 32;
inline constexpr std::uint16_t data_port = 2368;

/// Its lasers are evenly spaced, and their lower and upper halves fire by turns.
struct Model {
  std::string_view name;
  std::uint8_t product;
  std::int64_t lasers;
  double lowest_deg;
  double highest_deg;
  double lens_distance;    // from the axis to where the beams cross the level plane
  std::int64_t laser_ns;   // from one laser to the next
  std::int64_t column_ns;  // from one firing of them all to the next

  std::int64_t columns_in_block() const { return std::int64_t{channels_in_block} / lasers; }
  std::int64_t block_ns() const { return columns_in_block() * column_ns; }
  std::int64_t laser_of(std::int64_t ring) const {
    return ring < lasers / 2 ? 2 * ring : 2 * (ring - lasers / 2) + 1;
  }
  double elevation(std::int64_t ring) const {
    const double share = static_cast<double>(ring) / static_cast<double>(lasers - 1);
    return (lowest_deg + share * (highest_deg - lowest_deg)) * radians_per_degree;
  }
};

inline constexpr std::array<Model, 2> models{
    {{"VLP-16", 0x22, 16, -15, 15, 0.04191, 2304, 55296},
     {"HDL-32E", 0x21, 32, -30.67, 10.67, 0.02883, 1152, 46080}}};

}  // namespace hilsense::bridges::velodyne
