#pragma once

#include <functional>
#include <map>
#include <optional>

#include "hilsense/v1/control.pb.h"

namespace hilsense {

/// Passes on what enters a run to those that follow its journal. It keeps nothing if none does.
class JournalKeeper {
 public:
  struct Progress {
    std::int64_t done_ns;  // every frame before it is out
    std::uint32_t pace_changes;
    std::optional<std::uint64_t> frames_sent;  // of a run that has come to rest
  };

  using Answer = std::function<void(const v1::Reply&)>;

  bool is_followed() const { return !followers_.empty(); }
  /// Where states, writes and actuators go. Null if nobody wants them.
  v1::Journal* entries() { return wants_entries_ ? &pending_ : nullptr; }
  void add(const v1::FaultInfo& fault);

  /// A new follower is sent the `faults` with the next part. Throws InputError if there are too
  /// many.
  void follow(const v1::Request& request, Answer answer, std::vector<v1::FaultInfo> faults);
  /// Sends whatever is due.
  void poll(v1::Reply status, const Progress& progress);

 private:
  struct Follower {
    Answer answer;
    bool only_faults = false;
    std::int64_t heard_ns = 0;
    std::uint64_t sequence = 0;
    std::vector<v1::FaultInfo> faults{};
    v1::Reply::Phase phase = v1::Reply::PHASE_UNSPECIFIED;
    std::int64_t time_ns = 0;
    bool is_at_rest = false;
  };

  std::map<std::uint64_t, Follower> followers_;  // by the id of their requests
  bool wants_entries_ = false;
  v1::Journal pending_;
  std::int64_t sent_ns_ = 0;
};

}  // namespace hilsense
