// What rays can meet, all but the triangles themselves, which belong to whatever traces them.
#pragma once

#include "models/core/context.h"
#include "models/rays/body_tree.h"
#include "models/rays/material.h"

namespace hilsense {

/// A frame of reference at one instant, in the world's axes, relative to an anchor near the sensor.
/// It carries on for a millisecond or so at its velocities.
struct alignas(16) Snapshot {
  Float3 position;
  Float3 velocity;
  Float3 spin;
  Float3 forward;
  Float3 left;
  Float3 up;
  std::array<float, 2> filling{};  // nvcc stores a struct that ends in padding byte by byte

  HILSENSE_HD static Snapshot of(const Motion& motion, Vec3 anchor) {
    const Rotation& q = motion.world_from_body;
    return {narrowed(motion.position - anchor),    narrowed(motion.velocity),
            narrowed(q * motion.angular_velocity), narrowed(q * Vec3{1, 0, 0}),
            narrowed(q * Vec3{0, 1, 0}),           narrowed(q * Vec3{0, 0, 1})};
  }

  HILSENSE_HD Float3 position_after(float delay_s) const { return position + delay_s * velocity; }
  HILSENSE_HD Float3 velocity_at(Float3 point, float delay_s) const {
    return velocity + cross(spin, point - position_after(delay_s));
  }
  HILSENSE_HD Float3 outward(Float3 own, float delay_s) const {
    return turned(own.x * forward + own.y * left + own.z * up, delay_s);
  }

  HILSENSE_HD Ray outward(const Ray& own, float delay_s) const {
    return {position_after(delay_s) + outward(own.origin, delay_s), outward(own.direction, delay_s),
            own.near, own.far};
  }

  HILSENSE_HD Ray inward(const Ray& ray, float delay_s) const {
    const auto own = [&](Float3 v) {
      v = turned(v, -delay_s);
      return Float3{dot(v, forward), dot(v, left), dot(v, up)};
    };
    return {own(ray.origin - position_after(delay_s)), own(ray.direction), ray.near, ray.far};
  }

  /// Whether the ray comes within `radius` of it.
  HILSENSE_HD bool is_near(const Ray& ray, float radius, float delay_s) const {
    const Float3 offset = position_after(delay_s) - ray.origin;
    const Float3 miss =
        offset - fminf(fmaxf(dot(offset, ray.direction), 0), ray.far) * ray.direction;
    return dot(miss, miss) <= radius * radius;
  }

 private:
  HILSENSE_HD Float3 turned(Float3 v, float delay_s) const {
    if (delay_s == 0 || dot(spin, spin) == 0) return v;
    const Float3 step = cross(delay_s * spin, v);
    return v + step + cross(0.5F * delay_s * spin, step);
  }
};

/// One rigid mesh, on one platform or standing still. Many may share their triangles.
struct Body {
  std::uint32_t mesh = 0;
  std::uint32_t first_material = 0;  // from which its faces count
  Table<Face> faces{};
  Table<FaceMapping> mappings{};  // empty without textures
  Table<Corners> normals{};       // empty unless a material has them
  Table<Corners> colours{};       // likewise
  Table<Trajectory> trajectory{};
  std::uint32_t platform = 0;  // as its trajectory's
  std::uint32_t member = 0;    // of a fleet
  Vec3 centre;                 // on the platform; the mesh's corners are relative to it
  float radius = 0;
  Float3 half_size{};   // of the box around its mesh
  float top_speed = 0;  // of the platform's origin
  bool is_instance = false;
  bool has_cut_outs = false;
  /// The rows of the matrix that takes the platform's axes to an instance's mesh.
  std::array<Float3, 3> mesh_axes{{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}};

  HILSENSE_HD bool is_live() const { return top_speed == no_return; }

  HILSENSE_HD Motion platform_at(double time_s, Tables tables) const {
    return tables[trajectory][0].at(time_s, member, tables);
  }

  HILSENSE_HD Snapshot still_snapshot(Vec3 anchor) const {
    return {narrowed(centre - anchor), {}, {}, mesh_axes[0], mesh_axes[1], mesh_axes[2]};
  }

  HILSENSE_HD Snapshot moving_snapshot(double time_s, Vec3 anchor, Tables tables) const {
    const Snapshot own = Snapshot::of(at_mount(platform_at(time_s, tables), {centre, {}}), anchor);
    return {own.position,
            own.velocity,
            own.spin,
            own.outward(mesh_axes[0], 0),
            own.outward(mesh_axes[1], 0),
            own.outward(mesh_axes[2], 0)};
  }

  /// The least distance from that place to a moving body, however it turns.
  HILSENSE_HD double gap_to(Vec3 place, const Motion& its_platform) const {
    return norm(its_platform.position - place) - norm(centre) - radius;
  }

