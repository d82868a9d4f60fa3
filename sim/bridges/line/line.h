#pragma once

#include <atomic>
#include <condition_variable>
#include <functional>
#include <mutex>
#include <thread>

#include "sim/bridges/line/outbox.h"
#include "sim/bridges/line/port.h"

namespace hilsense::bridges {

/// Gives the user one line of news.
using Tell = std::function<void(std::string_view)>;

/// Messages to a peer that may come and go, and bytes from it. Whatever may leave at once is
/// written by the thread that sends it. The line's own thread does all the waiting.
class Line {
 public:
  struct Settings {
    int baud = 0;  // zero paces nothing
    std::size_t queue_bytes = 64 << 10;
    bool is_lossless = false;  // whether `send` waits for a slow peer
  };

  /// Called one at a time, on the line's thread or from `listen`.
  struct Callbacks {
    std::function<void(ByteSpan)> on_bytes = [](ByteSpan) {};
    std::function<void()> on_departure = [] {};
    std::function<void()> on_tick = [] {};  // at least fifty times a second
  };

  struct Counts {
    std::uint64_t sent = 0;
    std::uint64_t without_peer = 0;
    std::uint64_t without_room = 0;
  };

  Line(std::unique_ptr<Port> port, Settings settings, const std::atomic<bool>& stop, Tell tell);
  ~Line() { close(); }

  /// Begins to serve the peer. Whatever the callbacks use must last until `finish`, or else
  /// outlive the line.
  void open(Callbacks callbacks);
  /// Lets what is queued leave, unless the peer has stopped taking it, and then closes.
  void finish();
  /// At once. No callback is called after it.
  void close();

  /// Sends all of a message, no sooner than `earliest_ns`, or counts it as dropped.
  void send(Bytes message, std::int64_t earliest_ns = 0);
  /// The same, but it never waits for a slow peer.
  void offer(Bytes message);
  /// For the callbacks. After it, a paced line changes to `next_baud` unless that is zero.
  void reply(Bytes message, int next_baud = 0);

  /// Reads whatever has come from the peer. A thread that polls so has it without waking another.
  void listen();

  const Port& port() const { return *port_; }
  bool has_peer() const;
  Counts counts() const;

 private:
  void add(Bytes message, std::int64_t earliest_ns);
  void serve();
  void meet_peer();
  /// False if it has gone.
  bool read_peer();
  void drop_peer();
  void write_what_is_due();
  /// Word has come back that nobody took an earlier datagram.
  void count_refusal();
  void wake() const;

  std::unique_ptr<Port> port_;
  bool is_lossless_;
  const std::atomic<bool>& stop_;
  Tell tell_;
  Callbacks callbacks_;
  Descriptor alarm_;
  std::atomic<bool> is_closing_ = false;
  std::thread thread_;
  std::mutex reading_;  // held for the callbacks, and to change the peer

  mutable std::mutex mutex_;  // guards all below
  std::condition_variable progress_;
  Descriptor peer_;  // only the line's thread changes it
  bool is_blocked_ = false;
  std::int64_t written_ns_ = 0;
  Outbox outbox_;
  Counts counts_;
};

}  // namespace hilsense::bridges
