// Any rank but 0.
#include <cstring>
#include <numeric>

#include "sim/base/errors.h"
#include "sim/base/os/clock_id.h"
#include "sim/run/shards/team.h"
#include "sim/transport/connect_options.h"
#include "sim/transport/zmq/retry.h"

namespace hilsense {
namespace {

/// Watches a socket's one connection. ZMQ_IMMEDIATE would tell as much, but drops unread messages.
class Connection {
 public:
  Connection(zmq::context_t& context, zmq::socket_t& socket)
      : socket_(socket), events_(context, zmq::socket_type::pair) {
    const char* const endpoint = "inproc://events";
    if (zmq_socket_monitor(socket.handle(), endpoint,
                           ZMQ_EVENT_HANDSHAKE_SUCCEEDED | ZMQ_EVENT_DISCONNECTED) != 0)
      throw zmq::error_t();
    events_.connect(endpoint);
  }
  Connection(const Connection&) = delete;
  Connection& operator=(const Connection&) = delete;
  ~Connection() { zmq_socket_monitor(socket_.handle(), nullptr, 0); }

  bool is_broken() {
    zmq::message_t part;
    while (despite_signals([&] { return events_.recv(part, zmq::recv_flags::dontwait); })) {
      if (!part.more()) continue;  // the address, which follows each event
      std::uint16_t event = 0;
      std::memcpy(&event, part.data(), sizeof event);
      was_made_ |= event == ZMQ_EVENT_HANDSHAKE_SUCCEEDED;
      is_broken_ |= event == ZMQ_EVENT_DISCONNECTED && was_made_;
    }
    return is_broken_;
  }

 private:
  zmq::socket_t& socket_;
  zmq::socket_t events_;
  bool was_made_ = false;
  bool is_broken_ = false;
};

class Follower final : public Team {
 public:
  explicit Follower(Terms terms) : Team(std::move(terms)) {
    connect(socket_, terms_.meeting.endpoint);
    v1::RankReport report;
    report.mutable_hello()->set_rank(rank());
    report.mutable_hello()->set_clock_id(clock_id());
    report.mutable_hello()->mutable_settings()->Add(terms_.settings.begin(), terms_.settings.end());
    tell(report);
    await_leader(&v1::RankOrder::has_welcome);
    welcome_ = orders_.welcome();
    connect(reporting_, welcome_.reports());
    connect(listening_, welcome_.orders());
    listening_.set(zmq::sockopt::subscribe, "");
    listening_.set(zmq::sockopt::subscribe, std::to_string(rank()));
  }

  zmq::socket_t& orders() override { return listening_; }
  zmq::socket_t& reports() override { return reporting_; }

  void join(const v1::Describe& own, std::int64_t lead_ns, StartBarrier& barrier) override {
    v1::RankReport report;
    *report.mutable_description() = own;
    report.set_lead_ns(lead_ns);
    tell(report);
    await_leader(&v1::RankOrder::has_roster);
    roster_ = orders_.roster();
    barrier_ = &barrier;
    barrier.relay();
  }

  bool poll(bool is_complete, const std::function<v1::Stats()>& own) override {
    listen();
    v1::RankReport report;
    for (const StartBarrier::Subscription& relayed : barrier_->take_relayed()) {
      v1::RankReport::Subscription& subscription = *report.add_subscriptions();
      subscription.set_prefix(relayed.prefix);
      subscription.set_matches_a_topic(relayed.matches_a_topic);
    }
    report.set_is_complete(is_complete);
    if (is_time_to_beat()) *report.mutable_stats() = own();
    if (report.has_stats() || report.subscriptions_size() > 0) tell(report);
    return !orders_.stop() && !failure_;
  }

  std::optional<Instant> time_zero(std::int64_t /*delay_ns*/) override {
    if (!orders_.has_start()) return std::nullopt;
    return on_this_host(orders_.start());
  }

  v1::Stats gather(const v1::Stats& own) override {
    v1::Stats whole = orders_.stats();
    const auto& counts = roster_.topics();
    auto next = static_cast<int>(std::accumulate(counts.begin(), counts.begin() + rank(), 0U));
    for (const v1::TopicCounts& topic : own.topics()) *whole.mutable_topics(next++) = topic;
    return whole;
  }

  v1::End conclude(const v1::End& own) override {
    v1::RankReport report;
    *report.mutable_end() = own;
    for (tell(report); !orders_.has_end() && !failure_; sleep_for(millisecond)) keep_in_touch();
    if (orders_.has_end()) {
      lost_ranks_ = {orders_.lost_ranks().begin(), orders_.lost_ranks().end()};
      return orders_.end();
    }
    lost_ranks_ = {0};
    v1::Stats counts;
    *counts.mutable_topics() = own.topics();
    v1::End end;
    *end.mutable_topics() = gather(counts).topics();
    end.set_reason(v1::End::FAILED);
    end.set_error(*failure_);
    return end;
  }

 private:
  void connect(zmq::socket_t& socket, const std::string& endpoint) const {
    configure(socket);
    ConnectOptions connection{endpoint};
    if (terms_.secret_key)
      connection.keys = {*terms_.secret_key, public_key_of(*terms_.secret_key)};
    connect_to(socket, connection);
  }

  void tell(v1::RankReport report) {
    report.set_sent_unix_ns(unix_now_ns());
    send_now(socket_, report);
  }

  void listen() {
    if (connection_.is_broken()) failure_ = death_of(0, false);  // first, so no last word is missed
    zmq::message_t message;
    while (despite_signals([&] { return socket_.recv(message, zmq::recv_flags::dontwait); })) {
      v1::RankOrder order;
      if (!order.ParseFromString(message.to_string())) continue;
      heard_ns_ = host_now_ns();
      check_clock(0, order.sent_unix_ns());
      if (order.has_stats()) orders_.clear_stats();
      orders_.MergeFrom(order);
    }
    if (barrier_ != nullptr && host_now_ns() - heard_ns_ > longest_silence_ns)
      failure_ = death_of(0, true);
  }

  void keep_in_touch() {
    listen();
    if (is_time_to_beat()) tell({});
  }

  void await_leader(bool (v1::RankOrder::*has_answer)() const) {
    await(
        [&] {
          keep_in_touch();
          if (orders_.is_bad_input()) throw InputError(orders_.error());
          if (!orders_.error().empty()) throw std::runtime_error(orders_.error());
          if (failure_) throw std::runtime_error(*failure_);
        },
        [&] { return (orders_.*has_answer)() ? "" : "0"; });
  }

  zmq::context_t context_;
  zmq::socket_t socket_{context_, zmq::socket_type::dealer};
  zmq::socket_t listening_{context_, zmq::socket_type::sub};
  zmq::socket_t reporting_{context_, zmq::socket_type::push};
  Connection connection_{context_, socket_};
  v1::RankOrder orders_;  // all so far, merged
  std::int64_t heard_ns_ = 0;
  std::optional<std::string> failure_;  // of rank 0
};

}  // namespace

std::unique_ptr<Team> follow(Team::Terms terms) {
  return std::make_unique<Follower>(std::move(terms));
}

}  // namespace hilsense
