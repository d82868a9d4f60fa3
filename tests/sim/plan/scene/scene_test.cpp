#include "sim/base/os/scratch_folder.h"
#include "sim/base/text/files.h"
#include "sim/plan/scene/mesh_file.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"

namespace hilsense::test {

namespace {

constexpr std::size_t picture_bytes = 3 * 500 * 500;
constexpr const char* mapped_triangle =
    "o mapped\nv 0 0 0\nv 1 0 0\nv 0 1 0\nvt 0 0\nvt 1 0\nvt 0 1\nf 1/1 2/2 3/3\n";

/// The mesh names its texture as Windows allows.
void write_painted_mesh(const ScratchFolder& folder) {
  write_file(folder / "paint.ppm", "P6 500 500 255\n" + std::string(picture_bytes, 'x'));
  write_file(folder / "sign.mtl", "newmtl paint\nmap_Kd Paint.PPM\n");
  write_file(folder / "sign.obj", std::string("mtllib sign.mtl\nusemtl paint\n") + mapped_triangle);
}

std::string times(int count, const std::string& item) {
  std::string list;
  for (int i = 0; i < count; ++i) list += item + ",";
  return list;
}

}  // namespace

TEST_CASE("a texture is stored once however many things show it") {
  const ScratchFolder folder;
  write_painted_mesh(folder);
  const std::string item = GENERATE("{mesh: sign.obj}", "{box: [1, 1, 1], texture: paint.ppm}");
  const Plan plan = plan_of(Stage{times(20, item), "type: camera, rate: 1"}.yaml(), folder / "");
  CHECK(plan.tables.bytes().size() / picture_bytes == 1);
}

TEST_CASE("a mesh with texture coordinates for some triangles has a mapping for each") {
  const ScratchFolder folder;
  write_file(folder / "half.obj", std::string(mapped_triangle) + "o plain\nv 0 0 1\nf 1 2 4\n");
  const LoadedMesh mesh = MeshFiles().load(folder / "half.obj", std::nullopt);
  REQUIRE(mesh.surfaces.size() == 1);
  CHECK(mesh.surfaces[0].corners.size() == 6);
  CHECK(mesh.surfaces[0].mappings.size() == 2);
}

}  // namespace hilsense::test
