#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include <zmq.hpp>

namespace hilsense {

/// Makes messages, and reuses the memory of large ones: fresh pages cost more than the copy into
/// them. It grows when a stalled subscriber keeps buffers, so that never starves the producer.
/// It must outlive the ZeroMQ context that its messages go to.
class MessagePool {
 public:
  /// Allocates and touches `count` buffers now, ahead of any deadline.
  void reserve(std::size_t bytes, std::size_t count);

  /// Messages whose sizes vary share buffers of the `most_bytes` that they can take.
  zmq::message_t make(std::size_t bytes, std::size_t most_bytes);
  zmq::message_t make(std::size_t bytes) { return make(bytes, bytes); }

 private:
  /// The buffers of one size.
  struct Shelf {
    std::mutex mutex;  // ZeroMQ's I/O thread returns buffers
    std::vector<std::vector<std::byte>> all;
    std::vector<void*> unused;

    void grow(std::size_t bytes);
  };

  static void give_back(void* buffer, void* shelf);

  std::map<std::size_t, Shelf> shelves_;
};

}  // namespace hilsense
