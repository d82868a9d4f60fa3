#pragma once

#include <functional>
#include <optional>

#include "sim/client/control_link.h"

namespace hilsense {

/// Receives a run's journal.
class JournalFollower {
 public:
  /// The connection is of the control endpoint. Returns once the run has taken note, and throws
  /// std::runtime_error if it is silent.
  JournalFollower(ConnectOptions connection, const v1::Follow& wanted);

  using Take = std::function<void(const v1::Reply&)>;

  /// Takes the replies that have come. Call it at least every few seconds.
  void drain(const Take& take);
  /// The same for a loop over frames: it does nothing if it did that within a millisecond.
  void drain_seldom(const Take& take);
  /// For when the run has ended: waits for the parts that are still on their way.
  void finish(const Take& take);
  /// Parts that it has missed, as far as it can tell.
  std::uint64_t lost() const { return lost_; }

 private:
  std::optional<v1::Reply> receive(std::int64_t patience_ns);

  ControlLink link_;
  v1::Request request_;
  std::optional<v1::Reply> first_;
  std::int64_t asked_ns_ = 0;
  std::int64_t drained_ns_ = 0;
  std::uint64_t next_ = 0;
  std::uint64_t lost_ = 0;
  bool has_ended_ = false;
};

}  // namespace hilsense
