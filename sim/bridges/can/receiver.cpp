#include "sim/bridges/can/receiver.h"

#include "sim/base/errors.h"
#include "sim/bridges/can/signal_coding.h"

namespace hilsense::bridges::can {

Receiver::Receiver(const Bus& bus, const Session& session) : bus_(bus), session_(session) {
  if (bus.received.empty()) return;
  if (session.description.control_endpoint().empty())
    throw InputError("'receive' writes variables, so the run needs a control endpoint");
  session.reach(control_.emplace(session.control()));
}

void Receiver::take(const Frame& frame) {
  const auto [first, end] = bus_.received.equal_range(frame.rank());
  if (first == end || is_closed_ || !control_) return;
  if (frame.bytes < first->second.message->bytes) {
    ++too_short_;
    return;
  }
  auto& writes = *request_.mutable_stream()->mutable_writes();
  writes.Clear();
  for (auto entry = first; entry != end; ++entry) {
    const ReceivedSignal& one = entry->second;
    if (!is_present(*one.signal, *one.message, frame.data)) continue;
    const double value = one.to_variable(value_of(raw_in(frame.data, *one.signal), *one.signal));
    if (!(std::abs(value) <= Range::unbounded)) {
      ++not_numbers_;
      continue;
    }
    v1::Write& write = *writes.Add();
    write.set_variable(one.variable);
    write.set_first(one.element);
    write.add_values(value);
  }
  ++taken_;
  try {
    if (!writes.empty()) control_->send(request_);
  } catch (const std::runtime_error& problem) {
    if (!is_closed_ && unwritten_++ == 0) cause_ = problem.what();
  }
}

void Receiver::tell_counts() const {
  session_.tell_count(taken_, "frames received");
  if (taken_ == 0 && control_) {
    session_.tell("no message of 'receive' came");
    session_.host.on_loss("no message of 'receive' came");
  }
  session_.tell_count(too_short_,
                      "received frames were shorter than the DBC says, and were left out");
  session_.tell_count(not_numbers_, "received signals were NaN or infinite, and were left out");
  session_.tell_loss(unwritten_, "received frames were not written: " + cause_);
}

}  // namespace hilsense::bridges::can
