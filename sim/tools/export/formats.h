#pragma once

#include <array>

#include "sim/tools/export/writers.h"

namespace hilsense {

struct ExportJob {
  const Plan& plan;
  const Backend& backend;
  std::int64_t duration_ns;
  OutputFolder& folder;
  std::string single_name;  // of a file that holds every topic
  std::function<void(std::int64_t time_ns)> on_progress;
  DepthFormat depth;
};

inline constexpr std::array<std::string_view, 3> export_format_names{"csv", "mf4", "wav"};
inline constexpr std::array<std::string_view, 2> depth_format_names{"png", "pfm"};

/// `format` is a place among those names. It warns of each topic that the format leaves out.
void export_as(std::size_t format, const ExportJob& job);

}  // namespace hilsense
