// Protobuf's streams over one record of a queue. The reader follows the writer block by block, so a
// large message is across in little more than the time of one copy.
#pragma once

#include <google/protobuf/io/zero_copy_stream.h>

#include "kernels/host/host_clock.h"
#include "sim/transport/shared/queue.h"

namespace hilsense::shared {

class RecordOutput final : public google::protobuf::io::ZeroCopyOutputStream {
 public:
  /// There must be room. Close the record once it is full.
  RecordOutput(QueueWriter& queue, std::size_t bytes) : queue_(queue), bytes_(bytes) {
    queue.open({.bytes = bytes});
  }

  bool Next(void** data, int* size) override {
    if (position_ == bytes_) return false;
    const std::span<std::byte> room = queue_.room_from(position_);
    *data = room.data();
    *size = static_cast<int>(std::min(room.size(), bytes_ - position_));
    position_ += *size;
    return true;
  }
  void BackUp(int count) override { position_ -= count; }
  std::int64_t ByteCount() const override { return static_cast<std::int64_t>(position_); }

 private:
  QueueWriter& queue_;
  std::size_t bytes_;
  std::size_t position_ = 0;
};

/// It ends early if the writer stalls.
class RecordInput final : public google::protobuf::io::ZeroCopyInputStream {
 public:
  RecordInput(QueueReader& queue, const Record& record) : queue_(queue), record_(record) {}

  bool Next(const void** data, int* size) override {
    constexpr std::int64_t patience_ns = 200 * microsecond;
    if (position_ == record_.bytes) return false;
    std::span<const std::byte> part = queue_.filled_from(record_, position_);
    for (const std::int64_t since_ns = host_now_ns(); part.empty(); relax()) {
      if (host_now_ns() - since_ns > patience_ns) return false;
      part = queue_.filled_from(record_, position_);
    }
    *data = part.data();
    *size = static_cast<int>(part.size());
    position_ += part.size();
    return true;
  }
  void BackUp(int count) override { position_ -= count; }
  bool Skip(int /*count*/) override { return false; }
  std::int64_t ByteCount() const override { return static_cast<std::int64_t>(position_); }

 private:
  QueueReader& queue_;
  Record record_;
  std::size_t position_ = 0;
};

}  // namespace hilsense::shared
