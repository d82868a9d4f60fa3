#pragma once

#include <mutex>

#include <hilsense/v1/actuators.pb.h>

#include "sim/bridges/mavlink/messages.h"
#include "sim/bridges/session.h"
#include "sim/client/control_link.h"
#include "sim/transport/zmq/binding.h"

namespace hilsense::bridges::mavlink {

/// Publishes `actuators/` with the reserved topics beside it, so that every client of a simulator
/// can read it. It also passes each message to the run's journal. Any thread may use it.
class ActuatorPublisher {
 public:
  /// Throws InputError if it cannot bind.
  ActuatorPublisher(const std::string& endpoint, const Session& session, const Source& imu);
  /// Sends the end message.
  ~ActuatorPublisher();

  const std::string& endpoint() const { return binding_.endpoint(); }

  void publish(const Controls& controls, std::int64_t time_ns,
               std::optional<std::int64_t> next_time_ns = std::nullopt, bool is_held = false);
  /// Answers new subscribers, and shows that it is alive. To be called often.
  void serve();

 private:
  void stamp(v1::Header& header) const;
  void count(v1::TopicCounts& counts) const;
  void send(std::string_view name, const google::protobuf::MessageLite& message);

  std::mutex mutex_;
  zmq::context_t context_;
  zmq::socket_t socket_;
  Binding binding_;
  std::uint64_t run_id_;
  v1::Describe description_;
  std::optional<ControlLink> journal_;
  std::uint64_t sent_ = 0;
  std::int64_t time_ns_ = 0;
  std::int64_t next_stats_ns_ = 0;
};

}  // namespace hilsense::bridges::mavlink
