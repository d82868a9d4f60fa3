#pragma once

#include <deque>
#include <functional>
#include <string>

#include "hilsense/v1/control.pb.h"
#include "sim/publish/broadcast.h"
#include "sim/run/control/intake.h"
#include "sim/run/control/steppers.h"
#include "sim/run/shards/replicas.h"

namespace hilsense {

/// Carries out control requests, in order. It knows no socket.
class Controller {
 public:
  using Answer = std::function<void(const v1::Reply&)>;

  /// `lead_ns` gives how long before their deadlines frames are being computed. A run that other
  /// processes share has `replicas`.
  Controller(RunState& run, const Broadcast& broadcast, Inputs& inputs,
             std::function<std::int64_t()> lead_ns, Replicas* replicas = nullptr)
      : run_(run),
        broadcast_(broadcast),
        inputs_(inputs),
        lead_ns_(std::move(lead_ns)),
        replicas_(replicas),
        speed_(run.options.speed),
        intake_(run, broadcast, inputs, journal_) {}

  /// Calls `answer` once, now or from a later `poll`, or for `follow` with each part. It may take
  /// the request's content.
  void submit(v1::Request& request, Answer answer);
  /// See `Intake::skim`.
  bool skim(google::protobuf::io::ZeroCopyInputStream& stream, std::size_t bytes,
            v1::Request& request);
  void poll();
  /// Whether a request waits for the run.
  bool is_busy() const { return !waiting_.empty() || steppers_.has_step_until(hold_ns_); }
  /// Answers all that wait, once the run is over.
  void close();
  v1::Reply refusal(const std::string& cause) const;

 private:
  struct Task {
    v1::Request request;
    Answer answer;
    bool has_begun = false;
  };

  bool advance(const v1::Request& request, const Answer& answer, bool& has_begun);
  bool is_settled() const;
  void carry_out(const v1::Request& request, const Answer& answer, v1::Reply& reply);
  std::int64_t time_of_change(const SimulationClock& clock, std::int64_t host_ns) const;
  /// Calls `change(clock, time)`, with a time that no other rank has gone beyond.
  void change_clock(const std::function<void(SimulationClock&, std::int64_t)>& change);
  void pause();
  void go_on(double speed);
  /// Takes what it carries, and gives the time at which it ends.
  std::int64_t begin_step(const v1::Step& step);
  void hold_at(std::int64_t time_ns);
  void answer_steppers(std::int64_t until_ns, const std::string& error = "");
  void follow(const v1::Request& request, const Answer& answer);
  void change_faults(const v1::Request& request, v1::Reply& reply);
  void send_journal(bool is_last = false);
  void add_status(v1::Reply& reply) const;
  Replicas::Tally others() const {
    return replicas_ != nullptr ? replicas_->tally() : Replicas::Tally{};
  }
  std::uint64_t frames_sent() const { return broadcast_.frames_sent() + others().frames_sent; }

  RunState& run_;
  const Broadcast& broadcast_;
  Inputs& inputs_;
  std::function<std::int64_t()> lead_ns_;
  Replicas* replicas_;
  double speed_;  // to resume at
  std::deque<Task> waiting_;
  Steppers steppers_;
  std::int64_t hold_ns_ = 0;  // where the last step ends
  JournalKeeper journal_;
  Intake intake_;
};

}  // namespace hilsense
