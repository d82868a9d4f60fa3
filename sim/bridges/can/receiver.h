#pragma once

#include <atomic>

#include "sim/bridges/can/bus.h"
#include "sim/bridges/session.h"
#include "sim/client/control_client.h"

namespace hilsense::bridges::can {

/// Turns the frames that come in into writes, each frame's at one instant.
class Receiver {
 public:
  /// Both must outlive it. Throws InputError if it has signals to receive and the run has no
  /// control endpoint.
  Receiver(const Bus& bus, const Session& session);

  /// For one thread. It never throws.
  void take(const Frame& frame);
  /// From now on it passes over every frame. Any thread may call it.
  void close() { is_closed_ = true; }
  /// Once that thread has ended.
  void tell_counts() const;

 private:
  const Bus& bus_;
  const Session& session_;
  std::optional<ControlClient> control_;
  v1::Request request_;
  std::atomic<bool> is_closed_ = false;
  std::uint64_t taken_ = 0;
  std::uint64_t too_short_ = 0;
  std::uint64_t not_numbers_ = 0;
  std::uint64_t unwritten_ = 0;
  std::string cause_;
};

}  // namespace hilsense::bridges::can
