#pragma once

#include <cstdint>

namespace hilsense {

/// Describe.format_version. Readers refuse a later one.
inline constexpr std::uint32_t wire_format_version = 1;

}  // namespace hilsense
