// The start of every message, fields 1 and 2, written by hand so that each value has a fixed
// place: the releasing thread stamps a finished message without encoding anything.
#pragma once

#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace hilsense {

/// hilsense.v1.Header, where header.proto says what each field means.
struct FrameHeader {
  std::uint64_t run_id = 0;
  std::uint64_t sequence = 0;
  std::int64_t sample_index = 0;
  std::int64_t time_ns = 0;
  std::int64_t stamp_ns = 0;
  std::int64_t due_ns = 0;
  std::int64_t sent_ns = 0;
  std::uint32_t block = 0;
  std::uint32_t count = 0;
  std::uint32_t first_instance = 0;
  std::uint32_t pace_changes = 0;

  // These take no room unless they are set.
  std::vector<std::string> faults{};
  std::string valid{};
  std::uint64_t injected_losses = 0;
  std::int64_t delay_ns = 0;
  bool is_duplicate = false;
  std::optional<std::int64_t> state_age_ns{};
  bool is_stale = false;
};

/// Of a header without any of the later fields.
inline constexpr std::size_t plain_header_bytes = 94;

std::size_t header_bytes(const FrameHeader& header);
/// Gives the place after it.
std::byte* write_header(const FrameHeader& header, std::byte* message);

/// A message of a reserved topic, whose `body` has no header of its own.
std::string with_header(std::uint64_t run_id, std::int64_t time_ns, std::string_view body,
                        std::uint32_t pace_changes = 0);

/// Fills in what is known only at release.
void stamp_release(std::byte* message, std::uint64_t sequence, std::int64_t due_ns,
                   std::int64_t sent_ns, std::uint32_t pace_changes = 0);

/// Reads the header of any message without parsing the rest, however it was encoded.
std::optional<FrameHeader> read_header(std::span<const std::byte> message);

}  // namespace hilsense
