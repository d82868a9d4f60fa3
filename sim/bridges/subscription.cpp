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

/// The end of a step comes with a count of all the run's frames.
v1::Describe with_the_other_topics(v1::Describe narrow, const v1::Describe& run) {
  std::vector<Source> all;
  for (const v1::TopicInfo& info : narrow.topics()) all.push_back({info});
  for (const v1::TopicInfo& info : run.topics()) all.push_back({info});
  return narrowed_to(std::move(narrow), all);
}

}  // namespace

Subscription::Subscription(const ConnectOptions& connection, const v1::Describe& description,
                           const SubscriberOptions& options, const std::vector<Source>& sources,
                           const std::atomic<bool>& stop,
                           const std::function<void()>& on_subscribed, bool follows_steps)
    : stop_(stop),
      description_(narrowed_to(description, sources)),
      subscribed_(follows_steps && description.is_lockstep() && !sources.empty()
                      ? with_the_other_topics(description_, description)
                      : description_),
      subscriber_(connection, subscribed_, options) {
  const auto is_elsewhere = [&](const Source& source) {
    return source.info.endpoint() != sources[0].info.endpoint();
  };
  // A bridge that takes the steps itself learns from each reply which frames to wait for.
  const bool has_to_merge = description.speed() == 0 && !description.is_lockstep() &&
                            std::ranges::any_of(sources, is_elsewhere);
  if (follows_steps || has_to_merge) merger_.emplace(subscribed_, description_.topics_size());
  on_subscribed();
}

std::optional<Delivery> Subscription::receive_in_order(bool waits) {
  if (!merger_) return dated_.receive(waits);
  const bool has_clock = description_.speed() > 0 && !is_paused_;
  for (;;) {
    if (std::optional<Delivery> frame = merger_->take(has_clock || dated_.is_over())) return frame;
    std::optional<Delivery> delivery = dated_.receive(waits);
    if (delivery) merger_->add(*delivery);
    if (!delivery || delivery->topic_index < 0 || stop_) return delivery;
  }
}

std::optional<Delivery> Subscription::receive(bool waits) {
  std::optional<Delivery> delivery = receive_in_order(waits);
  v1::Describe latest;
  // An earlier one may come after another endpoint's later one.
  if (delivery && delivery->topic == topics::describe && delivery->parse_into(latest) &&
      latest.has_time_zero_ns() &&
      latest.header().pace_changes() >= description_.header().pace_changes()) {
    latest.mutable_topics()->Swap(description_.mutable_topics());
    description_ = std::move(latest);
  }
  return delivery;
}

}  // namespace hilsense::bridges
