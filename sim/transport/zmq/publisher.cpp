#include "sim/transport/zmq/publisher.h"

#include <utility>

#include <fmt/core.h>

#include "kernels/host/host_clock.h"
#include "sim/base/text/strings.h"
#include "sim/transport/start_barrier.h"
#include "sim/transport/zmq/lend.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/address.h"
#include "sim/wire/header.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

void configure(zmq::socket_t& socket, const Publisher::Settings& settings) {
  constexpr std::int64_t longest_subscription = 4096;
  constexpr int lossless_wait_ms = 5;
  socket.set(zmq::sockopt::xpub_verbose, true);  // or a second subscriber to a topic stays unseen
  socket.set(zmq::sockopt::sndhwm, settings.queue_messages);
  socket.set(zmq::sockopt::sndtimeo, lossless_wait_ms);
  socket.set(zmq::sockopt::maxmsgsize, longest_subscription);
}

}  // namespace

Publisher::Publisher(Settings settings)
    : settings_(std::move(settings)),
      bound_(zmq::socket_type::xpub, settings_.endpoint, settings_.keys,
             [this](zmq::socket_t& socket) { configure(socket, settings_); }),
      socket_(bound_.socket()),
      matches_(settings_.topics.size()) {}

bool Publisher::send(std::string_view topic, zmq::message_t& message, bool is_lossless) {
  if (std::exchange(is_lossless_, is_lossless) != is_lossless)
    socket_.set(zmq::sockopt::xpub_nodrop, is_lossless);
  if (makes_room_) force(topic, message);
  const bool is_sent = makes_room_ || offer(topic, message, zmq::send_flags::none);
  if (is_sent && review_ns_ != never) stop_waiting();
  if (!is_sent) begin_waiting();
  return is_sent;
}

bool Publisher::try_send(std::string_view topic, zmq::message_t& message) {
  socket_.set(zmq::sockopt::xpub_nodrop, true);
  const bool is_sent = offer(topic, message, zmq::send_flags::none);
  socket_.set(zmq::sockopt::xpub_nodrop, is_lossless_);
  return is_sent;
}

bool Publisher::offer(std::string_view topic, zmq::message_t& message, zmq::send_flags flags) {
  if (!despite_signals(
          [&] { return socket_.send(zmq::buffer(topic), flags | zmq::send_flags::sndmore); }))
    return false;
  // Room is counted in whole messages, so the second part always fits.
  return despite_signals([&] { return socket_.send(message, flags); }).has_value();
}

// A subscriber's queue counts messages and may be short, so wake messages must not pile up in it.
void Publisher::wake(std::int64_t now_ns) {
  constexpr std::int64_t patience_ns = 100 * millisecond;
  if (!has_wake_subscriber_ || (!last_wake_.expired() && now_ns - woke_ns_ < patience_ns)) return;
  auto token = std::make_shared<std::byte>();
  last_wake_ = token;
  woke_ns_ = now_ns;
  const std::span<const std::byte> nothing(token.get(), 0);
  zmq::message_t message = lend(nothing, std::move(token));
  offer(topics::wake, message, zmq::send_flags::dontwait);
}

void Publisher::post(std::string_view topic, std::vector<std::string> messages) {
  const std::scoped_lock lock(mutex_);
  posts_[topic] = std::move(messages);
  has_posts_ = true;
}

std::vector<std::string> Publisher::awaited() const {
  const std::scoped_lock lock(mutex_);
  return awaited_;
}

void Publisher::serve() {
  take_posts();
  take_subscriptions();
  for (auto& [topic, notice] : notices_) {
    if (std::exchange(notice.is_owed, false)) send(topic, notice);
  }
  if (host_now_ns() >= review_ns_) review_wait();
}

// While one subscriber's queue is full, a lossless socket sends to none, and the others would take
// the silence for the run's death. So the high-water mark is raised for a reserved topic.
void Publisher::send(std::string_view topic, Notice& notice) {
  for (const std::string& message : notice.messages) {
    zmq::message_t copy(message);
    const std::int64_t now_ns = host_now_ns();
    stamp_release(copy.data<std::byte>(), notice.sequence++, now_ns, now_ns);
    force(topic, copy);
  }
  if (!makes_room_ && std::exchange(extra_room_, 0) > 0)
    socket_.set(zmq::sockopt::sndhwm, settings_.queue_messages);
}

void Publisher::force(std::string_view topic, zmq::message_t& message) {
  while (!offer(topic, message, zmq::send_flags::dontwait)) {
    extra_room_ = 2 * extra_room_ + 1;
    socket_.set(zmq::sockopt::sndhwm, settings_.queue_messages + extra_room_);
  }
}

