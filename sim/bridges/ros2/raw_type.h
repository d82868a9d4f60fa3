// A Cyclone DDS type whose samples are bytes of CDR that it does not look into.
#pragma once

#include <memory>
#include <string>

#include <dds/ddsi/ddsi_serdata.h>

namespace hilsense::bridges::ros2 {

struct RawSample : ddsi_serdata {
  std::string bytes;
  std::shared_ptr<const void> token;  // of its writer, which counts those that Cyclone still keeps
};

/// Cyclone takes both of these over.
ddsi_sertype* make_raw_type(const std::string& name);
RawSample* make_raw_sample(const ddsi_sertype* type, std::string_view bytes);

}  // namespace hilsense::bridges::ros2
