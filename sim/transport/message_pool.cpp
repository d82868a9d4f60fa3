#include "sim/transport/message_pool.h"

namespace hilsense {
namespace {

constexpr std::size_t smallest_pooled_bytes = 32'768;

}  // namespace

void MessagePool::Shelf::grow(std::size_t bytes) {
  void* buffer = all.emplace_back(bytes).data();
  const std::scoped_lock lock(mutex);
  unused.push_back(buffer);
}

void MessagePool::reserve(std::size_t bytes, std::size_t count) {
  if (bytes < smallest_pooled_bytes) return;
  for (std::size_t i = 0; i < count; ++i) shelves_[bytes].grow(bytes);
}

zmq::message_t MessagePool::make(std::size_t bytes, std::size_t most_bytes) {
  if (bytes < smallest_pooled_bytes) return zmq::message_t(bytes);
  Shelf& shelf = shelves_[most_bytes];
  std::unique_lock lock(shelf.mutex);
  if (shelf.unused.empty()) {
    lock.unlock();
    shelf.grow(most_bytes);
    lock.lock();
  }
  void* buffer = shelf.unused.back();
  shelf.unused.pop_back();
  return {buffer, bytes, give_back, &shelf};
}

void MessagePool::give_back(void* buffer, void* shelf) {
  Shelf& owner = *static_cast<Shelf*>(shelf);
  const std::scoped_lock lock(owner.mutex);
  owner.unused.push_back(buffer);
}

}  // namespace hilsense
