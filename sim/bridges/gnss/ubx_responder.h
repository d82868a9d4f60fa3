#pragma once

#include <functional>
#include <map>

#include "sim/bridges/gnss/ubx.h"

namespace hilsense::bridges::ubx {

/// Answers a driver as a ninth-generation receiver on UART1 does. Settings are acknowledged and can
/// be read back, but only the baud rate takes effect: the rate file decides the rest.
class Responder {
 public:
  struct Answer {
    Bytes bytes;       // empty if there is none
    int new_baud = 0;  // to change to after it
  };

  Responder(int baud, std::int64_t period_ns, std::function<bool(int)> supports_baud);

  /// Takes a sound frame.
  Answer answer(ByteSpan request);

 private:
  /// These give what to send before the acknowledgement, or nothing to refuse.
  std::optional<Bytes> configure(Type type, ByteSpan payload);
  std::optional<Bytes> set_values(ByteSpan payload);
  std::optional<Bytes> get_values(ByteSpan payload) const;
  std::optional<Bytes> configure_port(ByteSpan payload);
  std::optional<Bytes> configure_message(ByteSpan payload);

  int baud() const;
  bool set_baud(std::uint32_t baud);

  std::function<bool(int)> supports_baud_;
  std::map<std::uint32_t, Bytes> values_;  // by key
  std::map<Type, Bytes> older_settings_;   // the last payload of each older CFG message
  std::map<std::uint16_t, std::uint8_t> message_rates_;
};

}  // namespace hilsense::bridges::ubx
