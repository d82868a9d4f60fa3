#include "sim/run/shards/replicas.h"

#include <fmt/core.h>

#include "kernels/host/spin.h"
#include "sim/base/errors.h"
#include "sim/plan/plan_description.h"

namespace hilsense {

Replicas::Replicas(Team& team, RunState& run, Inputs& inputs)
    : team_(team), run_(run), latest_(team.ranks() - 1) {
  for (LiveInput* input : inputs.all()) input->mirror = this;
  run.clock.horizon.set_peers_done(0);
}

void Replicas::open() {
  listening_ = std::jthread([this](const std::stop_token& stop) {
    set_up_thread("ranks");
    run_.halt.on_failure_of([&] { listen(stop); });
  });
}

void Replicas::send(v1::RankOrder& order) {
  const std::scoped_lock lock(sending_);
  order.set_position(sent_bytes_);
  sent_bytes_ += send_now(team_.orders(), order);
}

void Replicas::on_state(std::uint32_t input, std::int64_t time_ns, std::span<const double> numbers,
                        bool is_short) {
  v1::RankOrder order;
  v1::RankOrder::Input& own = *order.mutable_input();
  own.set_number(input);
  own.set_time_ns(time_ns);
  own.mutable_numbers()->Add(numbers.begin(), numbers.end());
  own.set_is_short(is_short);
  send(order);
}

void Replicas::on_settled(std::uint32_t input, std::int64_t before_ns) {
  v1::RankOrder order;
  order.mutable_input()->set_number(input);
  order.mutable_input()->set_settled_ns(before_ns);
  send(order);
}

void Replicas::share_clock() {
  const SimulationClock clock = run_.clock.get();
  const Instant now = Instant::after(0);
  v1::RankOrder order;
  v1::RankOrder::Clock& own = *order.mutable_clock();
  own.set_zero_ns(clock.timeline.zero_ns);
  own.set_speed(clock.timeline.speed);
  own.set_earlier_zero_ns(clock.earlier.zero_ns);
  own.set_earlier_speed(clock.earlier.speed);
  own.set_earlier_ns(clock.earlier_ns);
  own.set_changed_ns(clock.changed_ns);
  own.set_changes(clock.changes);
  own.set_hold_ns(clock.hold_ns);
  own.set_is_last_step(clock.is_last_step);
  own.mutable_now()->set_host_ns(now.host_ns);
  own.mutable_now()->set_unix_ns(now.unix_ns);
  send(order);
}

std::int64_t Replicas::ask(v1::RankOrder::Question question) {
  v1::RankOrder order;
  order.set_question(question);
  send(order);
  std::unique_lock lock(mutex_);
  while (answers_.size() < latest_.size()) {
    if (run_.halt.is_requested()) throw InputError("the run has ended");
    answered_.wait_for(lock, std::chrono::milliseconds(10));
  }
  return std::ranges::max(std::exchange(answers_, {}));
}

std::int64_t Replicas::hold_clocks() { return ask(v1::RankOrder::HOLD_CLOCK); }

std::vector<Fault> Replicas::change_faults(const std::string& injected, std::int64_t now_ns,
                                           const FaultChange& change) {
  v1::RankOrder order;
  order.mutable_faults()->set_injected(injected);
  order.mutable_faults()->set_now_ns(now_ns);
  std::vector<Fault> faults;
  try {
    faults = change(ask(v1::RankOrder::HOLD_WORK));
  } catch (const InputError&) {
    send(order);  // which lets them go on
    throw;
  }
  for (const Fault& fault : faults) {
    if (fault.target != Fault::Target::message)
      (*order.mutable_faults()->add_changed() = describe_fault(fault)).set_id(fault.id);
  }
  send(order);
  return faults;
}

Replicas::Tally Replicas::tally() const {
  const std::scoped_lock lock(mutex_);
  Tally all;
  for (const v1::RankReport& report : latest_) {
    all.is_flushed &= report.progress().is_flushed();
    all.frames_sent += report.progress().frames_sent();
    all.lead_ns = std::max(all.lead_ns, report.lead_ns());
    all.awaited.insert(all.awaited.end(), report.progress().awaited().begin(),
                       report.progress().awaited().end());
  }
  return all;
}

void Replicas::take(v1::RankReport report) {
  constexpr std::uint64_t most_backlog_bytes = 1'000'000'000;
  const std::uint32_t rank = report.progress().rank();
  if (rank == 0 || rank > latest_.size()) return;
  if (sent_bytes_ > report.progress().position() + most_backlog_bytes)
    throw std::runtime_error(
        fmt::format("rank {} is 1 GB behind with the live states and writes", rank));
  const std::scoped_lock lock(mutex_);
  if (report.progress().has_answer_ns()) {
    answers_.push_back(report.progress().answer_ns());
    return answered_.notify_one();
  }
  latest_[rank - 1] = std::move(report);
  run_.clock.horizon.set_peers_done(
      std::ranges::min_element(latest_, {}, &v1::RankReport::done_before_ns)->done_before_ns());
  run_.progress.notify();
}

void Replicas::listen(const std::stop_token& stop) {
  std::int64_t heard_ns = 0;
  std::int64_t told_at_ns = 0;
  while (!stop.stop_requested()) {
    const SimulationClock clock = run_.clock.get();
    // Only a run that is faster than real time waits for this news.
    const std::int64_t interval_ns =
        Horizon::binds(clock.timeline) && !clock.is_held() ? millisecond : Horizon::interval_ns;
    const bool spins = clock.is_held() && host_now_ns() - heard_ns < run_.spin_ns;
    if (auto report = receive_within<v1::RankReport>(team_.reports(), spins ? 0 : interval_ns)) {
      take(std::move(*report));
      heard_ns = host_now_ns();
    } else if (spins) {
      spin_once(run_.spin_ns);
    }
    if (host_now_ns() - told_at_ns < interval_ns) continue;
    told_at_ns = host_now_ns();
    v1::RankOrder order;
    order.set_done_before_ns(run_.clock.horizon.done_before_ns());
    send(order);
  }
}

}  // namespace hilsense
