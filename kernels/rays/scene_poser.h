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

  /// A team poses the sensor, and lists the moving bodies that could come within its reach.
  HILSENSE_HD void survey() const {
    const Program& sensor = frame_.program();
    const Context context{sensor.placement, tables_, sensor.first_instance, 0, 0};
    const Scene& scene = work_.scene;
    FrameSurvey& survey = frame_.survey();
    BodyTree& moving = survey.trees[1];
    // One call in a loop, where two would double the kernel's code.
    for (std::uint32_t round = 0; round < 2; ++round) {
      team::for_each(round == 0 ? 1 : instants_, [&](std::uint32_t i) {
        const Motion motion = context.motion_at(time_s(first_instant_ + i));
        if (round == 0) {
          survey = {motion.position,
                    0,
                    0,
                    {scene.still_tree(motion.position, tables_), {spheres(), keys()}}};
          if (frame_.job.sector.ends_frame(work_.layout))
            frame_.set_record_count(work_.layout.records());
        }
        const Snapshot& own = *frame_.snapshots_at(first_instant_ + i) =
            Snapshot::of(motion, survey.anchor);
        team::raise(survey.travel, norm(own.position) + norm(own.velocity) * work_.instant_step_s);
      });
    }
    const double half_span_s = instants_ * static_cast<double>(work_.instant_step_s) / 2;
    const double middle_s = (time_s(first_instant_) + time_s(first_instant_ + instants_ - 1)) / 2;
    team::for_each(scene.moving(), [&](std::uint32_t i) {
      const Body& body = tables_[scene.bodies][scene.still + i];
      const double reach =
          work_.layout.reach + survey.travel + (instants_ > 1 ? body.top_speed * half_span_s : 0);
      if (reach == HUGE_VAL || body.gap_to(survey.anchor, middle_s, tables_) <= 1.001 * reach)
        keys()[team::increment(moving.count)] = scene.still + i;
    });
  }

  HILSENSE_HD std::uint32_t poses() const { return frame_.survey().trees[1].count * instants_; }

  /// One listed body at one instant.
  HILSENSE_HD void pose(std::uint32_t index) const {
    const std::uint32_t instant = first_instant_ + index % instants_;
    const std::uint32_t body = frame_.survey().trees[1].body(index / instants_);
    snapshot_of(body, instant) = tables_[work_.scene.bodies][body].moving_snapshot(
        time_s(instant), frame_.survey().anchor, tables_);
  }

  /// A team bounds each listed body's sweep, and builds their tree.
  HILSENSE_HD void build_tree() const {
    FrameSurvey& survey = frame_.survey();
    const BodyTree& tree = survey.trees[1];
    Sphere* bounds = frame_.scratch<Sphere>(work_.scratch.bounds);
    team::for_each(tree.count, [&](std::uint32_t i) {
      const std::uint32_t body = tree.body(i);
      const Float3 centre = snapshot_of(body, first_instant_ + instants_ / 2).position;
      float travel = 0;
      for (std::uint32_t instant = first_instant_; instant < first_instant_ + instants_;
           ++instant) {
        const Snapshot& at = snapshot_of(body, instant);
        travel =
            fmaxf(travel, norm(at.position - centre) + norm(at.velocity) * work_.instant_step_s);
      }
      bounds[body - work_.scene.still] = {centre,
                                          tables_[work_.scene.bodies][body].radius + travel};
    });
    build_body_tree(keys(), tree.count, spheres(), survey.extent,
                    [&](std::uint32_t body) { return bounds[body - work_.scene.still]; });
  }

 private:
  HILSENSE_HD double time_s(std::uint32_t instant) const {
    return time_s_ + instant * static_cast<double>(work_.instant_step_s);
  }
  HILSENSE_HD Snapshot& snapshot_of(std::uint32_t body, std::uint32_t instant) const {
    return frame_.snapshots_at(instant)[1 + body - work_.scene.still];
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
