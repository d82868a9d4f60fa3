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
    const std::optional<Delivery> news = watch.receive(false);
    if (v1::Describe run; news && news->topic == topics::describe && news->parse_into(run))
      is_before_time_zero &= !run.has_time_zero_ns();
    if (!news) sleep_for(5 * millisecond);
  }
  watch.throw_if_run_failed();
  if (watch.is_over()) tell("the run ended before a peer came");
  return !watch.is_over();
}

std::unique_ptr<JournalFollower> Session::follow_faults(
    const std::vector<std::string>& bus_messages) const try {
  if (!description.has_journal()) return nullptr;
  v1::Follow wanted;
  wanted.set_only_faults(true);
  wanted.mutable_messages()->Add(bus_messages.begin(), bus_messages.end());
  return std::make_unique<JournalFollower>(control(), wanted);
} catch (const std::runtime_error& silence) {
  throw std::runtime_error(explain_control(silence));
}

Subscription Session::subscribe(const std::vector<Source>& sources) const {
  Subscription::Steps steps;
  try {
    if (description.is_lockstep() && are_on_several_endpoints(sources))
      steps.journal = follow_faults();
  } catch (const std::runtime_error& silence) {
    tell(fmt::format("warning: the frames of a step may come in any order, because {}",
                     silence.what()));
  }
  return subscribe(sources, std::move(steps));
}

Subscription Session::subscribe(const std::vector<Source>& sources,
                                Subscription::Steps steps) const {
  const bool may_have_begun = waits_for_peer && !host.is_simulator;
  return {connection,      description, {.is_description_fresh = !may_have_begun},
          sources,         stop,        host.on_subscribed,
          std::move(steps)};
}

std::vector<Source> Session::all_topics() const {
  std::vector<Source> sources;
  for (const v1::TopicInfo& info : description.topics()) sources.push_back({info});
  return sources;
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
