#pragma once

#include <optional>

#include "sim/client/control_link.h"

namespace hilsense {

/// Receives a run's journal.
class JournalFollower {
 public:
  /// The connection is of the control endpoint. Returns once the run has taken note, and throws
  /// std::runtime_error if it is silent.
  JournalFollower(ConnectOptions connection, const v1::Follow& wanted);

  /// A reply with the next part, if one has come. Call it at least every few seconds.
  std::optional<v1::Reply> poll();
  /// For when the run has ended: the parts that are still on their way, one at a time.
  std::optional<v1::Reply> await_rest();
  /// Parts that it has missed, as far as it can tell.
  std::uint64_t lost() const { return lost_; }

 private:
  std::optional<v1::Reply> receive(std::int64_t patience_ns);

  ControlLink link_;
  v1::Request request_;
  std::optional<v1::Reply> first_;
  std::int64_t asked_ns_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t lost_ = 0;
  bool has_ended_ = false;
};

}  // namespace hilsense
