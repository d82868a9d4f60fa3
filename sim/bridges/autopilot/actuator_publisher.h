#pragma once

#include <mutex>

#include <hilsense/v1/actuators.pb.h>

#include "sim/bridges/session.h"
#include "sim/transport/zmq/publisher.h"

namespace hilsense::bridges {

/// Publishes `actuators/` with the reserved topics beside it, so that every client of a simulator
/// can read it. Any thread may use it.
class ActuatorPublisher {
 public:
  /// Throws InputError if it cannot bind.
  ActuatorPublisher(const std::string& endpoint, const Session& session, const Source& imu);
  /// Sends the end message.
  ~ActuatorPublisher();

  const std::string& endpoint() const { return publisher_.endpoint(); }

  /// Gives it its header.
  void publish(v1::Actuators& message, std::int64_t time_ns);
  /// While it does, each new subscriber gets the last message again.
  void repeat_for_newcomers(bool repeats) { repeats_ = repeats; }
  /// Answers new subscribers, and shows that it is alive. To be called often.
  void serve();

 private:
  Publisher::Settings settings_for(const std::string& endpoint);
  void send_next(v1::Actuators& message);
  void count(v1::TopicCounts& counts) const;
  void post(std::string_view topic, const google::protobuf::MessageLite& body);

  std::mutex mutex_;
  std::uint64_t run_id_ = unique_id();
  Publisher publisher_;
  v1::Actuators last_;
  std::atomic<bool> repeats_ = false;
  bool has_newcomer_ = false;
  std::uint64_t sent_ = 0;
  std::int64_t time_ns_ = 0;
  std::int64_t next_stats_ns_ = 0;
};

}  // namespace hilsense::bridges
