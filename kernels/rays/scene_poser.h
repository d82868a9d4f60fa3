// Poses are worked out in double about once a millisecond, and rays carry on from the nearest.
#pragma once

#include "kernels/rays/body_tree_builder.h"
#include "kernels/rays/ray_frame.h"

namespace hilsense {

/// The steps before a frame's rays, in order. A scene in which nothing moves needs only the first.
class ScenePoser {
 public:
  HILSENSE_HD explicit ScenePoser(const RayFrame& frame)
      : frame_(frame),
        work_(frame.work()),
        tables_(frame.memory.tables),
        time_s_(seconds(frame.program().placement.clock.time_ns(frame.job.first_frame))),
        instants_(work_.instants) {
    const Sector sector = frame.job.sector;
    if (!sector.exists()) return;
    const float per_strip = work_.layout.column_s * static_cast<float>(work_.layout.tile_columns) *
                            work_.instants_per_s;
    const auto instant_at = [&](std::uint32_t strip, float more) {
      return std::min(static_cast<std::uint32_t>(per_strip * static_cast<float>(strip) + more),
                      work_.instants - 1);
    };
    first_instant_ = instant_at(sector.first_strip, 0);
    instants_ = instant_at(sector.end_strip, 1) + 1 - first_instant_;
  }

  /// A team poses the sensor and the lamps.
  HILSENSE_HD void survey() const {
    const Placement& sensor = frame_.program().placement;
    const std::uint32_t member = frame_.program().first_instance / sensor.instances_per_member;
    const Scene& scene = work_.scene;
    const auto lamps = static_cast<std::uint32_t>(scene.lamps.size);
    FrameSurvey& survey = frame_.survey();
    // One call in a loop, where two would double the kernel's code.
    for (std::uint32_t round = 0; round < 2; ++round) {
      team::for_each(round == 0 ? 1 : instants_ * (1 + lamps), [&](std::uint32_t i) {
        const std::uint32_t instant = first_instant_ + i % instants_;
        const Lamp* lamp = i < instants_ ? nullptr : &tables_[scene.lamps][i / instants_ - 1];
        const Trajectory& trajectory = lamp != nullptr ? lamp->trajectory : sensor.trajectory;
        const Motion motion = at_mount(
            trajectory.at(time_s(instant), lamp != nullptr ? lamp->member : member, tables_),
            lamp != nullptr ? lamp->mount : sensor.mount);
        if (round == 0) {
          survey = {motion.position,
                    0,
                    0,
                    {scene.still_tree(motion.position, tables_), {spheres(), keys()}}};
          if (frame_.job.sector.ends_frame(work_.layout))
            frame_.counts().all = work_.layout.records();
        }
        const Snapshot own = Snapshot::of(motion, survey.anchor);
        if (lamp != nullptr) {
          frame_.lamp_beside(frame_.sensor_at(instant), i / instants_ - 1) = own;
          return;
        }
        frame_.sensor_at(instant) = own;
        team::raise(survey.travel, norm(own.position) + norm(own.velocity) * work_.instant_step_s);
      });
    }
  }

  /// Lists the scene's `index`-th moving body, if it could come within the sensor's reach.
  HILSENSE_HD void list(std::uint32_t index) const {
    FrameSurvey& survey = frame_.survey();
    const Body& body = tables_[work_.scene.bodies][work_.scene.still + index];
    const double half_span_s = instants_ * static_cast<double>(work_.instant_step_s) / 2;
    const Motion middle = body.platform_at(
        (time_s(first_instant_) + time_s(first_instant_ + instants_ - 1)) / 2, tables_);
    const double reach =
        work_.layout.reach + survey.travel + (half_span_s > 0 ? body.top_speed * half_span_s : 0);
    if (body.gap_to(survey.anchor, middle) > 1.001 * reach) return;
    keys()[team::increment(survey.trees[1].count)] = work_.scene.still + index;
    bound_of(work_.scene.still + index) = {
        narrowed(middle.position - survey.anchor + middle.world_from_body * body.centre)};
  }

  HILSENSE_HD std::uint32_t listed() const { return frame_.survey().trees[1].count; }
  HILSENSE_HD std::uint32_t instants() const { return instants_; }

  /// Poses one listed body at one instant, and widens its bound to hold it there. On the host,
  /// one thread takes all of a body.
  HILSENSE_HD void pose(std::uint32_t place, std::uint32_t step) const {
    const std::uint32_t instant = first_instant_ + step;
    const std::uint32_t number = frame_.survey().trees[1].body(place);
    const Body& body = tables_[work_.scene.bodies][number];
    const Snapshot own = body.moving_snapshot(time_s(instant), frame_.survey().anchor, tables_);
    frame_.body_beside(frame_.sensor_at(instant), number) = own;
    Sphere& bound = bound_of(number);
    team::raise(bound.radius, body.radius + norm(own.position - bound.centre) +
                                  norm(own.velocity) * work_.instant_step_s);
  }

  /// For a team.
  HILSENSE_HD void build_tree() const {
    FrameSurvey& survey = frame_.survey();
    build_body_tree(keys(), survey.trees[1].count, spheres(), survey.extent,
                    [&](std::uint32_t body) { return bound_of(body); });
  }

 private:
  HILSENSE_HD double time_s(std::uint32_t instant) const {
    return time_s_ + instant * static_cast<double>(work_.instant_step_s);
  }
  HILSENSE_HD Sphere& bound_of(std::uint32_t body) const {
    return frame_.scratch<Sphere>(work_.scratch.bounds)[body - work_.scene.still];
  }
  HILSENSE_HD std::uint64_t* keys() const {
    return frame_.scratch<std::uint64_t>(work_.scratch.keys);
  }
  HILSENSE_HD Sphere* spheres() const { return frame_.scratch<Sphere>(work_.scratch.spheres); }

  RayFrame frame_;
  const RayWork& work_;
  Tables tables_;
  double time_s_;
  std::uint32_t first_instant_ = 0;
  std::uint32_t instants_;
};

}  // namespace hilsense
