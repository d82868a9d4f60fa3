#include "sim/bridges/gnss/ubx_responder.h"

#include <array>

#include "sim/bridges/line/port.h"

namespace hilsense::bridges::ubx {
namespace {

using std::uint16_t, std::uint32_t, std::uint8_t;

constexpr uint32_t baud_key = 0x40520001;    // CFG-UART1-BAUDRATE
constexpr uint32_t period_key = 0x30210001;  // CFG-RATE-MEAS
constexpr uint8_t uart1 = 1;
constexpr std::size_t most_remembered = 2048;
constexpr std::size_t values_begin = 4;  // after the version and the layers

/// A message that can be sent with each solution.
struct Periodic {
  Type type;
  uint32_t rate_key;  // CFG-MSGOUT-...-UART1
  bool is_on;
};

constexpr std::array<Periodic, 12> periodic{{{nav_status, 0x2091001B, true},
                                             {nav_dop, 0x20910039, true},
                                             {nav_pvt, 0x20910007, true},
                                             {nav_hpposllh, 0x20910034, true},
                                             {nav_timegps, 0x20910048, true},
                                             {nav_relposned, 0x2091008E, false},
                                             {nav_sat, 0x20910016, false},
                                             {rxm_rawx, 0x209102A5, false},
                                             {mon_hw, 0x209101B5, false},
                                             {mon_hw2, 0x209101BA, false},
                                             {mon_rf, 0x2091035A, false},
                                             {nav_eoe, 0x20910160, true}}};

/// Zero for a malformed key.
std::size_t value_bytes(uint32_t key) {
  constexpr std::array<std::size_t, 8> by_size_code{0, 1, 1, 2, 4, 8, 0, 0};
  return by_size_code[key >> 28 & 7];
}

}  // namespace

Responder::Responder(int baud, std::int64_t period_ns, const Fix& typical,
                     std::function<bool(int)> supports_baud)
    : supports_baud_(std::move(supports_baud)),
      period_ms_(saturated<uint16_t>(1e3 * seconds(period_ns))),
      asked_period_ms_(period_ms_) {
  put<uint32_t>(values_[baud_key], baud);
  put<uint16_t>(values_[period_key], period_ms_);
  put<uint16_t>(older_settings_[{cfg_rate, 0}], period_ms_, /* cycles */ 1, /* GPS time */ 1);
  for (const Periodic& message : periodic) put<uint8_t>(values_[message.rate_key], message.is_on);
  rate_of(nav_relposned) = typical.has_two_antennas ? 1 : 0;
  rate_of(nav_sat) = typical.has_sky ? 1 : 0;
  rate_of(rxm_rawx) = typical.is_raw ? 1 : 0;
}

void Responder::be_brief() {
  for (const Type type : {nav_status, nav_hpposllh, nav_timegps}) rate_of(type) = 0;
  if (rate_of(nav_sat) > 0) rate_of(nav_sat) = saturated<uint8_t>(std::ceil(1e3 / period_ms_));
}

Bytes Responder::epoch(const Fix& fix) {
  latest_ = fix;
  Bytes bytes;
  for (const Periodic& message : periodic) {
    if (message.type == nav_sat && !fix.has_sky) continue;
    if (const uint8_t rate = rate_of(message.type); rate > 0 && epochs_ % rate == 0)
      append(bytes, report(message.type, {}).value_or(Bytes{}));
  }
  ++epochs_;
  return bytes;
}

std::optional<Bytes> Responder::report(Type type, ByteSpan poll) const {
  std::optional<Bytes> payload = navigation_report(type, latest_);
  if (!payload) payload = health_report(type, poll);
  return payload ? std::optional(frame(type, *payload)) : std::nullopt;
}

Responder::Answer Responder::answer(ByteSpan request) {
  const Type type = type_of(request);
  const ByteSpan payload = payload_of(request);
  if (type >> 8 != cfg_prt >> 8 || type == cfg_rst)
    return {payload.size() <= 1 ? report(type, payload).value_or(Bytes{}) : Bytes{}};
  const int old_baud = baud();
  const int old_period_ms = asked_period_ms_;
  const std::optional<Bytes> result = configure(type, payload);
  const bool asks_in_vain = asked_period_ms_ != old_period_ms && asked_period_ms_ != period_ms_;
  Answer answer{result.value_or(Bytes{}), baud() == old_baud ? 0 : baud(),
                asks_in_vain ? asked_period_ms_ : 0};
  append(answer.bytes, frame(result ? ack_ack : ack_nak, request.subspan(2, 2)));
  return answer;
}

std::optional<Bytes> Responder::configure(Type type, ByteSpan payload) {
  if (type == cfg_valset) return set_values(payload);
  if (type == cfg_valget) return get_values(payload);
  if (type == cfg_prt) return configure_port(payload);
  if (type == cfg_msg) return configure_message(payload);
  return configure_older(type, payload);
}

/// Of a message that exists several times, the first byte says which, and is a poll by itself.
std::optional<Bytes> Responder::configure_older(Type type, ByteSpan payload) {
  const bool is_indexed = type == cfg_inf || type == cfg_tp5;
  const std::pair<Type, uint8_t> key{type, is_indexed ? get<uint8_t>(payload, 0) : 0};
  if (payload.size() > (is_indexed ? 1 : 0)) {
    older_settings_[key] = Bytes(payload.begin(), payload.end());
    if (type == cfg_rate) asked_period_ms_ = get<uint16_t>(payload, 0);
    return Bytes{};
  }
  const std::optional<Bytes> setting =
      older_settings_.contains(key) ? older_settings_[key] : factory_setting(type, key.second);
  return setting ? std::optional(frame(type, *setting)) : std::nullopt;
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
  if (values.contains(period_key)) asked_period_ms_ = get<uint16_t>(values[period_key], 0);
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
  if ((payload.size() != 2 && payload.size() != 3 && payload.size() != 8) ||
      other_rates_.size() >= most_remembered)
    return std::nullopt;
  uint8_t& rate = rate_of(static_cast<Type>(payload[0] << 8 | payload[1]));
  if (payload.size() == 2)
    return frame(cfg_msg, Bytes{payload[0], payload[1], 0, rate, 0, 0, 0, 0});
  rate = payload[payload.size() == 3 ? 2 : 2 + uart1];
  return Bytes{};
}

uint8_t& Responder::rate_of(Type type) {
  const auto* found = std::ranges::find(periodic, type, &Periodic::type);
  return found != periodic.end() ? values_.at(found->rate_key).at(0) : other_rates_[type];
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
