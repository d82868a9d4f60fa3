#include "sim/engine/faults/input_fault_table.h"

#include <fmt/core.h>

#include "sim/base/errors.h"

namespace hilsense {
namespace {

constexpr std::size_t few_input_faults = 8;

std::int64_t numbers_for(std::size_t rows) {
  return static_cast<std::int64_t>(InputFaults::heading_numbers +
                                   rows * sizeof(InputFault) / sizeof(double));
}

std::vector<InputFault> rows_of(const Fault& fault) {
  using Input = InputFault::Kind;
  static const std::map<Fault::Kind, Input> kinds{
      {Fault::Kind::stuck, Input::hold},    {Fault::Kind::dropout, Input::dropout},
      {Fault::Kind::offset, Input::offset}, {Fault::Kind::drift, Input::drift},
      {Fault::Kind::scale, Input::scale},   {Fault::Kind::noise, Input::noise},
      {Fault::Kind::spikes, Input::spikes}};
  std::vector<InputFault> rows;
  for (const Fault::Span span : fault.instances) {
    rows.push_back({fault.input_target.value_or(0),
                    fault.is_stuck_at_amount ? Input::set : kinds.at(fault.kind), span.first,
                    span.last, FaultWindow(fault), fault.amount.x, fault.probability,
                    fault.noise_key});
  }
  return rows;
}

}  // namespace

InputFaultTable::InputFaultTable(const Plan& plan) {
  for (const auto& entry : plan.faults) {
    for (const Fault& fault : entry.second) {
      if (fault.input_target) rows_[fault.id] = rows_of(fault);
    }
  }
  if (rows_.empty() && !(plan.control && plan.fault_targets > 0)) return;
  ring_.emplace(LiveRing::Shape::of(InputFaults::input, 1, numbers_for(most_input_faults),
                                    numbers_for(few_input_faults)));
  publish();
}

void InputFaultTable::put(const Fault& fault, std::int64_t now_ns) {
  if (!fault.input_target || !ring_) return;
  std::size_t rows = fault.instances.size();
  std::multimap<std::int64_t, std::uint64_t> ids_by_end;
  for (const auto& [id, own] : rows_) {
    if (id == fault.id) continue;
    rows += own.size();
    ids_by_end.emplace(own[0].window.until_ns, id);
  }
  for (auto ended = ids_by_end.begin(); rows > most_input_faults; ++ended) {
    if (ended == ids_by_end.end() || ended->first > now_ns)
      throw InputError(
          fmt::format("variables and 'before_adc' may have {} faults in all", most_input_faults));
    rows -= rows_.extract(ended->second).mapped().size();
  }
  rows_[fault.id] = rows_of(fault);
  publish();
}

void InputFaultTable::publish() {
  std::vector<InputFault> all;
  for (const auto& entry : rows_) all.insert(all.end(), entry.second.begin(), entry.second.end());
  std::ranges::stable_sort(all, {}, &InputFault::target);
  LiveRing& to = ring_.value();
  to.begin_attempt();
  to.next()[InputFaults::count] = static_cast<double>(all.size());
  std::ranges::copy(std::as_bytes(std::span(all)),
                    reinterpret_cast<std::byte*>(to.next() + InputFaults::heading_numbers));
  to.publish(all.size() <= few_input_faults);
}

}  // namespace hilsense
