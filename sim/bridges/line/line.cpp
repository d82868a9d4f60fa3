#include "sim/bridges/line/line.h"

#include <array>

#include <poll.h>
#include <sys/eventfd.h>
#include <sys/prctl.h>

#include "kernels/host/host_clock.h"
#include "sim/base/os/wait.h"

namespace hilsense::bridges {
namespace {

constexpr std::int64_t tick_ns = 20 * millisecond;
constexpr std::chrono::nanoseconds tick{tick_ns};

}  // namespace

Line::Line(std::unique_ptr<Port> port, Settings settings, const std::atomic<bool>& stop, Tell tell)
    : port_(std::move(port)),
      is_lossless_(settings.is_lossless),
      stop_(stop),
      tell_(std::move(tell)),
      alarm_(eventfd(0, EFD_NONBLOCK | EFD_CLOEXEC)),
      outbox_(settings.baud, settings.queue_bytes) {}

void Line::open(Callbacks callbacks) {
  callbacks_ = std::move(callbacks);
  meet_peer();
  thread_ = std::thread([this] { serve(); });
}

void Line::finish() {
  constexpr std::int64_t patience_ns = 2 * second;
  std::unique_lock lock(mutex_);
  const std::int64_t began_ns = host_now_ns();
  while (!stop_ && peer_.is_open() && (!outbox_.is_empty() || port_->holds_unread_bytes())) {
    const bool awaits_peer = is_blocked_ || outbox_.is_empty();
    if (awaits_peer && host_now_ns() - std::max(began_ns, written_ns_) > patience_ns) break;
    progress_.wait_for(lock, tick);
  }
  counts_.without_room += outbox_.clear();
  lock.unlock();
  close();
}

void Line::close() {
  is_closing_ = true;
  wake();
  if (thread_.joinable()) thread_.join();
}

void Line::send(Bytes message, std::int64_t earliest_ns) {
  std::unique_lock lock(mutex_);
  while (is_lossless_ && !stop_ && !outbox_.has_room(message.size()))
    progress_.wait_for(lock, tick);
  add(std::move(message), earliest_ns);
}

void Line::offer(Bytes message) {
  const std::scoped_lock lock(mutex_);
  add(std::move(message), 0);
}

void Line::add(Bytes message, std::int64_t earliest_ns) {
  const bool was_idle = outbox_.is_empty();
  if (!peer_.is_open()) {
    ++counts_.without_peer;
  } else if (!outbox_.add({std::move(message), std::max(earliest_ns, host_now_ns())})) {
    if (counts_.without_room++ == 0)
      tell_("warning: the line or its peer is too slow, so messages are being dropped");
  } else if (was_idle) {
    write_what_is_due();
    if (!outbox_.is_empty()) wake();
  }
}

void Line::reply(Bytes message, int next_baud) {
  const std::scoped_lock lock(mutex_);
  if (!outbox_.add_reply({std::move(message), host_now_ns(), outbox_.baud() > 0 ? next_baud : 0}))
    ++counts_.without_room;
}

bool Line::has_peer() const {
  const std::scoped_lock lock(mutex_);
  return peer_.is_open();
}

Line::Counts Line::counts() const {
  const std::scoped_lock lock(mutex_);
  return counts_;
}

void Line::serve() {
  prctl(PR_SET_TIMERSLACK, 1);
  while (!is_closing_) {
    std::array<pollfd, 2> watched{{{port_->doorbell(), POLLIN, 0}, {alarm_.get(), POLLIN, 0}}};
    std::int64_t until_ns = host_now_ns() + tick_ns;
    if (peer_.is_open()) {
      const std::scoped_lock lock(mutex_);
      write_what_is_due();
      watched[0] = {peer_.get(), static_cast<short>(is_blocked_ ? POLLIN | POLLOUT : POLLIN), 0};
      if (!is_blocked_) until_ns = std::min(until_ns, outbox_.next_due_ns());
    }
    wait_for_any(watched, until_ns);
    if (eventfd_t rings = 0; watched[1].revents != 0) eventfd_read(alarm_.get(), &rings);
    const std::scoped_lock turn(reading_);
    if (!peer_.is_open()) {
      meet_peer();
    } else if ((watched[0].revents & ~POLLOUT) != 0 && !read_peer()) {
      drop_peer();
    }
    callbacks_.on_tick();
  }
}

void Line::meet_peer() {
  Descriptor peer = port_->meet_peer();
  if (!peer.is_open()) return;
  if (port_->kind() != Port::Kind::datagram) tell_("connected");
  const std::scoped_lock lock(mutex_);
  peer_ = std::move(peer);
}

void Line::listen() {
  const std::unique_lock turn(reading_, std::try_to_lock);
  if (turn && peer_.is_open()) read_peer();
}

bool Line::read_peer() {
  std::array<std::uint8_t, 4096> buffer;
  const ssize_t size = read(peer_.get(), buffer.data(), buffer.size());
  if (size > 0) callbacks_.on_bytes({buffer.data(), static_cast<std::size_t>(size)});
  if (size > 0 || (size < 0 && (errno == EAGAIN || errno == EINTR))) return true;
  if (port_->kind() != Port::Kind::datagram) return false;
  const std::scoped_lock lock(mutex_);
  if (size < 0) count_refusal();
  return true;
}

void Line::drop_peer() {
  {
    const std::scoped_lock lock(mutex_);
    peer_ = Descriptor();
    is_blocked_ = false;
    counts_.without_peer += outbox_.clear();
    port_->forget_peer();
  }
  callbacks_.on_departure();
  tell_("the peer has left; waiting for it to return");
}

void Line::write_what_is_due() {
  const std::int64_t now_ns = host_now_ns();
  for (ByteSpan due = outbox_.due(now_ns); !due.empty(); due = outbox_.due(now_ns)) {
    const ssize_t size = write(peer_.get(), due.data(), due.size());
    const bool is_datagram_error =
        size < 0 && errno != EAGAIN && port_->kind() == Port::Kind::datagram;
    if (is_datagram_error && errno == ECONNREFUSED) {
      count_refusal();
      continue;
    }
    // A stream that has broken also wakes its reader, which deals with it.
    is_blocked_ = size <= 0 && !is_datagram_error;
    if (is_blocked_) return outbox_.stall(now_ns);
    const int old_baud = outbox_.baud();
    written_ns_ = now_ns;
    if (!outbox_.mark_written(is_datagram_error ? due.size() : static_cast<std::size_t>(size)))
      continue;
    ++(is_datagram_error ? counts_.without_peer : counts_.sent);
    if (outbox_.baud() != old_baud) port_->set_baud(peer_.get(), outbox_.baud());
    progress_.notify_all();
  }
  is_blocked_ = false;
}

void Line::count_refusal() {
  if (counts_.sent == 0) return;
  --counts_.sent;
  ++counts_.without_peer;
}

void Line::wake() const { eventfd_write(alarm_.get(), 1); }

}  // namespace hilsense::bridges
