#include "sim/bridges/mavlink/framing.h"

#include <boost/crc.hpp>

namespace hilsense::bridges::mavlink {
namespace {

constexpr std::uint8_t version_1 = 0xFE;
constexpr std::uint8_t version_2 = 0xFD;
constexpr std::uint8_t is_signed = 1;
constexpr std::size_t signature_bytes = 13;

using Crc = boost::crc_optimal<16, 0x1021, 0xFFFF, 0, true, true>;  // CRC-16/MCRF4XX

Crc crc_of(ByteSpan header_and_payload) {
  Crc crc;
  crc.process_bytes(header_and_payload.data() + 1, header_and_payload.size() - 1);
  return crc;
}

std::uint16_t checksum(Crc crc, std::uint8_t crc_extra) {
  crc.process_byte(crc_extra);
  return crc.checksum();
}

std::optional<Type> find_type(std::uint32_t id) {
  for (const Type type : {heartbeat, command_long, hil_actuator_controls, hil_sensor, hil_gps,
                          hil_optical_flow, hil_state_quaternion, distance_sensor}) {
    if (type.id == id) return type;
  }
  return std::nullopt;
}

/// A message of a type that we do not know is sound if any definition would make it so.
bool is_sound(std::uint32_t id, const Crc& crc, std::uint16_t given) {
  if (const std::optional<Type> type = find_type(id))
    return checksum(crc, type->crc_extra) == given;
  for (int crc_extra = 0; crc_extra <= UINT8_MAX; ++crc_extra) {
    if (checksum(crc, static_cast<std::uint8_t>(crc_extra)) == given) return true;
  }
  return false;
}

bool may_begin_frame(ByteSpan bytes) { return bytes[0] == version_1 || bytes[0] == version_2; }
std::size_t header_bytes(ByteSpan frame) { return frame[0] == version_1 ? 6 : 10; }
std::uint32_t id_of(ByteSpan frame) {
  return frame[0] == version_1 ? frame[5] : get<std::uint32_t>(frame.first(10), 7);
}

}  // namespace

Bytes Framer::frame(Type type, ByteSpan payload) {
  constexpr int system = 1;
  constexpr int component = 51;  // of those left to private use
  while (payload.size() > 1 && payload.back() == 0) payload = payload.first(payload.size() - 1);
  Bytes bytes;
  bytes.reserve(longest_frame);
  put<std::uint8_t>(bytes, version_2, payload.size(), 0, 0, sequence_++, system, component, type.id,
                    type.id >> 8, type.id >> 16);
  append(bytes, payload);
  put<std::uint16_t>(bytes, checksum(crc_of(bytes), type.crc_extra));
  return bytes;
}

std::optional<std::size_t> Parser::measure_alone(ByteSpan bytes) {
  if (!may_begin_frame(bytes)) return 0;
  if (bytes.size() < header_bytes(bytes)) return std::nullopt;
  const int required_features = bytes[0] == version_2 ? bytes[2] : 0;
  if ((required_features & ~is_signed) != 0) return 0;
  const std::size_t end = header_bytes(bytes) + bytes[1];
  const std::size_t length = end + 2 + (required_features == is_signed ? signature_bytes : 0);
  if (bytes.size() < length) return std::nullopt;
  return is_sound(id_of(bytes), crc_of(bytes.first(end)), get<std::uint16_t>(bytes, end)) ? length
                                                                                          : 0;
}

std::optional<std::size_t> Parser::measure(ByteSpan bytes) {
  const std::optional<std::size_t> length = measure_alone(bytes);
  // Noise passes for an unknown message once in 256 times, and must not swallow any controls.
  for (std::size_t i = 1; i < length.value_or(0) && !find_type(id_of(bytes)); ++i) {
    const ByteSpan rest = bytes.subspan(i);
    if (!may_begin_frame(rest)) continue;
    if (rest.size() < header_bytes(rest)) return std::nullopt;
    if (id_of(rest) == hil_actuator_controls.id) return 0;
  }
  return length;
}

Message Parser::message_in(ByteSpan frame) {
  return {id_of(frame), frame.subspan(header_bytes(frame), frame[1]), frame};
}

}  // namespace hilsense::bridges::mavlink
