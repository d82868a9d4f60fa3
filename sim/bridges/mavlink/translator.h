#pragma once

#include <deque>
#include <functional>

#include <hilsense/v1/imu.pb.h>

#include "sim/bridges/mavlink/messages.h"
#include "sim/bridges/subscription.h"

namespace hilsense::bridges::mavlink {

/// Limits that take the place of each range finder's own.
struct ReachOverride {
  static constexpr double farthest = 655;  // that DISTANCE_SENSOR can tell

  std::optional<double> least;
  std::optional<double> most;

  Reach of(const Source& finder) const {
    const Reach own = reach_of(finder);
    return {least.value_or(own.least), std::min(most.value_or(own.most), farthest)};
  }
};

/// Turns frames into messages. The HIL_SENSOR of id 0 sets the autopilot's clock, so there is one
/// for every period of the first IMU, with a sample or without. It follows those of the other ids,
/// and its time only ever advances. That is a tick.
class Translator {
 public:
  using Send = std::function<void(Bytes)>;

  Translator(Vehicle vehicle, ReachOverride reach, bool is_terminal);

  void send_to(Send send) { send_ = std::move(send); }
  /// Otherwise its ticks begin at the present, as for a bridge that joins a run late.
  void begin_at_time_zero() { begins_at_zero_ = true; }

  /// Keeps what goes into HIL_SENSOR, and sends the rest at once.
  void add(const Delivery& frame, const Subscription& subscription);
  /// Sends a tick for each sample of the first IMU that was added.
  void flush();
  /// The same, unless another IMU has yet to give a frame that is due with them.
  void flush_if_complete();
  /// Every frame that is due before `time_ns` has been added, so any other is missing.
  void keep_time_until(std::int64_t time_ns, const v1::Describe& run);

  // For any thread

  void note_peer(bool has_spoken) { is_greeting_ = is_terminal_ && !has_spoken; }
  /// Negative for no HIL_STATE_QUATERNION.
  void set_state_interval(std::int64_t interval_ns) { state_interval_ns_ = interval_ns; }
  /// That of the last tick.
  std::int64_t clock_ns() const { return clock_ns_; }

  const Vehicle& vehicle() const { return vehicle_; }
  /// Whether an autopilot has reason to be silent: it has no IMU, or one has just come or gone.
  bool is_failing_over() const { return clock_ns_ < failover_until_ns_; }
  /// One with both its readings.
  bool has_imu() const { return has_imu_; }
  bool has_sent_last_tick(const v1::Describe& run) const;
  std::uint64_t empty_ticks() const { return empty_ticks_; }
  /// Samples that came after the clock had passed their time.
  std::uint64_t restamped() const { return restamped_; }

 private:
  struct Inertial {
    std::int64_t time_ns;
    std::optional<Vec3> accel;
    std::optional<Vec3> gyro;
  };

  /// The sensors that share an id.
  struct Unit {
    std::deque<Inertial> pending;
    Readings readings;
    std::int64_t next_due_ns = 0;  // of its IMU's next frame
    std::int64_t whole_ns = 0;     // its IMU's last sample that lacked nothing
    bool is_out = false;
  };

  void add_to_units(const Delivery& frame);
  void send_at_once(const Delivery& frame, const Subscription& subscription);
  void fill_before(std::int64_t time_ns);
  void tick(const Inertial& sample);
  void send_unit(std::size_t id, const Inertial& sample);
  void watch_for_failover();
  void send(Type type, const Bytes& payload) { send_(framer_.frame(type, payload)); }

  Vehicle vehicle_;
  ReachOverride reach_;
  bool is_terminal_;
  Send send_;
  Framer framer_;
  v1::Imu imu_frame_;  // kept, so that parsing allocates nothing
  std::vector<Unit> units_;
  std::int64_t pending_due_ns_ = 0;  // of the first IMU's last frame
  bool begins_at_zero_ = false;
  bool has_ticked_ = false;
  std::atomic<std::int64_t> clock_ns_ = 0;
  std::atomic<bool> is_greeting_;
  std::atomic<std::int64_t> state_interval_ns_;
  std::int64_t next_state_ns_ = 0;
  std::int64_t next_heartbeat_ns_ = 0;
  std::int64_t failover_until_ns_ = 0;
  bool has_imu_ = true;
  std::uint64_t empty_ticks_ = 0;
  std::uint64_t restamped_ = 0;
};

}  // namespace hilsense::bridges::mavlink
