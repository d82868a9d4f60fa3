#pragma once

#include <deque>
#include <functional>

#include "sim/engine/load_shedder.h"
#include "sim/engine/look_ahead.h"
#include "sim/engine/pacing.h"
#include "sim/engine/window_encoder.h"

namespace hilsense {

/// Keeps an executor's ring busy ahead of the deadlines, and queues the frames that come out of it.
/// All of a pipeline's CUDA calls and encoding happen here, off the thread that releases.
class Producer {
 public:
  using Clock = std::function<std::int64_t()>;

  Producer(WindowPlanner& planner, Executor& executor, Pacing pacing, LookAhead& look_ahead,
           WindowEncoder& encoder, FrameQueue& queue, Clock now_ns);

  /// Takes one step without waiting, and gives the time of the next: `never` while the run is held.
  std::int64_t poll();
  bool is_finished() const { return horizon_ns_ == never; }

 private:
  struct InFlight {
    WindowEncoder::Draft draft;
    std::int64_t window_ns;  // simulated
    std::size_t slot;
    std::int64_t start_ns;
    std::vector<Job> jobs;
  };

  std::int64_t submit_next();
  std::int64_t backlog_ns() const;
  bool shed(const Launch& launch, const LoadShedder::Prospect& prospect);
  bool is_hopeless(const LoadShedder::Prospect& prospect) const;
  std::int64_t collect_oldest();
  void hand_over(Batch batch, Batch delayed = {});

  WindowPlanner& planner_;
  Executor& executor_;
  Pacing pacing_;
  LookAhead& look_ahead_;
  WindowEncoder& encoder_;
  FrameQueue& queue_;
  Clock now_ns_;
  LoadShedder shedder_{planner_};
  bool has_shed_ = false;  // since a window was last submitted or collected
  std::int64_t collected_ns_ = 0;
  std::deque<InFlight> in_flight_;
  std::size_t next_slot_ = 0;
  std::int64_t horizon_ns_ = -1;
};

}  // namespace hilsense
