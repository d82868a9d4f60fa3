#pragma once

#include <string>
#include <vector>

#include "bench/trial.h"

namespace hilsense::bench {

struct Case {
  std::string name;
  std::string work;
  bool needs_gpu;
  void (*run)(Scorecard& card, std::int64_t duration_ns);
};

std::vector<Case> pacing_cases();
std::vector<Case> scale_cases();
std::vector<Case> loading_cases();

inline std::vector<Case> all_cases() {
  std::vector<Case> cases;
  for (const auto& group : {pacing_cases(), scale_cases(), loading_cases()})
    cases.insert(cases.end(), group.begin(), group.end());
  return cases;
}

}  // namespace hilsense::bench
