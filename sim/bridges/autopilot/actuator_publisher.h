#pragma once

#include <mutex>

#include <hilsense/v1/actuators.pb.h>

#include "sim/bridges/session.h"
#include "sim/transport/zmq/binding.h"

namespace hilsense::bridges {

/// Publishes `actuators/` with the reserved topics beside it, so that every client of a simulator
/// can read it. Any thread may use it.
class ActuatorPublisher {
 public:
  /// Throws InputError if it cannot bind.
  ActuatorPublisher(const std::string& endpoint, const Session& session, const Source& imu);
  /// Sends the end message.
  ~ActuatorPublisher();

  const std::string& endpoint() const { return binding_.endpoint(); }

  /// Gives it its header.
  void publish(v1::Actuators& message, std::int64_t time_ns);
  /// While it does, each new subscriber gets the last message again.
  void repeat_for_newcomers(bool repeats) { repeats_ = repeats; }
  /// Answers new subscribers, and shows that it is alive. To be called often.
  void serve();

 private:
  void send_next(v1::Actuators& message);
  void stamp(v1::Header& header) const;
  void count(v1::TopicCounts& counts) const;
  void send(std::string_view name, const google::protobuf::MessageLite& message);

  std::mutex mutex_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  Binding binding_;
  std::uint64_t run_id_;
  v1::Describe description_;
  v1::Actuators last_;
  std::atomic<bool> repeats_ = false;
  std::uint64_t sent_ = 0;
  std::int64_t time_ns_ = 0;
  std::int64_t next_stats_ns_ = 0;
};

}  // namespace hilsense::bridges
