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

bool are_on_several_endpoints(const std::vector<Source>& sources) {
  return std::ranges::any_of(sources, [&](const Source& source) {
    return source.info.endpoint() != sources[0].info.endpoint();
  });
}

Subscription::Subscription(const ConnectOptions& connection, const v1::Describe& description,
                           const SubscriberOptions& options, const std::vector<Source>& sources,
                           const std::atomic<bool>& stop,
                           const std::function<void()>& on_subscribed, Steps steps)
    : stop_(stop),
      steps_(std::move(steps)),
      description_(narrowed_to(description, sources)),
      subscribed_(steps_.journal && description.is_lockstep() && !sources.empty()
                      ? with_the_other_topics(description_, description)
                      : description_),
      subscriber_(connection, subscribed_, options) {
  const bool runs_freely = description.speed() == 0 && !description.is_lockstep();
  if (steps_.journal || (runs_freely && are_on_several_endpoints(sources)))
    merger_.emplace(description, subscribed_, description_.topics_size());
  is_in_order_ = description.speed() == 0 && (merger_ || !are_on_several_endpoints(sources));
  if (steps_.journal && steps_.awaits_faults && description.is_lockstep()) heard_ns_ = 0;
  on_subscribed();
}

void Subscription::hear() {
  if (steps_.journal) steps_.journal->drain(std::bind_front(&Subscription::take_news, this));
}

void Subscription::take_news(const v1::Reply& reply) {
  const v1::Journal& part = reply.journal();
  steps_.on_part(part);
  // The end may overtake the frames of the last step.
  if (reply.phase() == v1::Reply::ENDED) return;
  held_ns_ = reply.phase() == v1::Reply::PAUSED ? part.header().time_ns() : never;
  if (steps_.awaits_faults && reply.phase() != v1::Reply::WAITING) heard_ns_ = held_ns_;
  if (part.has_frames_sent()) merger_.value().expect({held_ns_, part.frames_sent()});
}

std::optional<Delivery> Subscription::receive_in_order(bool waits) {
  if (!merger_) return dated_.receive(waits);
  for (const std::int64_t until_ns = host_now_ns() + 100 * millisecond;;) {
    if (steps_.journal)
      steps_.journal->drain_seldom(std::bind_front(&Subscription::take_news, this));
    const bool has_clock = description_.speed() > 0 && held_ns_ == never;
    if (std::optional<Delivery> frame = merger_->take(has_clock || dated_.is_over(), heard_ns_))
      return frame;
    const bool awaits_news =
        waits && steps_.journal && !merger_->is_empty() && host_now_ns() < until_ns;
    std::optional<Delivery> delivery = dated_.receive(waits && !awaits_news);
    if (delivery) merger_->add(*delivery);
    if (delivery && delivery->topic_index < 0) return delivery;
    if (stop_ || (!delivery && !awaits_news)) return std::nullopt;
    if (!delivery) sleep_for(100 * microsecond);
  }
}

std::optional<Delivery> Subscription::receive(bool waits) {
  std::optional<Delivery> delivery = receive_in_order(waits);
  if (heard_ns_ != never && dated_.is_over()) {
    steps_.journal->finish(std::bind_front(&Subscription::take_news, this));
    heard_ns_ = never;
  }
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
