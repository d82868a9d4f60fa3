#include "sim/bridges/autopilot/actuator_publisher.h"

#include <exception>
#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/os/clock_id.h"
#include "sim/bridges/autopilot/controls.h"
#include "sim/wire/schema.h"
#include "sim/wire/topics.h"
#include "sim/wire/version.h"

namespace hilsense::bridges {
namespace {

constexpr std::string_view actuator_topic = "actuators/";
constexpr int queue_messages = 10'000;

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
    : publisher_(settings_for(endpoint)) {
  const v1::Describe& run = session.description;
  v1::Describe own;
  describe_topic(imu.info, *own.add_topics());
  own.set_endpoint(publisher_.endpoint());
  own.mutable_topics(0)->set_endpoint(own.endpoint());
  own.add_endpoints()->set_endpoint(own.endpoint());
  own.mutable_endpoints(0)->set_queue_messages(queue_messages);
  own.set_format_version(wire_format_version);
  own.set_schema(std::string(schema_bytes()));
  own.set_clock_id(clock_id());
  own.set_speed(run.speed());
  // It waits for no subscriber, so whatever came before one joined is no loss.
  own.set_time_zero_ns(run.has_time_zero_ns() ? run.time_zero_ns() : host_now_ns());
  if (run.has_start_time_unix_ns()) own.set_start_time_unix_ns(run.start_time_unix_ns());
  post(topics::describe, own);
}

ActuatorPublisher::~ActuatorPublisher() {
  v1::End end;
  count(*end.add_topics());
  end.set_reason(std::uncaught_exceptions() > 0 ? v1::End::INTERRUPTED : v1::End::COMPLETED);
  end.set_endpoint(endpoint());
  try {
    post(topics::end, end);
    publisher_.linger(true);
  } catch (const zmq::error_t&) {
    // Its subscribers then report that it went away.
  }
}

Publisher::Settings ActuatorPublisher::settings_for(const std::string& endpoint) {
  return {.endpoint = endpoint,
          .topics = {{std::string(actuator_topic), 0}},
          .queue_messages = queue_messages,
          .run_id = run_id_,
          .on_subscription = [this](std::string_view /*prefix*/, bool matches_a_topic) {
            has_newcomer_ |= matches_a_topic;
          }};
}

void ActuatorPublisher::publish(v1::Actuators& message, std::int64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  time_ns_ = time_ns;
  send_next(message);
  if (repeats_) last_ = message;
}

void ActuatorPublisher::send_next(v1::Actuators& message) {
  v1::Header& header = *message.mutable_header();
  header.set_run_id(run_id_);
  header.set_time_ns(time_ns_);
  header.set_stamp_ns(time_ns_);
  header.set_sent_ns(host_now_ns());
  header.set_due_ns(header.sent_ns());
  header.set_sample_index(sent_);
  header.set_sequence(sent_++);
  header.set_block(1);
  header.set_count(1);
  message.set_timestamp(seconds(time_ns_));
  zmq::message_t bytes(message.SerializeAsString());
  publisher_.send(actuator_topic, bytes, false);
}

void ActuatorPublisher::serve() {
  const std::scoped_lock lock(mutex_);
  if (host_now_ns() >= next_stats_ns_) {
    next_stats_ns_ = host_now_ns() + second;
    v1::Stats stats;
    count(*stats.add_topics());
    post(topics::stats, stats);
  }
  publisher_.serve();
  if (std::exchange(has_newcomer_, false) && repeats_ && last_.has_header()) send_next(last_);
}

void ActuatorPublisher::count(v1::TopicCounts& counts) const {
  counts.set_topic(std::string(actuator_topic));
  counts.set_produced(sent_);
  counts.set_sent(sent_);
}

void ActuatorPublisher::post(std::string_view topic, const google::protobuf::MessageLite& body) {
  publisher_.post(topic, {with_header(run_id_, time_ns_, body.SerializeAsString())});
}

}  // namespace hilsense::bridges
