#pragma once

#include <deque>
#include <optional>
#include <string>
#include <vector>

#include "hilsense/v1/run.pb.h"
#include "sim/publish/endpoint.h"
#include "sim/publish/peers.h"

namespace hilsense {

/// Whatever fills a broadcast's queues: a simulation, or a recording.
class FrameSource {
 public:
  virtual ~FrameSource() = default;

  /// How long it needs from `start` until its first frame is queued.
  virtual std::int64_t lead_ns() const = 0;
  /// Time zero has been set.
  virtual void start() = 0;
  /// The endpoints have sent their last frames, and the end message is about to follow.
  virtual void stop() {}
  /// How many frames of the description's `topic`-th topic are due before that simulated time.
  virtual std::uint64_t frames_due_before(std::size_t topic, std::int64_t time_ns) const = 0;
  virtual void add_stats(v1::Stats& /*stats*/) const {}
  /// With any work that no frame waits for.
  virtual bool is_done() const { return true; }
};

/// The publishing side of a run: it sets time zero, watches the endpoints and writes the reserved
/// topics.
class Broadcast {
 public:
  /// With `peers`, which must have been joined before `run`, its reserved topics cover theirs too.
  explicit Broadcast(RunState& run, Peers* peers = nullptr);

  Endpoint& add_endpoint(const Endpoint::Settings& settings,
                         const std::vector<ReleaseRule>& rules) {
    return endpoints_.emplace_back(run_, endpoints_.size(), settings, rules);
  }
  /// Returns when the last frame is out, the run is stopped or something fails. The sockets then
  /// linger until the broadcast is destroyed. The description's topics are those of the endpoints.
  v1::End run(v1::Describe description, FrameSource& source);

  // For any thread
  std::int64_t simulated_now_ns() const;
  /// Every frame that is due before this simulated time has been dealt with.
  std::int64_t done_before_ns() const { return run_.clock.horizon.done_before_ns(); }
  /// Whether those frames have reached the sockets too.
  bool is_flushed() const;
  std::uint64_t frames_sent() const;
  /// The subscribers that hold up the run.
  std::vector<std::string> awaited() const;

 private:
  using Counts = google::protobuf::RepeatedPtrField<v1::TopicCounts>;

  void watch(FrameSource& source);
  void note_progress();
  void warn_of_descriptors();
  bool goes_on(const FrameSource& source);
  std::optional<Instant> time_zero(const FrameSource& source);
  void start(FrameSource& source, Instant zero);
  v1::End finish(FrameSource& source);
  void post_end(v1::End end);
  bool are_endpoints_done() const;
  bool is_complete(const FrameSource& source) const;
  Counts counts() const;
  void count_unsent(Counts& counts, const FrameSource& source, std::int64_t stopped_ns) const;
  v1::Stats own_stats(const FrameSource& source) const;
  std::string name_of(std::size_t endpoint);
  std::string encode(const google::protobuf::Message& body) const;
  void post_description();
  void post_stats(const FrameSource& source);

  RunState& run_;
  Peers* peers_;
  std::deque<Endpoint> endpoints_;
  v1::Describe description_;
  std::uint32_t described_changes_ = 0;
  bool has_completed_ = false;
  std::optional<std::uint64_t> turned_away_;  // before this run; nothing once it has warned
  std::vector<std::pair<const Releaser*, std::size_t>> topics_;  // its own, as described
};

}  // namespace hilsense
