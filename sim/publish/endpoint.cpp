#include "sim/publish/endpoint.h"

#include <algorithm>
#include <utility>

#include "kernels/host/spin.h"
#include "sim/wire/topics.h"

namespace hilsense {

Endpoint::Endpoint(RunState& run, std::size_t index, const Settings& settings,
                   const std::vector<ReleaseRule>& rules)
    : run_(run),
      queue_messages_(settings.socket.queue_messages),
      placement_(run, index, settings.socket.endpoint, rules),
      fanout_(rules, settings.queue_bytes, settings.gpu),
      relay_(run, settings.socket, rules, fanout_, placement_),
      server_(fanout_, rules, run.barrier, address(), run.options.warn),
      releaser_(rules, run.clock, queues_, fanout_) {
  run.clock.waiters.notifiers.push_back(&notifier_);
}

Endpoint::~Endpoint() {
  run_.halt.request();
  relay_.close({});
}

v1::EndpointInfo Endpoint::info() const {
  v1::EndpointInfo info;
  info.set_endpoint(address());
  info.set_queue_messages(static_cast<std::uint32_t>(queue_messages_));
  *info.mutable_shared() = server_.offer();
  return info;
}

void Endpoint::open() {
  const auto start = [this](const char* name, auto work, std::atomic<bool>* is_over) {
    return std::jthread([=, this] {
      set_up_thread(name);
      run_.halt.on_failure_of(work);
      if (is_over != nullptr) *is_over = true;
      run_.progress.notify();
    });
  };
  const auto relay = [this] { relay_.run(); };
  const auto admit = [this] {
    while (!has_lingered_) server_.serve();
  };
  relaying_ = placement_.for_relay([&] { return start("relay", relay, &has_lingered_); });
  releasing_ = placement_.for_releaser([&] {
    return start(
        "release", [this] { release(); }, &is_done_);
  });
  const OnCores out_of_the_way(run_.background);
  admitting_ = start("admit", admit, nullptr);
}

void Endpoint::release() {
  std::int64_t told_ns = 0;
  while (!run_.halt.is_requested() && !releaser_.is_finished()) {
    const std::uint32_t seen = notifier_.count();
    const std::int64_t now_ns = host_now_ns();
    const std::int64_t next_ns = releaser_.poll(now_ns);
    if (next_ns <= now_ns) {
      busy_ns_ = now_ns;
      continue;
    }
    constexpr std::int64_t slack_to_tell_ns = 50 * microsecond;
    if (next_ns - now_ns > slack_to_tell_ns &&
        std::exchange(told_ns, releaser_.done_before_ns()) != releaser_.done_before_ns())
      run_.progress.notify();
    idle(seen, next_ns, now_ns);
  }
}

/// Returns at once to spin.
void Endpoint::idle(std::uint32_t seen, std::int64_t next_ns, std::int64_t now_ns) {
  constexpr std::int64_t longest_sleep_ns = 5 * millisecond;  // bounds the wait for a halt
  constexpr std::int64_t slack_to_yield_ns = 60 * microsecond;
  const std::int64_t spin_ns = placement_.release_spin_ns();
  // A frame of live state comes only as it falls due, and the next step may come at any time.
  const std::int64_t expected_ns = releaser_.expected_ns();
  if (expected_ns > now_ns - spin_ns) next_ns = std::min(next_ns, expected_ns);
  const bool awaits_step =
      next_ns == never && run_.options.is_lockstep && now_ns - busy_ns_ < spin_ns;
  // Its frames are due as they come, and a sleeping thread would add to that baseline's lateness.
  const bool never_sleeps = run_.options.pacer == Pacer::device_sleep;
  if (next_ns - now_ns > spin_ns && !awaits_step && !never_sleeps)
    return notifier_.sleep(seen, std::min(next_ns - spin_ns, now_ns + longest_sleep_ns));
  if (next_ns - now_ns > slack_to_yield_ns && !placement_.releaser_has_a_core()) yield_core();
  relax();
}

std::vector<std::string> Endpoint::awaited() const {
  std::vector<std::string> all = server_.awaited();
  std::ranges::move(relay_.publisher().awaited(), std::back_inserter(all));
  return all;
}

void Endpoint::note_progress() {
  if (relay_.passed_on() < mark_.position) return;
  relayed_before_ns_ = mark_.time_ns;
  mark_ = {releaser_.done_before_ns(), relay_.given()};
}

void Endpoint::post_description(const std::string& message) {
  server_.post(shared::Notice::describe, {message});
  relay_.post(topics::describe, {message});
}

void Endpoint::post_stats(const std::string& message) {
  const auto sent_before = [&](std::int64_t time_ns) {
    v1::Stats progress;
    progress.set_sent_before_ns(time_ns);
    return message + progress.SerializeAsString();
  };
  server_.post(shared::Notice::stats, {sent_before(releaser_.done_before_ns())});
  relay_.post(topics::stats, {sent_before(relayed_before_ns_)});
}

void Endpoint::close(std::vector<std::string> end) {
  server_.post(shared::Notice::end, end);
  relay_.close(std::move(end));
}

}  // namespace hilsense
