#pragma once

#include <string>
#include <vector>

#include "bench/trial.h"

namespace hilsense::bench {

struct Settings {
  std::int64_t duration_ns;  // of each run
  std::optional<std::string> mesh;
};

struct Case {
  std::string name;
  std::string work;
  bool needs_gpu;
  void (*run)(Scorecard& card, const Settings& settings);
};

std::vector<Case> pacing_cases();
std::vector<Case> scale_cases();
std::vector<Case> loading_cases();
std::vector<Case> ray_cases();
std::vector<Case> scene_cases();
std::vector<Case> arrival_cases();
std::vector<Case> delivery_cases();
std::vector<Case> loop_cases();
std::vector<Case> throughput_cases();
std::vector<Case> cost_cases();
std::vector<Case> neighbour_cases();
std::vector<Case> gpu_cases();
std::vector<Case> recording_cases();
std::vector<Case> bridge_cases();
std::vector<Case> ros2_cases();
std::vector<Case> ecu_cases();
std::vector<Case> autopilot_cases();

inline std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& group : {pacing_cases(), arrival_cases(), delivery_cases(), loop_cases(),
                            gpu_cases(), scale_cases(), loading_cases(), ray_cases(), scene_cases(),
                            throughput_cases(), cost_cases(), neighbour_cases(), recording_cases(),
                            bridge_cases(), ros2_cases(), ecu_cases(), autopilot_cases()})
    cases.insert(cases.end(), group.begin(), group.end());
  return cases;
}

}  // namespace hilsense::bench
