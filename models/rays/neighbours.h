#pragma once

#include "models/rays/scene.h"

namespace hilsense {

/// A Verlet list: the few moving bodies that could come within a sensor's reach soon. It lasts
/// until the sensor and the fastest body together have covered the gap to the nearest other one.
class Neighbours {
 public:
  /// Calls `visit(body)` for each that is within reach, and perhaps for others.
  template <class Visit>
  HILSENSE_HD void for_each(const Scene& scene, Vec3 place, float reach, const Context& context,
                            Visit visit) {
    if (scene.moving() == 0) return;
    const double covered = norm(place - place_) + scene.top_speed * (context.time_s() - time_s_);
    if (!(covered < gap_)) renew(scene, place, reach, context);
    const bool is_crowded = count_ > listed_.size();
    for (std::uint32_t i = 0; i < (is_crowded ? scene.moving() : count_); ++i)
      visit(is_crowded ? scene.still + i : listed_[i]);
  }

 private:
  HILSENSE_HD void renew(const Scene& scene, Vec3 place, float reach, const Context& context) {
    constexpr double least_gap = 2;
    place_ = place;
    time_s_ = context.time_s();
    gap_ = HUGE_VAL;
    count_ = 0;
    for (std::uint32_t i = scene.still; i < scene.bodies.size; ++i) {
      const Body& body = context.tables[scene.bodies][i];
      const double gap =
          body.is_live() ? 0
                         : body.gap_to(place, body.platform_at(time_s_, context.tables)) - reach;
      if (gap >= least_gap) {
        gap_ = std::fmin(gap_, gap);
      } else if (count_++ < listed_.size()) {
        listed_[count_ - 1] = i;
      }
    }
    if (count_ > listed_.size()) gap_ = least_gap;
  }

  Vec3 place_;
  double time_s_ = 0;
  double gap_ = 0;
  std::uint32_t count_ = 0;
  std::array<std::uint32_t, 7> listed_{};
};

}  // namespace hilsense
