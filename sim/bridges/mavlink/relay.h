#pragma once

#include "sim/bridges/mavlink/listener.h"
#include "sim/bridges/session.h"

namespace hilsense::bridges::mavlink {

/// Carries whole messages between an autopilot and a ground station, as they are. Neither waits for
/// the other.
class Relay {
 public:
  /// It closes the autopilot's line when it goes, since that line's thread uses it.
  Relay(const std::string& address, Line& autopilot, const Session& session);
  Relay(const Relay&) = delete;
  Relay& operator=(const Relay&) = delete;
  ~Relay() { autopilot_.close(); }

  const Line& line() const { return line_; }
  void to_station(const Message& message) {
    line_.offer({message.frame.begin(), message.frame.end()});
  }
  /// Once the autopilot's line has finished.
  void finish();

 private:
  const Session& session_;
  Line& autopilot_;
  std::uint64_t from_station_ = 0;
  Listener listener_;
  Line line_;
};

}  // namespace hilsense::bridges::mavlink
