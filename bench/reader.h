// A user's program: a client with default options that reads every byte of its frames.
#pragma once

#include "bench/trial.h"

namespace hilsense::bench {

struct Readout {
  Histogram arrival;
  Histogram read;  // from a frame's deadline until its last byte has been read
  std::uint64_t lost = 0;
  std::uint64_t late = 0;  // by the simulator's own count, over all topics
  /// Simulated seconds for each real one, once a fifth of the run has passed.
  double speed = 0;
  std::uint64_t checksum = 0;  // so that the reading is not optimised away
};

/// Until the run ends. The threads share the frames that have arrived together.
Readout read_out(Client client, std::int64_t duration_ns, int threads = 1);

/// Starts the trial, and reads the topics under `prefix`.
Readout read_trial(const Trial& trial, std::int64_t duration_ns, const std::string& prefix = "",
                   int threads = 1);

void require_on_time(Scorecard& card, const Readout& readout);

}  // namespace hilsense::bench
