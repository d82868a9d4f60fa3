#pragma once

#include <cstdint>
#include <deque>
#include <map>
#include <memory>
#include <mutex>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include "sim/engine/faults/input_fault_table.h"
#include "sim/plan/plan.h"

namespace hilsense {

/// The faults of a running simulation. A change holds from the first time for which no frame of
/// its sensor has been begun, so a fault's window is exact however far ahead frames are computed.
class FaultBoard {
 public:
  /// Each is a new fault, or takes the place of the one with its `id`.
  using Changes = std::vector<std::shared_ptr<const Fault>>;

  /// One pipeline's view.
  class Inbox {
    friend FaultBoard;
    bool is_live_ = false;
    std::int64_t claimed_ns_ = 0;
    Changes unread_;
  };

  /// While it lives, no other thread can claim or change anything.
  using Standstill = std::unique_lock<std::recursive_mutex>;

  explicit FaultBoard(const Plan& plan);

  /// Before the run starts. The plan's own faults are no changes.
  Inbox& add_inbox(std::span<const SensorPlan* const> sensors);
  /// For one that reads or writes these variables.
  Inbox& add_inbox(const std::set<std::uint32_t>& variables);
  /// It has a write for that time, before which no fault can begin any more.
  void note_write(const VariablePlan& variable, std::int64_t time_ns);
  LiveRing* input_ring() { return input_faults_.ring(); }
  /// Gives the changes since its last claim. No later one touches a frame due before `end_ns`.
  Changes claim(Inbox& inbox, std::int64_t end_ns);
  /// How far sensors on live platforms have been computed.
  std::int64_t live_claimed_ns() const { return claimed_ns(true); }
  std::int64_t claimed_ns(bool only_live = false) const;
  Standstill stand_still() { return Standstill(mutex_); }

  /// Lets faults name it.
  void add_bus_message(const std::string& name);
  /// Takes one item of `faults`. Throws InputError with what is wrong with it. The last two
  /// are for a run that other processes share.
  Fault inject(std::string_view yaml, std::int64_t now_ns, std::int64_t not_before_ns = 0,
               std::optional<std::uint64_t> id = {});
  /// Ends those of that name, or with "*" all. Throws InputError if no fault has the name.
  std::vector<Fault> clear(std::string_view name, std::int64_t now_ns,
                           std::int64_t not_before_ns = 0);
  /// Ends one as another process's `clear` did.
  void end(std::string_view name, std::uint64_t id, std::int64_t until_ns, std::int64_t now_ns);
  std::vector<Fault> unended(std::int64_t now_ns) const;

 private:
  struct Target {
    std::vector<Inbox*> inboxes;
    std::int64_t written_ns = 0;
    std::multiset<std::int64_t> ends_ns;  // of its faults that may not have ended

    std::int64_t first_unclaimed_ns(std::int64_t now_ns) const;
    void announce(const std::shared_ptr<const Fault>& fault);
  };

  void subscribe(Inbox& inbox, const std::string& source);
  void cut_short(std::shared_ptr<const Fault>& fault, std::int64_t until_ns, std::int64_t now_ns);
  void forget_ended(std::int64_t now_ns);

  const Plan& plan_;
  mutable std::recursive_mutex mutex_;
  std::deque<Inbox> inboxes_;
  std::map<std::string, Target, std::less<>> targets_;                            // by sensor
  std::multimap<std::string, std::shared_ptr<const Fault>, std::less<>> faults_;  // by name
  std::size_t forget_at_ = 0;  // a number of faults
  std::uint64_t next_id_;
  InputFaultTable input_faults_{plan_};
  std::vector<std::string> bus_messages_ = plan_.bus_messages;
};

}  // namespace hilsense
