#pragma once

#include <string>
#include <vector>

#include "kernels/program.h"
#include "sim/sensors/frame_format.h"
#include "sim/wire/header.h"

namespace hilsense {

/// How many records a ray model's frame holds.
std::uint64_t records_in(const std::byte* frame);

/// Serialises one sensor's frames. A packed Protobuf array is raw little-endian numbers behind a
/// tag and a length, so each array is one copy from the executor's frame.
class FrameEncoder {
 public:
  FrameEncoder() = default;
  /// Matches each array to the message's field of the same name and type.
  FrameEncoder(const std::string& message_type, const FrameFormat& format, const Program& program);

  /// The most that a message can take.
  std::size_t message_bytes() const { return bytes_for(most_records_); }
  std::size_t message_bytes(const std::byte* frame) const { return bytes_for(records_of(frame)); }
  void encode(const FrameHeader& header, const std::byte* frame, std::byte* message) const;

 private:
  struct Field {
    std::uint32_t tag;
    std::size_t offset;
    std::size_t bytes;  // in each record
  };

  /// Any other model's frame is like one record.
  std::uint64_t records_of(const std::byte* frame) const {
    return record_bytes_ == 0 ? 1 : records_in(frame);
  }
  std::size_t bytes_for(std::uint64_t records) const;

  std::vector<Field> fields_;
  std::string constants_;
  std::size_t record_bytes_ = 0;
  std::uint64_t most_records_ = 1;
};

}  // namespace hilsense