  /// The `near` of a sensor's rays toward it. Within `min_range` a sensor sees through its own
  /// vehicle, and through a surface that it lies flush with. Anything else blocks the ray.
  HILSENSE_HD float blocks_from(float min_range, const Placement& sensor,
                                std::uint32_t sensor_member) const {
    constexpr float flush = 1e-3F;
    const bool is_own =
        platform != 0 && platform == sensor.trajectory.platform && member == sensor_member;
    return is_own ? min_range : fminf(min_range, flush);
  }

  /// The ray in the mesh's own axes and lengths; or one that meets nothing, if it passes by.
  HILSENSE_HD Ray toward_mesh(const Ray& ray, const Snapshot& snapshot, float delay_s) const {
    if (!snapshot.is_near(ray, radius, delay_s)) return {};
    const Ray own = snapshot.inward(ray, delay_s);
    if (!meets_box(own)) return {};
    if (!is_instance) return own;
    const float per_metre = norm(own.direction);
    return {own.origin, 1 / per_metre * own.direction, per_metre * own.near, per_metre * own.far};
  }

  /// A distance along what `toward_mesh` made of `ray`.
  HILSENSE_HD static float metres(float distance, const Ray& in_mesh, const Ray& ray) {
    return in_mesh.far == ray.far ? distance : distance * (ray.far / in_mesh.far);
  }

  HILSENSE_HD bool meets_box(const Ray& own) const {
    constexpr float rounding = 1.0001F;
    float enter = 0;
    float leave = own.far;
    for (int axis = 0; axis < 3; ++axis) {
      const float run = reciprocal(own.direction[axis]);
      const float middle = -own.origin[axis] * run;
      enter = fmaxf(enter, middle - half_size[axis] * fabsf(run));
      leave = fminf(leave, middle + half_size[axis] * fabsf(run));
    }
    return enter <= rounding * leave;
  }
};

/// The holes in one body's triangles, which a tracer passes through.
struct CutOuts {
  const Body* body = nullptr;  // null if it has none
  const Material* materials = nullptr;
  Tables tables;

  HILSENSE_HD bool exist() const { return body != nullptr; }

  HILSENSE_HD bool is_hole(const Hit& hit) const {
    const Material& material =
        materials[body->first_material + tables[body->faces][hit.triangle].material];
    if (material.alpha_cutoff == 0) return false;
    const Texture& opacity = material.maps[Material::opacity];
    return !opacity.exists() ||
           opacity.alpha_at(tables[body->mappings][hit.triangle].at(hit, material.texture_repeats),
                            tables) < material.alpha_cutoff;
  }
};

/// A point of light, which may shine in a cone around its forward axis.
struct Lamp {
  Trajectory trajectory;
  std::uint32_t member = 0;  // of a fleet
  Pose mount;
  Float3 light;      // at 1 m
  float radius = 0;  // within which nothing casts a shadow
  float cos_of_edge = -2;
  float fade_per_cosine = 1;
};

struct Scene {
  Table<Body> bodies;  // the still ones first
  Table<Material> materials;
  Table<Lamp> lamps;  // only for a sensor that sees their light
  /// Whether it matters where a triangle is hit, for a texture, a cut-out or a camera's shading.
  bool has_detail = false;
  std::uint32_t still = 0;
  float top_speed = 0;  // of any body that is not live
  Table<Sphere> still_spheres;
  Table<std::uint64_t> still_keys;
  Vec3 still_centre;

  HILSENSE_HD std::uint32_t moving() const {
    return static_cast<std::uint32_t>(bodies.size) - still;
  }
  HILSENSE_HD BodyTree still_tree(Vec3 anchor, Tables tables) const {
    return {tables[still_spheres].first, tables[still_keys].first, still,
            narrowed(still_centre - anchor)};
  }
  HILSENSE_HD CutOuts cut_outs_of(const Body& body, Tables tables) const {
    return {body.has_cut_outs ? &body : nullptr, tables[materials].first, tables};
  }
};

/// What a ray found.
struct SurfaceHit : Hit {
  const Body* body = nullptr;
  const Material* material = nullptr;
  Float3 normal;  // in the world's axes, on the ray's side
  float cos_incidence = 0;
  float range_rate = 0;
  Float3 point{};
  Float3 direction{};              // of the ray
  const Snapshot* pose = nullptr;  // of a moving body

  /// A normal or a gradient of the mesh, in the world's axes.
  HILSENSE_HD Float3 outward(Float3 own) const {
    if (pose != nullptr) return pose->outward(own, 0);
    return own.x * body->mesh_axes[0] + own.y * body->mesh_axes[1] + own.z * body->mesh_axes[2];
  }

  /// Where a further ray can start without meeting this surface again through rounding.
  HILSENSE_HD Float3 just_outside() const {
    return point + (1e-4F + 5e-7F * body->radius + 2e-6F * norm(point)) * normal;
  }
};

}  // namespace hilsense
