#include "sim/bridges/gnss/ubx_responder.h"

#include <array>
#include <string_view>

#include "sim/bridges/line/port.h"

namespace hilsense::bridges::ubx {
namespace {

using std::uint16_t, std::uint32_t, std::uint8_t;

constexpr uint32_t baud_key = 0x40520001;    // CFG-UART1-BAUDRATE
constexpr uint32_t period_key = 0x30210001;  // CFG-RATE-MEAS
constexpr uint8_t uart1 = 1;
constexpr std::size_t most_remembered = 2048;
constexpr std::size_t values_begin = 4;  // after the version and the layers

/// Drivers choose their dialect by the hardware version and PROTVER.
Bytes version() {
  Bytes bytes;
  const auto add = [&](std::string_view text, std::size_t width) {
    for (std::size_t i = 0; i < width; ++i) put<uint8_t>(bytes, i < text.size() ? text[i] : 0);
  };
  add("EXT CORE 1.00 (hilsense)", 30);
  add("00190000", 10);
  for (const char* extension : {"FWVER=HPG 1.32", "PROTVER=27.31", "MOD=ZED-F9P"})
    add(extension, 30);
  return bytes;
}

/// Zero for a malformed key.
std::size_t value_bytes(uint32_t key) {
  constexpr std::array<std::size_t, 8> by_size_code{0, 1, 1, 2, 4, 8, 0, 0};
  return by_size_code[key >> 28 & 7];
}

}  // namespace

Responder::Responder(int baud, std::int64_t period_ns, std::function<bool(int)> supports_baud)
    : supports_baud_(std::move(supports_baud)) {
  const auto period_ms = saturated<uint16_t>(1e3 * seconds(period_ns));
  put<uint32_t>(values_[baud_key], baud);
  put<uint16_t>(values_[period_key], period_ms);
  put<uint16_t>(older_settings_[cfg_rate], period_ms, /* cycles */ 1, /* GPS time */ 1);
}

Responder::Answer Responder::answer(ByteSpan request) {
  const Type type = type_of(request);
  if (type == mon_ver && payload_of(request).empty()) return {frame(mon_ver, version())};
  if (type >> 8 != cfg_prt >> 8 || type == cfg_rst) return {};
  const int old_baud = baud();
  const std::optional<Bytes> result = configure(type, payload_of(request));
  Answer answer{result.value_or(Bytes{}), baud() == old_baud ? 0 : baud()};
  append(answer.bytes, frame(result ? ack_ack : ack_nak, request.subspan(2, 2)));
  return answer;
}

std::optional<Bytes> Responder::configure(Type type, ByteSpan payload) {
  if (type == cfg_valset) return set_values(payload);
  if (type == cfg_valget) return get_values(payload);
  if (type == cfg_prt) return configure_port(payload);
  if (type == cfg_msg) return configure_message(payload);
  if (!payload.empty()) {
    older_settings_[type] = Bytes(payload.begin(), payload.end());
    return Bytes{};
  }
  if (!older_settings_.contains(type)) return std::nullopt;
  return frame(type, older_settings_[type]);
}

std::optional<Bytes> Responder::set_values(ByteSpan payload) {
  if (payload.size() < values_begin) return std::nullopt;
  std::map<uint32_t, Bytes> values;
  for (ByteSpan rest = payload.subspan(values_begin); !rest.empty();) {
    const auto key = get<uint32_t>(rest, 0);
    const std::size_t size = value_bytes(key);
    if (size == 0 || rest.size() < sizeof key + size) return std::nullopt;
    const ByteSpan value = rest.subspan(sizeof key, size);
    values[key] = Bytes(value.begin(), value.end());
    rest = rest.subspan(sizeof key + size);
  }
  if (values_.size() + values.size() > most_remembered) return std::nullopt;
  if (values.contains(baud_key) && !set_baud(get<uint32_t>(values[baud_key], 0)))
    return std::nullopt;
  for (auto& entry : values) values_[entry.first] = std::move(entry.second);
  return Bytes{};
}

/// A key that was never set reads as zero.
std::optional<Bytes> Responder::get_values(ByteSpan payload) const {
  constexpr std::size_t most_keys = 64;
  if (payload.size() <= values_begin || payload.size() % 4 != 0 ||
      payload.size() > values_begin + 4 * most_keys) {
    return std::nullopt;
  }
  Bytes bytes{/* a response */ 1, payload[1], payload[2], payload[3]};
  for (std::size_t offset = values_begin; offset < payload.size(); offset += 4) {
    const auto key = get<uint32_t>(payload, offset);
    if (value_bytes(key) == 0) return std::nullopt;
    put<uint32_t>(bytes, key);
    append(bytes, values_.contains(key) ? values_.at(key) : Bytes(value_bytes(key)));
  }
  return frame(cfg_valget, bytes);
}

std::optional<Bytes> Responder::configure_port(ByteSpan payload) {
  constexpr std::size_t port_bytes = 20;
  constexpr uint32_t eight_none_one = 0x08C0;
  if (payload.size() <= 1) {
    Bytes bytes{payload.empty() ? uart1 : payload[0], 0, 0, 0};
    put<uint32_t>(bytes, eight_none_one, baud());
    put<uint16_t>(bytes, /* UBX in */ 1, /* UBX out */ 1, 0, 0);
    return frame(cfg_prt, bytes);
  }
  if (payload.size() % port_bytes != 0) return std::nullopt;
  for (std::size_t offset = 0; offset < payload.size(); offset += port_bytes) {
    if (payload[offset] == uart1 && !set_baud(get<uint32_t>(payload, offset + 8)))
      return std::nullopt;
  }
  return Bytes{};
}

/// A class and an id, then no rate to ask, one for this port, or one for each of six ports.
std::optional<Bytes> Responder::configure_message(ByteSpan payload) {
  const auto message = get<uint16_t>(payload, 0);
  if (payload.size() == 2) {
    const uint8_t rate = message_rates_.contains(message) ? message_rates_[message] : 0;
    return frame(cfg_msg, Bytes{payload[0], payload[1], 0, rate, 0, 0, 0, 0});
  }
  if ((payload.size() != 3 && payload.size() != 8) || message_rates_.size() >= most_remembered)
    return std::nullopt;
  message_rates_[message] = payload[payload.size() == 3 ? 2 : 2 + uart1];
  return Bytes{};
}

int Responder::baud() const { return get<int>(values_.at(baud_key), 0); }

bool Responder::set_baud(uint32_t baud) {
  if (baud < lowest_baud || baud > highest_baud || !supports_baud_(static_cast<int>(baud)))
    return false;
  values_[baud_key].clear();
  put<uint32_t>(values_[baud_key], baud);
  return true;
}

}  // namespace hilsense::bridges::ubx
