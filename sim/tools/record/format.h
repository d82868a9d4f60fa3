// What the recorder and replay agree on, beyond MCAP itself.
#pragma once

#include <algorithm>
#include <span>
#include <string_view>

#include <hilsense/v1/run.pb.h>

namespace hilsense::recording {

/// The metadata record that carries the version. It changes only if older programs would misread.
inline constexpr const char* metadata_name = "hilsense";
inline constexpr const char* version_key = "format_version";
inline constexpr const char* version = "1";

/// The one that closes the file. It tells replay how far past a range its frames can lie.
inline constexpr const char* closing_metadata_name = "hilsense_frames";
inline constexpr const char* longest_delay_key = "longest_delay_ns";

inline constexpr std::string_view ros2_profile = "ros2";
/// In the metadata of a bag's channels.
inline constexpr const char* qos_key = "offered_qos_profiles";
inline constexpr const char* hash_key = "topic_type_hash";

/// A frame's log time is this plus the simulated time at which it was due, whatever the run's
/// speed. MCAP has no times before 1970.
inline std::int64_t log_time_zero(const v1::Describe& description) {
  return std::max<std::int64_t>(description.start_time_unix_ns(), 0);
}

inline std::string_view as_text(std::span<const std::byte> bytes) {
  return {reinterpret_cast<const char*>(bytes.data()), bytes.size()};
}

inline std::span<const std::byte> as_bytes(std::string_view text) {
  return std::as_bytes(std::span(text));
}

}  // namespace hilsense::recording
