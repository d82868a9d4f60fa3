#include "sim/bridges/mavlink/translator.h"

#include <hilsense/v1/airspeed.pb.h>
#include <hilsense/v1/barometer.pb.h>
#include <hilsense/v1/magnetometer.pb.h>
#include <hilsense/v1/optical_flow.pb.h>
#include <hilsense/v1/range.pb.h>

#include "sim/bridges/gnss/read_fix.h"

namespace hilsense::bridges::mavlink {
namespace {

/// A dropout of one reading leaves NaN on all its axes.
std::optional<Vec3> unless_lost(Vec3 v) {
  return std::isnan(v.x) && std::isnan(v.y) && std::isnan(v.z) ? std::nullopt : std::optional(v);
}

/// Calls `take(id, message, sample)` for each sample that the frame has of one of the sources.
template <class Message, class Take>
void read_numbered(const std::vector<Source>& sources, const Delivery& frame, Message&& message,
                   Take take) {
  for (int id = 0; id < std::ssize(sources); ++id) {
    read_samples(sources[id], frame, message,
                 [&](const auto& read, const Sample& sample) { take(id, read, sample); });
  }
}

}  // namespace

// A board would take an unasked HIL_STATE_QUATERNION in place of its own estimate.
Translator::Translator(Vehicle vehicle, ReachOverride reach, bool is_terminal)
    : vehicle_(std::move(vehicle)),
      reach_(reach),
      is_terminal_(is_terminal),
      units_(std::max({vehicle_.imus.size(), vehicle_.magnetometers.size(),
                       vehicle_.barometers.size(), vehicle_.pitots.size()})),
      is_greeting_(is_terminal),
      state_interval_ns_(is_terminal ? -1 : 0) {
  for (std::size_t id = 0; id < vehicle_.imus.size(); ++id)
    units_[id].next_due_ns = vehicle_.imus[id].schedule().due_ns(0);
}

void Translator::add(const Delivery& frame, const Subscription& subscription) {
  add_to_units(frame);
  send_at_once(frame, subscription);
}

void Translator::add_to_units(const Delivery& frame) {
  read_numbered(vehicle_.imus, frame, imu_frame_,
                [&](int id, const v1::Imu& imu, const Sample& sample) {
                  const FrameSchedule schedule = vehicle_.imus[id].schedule();
                  const std::int64_t number = frame.header.sample_index / schedule.block;
                  units_[id].next_due_ns = schedule.due_ns(number + 1);
                  if (id == 0) pending_due_ns_ = schedule.due_ns(number);
                  // The autopilot stamps a sample on arrival, so a delay must show in the time.
                  units_[id].pending.push_back({sample.time_ns + imu.header().delay_ns(),
                                                unless_lost(sample.vector(imu.accel())),
                                                unless_lost(sample.vector(imu.gyro()))});
                });
  read_numbered(vehicle_.magnetometers, frame, v1::Magnetometer{},
                [&](int id, const v1::Magnetometer& compass, const Sample& sample) {
                  units_[id].readings.field = unless_lost(sample.vector(compass.field()));
                });
  read_numbered(vehicle_.barometers, frame, v1::Barometer{},
                [&](int id, const v1::Barometer& air, const Sample& sample) {
                  if (const double pressure = sample.scalar(air.pressure()); !std::isnan(pressure))
                    units_[id].readings.air = {pressure, sample.scalar(air.temperature())};
                });
  read_numbered(vehicle_.pitots, frame, v1::Airspeed{},
                [&](int id, const v1::Airspeed& pitot, const Sample& sample) {
                  if (const double read = sample.scalar(pitot.differential_pressure());
                      !std::isnan(read))
                    units_[id].readings.differential_pressure = read;
                });
}

void Translator::send_at_once(const Delivery& frame, const Subscription& subscription) {
  read_numbered(vehicle_.receivers, frame, v1::Gnss{},
                [&](int id, const v1::Gnss& gnss, const Sample& sample) {
                  const Fix fix = read_fix(gnss, sample, subscription.unix_ns(sample));
                  send(hil_gps, gps_payload(fix, vehicle_.receivers[id], id));
                });
  read_numbered(vehicle_.range_finders, frame, v1::Range{},
                [&](int id, const v1::Range& range, const Sample& sample) {
                  const Source& finder = vehicle_.range_finders[id];
                  send(distance_sensor,
                       distance_payload(sample.time_ns, sample.scalar(range.range()),
                                        reach_.of(finder), finder, id));
                });
  read_numbered(vehicle_.flow_sensors, frame, v1::OpticalFlow{},
                [&](int id, const v1::OpticalFlow& seen, const Sample& sample) {
                  const int x = 2 * sample.index;
                  if (x + 2 > seen.flow_size() || std::isnan(seen.flow(x))) return;
                  send(hil_optical_flow,
                       flow_payload(sample.time_ns, {seen.flow(x), seen.flow(x + 1), 0},
                                    sample.scalar(seen.quality()), vehicle_.flow_sensors[id], id));
                });
  const std::int64_t interval_ns = state_interval_ns_;
  const v1::Describe& run = subscription.description();
  if (!vehicle_.truth || !run.has_origin() || interval_ns < 0) return;
  const std::optional<TrueState> state = read_truth(*vehicle_.truth, frame);
  if (!state || state->time_ns < next_state_ns_) return;
  next_state_ns_ = state->time_ns + interval_ns;
  send(hil_state_quaternion, state_payload(*state, run.origin()));
}

void Translator::flush() {
  for (Unit& first = units_[0]; !first.pending.empty(); first.pending.pop_front()) {
    Inertial& sample = first.pending.front();
    // Held back, so that the other readings go with the sample and not with an earlier tick.
    const Readings others = std::exchange(first.readings, {});
    if (has_ticked_ || begins_at_zero_)
      fill_before(sample.time_ns - vehicle_.imu().period_ns() / 2);
    first.readings = others;
    if (has_ticked_ && sample.time_ns < clock_ns_ + microsecond) {
      sample.time_ns = clock_ns_ + microsecond;
      ++restamped_;
    }
    tick(sample);
  }
}

void Translator::flush_if_complete() {
  for (std::size_t id = 1; id < vehicle_.imus.size(); ++id) {
    if (units_[id].next_due_ns == pending_due_ns_ &&
        units_[0].pending.size() <= vehicle_.imu().info.block())
      return;
  }
  flush();
}

void Translator::keep_time_until(std::int64_t time_ns, const v1::Describe& run) {
  const FrameSchedule imu = vehicle_.imu().schedule();
  const std::int64_t missing_before_ns = imu.time_ns(imu.frames_due_before(time_ns));
  time_ns > pending_due_ns_ ? flush() : flush_if_complete();
  if (!units_[0].pending.empty()) return;
  fill_before(run.has_duration_ns() ? std::min(missing_before_ns, run.duration_ns())
                                    : missing_before_ns);
}

bool Translator::has_sent_last_tick(const v1::Describe& run) const {
  return run.has_duration_ns() &&
         clock_ns_ + vehicle_.imu().period_ns() + microsecond >= run.duration_ns();
}

void Translator::fill_before(std::int64_t time_ns) {
  const SampleClock grid = vehicle_.imu().schedule().clock;
  const std::int64_t end = grid.samples_before(time_ns);
  std::int64_t next = begins_at_zero_ ? 0 : std::max<std::int64_t>(end - 1, 0);
  if (has_ticked_) next = grid.samples_before(clock_ns_ + vehicle_.imu().period_ns() / 2);
  for (; next < end; ++next, ++empty_ticks_) tick({grid.time_ns(next), {}, {}});
}

void Translator::tick(const Inertial& sample) {
  has_ticked_ = true;
  clock_ns_ = sample.time_ns;
  for (std::size_t id = 1; id < units_.size(); ++id) {
    Unit& unit = units_[id];
    for (; !unit.pending.empty() && unit.pending.front().time_ns <= sample.time_ns;
         unit.pending.pop_front())
      send_unit(id, unit.pending.front());
    if (!unit.readings.is_empty()) send_unit(id, {sample.time_ns, {}, {}});
  }
  send_unit(0, sample);
  watch_for_failover();
  // A board on USB starts MAVLink only once it has seen a heartbeat.
  if (sample.time_ns < next_heartbeat_ns_ && !is_greeting_) return;
  send(heartbeat, heartbeat_payload());
  next_heartbeat_ns_ = sample.time_ns + second;
}

void Translator::send_unit(std::size_t id, const Inertial& sample) {
  Readings readings = std::exchange(units_[id].readings, {});
  readings.accel = sample.accel;
  readings.gyro = sample.gyro;
  if (sample.accel && sample.gyro) units_[id].whole_ns = sample.time_ns;
  send(hil_sensor, sensor_payload(sample.time_ns / microsecond, readings, static_cast<int>(id)));
}

void Translator::watch_for_failover() {
  bool has_changed = false;
  has_imu_ = false;
  for (std::size_t id = 0; id < vehicle_.imus.size(); ++id) {
    const FrameSchedule schedule = vehicle_.imus[id].schedule();
    const std::int64_t usual_ns = id == 0 ? 0 : schedule.due_ns(1) + vehicle_.imu().period_ns();
    const bool is_out = clock_ns_ - units_[id].whole_ns > usual_ns;
    has_changed |= std::exchange(units_[id].is_out, is_out) != is_out;
    has_imu_ |= !is_out;
  }
  if (has_changed || !has_imu_) failover_until_ns_ = clock_ns_ + second;
}

}  // namespace hilsense::bridges::mavlink
