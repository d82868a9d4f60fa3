#include "sim/publish/broadcast.h"

#include <algorithm>
#include <map>
#include <utility>

#include "sim/publish/descriptors.h"
#include "sim/wire/header.h"

namespace hilsense {
namespace {

constexpr std::int64_t start_margin_ns = 10 * millisecond;  // for threads to start

}  // namespace

Broadcast::Broadcast(RunState& run, Peers* peers)
    : run_(run), peers_(peers), turned_away_(connections_turned_away()) {
  reserve_descriptors(run.endpoints);
}

v1::End Broadcast::run(v1::Describe description, FrameSource& source) {
  description_ = std::move(description);
  std::map<std::string_view, std::pair<const Releaser*, std::size_t>> places;
  for (const Endpoint& endpoint : endpoints_) {
    for (std::size_t i = 0; const ReleaseRule& rule : endpoint.releaser().rules())
      places[rule.topic] = {&endpoint.releaser(), i++};
  }
  for (const v1::TopicInfo& info : description_.topics())
    topics_.push_back(places.at(info.topic()));
  if (peers_ != nullptr) description_ = peers_->description();

  post_description();
  for (Endpoint& endpoint : endpoints_) endpoint.open();
  run_.tuning.lock_memory(run_.options.warn);
  run_.halt.on_failure_of([&] { watch(source); });
  return finish(source);
}

void Broadcast::watch(FrameSource& source) {
  std::int64_t stats_ns = host_now_ns() + second;
  while (!run_.interrupted && !run_.halt.is_requested() && goes_on(source)) {
    note_progress();
    warn_of_descriptors();
    if (const auto zero = run_.has_started ? std::nullopt : time_zero(source)) {
      start(source, *zero);
      stats_ns = description_.time_zero_ns() + second;
    }
    if (const SimulationClock clock = run_.clock.get();
        clock.timeline.is_paced() &&
        std::exchange(described_changes_, clock.changes) != clock.changes) {
      description_.set_time_zero_ns(clock.timeline.zero_ns);
      description_.set_speed(clock.timeline.speed);
      post_description();
    }
    if (host_now_ns() >= stats_ns) {
      post_stats(source);
      stats_ns += ((host_now_ns() - stats_ns) / second + 1) * second;
    }
    sleep_until(std::min(stats_ns, host_now_ns() + Horizon::interval_ns));
  }
}

void Broadcast::note_progress() {
  run_.clock.horizon.remember();
  for (Endpoint& endpoint : endpoints_) endpoint.note_progress();
}

void Broadcast::warn_of_descriptors() {
  if (!turned_away_ || *turned_away_ == connections_turned_away()) return;
  turned_away_.reset();
  run_.options.warn(
      "no file descriptor is left, so new clients are turned away until others leave; raise "
      "'ulimit -n'");
}

bool Broadcast::goes_on(const FrameSource& source) {
  // A pause that comes after its end does not undo that.
  has_completed_ = has_completed_ || is_complete(source);
  if (peers_ == nullptr) return !has_completed_;
  return peers_->poll(has_completed_, [&] { return own_stats(source); });
}

std::optional<Instant> Broadcast::time_zero(const FrameSource& source) {
  const std::int64_t delay_ns = run_.options.is_paced() ? source.lead_ns() + start_margin_ns : 0;
  if (!run_.options.may_start()) return std::nullopt;
  if (peers_ != nullptr) return peers_->time_zero(delay_ns);
  if (!run_.barrier.is_open()) return std::nullopt;
  Instant zero = Instant::after(delay_ns);
  const std::int64_t shift_ns = delay_ns > 0 ? next_quiet_instant(zero.host_ns) - zero.host_ns : 0;
  zero.host_ns += shift_ns;
  zero.unix_ns += shift_ns;
  return zero;
}

void Broadcast::start(FrameSource& source, Instant zero) {
  SimulationClock clock = run_.clock.get();
  clock.timeline.zero_ns = zero.host_ns;
  run_.clock.set(clock);
  description_.set_time_zero_ns(clock.timeline.zero_ns);
  if (!description_.has_start_time_unix_ns()) description_.set_start_time_unix_ns(zero.unix_ns);
  post_description();
  source.start();
  run_.has_started = true;
  run_.progress.notify();
}

v1::End Broadcast::finish(FrameSource& source) {
  const bool is_cut_short = run_.halt.is_requested() || !(has_completed_ || is_complete(source));
  const std::int64_t stopped_ns = host_now_ns();
  run_.halt.request();
  while (!are_endpoints_done()) sleep_for(millisecond);
  source.stop();

  v1::End end;
  v1::Stats last = own_stats(source);
  end.mutable_topics()->Swap(last.mutable_topics());
  end.mutable_plants()->Swap(last.mutable_plants());
  if (is_cut_short && run_.has_started) count_unsent(*end.mutable_topics(), source, stopped_ns);
  end.set_reason(is_cut_short ? v1::End::INTERRUPTED : v1::End::COMPLETED);
  if (const auto error = run_.halt.error()) {
    end.set_reason(v1::End::FAILED);
    end.set_error(*error);
  }
  if (peers_ != nullptr) end = peers_->conclude(end);
  post_end(end);
  return end;
}

/// A subscriber waits for an end message from each of its endpoints, so the living speak for the
/// dead.
void Broadcast::post_end(v1::End end) {
  for (std::size_t i = 0; Endpoint & endpoint : endpoints_) {
    std::vector<std::string> addresses;
    if (peers_ != nullptr) addresses = peers_->lost_endpoints();
    addresses.push_back(name_of(i++));
    std::vector<std::string> messages;
    for (const std::string& address : addresses) {
      end.set_endpoint(address);
      messages.push_back(encode(end));
    }
    endpoint.close(std::move(messages));
  }
}

bool Broadcast::are_endpoints_done() const {
  return std::ranges::all_of(endpoints_, &Endpoint::is_done);
}

/// A run that is stepped lasts until its end, even if its sensors fell silent before.
bool Broadcast::is_complete(const FrameSource& source) const {
  return run_.has_started && are_endpoints_done() && source.is_done() &&
         run_.clock.get().limit_ns() == never;
}

Broadcast::Counts Broadcast::counts() const {
  Counts all;
  for (const auto& [releaser, index] : topics_) {
    const TopicCounters& counters = releaser->counters(index);
    v1::TopicCounts& counts = *all.Add();
    counts.set_topic(releaser->rules()[index].topic);
    counts.set_late(counters.late);
    counts.set_duplicated(counters.duplicated);
    counts.set_sent(counters.sent);
    counts.set_dropped_overrun(counters.dropped);
    counts.set_dropped_injected(counters.injected);
    counts.set_stale(counters.stale);
    counts.set_dropped_stale(counters.dropped_stale);
    counts.set_produced(counts.sent() - counts.duplicated() + counts.dropped_overrun() +
                        counts.dropped_injected() + counts.dropped_stale());
  }
  return all;
}

/// Those that were past their lateness limit when the run was stopped.
void Broadcast::count_unsent(Counts& counts, const FrameSource& source,
                             std::int64_t stopped_ns) const {
  const SimulationClock clock = run_.clock.get();
  if (!clock.timeline.is_paced()) return;
  for (std::size_t i = 0; v1::TopicCounts & topic : counts) {
    const ReleaseRule& rule = topics_[i].first->rules()[topics_[i].second];
    const std::uint64_t overdue = source.frames_due_before(
        i++, clock.simulated_ns(stopped_ns - rule.lateness_limit_ns(clock.timeline.speed)));
    topic.set_dropped_at_stop(overdue - std::min(overdue, topic.produced()));
    topic.set_produced(topic.produced() + topic.dropped_at_stop());
  }
}

std::int64_t Broadcast::simulated_now_ns() const {
  if (!run_.has_started) return 0;
  return run_.clock.reached_ns(run_.clock.get(), host_now_ns());
}

std::vector<std::string> Broadcast::awaited() const {
  std::vector<std::string> all;
  for (const Endpoint& endpoint : endpoints_)
    std::ranges::move(endpoint.awaited(), std::back_inserter(all));
  return all;
}

bool Broadcast::is_flushed() const {
  return std::ranges::all_of(endpoints_, &Endpoint::is_flushed);
}

std::uint64_t Broadcast::frames_sent() const {
  std::uint64_t sent = 0;
  for (const Endpoint& endpoint : endpoints_) {
    for (std::size_t i = 0; i < endpoint.releaser().rules().size(); ++i)
      sent += endpoint.releaser().counters(i).sent;
  }
  return sent;
}

v1::Stats Broadcast::own_stats(const FrameSource& source) const {
  v1::Stats stats;
  *stats.mutable_topics() = counts();
  source.add_stats(stats);
  return stats;
}

std::string Broadcast::name_of(std::size_t endpoint) {
  return peers_ != nullptr ? peers_->name_of(endpoint) : endpoints_[endpoint].address();
}

std::string Broadcast::encode(const google::protobuf::Message& body) const {
  return with_header(run_.run_id, simulated_now_ns(), body.SerializeAsString(), described_changes_);
}

void Broadcast::post_description() {
  for (std::size_t i = 0; Endpoint & endpoint : endpoints_) {
    description_.set_endpoint(name_of(i++));
    endpoint.post_description(encode(description_));
  }
}

void Broadcast::post_stats(const FrameSource& source) {
  const v1::Stats own = own_stats(source);
  const std::string common = encode(peers_ != nullptr ? peers_->gather(own) : own);
  for (std::size_t i = 0; Endpoint & endpoint : endpoints_) {
    v1::Stats particular;
    particular.set_endpoint(name_of(i++));
    endpoint.post_stats(common + particular.SerializeAsString());
  }
}

}  // namespace hilsense
