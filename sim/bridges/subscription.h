#pragma once

#include "sim/bridges/frame_merger.h"
#include "sim/bridges/source.h"
#include "sim/client/dated_subscriber.h"

namespace hilsense::bridges {

/// A bridge's subscription: the frames of its sources, until the run ends or `stop` is set.
class Subscription {
 public:
  /// One that `follows_steps` can tell when it has all the frames of a step.
  Subscription(const ConnectOptions& connection, const v1::Describe& description,
               const SubscriberOptions& options, const std::vector<Source>& sources,
               const std::atomic<bool>& stop, const std::function<void()>& on_subscribed,
               bool follows_steps);

  /// Waits as a `DatedSubscriber` does. A reserved topic has a negative `topic_index`.
  std::optional<Delivery> receive(bool waits = true);
  bool is_over() const { return stop_ || (dated_.is_over() && (!merger_ || merger_->is_empty())); }

  // For one that follows steps:
  /// While a paced run is paused, its steps have no clock either.
  void set_paused(bool is_paused) { is_paused_ = is_paused; }
  void expect(FrameMerger::Rest rest) { merger_.value().expect(rest); }
  /// Once `receive` gives nothing, it has given every frame that is due before this.
  std::int64_t complete_before_ns() const { return merger_.value().complete_before_ns(); }

  /// The latest, with the sources' topics alone.
  const v1::Describe& description() const { return description_; }
  std::int64_t unix_ns(const Sample& sample) const {
    return description_.start_time_unix_ns() + sample.stamp_ns;
  }

  /// Frames that the transport lost on the way here.
  std::uint64_t lost() const { return subscriber_.lost(); }
  const std::optional<v1::End>& end() const { return subscriber_.end(); }
  void throw_if_run_failed() const { subscriber_.throw_if_run_failed(); }

  /// For one that waits for something else: calls `take(delivery)` for all that has come, and says
  /// whether the subscription is then over.
  template <class Take>
  bool drain(Take take) {
    for (std::optional<Delivery> delivery; !is_over() && (delivery = receive(false));)
      take(*delivery);
    return is_over();
  }

  /// Calls `take(message, delivery)` for every frame.
  template <class Message, class Take>
  void for_each(Take take) {
    Message message;
    while (!is_over()) {
      const std::optional<Delivery> delivery = receive();
      if (delivery && delivery->topic_index >= 0 && delivery->parse_into(message))
        take(message, *delivery);
    }
  }

 private:
  std::optional<Delivery> receive_in_order(bool waits);

  const std::atomic<bool>& stop_;
  v1::Describe description_;
  v1::Describe subscribed_;
  Subscriber subscriber_;
  DatedSubscriber dated_{subscriber_, description_};
  std::optional<FrameMerger> merger_;
  bool is_paused_ = false;
};

}  // namespace hilsense::bridges
