#pragma once

#include <atomic>
#include <memory>
#include <optional>
#include <vector>

#include "sim/publish/run_state.h"
#include "sim/publish/thread_placement.h"
#include "sim/transport/forecast.h"
#include "sim/transport/shared/fanout.h"
#include "sim/transport/zmq/publisher.h"

namespace hilsense {

/// Passes an endpoint's released frames on to its socket. ZeroMQ locks and allocates, so that is
/// done here, on a thread that reads a mailbox like any client.
class SocketRelay {
 public:
  /// Binds the socket.
  SocketRelay(RunState& run, Publisher::Settings settings, const std::vector<ReleaseRule>& rules,
              shared::Fanout& fanout, ThreadPlacement& placement);
  SocketRelay(const SocketRelay&) = delete;
  SocketRelay& operator=(const SocketRelay&) = delete;
  ~SocketRelay() { fanout_.remove(shared::Fanout::relay); }

  /// Relays until `close`, and then lets the socket linger.
  void run();

  // For any thread
  const Publisher& publisher() const { return publisher_; }
  void post(std::string_view topic, std::vector<std::string> messages);
  /// No more frames will be released. The end message follows those that have been.
  void close(std::vector<std::string> end);
  /// Two positions in its queue: how much it has been given, and how much it has passed on.
  std::uint64_t given() const { return mailbox_->frames.written(); }
  std::uint64_t passed_on() const { return passed_on_; }

 private:
  struct Outgoing {
    std::uint32_t topic;
    std::int64_t next_ns;  // zero if it is lossless
    zmq::message_t message;
  };

  bool pass_one(std::int64_t now_ns);
  bool catch_up(Outgoing& frame, std::int64_t now_ns);
  void idle(std::int64_t now_ns);
  void sleep(std::int64_t until_ns);
  void serve();

  RunState& run_;
  shared::Fanout& fanout_;
  ThreadPlacement& placement_;
  std::vector<std::string> topics_;
  Publisher publisher_;
  std::unique_ptr<shared::Mailbox> mailbox_;
  shared::Inbox inbox_;
  Forecast forecast_;
  std::optional<Outgoing> outgoing_;
  std::int64_t served_ns_ = 0;
  std::int64_t sent_ns_ = 0;    // a frame, or a wake message
  std::int64_t frame_ns_ = 0;   // when it last sent a frame
  std::int64_t behind_ns_ = 0;  // when a frame was last far behind
  std::int64_t waited_ns_ = 0;  // for room, while catching up
  bool has_news_ = false;       // frames have left since it was last idle
  std::atomic<std::uint64_t> passed_on_ = 0;
  std::vector<std::string> end_;
  std::atomic<bool> is_closing_ = false;
};

}  // namespace hilsense
