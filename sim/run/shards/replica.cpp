#include "sim/run/shards/replica.h"

#include "kernels/host/spin.h"

namespace hilsense {

Replica::Replica(Team& team, RunState& run, const Broadcast& broadcast, Inputs& inputs,
                 std::function<std::int64_t()> lead_ns)
    : team_(team), run_(run), broadcast_(broadcast), inputs_(inputs), lead_ns_(std::move(lead_ns)) {
  for (LiveInput* input : inputs.all()) by_number_[input->ring().shape().number] = input;
  run.clock.horizon.set_peers_done(0);
  const auto start = [this](const char* name, void (Replica::*work)(const std::stop_token&)) {
    return std::jthread([=, this](const std::stop_token& stop) {
      set_up_thread(name);
      run_.halt.on_failure_of([&] { (this->*work)(stop); });
    });
  };
  obeying_ = start("obey", &Replica::obey);
  reporting_ = start("report", &Replica::report);
}

void Replica::obey(const std::stop_token& stop) {
  FaultBoard::Standstill standstill;
  std::int64_t heard_ns = 0;
  while (!stop.stop_requested()) {
    const bool spins = host_now_ns() - heard_ns < run_.spin_ns;
    const auto order =
        receive_within<v1::RankOrder>(team_.orders(), spins ? 0 : Horizon::interval_ns);
    if (!order) {
      if (spins) spin_once(run_.spin_ns);
      continue;
    }
    if (order->position() != position_) throw std::runtime_error("the connection to rank 0 broke");
    position_ += order->ByteSizeLong();
    if (order->has_clock() || order->question() == v1::RankOrder::HOLD_CLOCK) {
      // News of time zero comes another way.
      while (!run_.has_started && !stop.stop_requested()) sleep_for(millisecond);
    }
    if (order->question() == v1::RankOrder::HOLD_WORK) standstill = inputs_.faults.stand_still();
    if (order->question() != v1::RankOrder::NO_QUESTION) answer(order->question());
    if (order->has_input()) take(order->input());
    if (order->has_clock()) take(order->clock());
    if (order->has_faults()) {
      take(order->faults());
      standstill = {};
    }
    if (order->done_before_ns() > 0) {
      run_.clock.horizon.set_peers_done(order->done_before_ns());
    } else {
      heard_ns = host_now_ns();
    }
  }
}

void Replica::take(const v1::RankOrder::Input& input) {
  LiveInput& own = *by_number_.at(input.number());
  if (input.has_settled_ns()) return own.settle(input.settled_ns());
  own.adopt(input.time_ns(),
            {input.numbers().data(), static_cast<std::size_t>(input.numbers_size())},
            input.is_short());
}

void Replica::take(const v1::RankOrder::Clock& given) {
  const std::int64_t shift_ns = team_.on_this_host(given.now()).host_ns - given.now().host_ns();
  run_.clock.update([&](SimulationClock& clock) {
    clock = {{given.zero_ns() + shift_ns, given.speed()},
             {given.earlier_zero_ns() + shift_ns, given.earlier_speed()},
             given.earlier_ns(),
             given.changed_ns(),
             given.changes(),
             given.hold_ns(),
             clock.end_ns,
             given.is_last_step()};
  });
  run_.progress.notify();
}

void Replica::take(const v1::RankOrder::Faults& faults) {
  for (const v1::FaultInfo& fault : faults.changed()) {
    if (faults.injected().empty()) {
      inputs_.faults.end(fault.name(), fault.id(), fault.until_ns(), faults.now_ns());
    } else {
      inputs_.faults.inject(faults.injected(), faults.now_ns(), fault.from_ns(), fault.id());
    }
  }
}

void Replica::answer(v1::RankOrder::Question question) {
  std::int64_t time_ns = 0;
  if (question == v1::RankOrder::HOLD_WORK) {
    time_ns = inputs_.faults.claimed_ns();
  } else {
    run_.clock.update([&](SimulationClock& clock) {
      clock.hold_ns = time_ns = std::max(
          {run_.clock.horizon.latest_ns() + 1, inputs_.faults.live_claimed_ns(), clock.changed_ns});
    });
  }
  v1::RankReport report;
  report.mutable_progress()->set_answer_ns(time_ns);
  send(report);
}

void Replica::send(v1::RankReport& report) {
  report.mutable_progress()->set_rank(team_.rank());
  report.mutable_progress()->set_position(position_);
  const std::scoped_lock lock(sending_);
  send_now(team_.reports(), report);
}

// A step waits for this news, so while the run is held it goes out at once.
void Replica::report(const std::stop_token& stop) {
  std::pair<std::int64_t, bool> told{-1, false};
  std::int64_t told_at_ns = 0;
  while (!stop.stop_requested()) {
    const std::uint32_t seen = run_.progress.count();
    const SimulationClock clock = run_.clock.get();
    const std::pair now{run_.clock.horizon.own_done_before_ns(), broadcast_.is_flushed()};
    const bool is_awaited = clock.is_held() && now.second && now != told;
    const std::int64_t interval_ns =
        Horizon::binds(clock.timeline) && now != told ? millisecond : 5 * millisecond;
    if (is_awaited || host_now_ns() - told_at_ns >= interval_ns) {
      v1::RankReport own;
      own.set_done_before_ns(now.first);
      own.set_lead_ns(lead_ns_());
      own.mutable_progress()->set_is_flushed(now.second);
      own.mutable_progress()->set_frames_sent(broadcast_.frames_sent());
      for (const std::string& peer : broadcast_.awaited())
        own.mutable_progress()->add_awaited(peer);
      send(own);
      told = now;
      told_at_ns = host_now_ns();
    }
    if (!clock.is_held()) {
      sleep_for(Horizon::binds(clock.timeline) ? millisecond : interval_ns);
    } else if (host_now_ns() - told_at_ns < run_.spin_ns) {
      spin_once(run_.spin_ns);
    } else {
      run_.progress.sleep(seen, told_at_ns + interval_ns);
    }
  }
}

}  // namespace hilsense
