#pragma once

#include "sim/bridges/ros2/messages/conversions.h"
#include "sim/bridges/ros2/messages/frames.h"

namespace hilsense::bridges::ros2 {

/// A run as ROS 2 sees it, whether in a bag or on the network: its topics, and their messages.
class Translation {
 public:
  struct Topic : Output {
    bool is_latched = false;
    double rate_hz = 0;
    std::uint64_t frame_bytes = 0;  // of the largest that it is made from
  };

  /// Throws InputError if names clash or there are over `most_topics`.
  Translation(const v1::Describe& run, std::size_t most_topics);

  /// Of what will be missing or misplaced.
  void raise_warnings() const;

  /// A topic's place here is its channel.
  const std::vector<Topic>& topics() const { return topics_; }
  /// The variable of each drive's commands, by its topic.
  const std::map<std::string, std::string>& commands() const { return commands_; }
  /// The channels that one of the run's topics goes to.
  std::vector<std::uint16_t> channels_of(int topic_index) const;

  void send_static_transforms(std::int64_t start_unix_ns, Cdr& cdr, const Emit& emit) const;
  /// Any number of threads may call it, each with its own `cdr`.
  void convert(const Delivery& frame, std::int64_t start_unix_ns, Cdr& cdr, const Emit& emit) const;
  /// Moves /clock on to when the frame was due, if that is a millisecond further or more.
  void tick(const Delivery& frame, std::int64_t start_unix_ns, Cdr& cdr, const Emit& emit);

 private:
  /// One of the run's topics.
  struct Origin {
    v1::TopicInfo info;
    FrameSchedule schedule;
    void (*convert)(const Context&) = nullptr;
    std::vector<Instance> instances{};
  };

  void add_drive(const v1::PlantInfo& plant, const std::string& prefix);
  void add_instances(Origin& origin);
  std::vector<std::uint16_t> add_topics(const Outputs& outputs, const Origin* origin);

  std::size_t most_topics_;
  Names names_;
  FrameTree tree_;
  std::vector<Origin> origins_;
  std::vector<Topic> topics_;
  std::map<std::string, std::uint16_t> channels_;
  std::map<std::string, std::string> commands_;
  std::set<std::string> warnings_;
  std::uint16_t static_channel_ = 0;
  std::uint16_t clock_channel_ = 0;
  std::int64_t next_tick_ns_ = 0;
};

}  // namespace hilsense::bridges::ros2
