#include "sim/client/api/client_options.h"
#include "sim/client/control_client.h"

namespace hilsense {
namespace {

void assign(google::protobuf::RepeatedPtrField<v1::Write>& writes,
            const VariableValues& variables) {
  writes.Clear();
  for (const auto& [name, values] : variables) {
    v1::Write& write = *writes.Add();
    write.set_variable(name);
    write.mutable_values()->Add(values.begin(), values.end());
  }
}

}  // namespace

struct Control::Parts {
  ControlClient client;
  v1::Request step{};  // whose memory each step reuses
  v1::Request stream{};
  bool takes_writes = false;

  template <class Fill>
  v1::Reply call(Fill fill) {
    v1::Request request;
    fill(request);
    return client.call(request);
  }
};

Control::Control(const std::string& endpoint, const ClientOptions& options)
    : parts_(new Parts{ControlClient(connect_options_for(endpoint, options))}) {}
Control::Control(Control&& other) noexcept = default;
Control& Control::operator=(Control&& other) noexcept = default;
Control::~Control() = default;

v1::Reply Control::status() {
  return parts_->call([](v1::Request& to) { to.mutable_status(); });
}
v1::Reply Control::pause() {
  return parts_->call([](v1::Request& to) { to.mutable_pause(); });
}
v1::Reply Control::resume() {
  return parts_->call([](v1::Request& to) { to.mutable_resume(); });
}
v1::Reply Control::stop() {
  return parts_->call([](v1::Request& to) { to.mutable_stop(); });
}

v1::Reply Control::set_speed(double speed) {
  return parts_->call([&](v1::Request& to) { to.set_speed(speed); });
}

v1::Reply Control::step(std::chrono::nanoseconds duration, std::span<const v1::State> states) {
  return step(duration, states, {});
}

v1::Reply Control::step(std::chrono::nanoseconds duration, std::span<const v1::State> states,
                        const VariableValues& variables) {
  if (!variables.empty() && !parts_->takes_writes) {
    set({});  // a simulator without variables refuses that, but would ignore a step's writes
    parts_->takes_writes = true;
  }
  v1::Step& step = *parts_->step.mutable_step();
  step.Clear();
  step.set_duration_ns(duration.count());
  for (const v1::State& state : states) *step.add_states() = state;
  assign(*step.mutable_writes(), variables);
  return parts_->client.call(parts_->step);
}

v1::Reply Control::set(const VariableValues& variables) {
  return parts_->call(
      [&](v1::Request& to) { assign(*to.mutable_set()->mutable_writes(), variables); });
}

void Control::stream(const VariableValues& variables) {
  assign(*parts_->stream.mutable_stream()->mutable_writes(), variables);
  parts_->client.send(parts_->stream);
}

v1::Reply Control::inject(const std::string& fault) {
  return parts_->call([&](v1::Request& to) { to.set_inject(fault); });
}

v1::Reply Control::clear(const std::string& name) {
  return parts_->call([&](v1::Request& to) { to.set_clear(name); });
}

void Control::send(const v1::State& state) { parts_->client.send(state); }

void Control::wait_until(std::chrono::steady_clock::time_point time) {
  parts_->client.wait_until(std::chrono::nanoseconds(time.time_since_epoch()).count());
}

}  // namespace hilsense
