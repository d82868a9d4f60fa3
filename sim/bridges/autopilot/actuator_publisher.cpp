#include "sim/bridges/autopilot/actuator_publisher.h"

#include <exception>

#include "kernels/host/host_clock.h"
#include "sim/base/os/clock_id.h"
#include "sim/base/os/unique_id.h"
#include "sim/bridges/autopilot/controls.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/schema.h"
#include "sim/wire/topics.h"
#include "sim/wire/version.h"

namespace hilsense::bridges {
namespace {

constexpr std::string_view actuator_topic = "actuators/";
constexpr int queue_messages = 10'000;

zmq::socket_t make_socket(zmq::context_t& context) {
  constexpr int linger_ms = 500;
  constexpr std::int64_t longest_subscription = 4096;
  zmq::socket_t socket(context, zmq::socket_type::xpub);
  socket.set(zmq::sockopt::xpub_verbose, true);
  socket.set(zmq::sockopt::linger, linger_ms);
  socket.set(zmq::sockopt::sndhwm, queue_messages);
  socket.set(zmq::sockopt::maxmsgsize, longest_subscription);
  return socket;
}

/// An autopilot answers at the rate of its IMU, at most.
void describe_topic(const v1::TopicInfo& imu, v1::TopicInfo& info) {
  info.set_topic(std::string(actuator_topic));
  info.set_type("actuators");
  info.set_message_type("hilsense.v1.Actuators");
  info.set_rate_hz(imu.rate_hz());
  info.set_rate_numerator(imu.rate_numerator());
  info.set_rate_denominator(imu.rate_denominator());
  info.set_late_after_ns(imu.late_after_ns());
  info.set_platform(imu.platform());
  info.set_block(1);
  info.set_count(1);
  info.set_message_bytes(256);
  v1::ArrayInfo& array = *info.add_arrays();
  array.set_name("controls");
  array.set_axes(Controls{}.channels.size());
}

}  // namespace

ActuatorPublisher::ActuatorPublisher(const std::string& endpoint, const Session& session,
                                     const Source& imu)
    : socket_(make_socket(context_)), binding_(socket_, endpoint), run_id_(unique_id()) {
  const v1::Describe& run = session.description;
  describe_topic(imu.info, *description_.add_topics());
  description_.mutable_topics(0)->set_endpoint(binding_.endpoint());
  description_.add_endpoints()->set_endpoint(binding_.endpoint());
  description_.mutable_endpoints(0)->set_queue_messages(queue_messages);
  description_.set_endpoint(binding_.endpoint());
  description_.set_format_version(wire_format_version);
  description_.set_schema(std::string(schema_bytes()));
  description_.set_clock_id(clock_id());
  description_.set_speed(run.speed());
  // It waits for no subscriber, so whatever came before one joined is no loss.
  description_.set_time_zero_ns(run.has_time_zero_ns() ? run.time_zero_ns() : host_now_ns());
  if (run.has_start_time_unix_ns()) description_.set_start_time_unix_ns(run.start_time_unix_ns());
}

ActuatorPublisher::~ActuatorPublisher() {
  v1::End end;
  stamp(*end.mutable_header());
  count(*end.add_topics());
  end.set_reason(std::uncaught_exceptions() > 0 ? v1::End::INTERRUPTED : v1::End::COMPLETED);
  end.set_endpoint(endpoint());
  try {
    send(topics::end, end);
  } catch (const zmq::error_t&) {
    // Its subscribers then report that it went away.
  }
}

void ActuatorPublisher::publish(v1::Actuators& message, std::int64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  time_ns_ = time_ns;
  send_next(message);
  if (repeats_) last_ = message;
}

void ActuatorPublisher::send_next(v1::Actuators& message) {
  v1::Header& header = *message.mutable_header();
  stamp(header);
  header.set_sample_index(sent_);
  header.set_sequence(sent_++);
  header.set_block(1);
  header.set_count(1);
  message.set_timestamp(seconds(time_ns_));
  send(actuator_topic, message);
}

void ActuatorPublisher::serve() {
  constexpr int most_at_once = 64;
  const std::scoped_lock lock(mutex_);
  zmq::message_t news;
  const auto receive = [&] { return socket_.recv(news, zmq::recv_flags::dontwait); };
  for (int i = 0; i < most_at_once && despite_signals(receive); ++i) {
    const std::string_view text = news.to_string_view();
    const auto takes = [&](std::string_view topic) {
      return text.starts_with('\1') && topic.starts_with(text.substr(1));
    };
    if (takes(topics::describe)) {
      stamp(*description_.mutable_header());
      send(topics::describe, description_);
    }
    if (takes(actuator_topic) && repeats_ && last_.has_header()) send_next(last_);
  }
  if (host_now_ns() < next_stats_ns_) return;
  next_stats_ns_ = host_now_ns() + second;
  v1::Stats stats;
  stamp(*stats.mutable_header());
  count(*stats.add_topics());
  send(topics::stats, stats);
}

void ActuatorPublisher::stamp(v1::Header& header) const {
  header.set_run_id(run_id_);
  header.set_time_ns(time_ns_);
  header.set_stamp_ns(time_ns_);
  header.set_sent_ns(host_now_ns());
  header.set_due_ns(header.sent_ns());
}

void ActuatorPublisher::count(v1::TopicCounts& counts) const {
  counts.set_topic(std::string(actuator_topic));
  counts.set_produced(sent_);
  counts.set_sent(sent_);
}

void ActuatorPublisher::send(std::string_view name, const google::protobuf::MessageLite& message) {
  const std::string bytes = message.SerializeAsString();
  despite_signals([&] { return socket_.send(zmq::buffer(name), zmq::send_flags::sndmore); });
  despite_signals([&] { return socket_.send(zmq::buffer(bytes), zmq::send_flags::none); });
}

}  // namespace hilsense::bridges
