#pragma once

#include <functional>
#include <optional>
#include <string>
#include <vector>

#include <hilsense/v1/run.pb.h>

#include "kernels/host/host_clock.h"
#include "sim/base/text/utc.h"
#include "sim/transport/start_barrier.h"

namespace hilsense {

/// One instant, on this host's CLOCK_MONOTONIC and in UTC.
struct Instant {
  std::int64_t host_ns;
  std::int64_t unix_ns;

  static Instant after(std::int64_t delay_ns) {
    return {host_now_ns() + delay_ns, unix_now_ns() + delay_ns};
  }
};

/// The other processes of a run that is shared among several. Only one thread calls it.
class Peers {
 public:
  virtual ~Peers() = default;

  virtual std::uint64_t run_id() const = 0;
  /// Waits until all are ready to start. From then on the barrier counts for the whole run.
  virtual void join(const v1::Describe& own, std::int64_t lead_ns, StartBarrier& barrier) = 0;
  /// Of the whole run.
  virtual const v1::Describe& description() const = 0;
  /// What that calls this process's `index`-th endpoint.
  virtual std::string name_of(std::size_t index) const = 0;

  /// Trades news without waiting, and says whether the run goes on.
  virtual bool poll(bool is_complete, const std::function<v1::Stats()>& own) = 0;
  /// Nothing until it is agreed. This process would need `delay_ns` from now.
  virtual std::optional<Instant> time_zero(std::int64_t delay_ns) = 0;
  /// Adds the latest counts of the others.
  virtual v1::Stats gather(const v1::Stats& own) = 0;
  /// Stops the others, and waits for their final counts.
  virtual v1::End conclude(const v1::End& own) = 0;
  /// Those that will send no end message, because their process died.
  virtual std::vector<std::string> lost_endpoints() const = 0;
};

}  // namespace hilsense
