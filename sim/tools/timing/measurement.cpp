#include "sim/tools/timing/measurement.h"

#include <algorithm>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"
#include "sim/base/os/child.h"
#include "sim/base/os/clock_id.h"
#include "sim/wire/address.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

/// Feeds a subscriber's messages to one meter for each topic.
class Probe {
 public:
  Probe(const ConnectOptions& connection, v1::Describe description,
        std::optional<std::int64_t> duration_ns, const SubscriberOptions& options = {})
      : description_(paced(std::move(description))),
        subscriber_(connection, description_, options),
        duration_ns_(duration_ns) {
    for (const v1::TopicInfo& info : description_.topics())
      meters_.emplace_back(info, description_.speed(), shares_clock());
  }

  void begin_at(std::int64_t from_ns) {
    has_begun_ = true;
    if (duration_ns_) until_ns_ = from_ns + *duration_ns_;
    if (description_.has_duration_ns())
      until_ns_ = std::min(until_ns_.value_or(INT64_MAX), description_.duration_ns());
    for (TopicMeter& meter : meters_) meter.limit_to(from_ns, until_ns_);
    incomplete_ =
        static_cast<std::size_t>(std::ranges::count(meters_, false, &TopicMeter::is_complete));
  }

  void step() {
    const std::optional<Delivery> delivery = subscriber_.receive();
    if (!delivery) return;
    if (delivery->topic == topics::stats) note_progress(*delivery);
    if (delivery->topic_index < 0) return;
    TopicMeter& meter = meters_[static_cast<std::size_t>(delivery->topic_index)];
    if (!has_begun_) begin_with(delivery->header, meter);
    const bool was_complete = meter.is_complete();
    meter.add(delivery->header, delivery->received_ns);
    if (meter.is_complete() && !was_complete) --incomplete_;
  }

  bool is_run_over() const { return subscriber_.is_over(); }
  bool has_seen_enough() const { return has_begun_ && (incomplete_ == 0 || is_past_hope_); }

  Measurement result() {
    // No frame came at all. They are all lost, unless the run may have been over before we came.
    if (!has_begun_ && !description_.has_time_zero_ns()) begin_at(0);
    if (!has_begun_) throw std::runtime_error("no frame arrived, so there is nothing to measure");
    const std::optional<v1::End>& end = subscriber_.end();
    Measurement measurement{description_.backend(),
                            description_.pacer(),
                            subscriber_.transport(),
                            shares_clock(),
                            end || !is_run_over() || has_seen_enough(),
                            end ? end->error() : "",
                            {}};
    for (int i = 0; const TopicMeter& meter : meters_) {
      const bool has_counts = end && i < end->topics_size();
      measurement.topics.push_back(
          has_counts ? meter.after_end(end->topics(i++), end->reason() != v1::End::COMPLETED)
                     : meter.without_end(has_seen_enough()));
    }
    return measurement;
  }

 private:
  static v1::Describe paced(v1::Describe description) {
    if (description.speed() > 0) return description;
    throw InputError(
        "that run is unpaced (--speed max or --lockstep), so its frames have no deadlines to test");
  }

  bool shares_clock() const { return description_.clock_id() == clock_id(); }
  std::int64_t simulated_ns(std::int64_t real_ns) const {
    return Timeline{0, description_.speed()}.simulated_ns(real_ns);
  }

  /// Joining in mid-run, it gives the subscriptions on other endpoints time to arrive.
  void begin_with(const FrameHeader& first, const TopicMeter& meter) {
    constexpr std::int64_t settling_ns = 100 * millisecond;
    if (first.sequence == 0 && !description_.has_time_zero_ns()) return begin_at(0);
    begin_at(meter.schedule().due_ns(first.sample_index / meter.schedule().block) + first.delay_ns +
             simulated_ns(settling_ns));
  }

  /// A topic that drops frames would otherwise be waited for without end.
  void note_progress(const Delivery& delivery) {
    constexpr std::int64_t patience_ns = 5 * second;
    const std::int64_t time_ns = delivery.header.time_ns;
    v1::Stats stats;
    if (!delivery.parse_into(stats)) return;
    for (int i = 0; i < std::min(stats.topics_size(), static_cast<int>(meters_.size())); ++i)
      meters_[i].note_counts(stats.topics(i));
    is_past_hope_ = until_ns_ && std::ranges::all_of(meters_, [&](const TopicMeter& meter) {
                      const FrameSchedule& schedule = meter.schedule();
                      return meter.is_complete() ||
                             time_ns > schedule.due_ns(schedule.frames_begun_before(*until_ns_)) +
                                           meter.longest_delay_ns() + simulated_ns(patience_ns);
                    });
  }

  v1::Describe description_;
  Subscriber subscriber_;
  std::optional<std::int64_t> duration_ns_;
  std::optional<std::int64_t> until_ns_;
  std::vector<TopicMeter> meters_;
  std::size_t incomplete_ = 0;
  bool has_begun_ = false;
  bool is_past_hope_ = false;
};

}  // namespace

Measurement measure_attached(const ConnectOptions& connection,
                             std::optional<std::int64_t> duration_ns,
                             const std::atomic<bool>& stop) {
  Probe probe(connection, discover(connection, stop), duration_ns);
  while (!stop && !probe.is_run_over() && !probe.has_seen_enough()) probe.step();
  return probe.result();
}

Measurement measure_own_run(std::vector<std::string> run_arguments, ConnectOptions connection,
                            const std::atomic<bool>& stop) {
  const SubscriberOptions client;
  run_arguments.insert(run_arguments.begin(),
                       {"run", "--print-endpoint", "--await-client=" + client.client_id});
  const std::int64_t began_ns = host_now_ns();
  Child publisher(std::move(run_arguments));
  const std::optional<std::string> endpoint = publisher.read_line();
  if (!endpoint) throw PublisherRefused(publisher.wait());

  const std::int64_t start_up_ns = host_now_ns() - began_ns;
  connection.endpoint = reachable_endpoint(*endpoint, "");
  Probe probe(connection, discover(connection, stop), std::nullopt, client);
  probe.begin_at(0);
  while (!stop && !probe.is_run_over()) probe.step();
  if (!probe.is_run_over()) publisher.interrupt();
  while (!probe.is_run_over()) probe.step();
  Measurement measurement = probe.result();
  if (measurement.is_tail_known) publisher.wait();
  measurement.publisher_usage = publisher.usage();
  measurement.start_up_ns = start_up_ns;
  return measurement;
}

}  // namespace hilsense
