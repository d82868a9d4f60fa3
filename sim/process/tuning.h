// Asking the system for punctuality. Whatever it refuses is a warning, and the run goes on.
#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <sched.h>

namespace hilsense {

using Warn = std::function<void(const std::string&)>;

struct Tuning {
  std::optional<std::int64_t> spin_ns;
  std::vector<int> cores;
  int priority = 0;
  bool locks_memory = false;

  void lock_memory(const Warn& warn) const;
};

/// As `wanted`, or else by whether there are cores to spare: without them, a long spin starves the
/// very threads that carry the frame.
std::int64_t spin_for(std::optional<std::int64_t> wanted_ns, std::size_t endpoints);

/// Gives the calling thread the tuning's `place`-th core and its priority, for as long as it lives.
/// Threads that are started meanwhile keep both, ZeroMQ's among them.
class TunedThread {
 public:
  TunedThread(const Tuning& tuning, std::size_t place, const Warn& warn);
  TunedThread(const TunedThread&) = delete;
  TunedThread& operator=(const TunedThread&) = delete;
  ~TunedThread();

 private:
  std::optional<cpu_set_t> former_cores_;
  std::optional<int> former_policy_;
  sched_param former_priority_{};
};

/// Names the calling thread, and makes its sleeps end on time.
void set_up_thread(const char* name);

/// Has the allocator keep freed memory. ZeroMQ allocates each message that it receives, and fresh
/// pages cost several times the copy into them.
void keep_freed_memory();

}  // namespace hilsense
