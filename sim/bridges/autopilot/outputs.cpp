#include "sim/bridges/autopilot/outputs.h"

#include "sim/base/errors.h"

namespace hilsense::bridges {
namespace {

v1::Actuators message_of(const Controls& controls) {
  constexpr std::uint64_t latest_us = INT64_MAX / microsecond;
  v1::Actuators message;
  message.mutable_controls()->Add(controls.channels.begin(), controls.channels.end());
  message.set_is_armed(controls.is_armed);
  message.set_autopilot_time_ns(static_cast<std::int64_t>(std::min(controls.time_us, latest_us)) *
                                microsecond);
  return message;
}

}  // namespace

Outputs::Outputs(const std::string& endpoint, const Session& session, const Vehicle& vehicle)
    : variable_(vehicle.controls), topic_(endpoint, session, vehicle.imu()) {
  if (session.description.has_journal()) {
    ConnectOptions control = session.control();
    control.timeout_ns = 0;  // the autopilot must not wait for it
    link_.emplace(control, 0);
  } else if (variable_) {
    throw InputError("the autopilot writes " + variable_->variable.name() +
                     ", so the run needs a control endpoint: give 'control' or --control");
  }
}

void Outputs::pass_on(const Controls& controls, std::int64_t time_ns) {
  v1::Actuators message = message_of(controls);
  topic_.publish(message, time_ns);
  if (!link_) return;
  try {
    v1::Request request;
    if (variable_) {
      describe(controls, *request.mutable_stream()->add_writes());
      link_->transmit(request);
    }
    *request.mutable_actuators() = std::move(message);
    link_->transmit(request);
  } catch (const std::runtime_error&) {
    ++lost_;
  }
}

void Outputs::add_to(v1::Step& step, const Controls& controls, std::int64_t time_ns,
                     std::int64_t next_time_ns, bool is_held) {
  v1::Actuators& message = *step.mutable_actuators() = message_of(controls);
  message.set_next_time_ns(next_time_ns);
  message.set_is_held(is_held);
  topic_.publish(message, time_ns);
  if (variable_ && !is_held) describe(controls, *step.add_writes());
}

/// PX4 marks a stopped motor with NaN.
void Outputs::describe(const Controls& controls, v1::Write& write) const {
  if (!variable_) return;
  constexpr float largest = 1e9;
  write.set_variable(variable_->variable.name());
  write.set_first(variable_->first);
  const double scale = variable_->variable.unit() == "%" ? 100 : 1;
  for (const float channel : std::span(controls.channels).first(variable_->count))
    write.add_values(std::abs(channel) < largest ? scale * channel : 0);
}

}  // namespace hilsense::bridges
