#include "sim/formats/junit/junit.h"
#include "sim/tools/timing/reports.h"

namespace hilsense {

// One case for each topic, and one more if the run as a whole failed.
std::string junit_report(const Verdict& verdict) {
  std::vector<JunitCase> cases;
  if (!verdict.run_failures.empty()) cases.push_back({"hilsense/run", verdict.run_failures});
  const Grid limits = limits_table(verdict);
  for (std::size_t i = 0; i < verdict.topic_failures.size(); ++i) {
    cases.push_back({verdict.measurement.topics[i].name, verdict.topic_failures[i],
                     format_grid({limits[0], limits[i + 1]})});
  }
  return junit_xml("timing", cases, text_report(verdict));
}

}  // namespace hilsense
