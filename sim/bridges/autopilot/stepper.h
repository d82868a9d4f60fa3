#pragma once

#include "sim/bridges/autopilot/outputs.h"
#include "sim/client/control_client.h"

namespace hilsense::bridges {

struct Stepping {
  double most_speed = 1;  // zero sets no limit
  std::int64_t timeout_ns = 0;
};

/// What the bridges to autopilots have in common.
struct AutopilotSettings {
  std::string actuator_endpoint;
  std::optional<Stepping> stepping;  // if the bridge steps the run
};

/// Steps a lockstep run for an autopilot, one frame of its IMU at a time, and together with the
/// bridges of any other vehicles.
class Stepper {
 public:
  using Take = std::function<void(const Delivery&, const Subscription&)>;

  /// It subscribes to every topic, since a step's reply counts the frames of all, and gives them to
  /// `take`.
  Stepper(const Session& session, Stepping stepping, Source imu, Outputs& outputs, Take take);
  Stepper(const Stepper&) = delete;
  Stepper& operator=(const Stepper&) = delete;
  ~Stepper();

  /// Repeats `cycle` while it says that the run goes on, and returns at the run's end.
  void run(const std::function<bool()>& cycle);
  /// Controls out, the vehicle's state in, the step, and its frames. Says whether the run goes on.
  /// Unless the autopilot `keeps_up` with the steps, they go no faster than real time.
  bool step(const Controls& controls, bool is_held, bool keeps_up);
  /// For a moment.
  void idle() { receive(); }
  /// Every other wait asks this, since only the subscription tells of the run's end, and since a
  /// step waits for the subscription to be read.
  bool has_ended();

  const Subscription& subscription() const { return subscription_; }
  /// Every frame that is due before this has been taken.
  std::int64_t time_ns() const { return time_ns_; }
  /// That of the IMU's last sample in the last step.
  std::int64_t sample_ns() const { return sample_ns_; }
  void tell_counts() const;

 private:
  Subscription join_and_subscribe();
  void keep_pace(std::int64_t step_ns, bool keeps_up);
  void await_vehicle(std::int64_t time_ns);
  void await_frames(std::uint64_t sent);
  std::optional<Delivery> receive();
  void take(const Delivery& delivery);
  void note_sent(int topic, std::uint64_t frames);
  v1::Reply call(v1::Request& request);
  /// Whether or not the run is still there.
  void tell_run(v1::Request& request);

  const Session& session_;
  Stepping stepping_;
  Source imu_;
  Outputs& outputs_;
  Take take_;
  std::string name_;  // empty if the run cannot be joined
  ControlClient control_;
  Subscription subscription_;
  bool has_vehicle_model_;

  std::vector<std::uint64_t> frames_;  // that each topic is known to have sent
  std::uint64_t total_frames_ = 0;
  std::int64_t time_ns_ = 0;
  std::int64_t sample_ns_ = 0;
  std::int64_t paced_ns_ = 0;
  bool has_met_vehicle_ = false;
  std::uint64_t vehicle_timeouts_ = 0;
};

/// Whether the sensor rides on a live platform that no plant moves.
bool needs_vehicle_model(const v1::Describe& run, const Source& sensor);

}  // namespace hilsense::bridges
