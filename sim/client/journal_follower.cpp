#include "sim/client/journal_follower.h"

#include <utility>

#include "kernels/host/host_clock.h"
#include "sim/base/os/unique_id.h"
#include "sim/base/text/strings.h"

namespace hilsense {

JournalFollower::JournalFollower(ConnectOptions connection, const v1::Follow& wanted)
    : link_(std::move(connection), 0) {
  request_.set_id(unique_id());
  *request_.mutable_follow() = wanted;
  first_ = receive(link_.connection().timeout_ns);
  if (!first_) throw link_.connection().silence();
}

std::optional<v1::Reply> JournalFollower::receive(std::int64_t patience_ns) {
  if (first_) return std::exchange(first_, {});
  if (has_ended_) return std::nullopt;
  const std::int64_t began_ns = host_now_ns();
  if (began_ns - asked_ns_ > second) {
    link_.transmit(request_);
    asked_ns_ = began_ns;
  }
  v1::Reply reply;
  while (!link_.receive(reply, patience_ns > 0)) {
    if (host_now_ns() - began_ns >= patience_ns) return std::nullopt;
  }
  if (!reply.error().empty()) throw std::runtime_error(printable(reply.error()));
  // After a silence of its own that was too long, it starts again from zero.
  const std::uint64_t sequence = reply.journal().header().sequence();
  lost_ += sequence >= next_ ? sequence - next_ : 1;
  next_ = sequence + 1;
  has_ended_ = reply.phase() == v1::Reply::ENDED;
  return reply;
}

void JournalFollower::drain(const Take& take) {
  while (const std::optional<v1::Reply> reply = receive(0)) take(*reply);
}

void JournalFollower::drain_seldom(const Take& take) {
  if (const std::int64_t now_ns = host_now_ns(); now_ns - drained_ns_ > millisecond) {
    drain(take);
    drained_ns_ = now_ns;
  }
}

void JournalFollower::finish(const Take& take) {
  while (const std::optional<v1::Reply> reply = receive(second)) take(*reply);
  if (!std::exchange(has_ended_, true)) ++lost_;
}

}  // namespace hilsense
