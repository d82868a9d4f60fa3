#include "kernels/rays/traversal.h"

#include <random>

#include "kernels/cpu/embree_tracer.h"
#include "kernels/probes/fans.h"
#include "kernels/rays/bvh_builder.h"
#include "kernels/table_builder.h"
#include "sim/plan/scene/shapes.h"
#include "sim/plan/scene/surface.h"
#include "tests/support/availability.h"
#include "tests/support/catch.h"

namespace hilsense::test {

namespace {

Mesh mesh_of(const Surface& surface) {
  Mesh mesh(surface.corners.size());
  std::ranges::transform(surface.corners, mesh.begin(), narrowed);
  return mesh;
}

/// Triangles of all sizes, from leaves to slivers as long as the scene, on a floor.
Geometry thicket() {
  std::mt19937 random(7);
  std::uniform_real_distribution<float> any(-1, 1);
  const auto somewhere = [&](float reach) {
    return reach * Float3{any(random), any(random), any(random)};
  };
  Geometry geometry;
  Mesh& mesh = geometry.meshes.emplace_back(mesh_of(ground_surface(80)));
  for (int i = 0; i < 30'000; ++i) {
    const Float3 at = somewhere(30);
    mesh.insert(mesh.end(), {at, at + somewhere(0.7F), at + somewhere(i % 100 == 0 ? 40 : 0.7F)});
  }
  return geometry;
}

bool differ(float a, float b) { return a != b && !(std::abs(a - b) < 1e-3F); }

}  // namespace

TEST_CASE("our traversal agrees with Embree for any bundle of rays") {
  const Geometry geometry = thicket();
  const BuiltBvh bvh(geometry.meshes);
  const BvhTracer ours{bvh.view()};
  const EmbreeTracer embree(geometry.meshes);
  const float spread = GENERATE(0.0F, 0.0005F, 0.01F, 0.2F, 100.0F);
  // With cut-outs, every other triangle is a hole.
  std::vector<Face> faces(geometry.meshes[0].size() / 3);
  for (std::size_t i = 1; i < faces.size(); i += 2) faces[i].material = 1;
  std::array<Material, 2> materials;
  materials[1].alpha_cutoff = 1;
  TableBuilder tables;
  Body body;
  body.faces = tables.add(faces);
  const CutOuts cut_outs{GENERATE(false, true) ? &body : nullptr, materials.data(),
                         tables.tables()};
  std::mt19937 random(1);
  std::normal_distribution<float> normal;
  const auto any = [&] { return Float3{normal(random), normal(random), normal(random)}; };
  int hits = 0;
  int differing = 0;
  for (int bundle = 0; bundle < 300; ++bundle) {
    const Float3 origin = 15 * any();
    const Float3 ahead = bundle % 10 == 0 ? Float3{0, -1, 0} : unit(any());
    lanes::Each<Ray> rays;
    lanes::for_each([&](int i) {
      rays[i] = i % 11 == 5 ? Ray{}
                            : Ray{origin + std::min(spread, 1.0F) * any(),
                                  unit(ahead + spread * any()), i % 3 == 0 ? 4.0F : 0, 60};
    });
    lanes::Each<Hit> found;
    lanes::Each<Hit> expected;
    ours.trace(0, rays, found, cut_outs, Spacing::samples);
    embree.trace(0, rays, expected, cut_outs);
    lanes::for_each([&](int i) {
      const bool is_same_place =
          found[i].triangle == expected[i].triangle &&
          std::abs(found[i].u - expected[i].u) + std::abs(found[i].v - expected[i].v) < 0.05F;
      hits += expected[i].exists() ? 1 : 0;
      differing +=
          differ(found[i].distance, expected[i].distance) ||
                  differ(ours.trace(0, rays[i], cut_outs).distance, expected[i].distance) ||
                  ours.trace(0, rays[i], cut_outs, Search::any).exists() != expected[i].exists() ||
                  (cut_outs.exist() && expected[i].triangle % 2 == 1) || !is_same_place
              ? 1
              : 0;
    });
  }
  CHECK(hits > (cut_outs.exist() ? 1500 : 3000));
  CHECK(differing == 0);
}

TEST_CASE("a hit on a wall of 2 km by 4 m lies within half a millimetre of its plane") {
  const BuiltBvh bvh({mesh_of(box_surface({2, 2000, 4}))});
  float worst = 0;
  for (int step = -140; step <= 140; ++step) {
    const Ray ray{{-4, 0, 0}, direction_toward(0.01F * static_cast<float>(step), 0.05F), 0, 100};
    worst = std::max(worst,
                     std::abs(BvhTracer{bvh.view()}.trace(0, ray).distance * ray.direction.x - 3));
  }
  CHECK(worst < 5e-4);
}

TEST_CASE("no ray escapes a closed mesh through an edge or a vertex") {
  const std::vector<Mesh> meshes{mesh_of(sphere_surface(3.7)), mesh_of(box_surface({2, 2, 2})),
                                 mesh_of(cylinder_surface(0.3, 50))};
  const BuiltBvh bvh(meshes);
  const BvhTracer ours{bvh.view()};
  const EmbreeTracer embree(meshes);
  const Float3 origin = GENERATE(Float3{}, Float3{0.11F, -0.07F, 0.13F});
  int escaped = 0;
  for (std::uint32_t index = 0; index < meshes.size(); ++index) {
    const Mesh& mesh = meshes[index];
    for (std::size_t first = 0; first<mesh.size(); first += mesh.size()> 10'000 ? 39 : 3) {
      lanes::Each<Ray> rays;
      lanes::for_each([&](int i) {
        const Float3 from = mesh[first + i % 3];
        rays[i] = {
            origin,
            unit(from +
                 std::floor(static_cast<float>(i) / 3) / 10 * (mesh[first + (i + 1) % 3] - from) -
                 origin),
            0, 100};
      });
      lanes::Each<Hit> found;
      lanes::Each<Hit> theirs;
      ours.trace(index, rays, found);
      embree.trace(index, rays, theirs);
      lanes::for_each([&](int i) {
        escaped +=
            found[i].exists() && theirs[i].exists() && ours.trace(index, rays[i]).exists() ? 0 : 1;
      });
    }
  }
  CHECK(escaped == 0);
}

TEST_CASE("the GPU agrees with Embree and is watertight", "[gpu]") {
  const auto gpu = gpu_or_skip();
  if (!gpu || !gpu->gpu) return;
  // Its rows and columns run along the sphere's own rings and meridians.
  const Fan fan{{.rows = 192, .columns = 768, .tile_rows = 4},
                static_cast<float>(-pi / 2),
                static_cast<float>(pi / 192),
                100};
  const std::vector<Float3> origins{{0, 0, 1}, {-20, 13, 4}};
  const Geometry geometry = thicket();
  const std::vector<float> found = cast_fans_on_gpu(geometry, fan, origins, gpu->gpu->index).ranges;
  const std::vector<float> expected = cast_fans_with_embree(geometry, fan, origins, 2).ranges;
  std::size_t differing = 0;
  for (std::size_t i = 0; i < found.size(); ++i) differing += differ(found[i], expected[i]) ? 1 : 0;
  CHECK(differing <= 30 * found.size() / 1'000'000);

  Geometry sphere;
  sphere.meshes.push_back(mesh_of(sphere_surface(3.7)));
  CHECK_THAT(std::ranges::max(cast_fans_on_gpu(sphere, fan, {{}}, gpu->gpu->index).ranges),
             near(3.7, 1e-5));
}

}  // namespace hilsense::test
