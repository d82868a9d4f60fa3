#include "sim/bridges/ros2/bridge.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/base/text/utc.h"
#include "sim/bridges/ros2/bulk_queue.h"
#include "sim/bridges/ros2/messages/translation.h"

namespace hilsense::bridges {
namespace ros2 {
namespace {

/// Two seconds' worth, within a budget of memory.
int depth_of(const Translation::Topic& topic, double speed) {
  const double affordable = 256e6 / (static_cast<double>(topic.frame_bytes) + 1000);
  const double wanted = 2 * topic.rate_hz * std::max(speed, 1.0) + 10;
  return static_cast<int>(std::max(std::min(wanted, affordable), 2.0));
}

class Bridge {
 public:
  Bridge(const Session& session, const Graph& graph)
      : session_(session),
        translation_(session.description, most_dds_topics),
        node_(graph.network, "hilsense") {
    const v1::Describe& run = session.description;
    for (const Translation::Topic& topic : translation_.topics()) {
      publishers_.push_back(&node_.advertise(topic.topic, topic.type, depth_of(topic, run.speed()),
                                             topic.is_latched));
    }
    translation_.send_static_transforms(
        run.has_start_time_unix_ns() ? run.start_time_unix_ns() : unix_now_ns(), cdr_, emit_);
    inbox_.emplace(node_, graph.receipts, session);
  }

  void run() {
    if (!session_.await_peer([this] { return is_discovery_done(); })) return;
    Subscription subscription = session_.subscribe(session_.all_topics());
    BulkQueue bulk([this, cdr = Cdr()](const Delivery& frame, std::int64_t zero_ns) mutable {
      translation_.convert(frame, zero_ns, cdr, emit_);
    });
    while (!subscription.is_over()) {
      const std::optional<Delivery> frame = subscription.receive();
      if (!frame || frame->topic_index < 0) continue;
      const v1::Describe& run = subscription.description();
      if (run.topics(frame->topic_index).message_bytes() < 64'000) {
        translation_.convert(*frame, run.start_time_unix_ns(), cdr_, emit_);
      } else if (has_readers(frame->topic_index)) {
        bulk.add(*frame, run.start_time_unix_ns(), session_.is_lossless());
      }
      translation_.tick(*frame, run.start_time_unix_ns(), cdr_, emit_);
    }
    inbox_.value().finish();
    session_.tell_loss(bulk.finish(), "large frames were dropped, since DDS was too slow for them");
    tell_counts();
    session_.finish(subscription);
  }

 private:
  void send(std::uint16_t channel, std::string_view message) {
    Publisher& publisher = *publishers_[channel];
    while (session_.is_lossless() && publisher.is_full() && !session_.stop)
      sleep_for(200 * microsecond);
    publisher.send(message);
  }

  bool has_readers(int topic_index) const {
    return std::ranges::any_of(translation_.channels_of(topic_index), [this](auto channel) {
      return publishers_[channel]->readers() > 0;
    });
  }

  /// A node's subscriptions come one by one, so it waits until no more do.
  bool is_discovery_done() {
    std::uint32_t matches = inbox_.value().has_offers() ? 1 : 0;
    for (const Publisher* publisher : publishers_) matches += publisher->readers();
    if (std::exchange(matches_, matches) != matches) matched_ns_ = host_now_ns();
    return matches > 0 && host_now_ns() - matched_ns_ > 500 * millisecond;
  }

  void tell_counts() const {
    const std::int64_t deadline_ns = host_now_ns() + 3 * second;  // Fast DDS takes two to leave
    std::uint64_t sent = 0;
    for (std::size_t i = 0; const Translation::Topic& topic : translation_.topics()) {
      Publisher& publisher = *publishers_[i++];
      const auto pending = [&] { return topic.is_latched ? 0 : publisher.unacknowledged(); };
      while (pending() > 0 && host_now_ns() < deadline_ns) sleep_for(millisecond);
      publisher.settle();
      sent += publisher.sent();
      session_.tell_count(
          publisher.abandoned(),
          fmt::format("message(s) of /{} were still due to a reader that left", topic.topic));
      session_.tell_loss(
          publisher.lost() + static_cast<std::uint64_t>(pending()),
          fmt::format("message(s) of /{} never reached a reliable reader", topic.topic));
    }
    session_.tell(fmt::format("{} messages sent", sent));
  }

  const Session& session_;
  Translation translation_;
  Node node_;
  std::vector<Publisher*> publishers_;  // by channel
  std::optional<Inbox> inbox_;
  const Emit emit_ = std::bind_front(&Bridge::send, this);
  Cdr cdr_;
  std::uint32_t matches_ = 0;
  std::int64_t matched_ns_ = 0;
};

}  // namespace

}  // namespace ros2

void bridge_ros2(const Session& session, const ros2::Graph& graph) {
  if (!graph.receipts.empty() && session.description.control_endpoint().empty()) {
    throw InputError(fmt::format("/{} writes a variable, so the run needs a control endpoint",
                                 graph.receipts.begin()->first));
  }
  ros2::Bridge bridge(session, graph);
  session.tell(graph.summary);
  bridge.run();
}

}  // namespace hilsense::bridges
