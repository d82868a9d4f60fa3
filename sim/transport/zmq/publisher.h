#pragma once

#include <atomic>
#include <map>
#include <mutex>
#include <set>
#include <string>
#include <vector>

#include "kernels/host/host_clock.h"
#include "sim/base/warnings.h"
#include "sim/transport/zmq/bound_socket.h"
#include "sim/transport/zmq/connections.h"

namespace hilsense {

/// One endpoint: its socket, its I/O thread and its reserved topics. Only `post`, `has_posts` and
/// `awaited` may be called from a second thread.
class Publisher {
 public:
  struct Settings {
    std::string endpoint;
    std::map<std::string, std::uint32_t, std::less<>> topics{};  // with their numbers
    int queue_messages = 0;
    std::optional<ServerKeys> keys{};
    std::uint64_t run_id = 0;
    Warn warn = [](const std::string& /*warning*/) {};
    /// Told when a topic gets its first subscriber, and when it loses its last.
    std::function<void(std::uint32_t topic, bool is_wanted)> on_demand = [](auto, auto) {};
    /// Told of each subscription, unless its client has joined another run.
    std::function<void(std::string_view prefix, bool matches_a_topic)> on_subscription{};
  };

  explicit Publisher(Settings settings);

  const std::string& endpoint() const { return bound_.endpoint(); }

  /// False, with the message untouched, if it `is_lossless` and there is no room for it yet.
  /// Otherwise a subscriber without room loses it.
  bool send(std::string_view topic, zmq::message_t& message, bool is_lossless);
  /// Waits a few milliseconds at most for room, except for a subscriber that has already lost a
  /// frame and not yet caught up. False, with the message untouched, if none came.
  bool try_send(std::string_view topic, zmq::message_t& message);
  /// For the run's last frames: from now on, a lossless one always finds room.
  void make_room() { makes_room_ = true; }

  /// Rouses the subscribers that have asked for it.
  void wake(std::int64_t now_ns);

  /// Has the next `serve` send messages of a reserved topic, in place of any earlier ones.
  void post(std::string_view topic, std::vector<std::string> messages);

  bool has_posts() const { return has_posts_; }

  /// Takes in subscriptions, and sends what was posted or asked for.
  void serve();
  bool has_requests() const { return (socket_.get(zmq::sockopt::events) & ZMQ_POLLIN) != 0; }
  /// It becomes readable when a request comes after `has_requests` found none.
  int descriptor() const { return socket_.get(zmq::sockopt::fd); }

  /// The subscribers that it has been waiting for, if that has lasted a while.
  std::vector<std::string> awaited() const;

  /// Repeats the posted end message until every subscriber has read its queue, and then closes the
  /// socket. If `impatient` is set it gives up after a second, and unless its last frame was
  /// lossless, once they have read nothing for half a minute.
  void linger(const std::atomic<bool>& impatient);

 private:
  /// What was last posted on a reserved topic.
  struct Notice {
    std::vector<std::string> messages;
    std::uint64_t sequence = 0;
    bool is_owed = false;
  };

  bool offer(std::string_view topic, zmq::message_t& message, zmq::send_flags flags);
  void send(std::string_view topic, Notice& notice);
  void force(std::string_view topic, zmq::message_t& message);
  void take_subscriptions();
  bool note_demand(std::string_view prefix, bool subscribes);
  void take_posts();
  void begin_waiting();
  void stop_waiting();
  void review_wait();

  Settings settings_;
  BoundSocket bound_;
  zmq::socket_t& socket_;

  std::set<std::string, std::less<>> prefixes_;  // that are subscribed to, and match a topic
  std::vector<std::uint32_t> matches_;           // among them, for each topic
  bool has_wake_subscriber_ = false;
  std::weak_ptr<const void> last_wake_;  // lives while it waits for some subscriber
  std::int64_t woke_ns_ = 0;
  bool makes_room_ = false;
  int extra_room_ = 0;
  bool is_lossless_ = false;
  Connections connections_;
  std::map<std::string_view, Notice> notices_;  // by topic
  std::int64_t review_ns_ = never;  // while it waits for a subscriber: when to look into that
  std::set<std::string> named_;     // subscribers that it has warned of

  std::atomic<bool> has_posts_ = false;
  mutable std::mutex mutex_;
  std::map<std::string_view, std::vector<std::string>> posts_;
  std::vector<std::string> awaited_;
};

}  // namespace hilsense
