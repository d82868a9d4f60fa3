#pragma once

#include <string>
#include <vector>

#include "sim/sensors/catalog.h"
#include "sim/wire/header.h"

namespace hilsense {

/// Serialises one sensor's frames. A packed Protobuf array is raw little-endian numbers behind a
/// tag and a length, so each array is one copy from the executor's frame.
class FrameEncoder {
 public:
  FrameEncoder() = default;
  /// Matches each array to the message's field of the same name and type.
  FrameEncoder(const std::string& message_type, const std::vector<ArrayLayout>& arrays);

  std::size_t message_bytes() const { return message_bytes_; }
  void encode(const FrameHeader& header, const std::byte* frame, std::byte* message) const;

 private:
  struct Field {
    std::string tag_and_length;
    std::size_t offset;
    std::size_t bytes;
  };

  std::vector<Field> fields_;
  std::size_t message_bytes_ = header_bytes;
};

}  // namespace hilsense
