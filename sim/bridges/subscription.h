#pragma once

#include "kernels/host/host_clock.h"
#include "sim/bridges/frame_merger.h"
#include "sim/bridges/source.h"
#include "sim/client/dated_subscriber.h"
#include "sim/client/journal_follower.h"

namespace hilsense::bridges {

/// A bridge's subscription: the frames of its sources, until the run ends or `stop` is set.
class Subscription {
 public:
  /// With a journal, it can tell when it has all the frames of a step.
  struct Steps {
    std::unique_ptr<JournalFollower> journal{};
    std::function<void(const v1::Journal&)> on_part = [](const v1::Journal& /*part*/) {};
    /// Holds the frames of a step until the faults that were injected before it have come. That
    /// slows each step, so it is only for a bridge that applies faults itself.
    bool awaits_faults = false;
  };

  Subscription(const ConnectOptions& connection, const v1::Describe& description,
               const SubscriberOptions& options, const std::vector<Source>& sources,
               const std::atomic<bool>& stop, const std::function<void()>& on_subscribed,
               Steps steps);

  /// Waits as a `DatedSubscriber` does. A reserved topic has a negative `topic_index`.
  std::optional<Delivery> receive(bool waits = true);
  bool is_over() const { return stop_ || (dated_.is_over() && (!merger_ || merger_->is_empty())); }

  /// Whether the run has no clock, and all frames come in the order of their deadlines.
  bool is_in_order() const { return is_in_order_; }
  /// Takes what the journal has to say, if there is one. `receive` does so now and then.
  void hear();
  /// How far a paused run has come by the journal, or else `never`.
  std::int64_t held_ns() const { return held_ns_; }
  /// Once `receive` gives nothing, no frame that is due before this is known to be on its way.
  std::int64_t complete_before_ns() const {
    return merger_ ? merger_->complete_before_ns() : never;
  }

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
  void take_news(const v1::Reply& reply);

  const std::atomic<bool>& stop_;
  Steps steps_;
  v1::Describe description_;
  v1::Describe subscribed_;
  Subscriber subscriber_;
  DatedSubscriber dated_{subscriber_, description_};
  std::optional<FrameMerger> merger_;
  bool is_in_order_ = false;
  std::int64_t held_ns_ = never;
  /// Later frames wait for the journal.
  std::int64_t heard_ns_ = never;
};

bool are_on_several_endpoints(const std::vector<Source>& sources);

}  // namespace hilsense::bridges
