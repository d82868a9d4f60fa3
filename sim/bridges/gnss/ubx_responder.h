#pragma once

#include <functional>
#include <map>

#include "sim/bridges/gnss/ubx.h"

namespace hilsense::bridges::ubx {

/// Answers a driver as a ninth-generation receiver on UART1 does. Settings are acknowledged and can
/// be read back, but only the baud rate and the messages' rates take effect: the rate file decides
/// the rest.
class Responder {
 public:
  struct Answer {
    Bytes bytes;              // empty if there is none
    int new_baud = 0;         // to change to after it
    int other_period_ms = 0;  // that the driver has just asked for in vain
  };

  /// `typical` shows what the receiver has.
  Responder(int baud, std::int64_t period_ns, const Fix& typical,
            std::function<bool(int)> supports_baud);

  /// Takes a sound frame.
  Answer answer(ByteSpan request);
  /// The messages that are turned on, for the next solution.
  Bytes epoch(const Fix& fix);
  /// Leaves on only those that carry the solution, a heading or raw data, and slows NAV-SAT.
  void be_brief();

 private:
  /// These give what to send before the acknowledgement, or nothing to refuse.
  std::optional<Bytes> configure(Type type, ByteSpan payload);
  std::optional<Bytes> set_values(ByteSpan payload);
  std::optional<Bytes> get_values(ByteSpan payload) const;
  std::optional<Bytes> configure_port(ByteSpan payload);
  std::optional<Bytes> configure_message(ByteSpan payload);
  std::optional<Bytes> configure_older(Type type, ByteSpan payload);

  std::optional<Bytes> report(Type type, ByteSpan poll) const;
  /// Once in so many solutions, or never.
  std::uint8_t& rate_of(Type type);
  int baud() const;
  bool set_baud(std::uint32_t baud);

  std::function<bool(int)> supports_baud_;
  std::map<std::uint32_t, Bytes> values_;  // by key
  /// The last payload of each older CFG message, by its type and index.
  std::map<std::pair<Type, std::uint8_t>, Bytes> older_settings_;
  std::map<Type, std::uint8_t> other_rates_;  // of messages that it never sends
  int period_ms_;
  int asked_period_ms_;
  Fix latest_;
  std::uint64_t epochs_ = 0;
};

}  // namespace hilsense::bridges::ubx
