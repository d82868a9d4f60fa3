#pragma once

#include <utility>

#include "sim/bridges/mavlink/answers.h"

namespace hilsense::bridges::mavlink {

/// Decides after each tick whether to wait for the autopilot, and which controls hold next.
///
/// PX4 sends none until it has had sensors for a while, nor while it fails over, and then only once
/// in a few ticks. So the longest usual gap between its answers is learned, and a tick waits only
/// when that long has passed. If strict, answers are taken at those ticks alone. What holds when is
/// then a function of the answers' stamps, and not of when they came.
class Handshake {
 public:
  struct Settings {
    std::int64_t tick_ns;
    std::int64_t timeout_ns;
    bool is_strict;
  };

  struct Tick {
    std::int64_t clock_ns;
    bool is_failing_over = false;
    bool has_imu = true;
    bool is_last = false;
  };

  /// The next answer, if one comes within that many nanoseconds.
  using Listen = std::function<std::optional<Answers::Answer>(std::int64_t patience_ns)>;

  Handshake(const Settings& settings, Listen listen);

  /// Takes what has come before the next tick, where that cannot spoil a strict run.
  void catch_up();
  /// Once the tick has been sent. If strict, it throws for an answer that is missed or late, and
  /// when the autopilot leaves.
  void await(const Tick& tick);

  const Controls& controls() const { return controls_; }
  /// Whether they have come since it was last asked.
  bool take_news() { return std::exchange(has_news_, false); }
  /// Whether ticks wait for the autopilot.
  bool is_locked() const { return peer_.answered && peer_.misses_left > 0; }
  bool has_ticked() const { return tick_ >= 0; }

  /// Ticks that went on without an answer that was due.
  std::uint64_t held() const { return held_ + peer_.unanswered; }
  /// Ticks before an autopilot's first answer in lockstep.
  std::uint64_t early() const { return early_; }
  /// In ticks.
  std::int64_t usual_gap() const;

 private:
  /// What is known of one autopilot, from its arrival on.
  struct Peer {
    std::deque<std::uint64_t> clocks_us;   // of the last ticks
    std::optional<std::int64_t> answered;  // the tick of its last answer
    std::uint64_t stamp_us = 0;            // likewise
    bool echoes = false;                   // its stamps are those of the ticks that it answers
    bool lags = false;                     // they only look so
    std::deque<std::int64_t> gaps;
    int lessons_left = 4;  // gaps that are taken for its rate at first sight
    int misses_left = 0;   // in a row, before ticks stop waiting
    std::uint64_t unanswered = 0;
    std::int64_t silence_ns = 0;  // of those of them that had an IMU
    std::int64_t given_up = -1;   // the last tick that went on without it
  };

  bool is_overdue() const { return !peer_.answered || tick_ - *peer_.answered >= usual_gap(); }
  bool is_learning() const;
  std::int64_t patience_ns(const Tick& tick) const;
  void take(const Answers::Answer& answer);
  /// The tick that it answers. Nothing if it only repeats an answer.
  std::optional<std::int64_t> tick_of(const Controls& controls);
  void note_gap(std::int64_t gap, bool is_late);
  void go_on_without(const Tick& tick);

  Settings settings_;
  Listen listen_;
  std::int64_t longest_gap_;  // any longer one is a silence
  std::int64_t tick_ = -1;
  std::int64_t clock_ns_ = 0;
  Peer peer_;
  Controls controls_;
  bool has_news_ = false;
  std::uint64_t held_ = 0;
  std::uint64_t early_ = 0;
};

}  // namespace hilsense::bridges::mavlink
