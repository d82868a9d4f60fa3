// How long files take to load.
#include <fstream>

#include <fmt/core.h>

#include "bench/cases.h"
#include "kernels/host_clock.h"
#include "sim/plan/load.h"
#include "sim/process/scratch_folder.h"

namespace hilsense::bench {
namespace {

/// A wandering flight at 200 Hz, in TUM's format.
void write_poses(const std::filesystem::path& path, int poses) {
  std::ofstream file(path);
  for (int i = 0; i < poses; ++i) {
    const double t = i / 200.0;
    const Rotation q =
        from_roll_pitch_yaw({0.2 * std::sin(1.3 * t), 0.1 * std::sin(0.9 * t), 0.3 * t});
    file << fmt::format("{:.6f} {:.6f} {:.6f} {:.6f} {:.6f} {:.6f} {:.6f} {:.6f}\n", 1.7e9 + t,
                        50 * std::sin(0.11 * t), 30 * std::cos(0.17 * t), 10 + std::sin(0.7 * t),
                        q.xyz.x, q.xyz.y, q.xyz.z, q.w);
  }
  if (!file.flush()) throw std::runtime_error("cannot write " + path.string());
}

template <class Work>
std::int64_t best_time_ns(Work work) {
  std::int64_t best_ns = never;
  for (int attempt = 0; attempt < 2; ++attempt) {
    const std::int64_t began_ns = host_now_ns();
    work();
    best_ns = std::min(best_ns, host_now_ns() - began_ns);
  }
  return best_ns;
}

void trajectory(Scorecard& card, const Settings& /*settings*/) {
  constexpr int poses_in_an_hour = 200 * 3600;
  const ScratchFolder folder;
  const Node document = parse_yaml(
      "platforms: {p: {trajectory: {file: poses}}}\nsensors: {imu: {type: imu, rate: 1, platform: "
      "p}}",
      {"", folder / ""});
  write_poses(folder / "poses", poses_in_an_hour);
  const std::int64_t hour_ns = best_time_ns([&] { read_plan(document); });
  card.at_most("load and fit an hour", hour_ns, 3 * second);
  card.note("only reading its numbers with iostream", format_duration(best_time_ns([&] {
              std::ifstream file(folder / "poses");
              for (double value = 0; file >> value;) {
              }
            })));
  write_poses(folder / "poses", 10 * poses_in_an_hour);
  card.at_most("ten hours, against 12 x one", best_time_ns([&] { read_plan(document); }),
               12 * hour_ns);
}

}  // namespace

std::vector<Case> loading_cases() {
  return {{"trajectory", "Loading and fitting poses at 200 Hz", false, trajectory}};
}

}  // namespace hilsense::bench
