#include "sim/bridges/subscription.h"

#include <algorithm>

#include "sim/wire/topics.h"

namespace hilsense::bridges {
namespace {

v1::Describe narrowed_to(v1::Describe description, const std::vector<Source>& sources) {
  std::set<std::string> seen;
  description.clear_topics();
  for (const Source& source : sources) {
    if (seen.insert(source.info.topic()).second) *description.add_topics() = source.info;
  }
  return description;
}

}  // namespace

Subscription::Subscription(const ConnectOptions& connection, const v1::Describe& description,
                           const SubscriberOptions& options, const std::vector<Source>& sources,
                           const std::atomic<bool>& stop,
                           const std::function<void()>& on_subscribed)
    : stop_(stop),
      description_(narrowed_to(description, sources)),
      subscriber_(connection, description_, options) {
  const auto is_elsewhere = [&](const Source& source) {
    return source.info.endpoint() != sources[0].info.endpoint();
  };
  // In lockstep, each step's reply says which frames to wait for.
  if (description.speed() == 0 && !description.is_lockstep() &&
      std::ranges::any_of(sources, is_elsewhere))
    merger_.emplace(description_);
  on_subscribed();
}

std::optional<Delivery> Subscription::receive_in_order(bool waits) {
  if (!merger_) return dated_.receive(waits);
  for (;;) {
    if (std::optional<Delivery> frame = merger_->take(dated_.is_over())) return frame;
    std::optional<Delivery> delivery = dated_.receive(waits);
    if (delivery) merger_->add(*delivery);
    if (!delivery || delivery->topic_index < 0 || stop_) return delivery;
  }
}

std::optional<Delivery> Subscription::receive(bool waits) {
  std::optional<Delivery> delivery = receive_in_order(waits);
  v1::Describe latest;
  // One from before time zero has no news, and may come after another endpoint's later one.
  if (delivery && delivery->topic == topics::describe && delivery->parse_into(latest) &&
      latest.has_time_zero_ns()) {
    latest.mutable_topics()->Swap(description_.mutable_topics());
    description_ = std::move(latest);
  }
  return delivery;
}

}  // namespace hilsense::bridges
