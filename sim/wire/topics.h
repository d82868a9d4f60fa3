#pragma once

#include <string_view>

namespace hilsense::topics {

inline constexpr std::string_view reserved = "hilsense/";
inline constexpr std::string_view describe = "hilsense/describe/";
inline constexpr std::string_view stats = "hilsense/stats/";
inline constexpr std::string_view end = "hilsense/end/";
inline constexpr std::string_view wake = "hilsense/wake/";
/// Only in recordings.
inline constexpr std::string_view journal = "hilsense/journal/";
inline constexpr std::string_view truth = "truth/";
/// Reserved only in a rate file that has variables.
inline constexpr std::string_view variables = "variables/";

/// Subscribed to, never published: see StartBarrier.
inline constexpr std::string_view client = "hilsense/client/";
/// Its first byte puts it first among the subscriptions that ZeroMQ repeats on a new connection.
inline constexpr std::string_view run = "\1run/";

}  // namespace hilsense::topics
