#pragma once

#include <atomic>
#include <cstddef>
#include <memory>
#include <span>

#include <zmq.hpp>

namespace hilsense {

/// A message of those very bytes, which keeps their owner until ZeroMQ is done with them.
inline zmq::message_t lend(std::span<const std::byte> bytes, std::shared_ptr<const void> owner) {
  struct Loan {
    std::shared_ptr<const void> owner;
    // ZeroMQ's queues order the hand-over to its thread, but ThreadSanitizer cannot see into them.
    std::atomic<bool> is_out = false;
  };
  auto* loan = new Loan{std::move(owner)};
  loan->is_out.store(true, std::memory_order_release);
  const auto end_loan = [](void* /*bytes*/, void* kept) {
    auto* own = static_cast<Loan*>(kept);
    if (own->is_out.load(std::memory_order_acquire)) delete own;
  };
  return {const_cast<std::byte*>(bytes.data()), bytes.size(), end_loan, loan};
}

}  // namespace hilsense