void Publisher::take_posts() {
  if (!has_posts_.exchange(false)) return;
  const std::scoped_lock lock(mutex_);
  for (auto& [topic, messages] : posts_) {
    notices_[topic].messages = std::move(messages);
    notices_[topic].is_owed = true;
  }
  posts_.clear();
}

void Publisher::take_subscriptions() {
  constexpr int most_at_once = 1000;  // a flood of them must not hold up frames
  zmq::message_t request;
  for (int i = 0; i < most_at_once &&
                  despite_signals([&] { return socket_.recv(request, zmq::recv_flags::dontwait); });
       ++i) {
    if (request.empty()) continue;
    const bool subscribes = request.to_string_view().starts_with('\1');
    const std::string_view prefix = request.to_string_view().substr(1);
    if (prefix == topics::wake)
      has_wake_subscriber_ = subscribes;  // only the last to leave is told of
    const bool matches_a_topic = note_demand(prefix, subscribes);
    if (!subscribes) continue;
    const int descriptor = zmq_msg_get(request.handle(), ZMQ_SRCFD);
    Connections::Connection& connection = connections_.at(descriptor);
    // An inproc subscriber has no descriptor, and never connects again.
    if (prefix.starts_with(topics::run) && descriptor >= 0)
      connection.is_of_another_run = prefix != StartBarrier::run_marker(settings_.run_id);
    if (topics::describe.starts_with(prefix)) notices_[topics::describe].is_owed = true;
    if (!connection.is_of_another_run) settings_.on_subscription(prefix, matches_a_topic);
  }
}

/// Says whether the prefix matches any topic.
bool Publisher::note_demand(std::string_view prefix, bool subscribes) {
  auto topic = settings_.topics.lower_bound(prefix);
  const auto is_match = [&] {
    return topic != settings_.topics.end() && topic->first.starts_with(prefix);
  };
  if (!is_match()) return false;
  if (subscribes ? !prefixes_.emplace(prefix).second : prefixes_.erase(std::string(prefix)) == 0)
    return true;
  for (; is_match(); ++topic) {
    std::uint32_t& matches = matches_[topic->second];
    if ((subscribes ? matches++ : --matches) == 0) settings_.on_demand(topic->second, subscribes);
  }
  return true;
}

void Publisher::begin_waiting() {
  constexpr std::int64_t unremarkable_ns = 2 * second;
  if (review_ns_ == never) review_ns_ = host_now_ns() + unremarkable_ns;
}

void Publisher::stop_waiting() {
  review_ns_ = never;
  const std::scoped_lock lock(mutex_);
  awaited_.clear();
}

void Publisher::review_wait() {
  review_ns_ = host_now_ns() + second;
  for (const std::string& peer : connections_.cut_vanished())
    settings_.warn(fmt::format("{} lets {} go: its host no longer answers", endpoint(), peer));
  std::vector<std::string> peers = connections_.backlog().peers;
  if (peers.empty() && is_inproc(endpoint())) peers = {"a subscriber in this process"};
  for (const std::string& peer : peers) {
    if (named_.insert(peer).second)
      settings_.warn(fmt::format("{} waits for {} to read its frames", endpoint(), peer));
  }
  const std::scoped_lock lock(mutex_);
  awaited_ = std::move(peers);
}

// ZeroMQ's own linger is not enough: a subscriber with a full queue discards what the kernel still
// holds for it once the publisher hangs up.
void Publisher::linger(const std::atomic<bool>& impatient) {
  constexpr int quiet_rounds_needed = 3;
  constexpr std::int64_t round_ns = 20 * millisecond;
  constexpr std::int64_t patience_ns = 30 * second;
  const std::int64_t began_ns = host_now_ns();
  std::int64_t moved_ns = began_ns;
  Connections::Backlog backlog;
  begin_waiting();
  for (int quiet_rounds = 0; quiet_rounds < quiet_rounds_needed;) {
    serve();
    sleep_for(round_ns);
    const std::size_t earlier_bytes = std::exchange(backlog, connections_.backlog()).bytes;
    const std::int64_t now_ns = host_now_ns();
    if (backlog.bytes != earlier_bytes) moved_ns = now_ns;
    quiet_rounds = backlog.bytes == 0 ? quiet_rounds + 1 : 0;
    // A full queue may have dropped the end message too.
    const bool is_early = now_ns - began_ns < second;
    if (quiet_rounds > 0 || (is_early && !is_lossless_)) notices_[topics::end].is_owed = true;
    if (impatient ? !is_early : !is_lossless_ && now_ns - moved_ns > patience_ns) break;
  }
  if (!backlog.peers.empty()) {
    settings_.warn(fmt::format("{} closes before {} has read its last frames", endpoint(),
                               joined(backlog.peers, " and ")));
  }
  socket_.close();
}

}  // namespace hilsense
