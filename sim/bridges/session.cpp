#include "sim/bridges/session.h"

#include <fmt/core.h>

#include "sim/wire/topics.h"

namespace hilsense::bridges {
namespace {

/// A subscriber whose one topic is reserved does not count for --wait-for.
v1::Describe statistics_of(v1::Describe run) {
  run.clear_topics();
  v1::TopicInfo& info = *run.add_topics();
  info.set_topic(std::string(topics::stats));
  info.set_endpoint(run.endpoint());
  return run;
}

}  // namespace

ConnectOptions Session::control() const {
  return connection.to_control(description.control_endpoint(), control_keys);
}

void Session::reach(ControlClient& control) const try {
  v1::Request status;
  status.mutable_status();
  control.call(status, [this] { return stop.load(); });
} catch (const std::runtime_error& silence) {
  throw std::runtime_error(explain_control(silence));
}

std::string Session::explain_control(const std::runtime_error& silence) const {
  return fmt::format("the run's control endpoint is silent: {}{}", silence.what(),
                     control_keys ? ""
                                  : "; with 'security' it needs --key, --server-key and "
                                    "--control-keys-only");
}

bool Session::await_peer(const std::function<bool()>& has_peer) const {
  if (!waits_for_peer || has_peer()) return true;
  Subscriber watch(connection, statistics_of(description));
  tell("waiting for a peer");
  for (const std::int64_t began_ns = host_now_ns(); !stop && !has_peer() && !watch.is_over();) {
    if (host_now_ns() - began_ns > host.peer_patience_ns) {
      tell("warning: no peer has come, so the run goes on without one");
      break;
    }
    if (!watch.receive(false)) sleep_for(5 * millisecond);
  }
  watch.throw_if_run_failed();
  if (watch.is_over()) tell("the run ended before a peer came");
  return !watch.is_over();
}

Subscription Session::subscribe_to_all() const {
  std::vector<Source> sources;
  for (const v1::TopicInfo& info : description.topics()) sources.push_back({info});
  return subscribe(sources);
}

void Session::tell_count(std::uint64_t count, std::string_view what) const {
  if (count > 0) tell(fmt::format("{} {}", count, what));
}

void Session::tell_loss(std::uint64_t count, std::string_view what) const {
  tell_count(count, what);
  if (count > 0) host.on_loss(fmt::format("{} {}", count, what));
}

void Session::require_an_answer(const Subscription& subscription) const {
  const std::optional<v1::End>& end = subscription.end();
  if (is_strict && end && end->reason() == v1::End::COMPLETED)
    throw std::runtime_error("no autopilot ever answered; if none should, turn 'strict' off");
}

void Session::finish(Line& line, std::string_view messages) const {
  line.finish();
  const Line::Counts counts = line.counts();
  tell(fmt::format("{} {} sent; {} dropped without a peer, {} for lack of room", counts.sent,
                   messages, counts.without_peer, counts.without_room));
  if (counts.without_room > 0)
    host.on_loss(fmt::format("{} messages were dropped for lack of room", counts.without_room));
}

void Session::finish(const Subscription& subscription) const {
  tell_loss(subscription.lost(), "frames were lost before they reached the bridge");
  host.on_finished();
  subscription.throw_if_run_failed();
}

}  // namespace hilsense::bridges
