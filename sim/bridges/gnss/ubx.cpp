#include "sim/bridges/gnss/ubx.h"

namespace hilsense::bridges::ubx {
namespace {

using std::uint16_t, std::uint8_t;

constexpr uint16_t sync = 0x62B5;

uint16_t fletcher(ByteSpan bytes) {
  uint8_t sum = 0;
  uint8_t sum_of_sums = 0;
  for (const uint8_t byte : bytes) {
    sum += byte;
    sum_of_sums += sum;
  }
  return static_cast<uint16_t>(sum_of_sums << 8 | sum);
}

}  // namespace

Bytes frame(Type type, ByteSpan payload) {
  Bytes bytes;
  put<uint16_t>(bytes, sync);
  put<uint8_t>(bytes, type >> 8, type);
  put<uint16_t>(bytes, payload.size());
  append(bytes, payload);
  put<uint16_t>(bytes, fletcher(ByteSpan(bytes).subspan(sizeof sync)));
  return bytes;
}

std::optional<std::size_t> measure_frame(ByteSpan bytes) {
  if (bytes[0] != (sync & 0xFF)) return 0;
  if (bytes.size() < header_bytes) return std::nullopt;
  const std::size_t payload = get<uint16_t>(bytes, 4);
  if (get<uint16_t>(bytes, 0) != sync || payload > longest_payload) return 0;
  const std::size_t end = header_bytes + payload;
  if (bytes.size() < end + 2) return std::nullopt;
  return fletcher(bytes.first(end).subspan(sizeof sync)) == get<uint16_t>(bytes, end) ? end + 2 : 0;
}

}  // namespace hilsense::bridges::ubx
