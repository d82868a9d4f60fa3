#include "sim/bridges/can/transmitter.h"

#include <set>
#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/text/strings.h"
#include "sim/bridges/can/signal_coding.h"

namespace hilsense::bridges::can {

Transmitter::Transmitter(const Bus& bus, const LatestValues& values, std::int64_t from_ns,
                         std::int64_t until_ns)
    : bus_(bus), values_(values), until_ns_(until_ns), states_(bus.sent.size()) {
  for (std::size_t i = 0; const SentMessage& sent : bus.sent) {
    const std::int64_t missed =
        (std::max<std::int64_t>(from_ns - sent.phase_ns, 0) + sent.every_ns - 1) / sent.every_ns;
    if (const std::int64_t first_ns = sent.phase_ns + missed * sent.every_ns; first_ns < until_ns)
      cycles_.emplace(first_ns, i);
    ++i;
  }
}

bool Transmitter::follow(const v1::FaultInfo& fault) {
  bool is_own = false;
  bool has_effect = false;
  for (std::size_t i = 0; i < states_.size() && fault.has_message(); ++i) {
    const SentMessage& sent = bus_.sent[i];
    if (!matches(sent.message->name, fault.message())) continue;
    states_[i].faults[fault.id()] = {fault.kind(), window_of(fault), fault.delay_ns()};
    is_own = true;
    has_effect |= (fault.kind() != "bad_checksum" || sent.checksum_signal != nullptr) &&
                  (fault.kind() != "stuck_counter" || sent.counter != nullptr);
  }
  return has_effect || !is_own;
}

std::int64_t Transmitter::next_ns() const {
  return std::min({cycles_.empty() ? never : cycles_.begin()->first,
                   made_.empty() ? never : made_.begin()->first,
                   waiting_.empty() ? never : free_ns_});
}

void Transmitter::advance(std::int64_t time_ns, const Emit& emit) {
  for (std::int64_t now_ns = next_ns(); now_ns <= time_ns && now_ns != never; now_ns = next_ns()) {
    if (!cycles_.empty() && cycles_.begin()->first == now_ns) {
      const std::size_t message = cycles_.extract(cycles_.begin()).mapped();
      run_cycle(message, now_ns);
      if (const std::int64_t every_ns = bus_.sent[message].every_ns; now_ns < until_ns_ - every_ns)
        cycles_.emplace(now_ns + every_ns, message);
    } else if (!made_.empty() && made_.begin()->first == now_ns) {
      const Frame frame = made_.extract(made_.begin()).mapped();
      if (!waiting_.insert_or_assign(frame.rank(), frame).second) ++counts_.overwritten;
      free_ns_ = std::max(free_ns_, now_ns);
    } else {
      const Frame frame = waiting_.extract(waiting_.begin()).mapped();
      free_ns_ += frame.duration_ns(bus_.bitrates);
      emit(frame, now_ns);
    }
  }
}

std::optional<Frame> Transmitter::fill(const SentMessage& sent, const SentMessage::Page& page,
                                       std::int64_t time_ns) {
  Frame frame = page.frame;
  bool lacks_one = false;
  bool has_one = false;
  for (const std::size_t index : page.sources) {
    const SentMessage::Source& source = sent.sources[index];
    std::optional<double> value = 0;
    if (source.element) {
      const LatestValues::Reading reading = values_.at(*source.element, time_ns);
      (reading.is_missing || !reading.value ? lacks_one : has_one) = true;
      value = reading.is_missing && sent.on_dropout != SentMessage::OnDropout::hold ? std::nan("")
                                                                                    : reading.value;
    }
    if (!value) continue;  // it keeps its start value
    const double own = source.to_signal(*value);
    counts_.saturated += saturates(own, *source.signal) ? 1 : 0;
    put_raw(frame.data, *source.signal, raw_of(own, *source.signal));
  }
  if (lacks_one && !has_one && sent.on_dropout == SentMessage::OnDropout::skip) return std::nullopt;
  return frame;
}

void Transmitter::run_cycle(std::size_t message, std::int64_t time_ns) {
  const SentMessage& sent = bus_.sent[message];
  State& state = states_[message];
  const SentMessage::Page& page = sent.pages[state.cycles++ % sent.pages.size()];
  std::optional<Frame> frame = fill(sent, page, time_ns);
  if (!frame) {
    ++counts_.without_values;
    return;
  }
  std::erase_if(state.faults,
                [&](const auto& entry) { return entry.second.window.until_ns <= time_ns; });
  std::set<std::string_view> active;
  std::int64_t delay_ns = 0;
  for (const auto& [id, fault] : state.faults) {
    if (fault.window.began_ns(time_ns) < 0) continue;
    active.insert(fault.kind);
    delay_ns += fault.delay_ns;
  }
  if (std::exchange(state.has_sent, true) && !active.contains("stuck_counter"))
    state.count = (state.count + 1) % (sent.highest_count + 1);
  const auto is_there = [&](const dbc::Signal* signal) {
    return signal != nullptr && is_present(*signal, *sent.message, page.frame.data);
  };
  if (is_there(sent.counter)) put_raw(frame->data, *sent.counter, state.count);
  if (is_there(sent.checksum_signal)) {
    put_raw(frame->data, *sent.checksum_signal, 0);
    const std::uint64_t checksum = sent.checksum.of(*frame, *sent.checksum_signal, state.count);
    put_raw(frame->data, *sent.checksum_signal,
            active.contains("bad_checksum") ? ~checksum : checksum);
  }
  if (active.contains("dropout")) {
    ++counts_.injected;
  } else {
    made_.emplace(time_ns + delay_ns, *frame);
  }
}

}  // namespace hilsense::bridges::can
