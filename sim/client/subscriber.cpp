#include "sim/client/subscriber.h"

#include <algorithm>

#include <fmt/core.h>

#include "kernels/host/spin.h"
#include "sim/base/errors.h"
#include "sim/base/os/tuning.h"
#include "sim/base/os/wait.h"
#include "sim/base/text/strings.h"
#include "sim/client/entry.h"
#include "sim/client/shared_receiver.h"
#include "sim/transport/start_barrier.h"
#include "sim/transport/zmq/waking.h"
#include "sim/wire/address.h"
#include "sim/wire/release_rule.h"
#include "sim/wire/topics.h"

namespace hilsense {

Subscriber::Subscriber(ConnectOptions connection, const v1::Describe& description,
                       const SubscriberOptions& options)
    : connection_(std::move(connection)),
      run_id_(description.header().run_id()),
      heard_ns_(host_now_ns()),
      spin_ns_(connection_.spin_ns.value_or(std::min(spin_for({}, 1), 4 * waking::interval_ns))),
      counts_(static_cast<std::size_t>(description.topics_size())) {
  v1::SharedJoin join;
  join.set_client(options.client_id);
  join.set_wants_device(connection_.wants_device);
  std::map<std::string, Topics> by_endpoint{{description.endpoint(), {}}};
  for (int i = 0; i < description.topics_size(); ++i) {
    const v1::TopicInfo& info = description.topics(i);
    if (!info.topic().starts_with(options.prefix)) continue;
    if (is_inproc(info.endpoint()) && !is_inproc(connection_.endpoint))
      throw InputError(printable(info.endpoint()) +
                       " is inside its own process, and cannot be reached through " +
                       connection_.endpoint);
    by_endpoint[info.endpoint()].push_back({info.topic(), i});
    join.set_client_topics(join.client_topics() + 1);
    taken_[info.topic()] = static_cast<std::size_t>(i);
    if (options.is_description_fresh && !description.has_time_zero_ns())
      counts_[static_cast<std::size_t>(i)] = LossCounter::from_zero();
  }
  std::set<std::string> by_socket;
  Topics rest;
  for (const v1::EndpointInfo& info : description.endpoints()) {
    const auto taken = by_endpoint.find(info.endpoint());
    if (taken == by_endpoint.end() || add_shared(info, taken->second, join)) continue;
    by_socket.insert(info.endpoint());
    std::ranges::copy(taken->second, std::back_inserter(rest));
  }
  transport_ = by_socket.empty() ? "shared" : receivers_.empty() ? "socket" : "shared and socket";
  if (!by_socket.empty()) add_sockets(description, by_socket, join, rest);
}

bool Subscriber::add_shared(const v1::EndpointInfo& endpoint, const Topics& topics,
                            v1::SharedJoin join) {
  for (const Receiver::Topic& topic : topics) join.add_topics(topic.name);
  auto inbox = enter_shared<shared::Inbox>(connection_, endpoint.shared(), join);
  if (!inbox) return false;
  receivers_.push_back(
      std::make_unique<SharedReceiver>(endpoint.endpoint(), std::move(inbox), topics, spin_ns_));
  return true;
}

/// Large frames get connections of their own, unless there is no clock and only order counts.
void Subscriber::add_sockets(const v1::Describe& description,
                             const std::set<std::string>& endpoints, const v1::SharedJoin& join,
                             const Topics& topics) {
  const auto is_large = [](const v1::TopicInfo& info) { return is_bulk(info.message_bytes()); };
  const bool is_paced = description.speed() > 0;
  SocketReceiver::Settings small{
      {},
      {StartBarrier::run_marker(run_id_), std::string(topics::end),
       StartBarrier::opening_marker(join.client(), join.client_topics())}};
  SocketReceiver::Settings bulk = small;
  for (const Receiver::Topic& topic : topics)
    (is_paced && is_large(description.topics(topic.index)) ? bulk : small).topics.push_back(topic);
  bulk.makes_way = !std::ranges::all_of(description.topics(), is_large);

  SocketReceiver::Settings& chief = small.topics.empty() && !bulk.topics.empty() ? bulk : small;
  for (const std::string_view topic : {topics::stats, topics::describe, topics::wake})
    chief.first_subscriptions.emplace_back(topic);
  chief.last_subscription = StartBarrier::ready_marker(join.client());
  chief.spin_ns = spin_ns_;
  for (const SocketReceiver::Settings* settings : {&small, &bulk}) {
    if (settings == &chief || !settings->topics.empty())
      receivers_.push_back(
          std::make_unique<SocketReceiver>(connection_, description, endpoints, *settings));
  }
}

/// Gives the receiver that it came by, or null.
Receiver* Subscriber::await_message(Delivery& delivery, bool waits) {
  constexpr std::int64_t patience_ns = 100 * millisecond;
  for (std::int64_t until_ns = never;;) {
    for (std::size_t i = 0; i < receivers_.size(); ++i) {
      turn_ = (turn_ + 1) % receivers_.size();
      if (receivers_[turn_]->take(delivery)) return receivers_[turn_].get();
    }
    const std::int64_t now_ns = host_now_ns();
    until_ns = std::min(until_ns, now_ns + patience_ns);
    if (!waits && now_ns - heard_ns_ > patience_ns) sleep(0);  // only to learn of a hang-up
    if (!waits || now_ns >= until_ns || is_gone_) return nullptr;
    const auto is_expecting = [&](const auto& receiver) { return receiver->is_expecting(now_ns); };
    if (std::ranges::none_of(receivers_, is_expecting)) {
      sleep(until_ns);
    } else {
      spin_once(spin_ns_);
    }
  }
}

void Subscriber::sleep(std::int64_t until_ns) {
  watched_.clear();
  for (const auto& receiver : receivers_)
    watched_.push_back({receiver->fall_asleep(until_ns), POLLIN, 0});
  wait_for_any(watched_, until_ns);
  for (std::size_t i = 0; i < receivers_.size(); ++i)
    receivers_[i]->wake_up(watched_[i].revents != 0);
  is_gone_ |= !end_ && std::ranges::all_of(receivers_, &Receiver::is_cut_off);
}

std::optional<Delivery> Subscriber::receive(bool waits) {
  Delivery delivery;
  Receiver* from = await_message(delivery, waits);
  std::optional<FrameHeader> header = from != nullptr ? read_header(delivery.bytes) : std::nullopt;
  if (!header) {
    is_gone_ |= host_now_ns() - heard_ns_ > connection_.timeout_ns;
    return std::nullopt;
  }
  heard_ns_ = delivery.received_ns;
  is_gone_ |= header->run_id != run_id_;
  delivery.header = std::move(*header);
  if (is_gone_ || (delivery.topic == topics::end && !is_last_end(delivery, *from)))
    return std::nullopt;
  if (delivery.topic_index >= 0)
    counts_[static_cast<std::size_t>(delivery.topic_index)].add(delivery.header.sequence);
  return delivery;
}

void Subscriber::count_tail(const v1::End& end) {
  for (const v1::TopicCounts& totals : end.topics()) {
    if (const auto topic = taken_.find(totals.topic()); topic != taken_.end())
      counts_[topic->second].end_at(totals.sent());
  }
}

std::uint64_t Subscriber::lost() const {
  std::uint64_t total = 0;
  for (const LossCounter& topic : counts_) total += topic.lost();
  return total;
}

void Subscriber::throw_if_run_failed() const {
  if (is_gone_) {
    throw std::runtime_error(
        fmt::format("the simulator went away without its end message, so the tail is unknown{}",
                    connection_.timeout_ns <= second
                        ? "; a running one may be silent for 1 s, so raise the timeout"
                        : ""));
  }
  if (end_ && end_->reason() == v1::End::FAILED)
    throw std::runtime_error("the simulator failed: " + printable(end_->error()));
}

/// The first process of a divided run also sends the end messages of any other that has died.
bool Subscriber::is_last_end(const Delivery& delivery, Receiver& from) {
  v1::End end;
  if (end_ || !delivery.parse_into(end)) return false;
  for (const auto& receiver : receivers_) {
    if (receiver.get() == &from || !from.endpoints.contains(end.endpoint()))
      receiver->unended.erase(end.endpoint());
  }
  const auto has_ended = [](const auto& receiver) { return receiver->unended.empty(); };
  if (!std::ranges::all_of(receivers_, has_ended)) return false;
  count_tail(end);
  end_ = std::move(end);
  return true;
}

}  // namespace hilsense
