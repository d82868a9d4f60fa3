#include "sim/run/control/journal_keeper.h"

#include <algorithm>

#include "kernels/host/host_clock.h"
#include "sim/base/errors.h"

namespace hilsense {

void JournalKeeper::add(const v1::FaultInfo& fault) {
  for (auto& entry : followers_) entry.second.faults.push_back(fault);
}

void JournalKeeper::follow(const v1::Request& request, Answer answer,
                           std::vector<v1::FaultInfo> faults) {
  constexpr std::size_t most_followers = 64;
  if (followers_.size() == most_followers && !followers_.contains(request.id()))
    throw InputError("too many are following the journal");
  const auto [entry, is_new] = followers_.try_emplace(request.id());
  Follower& follower = entry->second;
  if (is_new) follower.faults = std::move(faults);
  follower.answer = std::move(answer);
  follower.only_faults = request.follow().only_faults();
  follower.heard_ns = host_now_ns();
  wants_entries_ |= !follower.only_faults;
}

void JournalKeeper::poll(v1::Reply status, const Progress& progress) {
  constexpr std::int64_t lease_ns = 10 * second;
  constexpr std::int64_t gathering_ns = 10 * millisecond;
  const auto& [done_ns, pace_changes, frames_sent] = progress;
  const std::int64_t now_ns = host_now_ns();
  const bool has_entries =
      pending_.states_size() + pending_.writes_size() + pending_.actuators_size() > 0;
  const bool are_entries_due =
      has_entries && (now_ns - sent_ns_ >= gathering_ns || status.phase() == v1::Reply::ENDED);
  for (auto& [id, follower] : followers_) {
    const bool takes_entries = are_entries_due && !follower.only_faults;
    const bool has_stepped = follower.only_faults && status.phase() == v1::Reply::PAUSED &&
                             (follower.time_ns != done_ns || (frames_sent && !follower.is_at_rest));
    if (!takes_entries && !has_stepped && follower.faults.empty() &&
        follower.phase == status.phase())
      continue;
    v1::Journal& part = *status.mutable_journal();
    part = takes_entries ? pending_ : v1::Journal();
    part.mutable_faults()->Add(follower.faults.begin(), follower.faults.end());
    part.mutable_header()->set_sequence(follower.sequence++);
    part.mutable_header()->set_time_ns(follower.time_ns = done_ns);
    part.mutable_header()->set_pace_changes(pace_changes);
    part.set_timestamp(seconds(done_ns));
    if (follower.only_faults && frames_sent) part.set_frames_sent(*frames_sent);
    follower.is_at_rest = frames_sent.has_value();
    follower.faults.clear();
    follower.phase = status.phase();
    status.set_id(id);
    follower.answer(status);
  }
  if (are_entries_due) {
    pending_.Clear();
    sent_ns_ = now_ns;
  }
  std::erase_if(followers_,
                [&](const auto& entry) { return now_ns - entry.second.heard_ns > lease_ns; });
  wants_entries_ =
      !std::ranges::all_of(followers_, [](const auto& entry) { return entry.second.only_faults; });
  if (!wants_entries_) pending_.Clear();
}

}  // namespace hilsense
