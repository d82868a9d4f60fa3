// What every benchmark is made of: a run of the real program, measured from another process.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

#include "bench/scorecard.h"
#include "hilsense/client.h"
#include "sim/base/os/scratch_folder.h"
#include "sim/base/text/format.h"
#include "sim/client/subscriber.h"
#include "sim/engine/backend.h"
#include "sim/plan/plan.h"
#include "sim/tools/timing/verdict.h"

namespace hilsense::bench {

struct Trial {
  std::vector<std::string> workloads;  // of bench/workloads/, merged into one rate file
  std::vector<std::string> arguments;  // of `run`
  std::string more_yaml{};
  std::string endpoint = "tcp://127.0.0.1:*";
  std::optional<std::int64_t> spin_ns{};  // of the subscriber
  Transport transport = Transport::socket;

  Trial over(Transport other) const {
    Trial copy = *this;
    copy.transport = other;
    return copy;
  }
  ClientOptions client_options() const;

  /// Gives the rate file.
  std::filesystem::path write() const;
  std::vector<std::string> run_arguments(std::int64_t duration_ns) const;

  /// Judged by the default limits of `timing`.
  Verdict run(std::int64_t duration_ns) const;
};

/// A trial that holds its time zero for subscribers of the case's own.
struct Running {
  Running(const Trial& trial, std::int64_t duration_ns, int subscribers = 1);
  Subscriber subscribe() const;

  Child child;
  ConnectOptions connection;
};

/// A workload or a script of this folder, by its name without the ending.
std::string_view embedded(const std::string& name);
/// Where the rate files lie.
const ScratchFolder& scratch();
/// Throws InputError without a usable GPU.
Backend cuda_backend();

/// The reference town, which workloads name as town.stl. Making it takes Python and a few seconds.
std::filesystem::path town();

/// Samples or rays a second in the best of some runs, without the copy to the host.
double rate_of(const Plan& plan, const SensorPlan& sensor, const Backend& backend, int runs);

/// A blocking ZeroMQ socket that takes that many frames of one topic. If it `takes_wake` messages
/// too, it polls after each.
Histogram stock_arrival(const std::string& endpoint, const std::string& topic, std::int64_t frames,
                        bool takes_wake = false);

/// Notes each topic's lateness, and requires that `timing` passes.
void require_real_time(Scorecard& card, const Verdict& verdict);
/// On a shared machine the tail is the neighbours' doing, so only the median is held to a limit.
void require_real_time_when_shared(Scorecard& card, const Verdict& verdict);

/// Notes and gives the arrival lateness of a bare spinning socket with the topic's rate and size.
Histogram note_bare_socket(Scorecard& card, const TopicTiming& topic, std::int64_t duration_ns);

}  // namespace hilsense::bench
