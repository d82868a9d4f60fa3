#pragma once

#include <atomic>
#include <optional>
#include <string>
#include <vector>

#include "sim/base/os/child.h"
#include "sim/client/subscriber.h"
#include "sim/tools/timing/topic_meter.h"

namespace hilsense {

/// What a subscriber saw of one run.
struct Measurement {
  std::string backend;
  std::string pacer;
  std::string transport;
  bool shares_clock = true;  // with the publisher; otherwise one-way lateness is unknowable
  bool is_tail_known = true;
  std::string publisher_error;
  std::vector<TopicTiming> topics;

  // Of a publisher that the test started.
  Usage publisher_usage{};
  std::int64_t start_up_ns = 0;
};

/// Measures a run that someone else started, for `duration_ns` of simulated time, or until it ends
/// or `stop` is set.
Measurement measure_attached(const ConnectOptions& connection,
                             std::optional<std::int64_t> duration_ns,
                             const std::atomic<bool>& stop);

/// The publisher ended before it could be measured, and has said why itself.
struct PublisherRefused : std::runtime_error {
  explicit PublisherRefused(int exit_status)
      : std::runtime_error("the publisher did not start"), status(exit_status) {}
  int status;
};

/// Starts `hilsense run` with these arguments in another process, and measures the whole run.
/// The connection needs no endpoint.
Measurement measure_own_run(std::vector<std::string> run_arguments, ConnectOptions connection,
                            const std::atomic<bool>& stop);

}  // namespace hilsense
