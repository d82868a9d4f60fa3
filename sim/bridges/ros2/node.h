// A ROS 2 node on bare DDS. Topics have no leading slash, and types are as in definitions.h.
#pragma once

#include <atomic>
#include <deque>
#include <functional>
#include <memory>
#include <vector>

#include "sim/bridges/ros2/domain.h"

struct ddsi_sertype;

namespace hilsense::bridges::ros2 {

/// It is reliable, which suits every reader, and never waits for one. Any thread may use it.
class Publisher {
 public:
  Publisher(std::int32_t writer, const ddsi_sertype* type, int depth)
      : writer_(writer), type_(type), depth_(depth) {}

  void send(std::string_view message);
  std::uint32_t readers() const;
  /// The messages that some reliable reader has yet to acknowledge.
  long unacknowledged() const { return token_.use_count() - 1; }
  /// Another message would then take the place of the oldest of those.
  bool is_full() const { return unacknowledged() >= depth_; }

  std::uint64_t sent() const { return sent_; }
  std::uint64_t lost() const { return lost_ + overrun_; }
  /// Those that were pushed out for a reader that then left, as a node does that shuts down.
  std::uint64_t abandoned() const { return abandoned_; }
  /// Decides between those two, once there is room again.
  void settle();

 private:
  std::int32_t writer_;
  const ddsi_sertype* type_;
  int depth_;
  std::shared_ptr<const void> token_ = std::make_shared<char>();
  std::atomic<std::uint64_t> sent_ = 0;
  std::atomic<std::uint64_t> lost_ = 0;
  std::atomic<std::uint64_t> abandoned_ = 0;
  std::atomic<std::uint64_t> overrun_ = 0;     // since it last had room
  std::atomic<std::uint32_t> departures_ = 0;  // of readers, when it last had room
};

/// For one thread at a time.
class Node {
 public:
  /// Another node's publisher.
  struct Offer {
    std::string topic;
    std::string dds_type;
    bool is_reliable;
    std::uint64_t id;
  };

  using Take = std::function<void(std::string_view message, std::uint64_t offer_id)>;

  Node(const Network& network, std::string name);

  /// A latched one keeps its last message for readers that come later.
  Publisher& advertise(const std::string& topic, const std::string& type, int depth,
                       bool is_latched = false);
  /// A reliable one hears only reliable publishers.
  void subscribe(const std::string& topic, std::string_view type, bool is_reliable, Take take);

  /// Waits that long at most, and then passes on new publishers and messages.
  void spin(std::int64_t patience_ns, const std::function<void(const Offer&)>& on_offer);
  /// Those that were sent to it and never came.
  std::uint64_t lost_messages() const;

 private:
  struct Subscription {
    std::int32_t reader;
    Take take;
  };

  std::int32_t add_writer(const std::string& dds_topic, const std::string& type, int depth,
                          bool is_latched);
  void watch(std::int32_t reader) const;
  void announce();

  Domain domain_;
  std::string name_;
  std::int32_t waitset_;
  std::int32_t offers_;
  std::deque<Publisher> publishers_;  // the first tells the graph of the others
  std::vector<std::int32_t> writers_;
  std::deque<Subscription> subscriptions_;
  bool is_announced_ = false;
};

}  // namespace hilsense::bridges::ros2
