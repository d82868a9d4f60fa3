#include "sim/engine/faults/fault_board.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/engine/faults/fault_stage.h"
#include "sim/formats/config/reader.h"
#include "sim/plan/faults/fault_settings.h"

namespace hilsense {
namespace {

constexpr std::size_t most_for_a_sensor = 10'000;

bool has_ended(const Fault& fault, std::int64_t now_ns) {
  return fault.until_ns <= std::max(now_ns, fault.from_ns);
}

std::vector<Fault> by_sensor(std::vector<Fault> faults) {
  std::ranges::sort(faults, {},
                    [](const Fault& fault) { return std::tie(fault.sensor, fault.id); });
  return faults;
}

}  // namespace

std::int64_t FaultBoard::Target::first_unclaimed_ns(std::int64_t now_ns) const {
  for (const Inbox* inbox : inboxes) now_ns = std::max(now_ns, inbox->claimed_ns_);
  return std::max(now_ns, written_ns);
}

void FaultBoard::Target::announce(const std::shared_ptr<const Fault>& fault) {
  for (Inbox* inbox : inboxes) inbox->unread_.push_back(fault);
  if (fault->until_ns > fault->from_ns) ends_ns.insert(fault->until_ns);
}

FaultBoard::FaultBoard(const Plan& plan) : plan_(plan), next_id_(plan.fault_count) {
  for (const auto& [sensor, faults] : plan.faults) {
    for (const Fault& fault : faults) {
      faults_.emplace(fault.name, borrowed(fault));
      targets_[sensor].announce(borrowed(fault));
    }
  }
}

FaultBoard::Inbox& FaultBoard::add_inbox(std::span<const SensorPlan* const> sensors) {
  Inbox& inbox = inboxes_.emplace_back();
  for (const SensorPlan* sensor : sensors) {
    inbox.is_live_ |= sensor->is_live;
    subscribe(inbox, sensor->source);
    for (const std::uint32_t variable : sensor->variables)
      subscribe(inbox, plan_.variables[variable].source_name());
  }
  return inbox;
}

FaultBoard::Inbox& FaultBoard::add_inbox(const std::set<std::uint32_t>& variables) {
  Inbox& inbox = inboxes_.emplace_back();
  for (const std::uint32_t variable : variables)
    subscribe(inbox, plan_.variables[variable].source_name());
  return inbox;
}

void FaultBoard::subscribe(Inbox& inbox, const std::string& source) {
  std::vector<Inbox*>& inboxes = targets_[source].inboxes;
  if (inboxes.empty() || inboxes.back() != &inbox) inboxes.push_back(&inbox);
}

void FaultBoard::note_write(const VariablePlan& variable, std::int64_t time_ns) {
  const std::scoped_lock lock(mutex_);
  targets_[variable.source_name()].written_ns = time_ns;
}

void FaultBoard::add_bus_message(const std::string& name) {
  constexpr std::size_t most_messages = 10'000;
  const std::scoped_lock lock(mutex_);
  if (bus_messages_.size() < most_messages && std::ranges::count(bus_messages_, name) == 0)
    bus_messages_.push_back(name);
}

FaultBoard::Changes FaultBoard::claim(Inbox& inbox, std::int64_t end_ns) {
  const std::scoped_lock lock(mutex_);
  inbox.claimed_ns_ = std::max(inbox.claimed_ns_, end_ns);
  return std::exchange(inbox.unread_, {});
}

std::int64_t FaultBoard::claimed_ns(bool only_live) const {
  const std::scoped_lock lock(mutex_);
  std::int64_t time_ns = 0;
  for (const Inbox& inbox : inboxes_) {
    if (inbox.is_live_ || !only_live) time_ns = std::max(time_ns, inbox.claimed_ns_);
  }
  return time_ns;
}

Fault FaultBoard::inject(std::string_view yaml, std::int64_t now_ns, std::int64_t not_before_ns,
                         std::optional<std::uint64_t> id) {
  constexpr std::size_t longest_bytes = 100'000;
  if (yaml.size() > longest_bytes)
    throw InputError(fmt::format("a fault may take {} bytes at most", longest_bytes));
  const Node document = parse_yaml(yaml, {"the fault", {}}, false);

  const std::scoped_lock lock(mutex_);
  Reader reader;
  Section section = reader.root(document);
  Fault fault = read_fault(section, plan_, bus_messages_, [&](const Fault& begun) {
    const auto named = targets_.find(begun.sensor);
    return std::max(not_before_ns,
                    named != targets_.end() ? named->second.first_unclaimed_ns(now_ns) : now_ns);
  });
  reader.finish();

  Target& target = targets_[fault.sensor];
  target.ends_ns.erase(target.ends_ns.begin(), target.ends_ns.upper_bound(now_ns));
  if (target.ends_ns.size() >= most_for_a_sensor)
    throw InputError(fmt::format("{} already has {} faults", fault.target_name, most_for_a_sensor));
  fault.id = id.value_or(next_id_++);
  input_faults_.put(fault, now_ns);
  forget_ended(now_ns);
  target.announce(faults_.emplace(fault.name, std::make_shared<Fault>(fault))->second);
  return fault;
}

std::vector<Fault> FaultBoard::clear(std::string_view name, std::int64_t now_ns,
                                     std::int64_t not_before_ns) {
  const std::scoped_lock lock(mutex_);
  auto [next, end] =
      name == "*" ? std::pair(faults_.begin(), faults_.end()) : faults_.equal_range(name);
  std::vector<Fault> cleared;
  while (next != end) {
    if (has_ended(*next->second, now_ns)) {
      next = faults_.erase(next);
      continue;
    }
    std::shared_ptr<const Fault>& fault = next++->second;
    cut_short(fault, std::max(not_before_ns, targets_[fault->sensor].first_unclaimed_ns(now_ns)),
              now_ns);
    cleared.push_back(*fault);
  }
  if (cleared.empty() && name != "*")
    throw InputError("no fault called " + in_quotes(name) + " is active or yet to come");
  return by_sensor(std::move(cleared));
}

void FaultBoard::end(std::string_view name, std::uint64_t id, std::int64_t until_ns,
                     std::int64_t now_ns) {
  const std::scoped_lock lock(mutex_);
  for (auto [next, last] = faults_.equal_range(name); next != last; ++next) {
    if (next->second->id == id) cut_short(next->second, until_ns, now_ns);
  }
}

void FaultBoard::cut_short(std::shared_ptr<const Fault>& fault, std::int64_t until_ns,
                           std::int64_t now_ns) {
  Fault shorter = *fault;
  Target& target = targets_[shorter.sensor];
  if (const auto old = target.ends_ns.find(shorter.until_ns); old != target.ends_ns.end())
    target.ends_ns.erase(old);
  shorter.until_ns = std::clamp(until_ns, shorter.from_ns, shorter.until_ns);
  input_faults_.put(shorter, now_ns);
  target.announce(fault = std::make_shared<Fault>(std::move(shorter)));
}

std::vector<Fault> FaultBoard::unended(std::int64_t now_ns) const {
  const std::scoped_lock lock(mutex_);
  std::vector<Fault> all;
  for (const auto& entry : faults_) {
    if (!has_ended(*entry.second, now_ns)) all.push_back(*entry.second);
  }
  return by_sensor(std::move(all));
}

/// Only once their number has doubled, so that it adds a constant to each injection.
void FaultBoard::forget_ended(std::int64_t now_ns) {
  if (faults_.size() < forget_at_) return;
  std::erase_if(faults_, [&](const auto& entry) { return has_ended(*entry.second, now_ns); });
  forget_at_ = 2 * faults_.size() + 1;
}

}  // namespace hilsense
