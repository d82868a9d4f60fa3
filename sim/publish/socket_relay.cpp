#include "sim/publish/socket_relay.h"

#include <array>
#include <numeric>
#include <thread>
#include <utility>

#include <sys/socket.h>

#include "sim/base/os/wait.h"
#include "sim/transport/zmq/lend.h"
#include "sim/transport/zmq/waking.h"
#include "sim/wire/padding.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

Publisher make_publisher(RunState& run, Publisher::Settings settings,
                         const std::vector<ReleaseRule>& rules, shared::Fanout& fanout) {
  for (std::uint32_t i = 0; i < rules.size(); ++i) settings.topics[rules[i].topic] = i;
  settings.on_demand = [&fanout](std::uint32_t topic, bool is_wanted) {
    fanout.set_subscribed(shared::Fanout::relay, topic, is_wanted);
  };
  settings.on_subscription = std::bind_front(&StartBarrier::on_subscription, &run.barrier);
  settings.run_id = run.run_id;
  settings.warn = run.options.warn;
  return Publisher(std::move(settings));
}

/// Gives the reader's end.
Descriptor connect_doorbell(shared::Mailbox& mailbox) {
  std::array<int, 2> ends{};
  if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()) != 0)
    throw shared::failure_to("make a socket");
  mailbox.socket = Descriptor(ends[0]);
  return Descriptor(ends[1]);
}

zmq::message_t for_socket(shared::Inbox::Item item) {
  const std::span<const std::byte> bytes = item.message.bytes;
  if (!item.record.is_padded) return lend(bytes, std::move(item.message.owner));
  zmq::message_t message(remove_padding(bytes, nullptr));
  remove_padding(bytes, message.data<std::byte>());
  return message;
}

}  // namespace

SocketRelay::SocketRelay(RunState& run, Publisher::Settings settings,
                         const std::vector<ReleaseRule>& rules, shared::Fanout& fanout,
                         ThreadPlacement& placement)
    : run_(run),
      fanout_(fanout),
      placement_(placement),
      publisher_(placement.for_io(
          [&] { return make_publisher(run, std::move(settings), rules, fanout); })),
      mailbox_(fanout.make_mailbox(0, true)),
      inbox_(*mailbox_, fanout.host_memory(), connect_doorbell(*mailbox_)),
      forecast_(rules.size()) {
  for (const ReleaseRule& rule : rules) topics_.push_back(rule.topic);
  mailbox_->numbers.resize(rules.size());
  std::iota(mailbox_->numbers.begin(), mailbox_->numbers.end(), 0);
  fanout.add(shared::Fanout::relay, *mailbox_);
}

void SocketRelay::post(std::string_view topic, std::vector<std::string> messages) {
  publisher_.post(topic, std::move(messages));
  shared::ring(mailbox_->frames, mailbox_->socket);
}

void SocketRelay::close(std::vector<std::string> end) {
  if (is_closing_) return;
  end_ = std::move(end);
  is_closing_ = true;
  shared::ring(mailbox_->frames, mailbox_->socket);
}

void SocketRelay::run() {
  constexpr std::int64_t longest_unserved_ns = 5 * millisecond;
  while (!is_closing_) {
    const std::int64_t now_ns = host_now_ns();
    if (now_ns - served_ns_ > longest_unserved_ns) serve();
    if (!pass_one(now_ns)) idle(now_ns);
  }
  publisher_.make_room();
  while (pass_one(0)) {
  }
  publisher_.post(topics::end, std::move(end_));
  publisher_.linger(run_.interrupted);
}

/// False if there is none. A lossless frame may take several calls.
bool SocketRelay::pass_one(std::int64_t now_ns) {
  if (!outgoing_) {
    std::optional<shared::Inbox::Item> item = inbox_.take();
    if (!item) passed_on_ = inbox_.position();
    if (!item) return false;
    const shared::Record record = item->record;
    forecast_.note(record.topic, record.next_ns, now_ns);
    outgoing_ = {record.topic, record.next_ns, for_socket(std::move(*item))};
  }
  if (publisher_.has_posts()) serve();  // the description of time zero precedes the first frame
  Outgoing& frame = *outgoing_;
  if (!catch_up(frame, now_ns) &&
      !publisher_.send(topics_[frame.topic], frame.message, frame.next_ns == 0))
    return true;
  outgoing_.reset();
  passed_on_.store(inbox_.position(), std::memory_order_release);
  sent_ns_ = frame_ns_ = now_ns;
  has_news_ = true;
  return true;
}

/// After a stall, frames come faster than ZeroMQ's thread writes them, and would overflow a short
/// queue even for a subscriber that keeps up. So they wait for room, but not for so long that a
/// slow one could hold back the others. Says whether it sent the frame.
bool SocketRelay::catch_up(Outgoing& frame, std::int64_t now_ns) {
  constexpr std::int64_t far_behind_ns = 10 * millisecond;
  constexpr std::int64_t patience_ns = 100 * millisecond;
  if (frame.next_ns == 0 || is_closing_) return false;
  if (now_ns - frame.next_ns > far_behind_ns) behind_ns_ = now_ns;
  if (now_ns - behind_ns_ > far_behind_ns) {
    waited_ns_ = 0;
    return false;
  }
  bool is_sent = false;
  while (!is_sent && waited_ns_ < patience_ns) {
    const std::int64_t began_ns = host_now_ns();
    is_sent = publisher_.try_send(topics_[frame.topic], frame.message);
    waited_ns_ += host_now_ns() - began_ns;
  }
  return is_sent;
}

/// Returns at once to spin.
void SocketRelay::idle(std::int64_t now_ns) {
  if (std::exchange(has_news_, false)) {
    if (run_.clock.get().is_held()) run_.progress.notify();
    if (placement_.relay_shares_a_core()) return std::this_thread::yield();
  }
  const std::int64_t spin_ns = placement_.relay_spin_ns();
  const std::int64_t next_ns = forecast_.first_from(now_ns - std::min(spin_ns, millisecond));
  const bool awaits_step = run_.options.is_lockstep && now_ns - frame_ns_ < spin_ns;
  if (!awaits_step && (next_ns == never || spin_ns < waking::interval_ns)) return sleep(never);
  if (!awaits_step && next_ns - now_ns > spin_ns) return sleep(next_ns - spin_ns);
  if (std::abs(next_ns - now_ns) < waking::latest_ns) return;

  placement_.keep_io_awake(now_ns);
  if (publisher_.has_posts() || now_ns - served_ns_ > millisecond) {
    serve();
  } else if (next_ns != never && waking::is_time(now_ns, sent_ns_, next_ns)) {
    publisher_.wake(now_ns);
    sent_ns_ = now_ns;
  } else {
    std::this_thread::yield();  // in case the I/O thread is waiting for this core
  }
}

void SocketRelay::sleep(std::int64_t until_ns) {
  serve();  // or the socket's descriptor would not tell of what is already there
  inbox_.set_asleep(true);
  std::array watched{pollfd{inbox_.socket().get(), POLLIN, 0},
                     pollfd{publisher_.descriptor(), POLLIN, 0}};
  if (inbox_.is_empty() && !publisher_.has_posts() && !is_closing_ && !publisher_.has_requests())
    wait_for_any(watched, std::min(until_ns, host_now_ns() + 100 * millisecond));
  inbox_.set_asleep(false);
  if (watched[0].revents != 0) shared::take_rings(inbox_.socket());
}

void SocketRelay::serve() {
  publisher_.serve();
  served_ns_ = host_now_ns();
}

}  // namespace hilsense
