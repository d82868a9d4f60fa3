#include "sim/run/control/checked_writes.h"

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/formats/tables/units.h"

namespace hilsense {

CheckedWrites::CheckedWrites(const google::protobuf::RepeatedPtrField<v1::Write>& writes,
                             Inputs& inputs, std::int64_t now_ns, std::int64_t latest_ns)
    : writes_(writes), inputs_(inputs), now_ns_(now_ns) {
  for (const v1::Write& write : writes) {
    try {
      add(write, latest_ns);
    } catch (const InputError& problem) {
      throw InputError("the write to " + in_quotes(write.variable()) + ": " + problem.what());
    }
  }
}

void CheckedWrites::add(const v1::Write& write, std::int64_t latest_ns) {
  const Variables::Found found = inputs_.plan.variables.find(write.variable());
  const VariablePlan& variable = inputs_.plan.variables[found.variable];
  if (!variable.is_live) throw InputError("it is scripted");
  if (!variable.plant.empty())
    throw InputError("the plant " + variable.plant + " writes it; a fault can override that");

  std::span values(write.values().data(), static_cast<std::size_t>(write.values_size()));
  if (!write.unit().empty()) {
    std::vector<double>& own = converted_.emplace_back(values.size());
    std::ranges::transform(values, own.begin(), conversion(write.unit(), variable.unit));
    values = own;
  }
  const bool fits = write.has_first()
                        ? !values.empty() && write.first() + values.size() <= found.count
                        : values.size() == 1 || values.size() == found.count;
  if (!fits) {
    throw InputError(fmt::format("it has {} value(s){}, and there are {} element(s)", values.size(),
                                 write.has_first() ? fmt::format(" from {} on", write.first()) : "",
                                 found.count));
  }
  if (const double* bad = VariableInput::find_unusable(values))
    throw InputError(fmt::format("it holds {}, and takes numbers up to 1e30", *bad));

  const std::int64_t time_ns = write.has_time_ns() ? write.time_ns() : now_ns_;
  inputs_.variables.at(found.variable).check_order(time_ns);
  if (time_ns > latest_ns) {
    throw InputError(fmt::format("its time lies {} ahead of the run, whose time counts from zero",
                                 format_duration(time_ns - now_ns_)));
  }
  const auto [latest, is_first] = latest_.try_emplace(found.variable);
  if (!is_first && time_ns < states_[latest->second].time_ns)
    throw InputError("the request's writes are not in the order of their times");
  if (is_first || time_ns > states_[latest->second].time_ns) {
    latest->second = states_.size();
    states_.push_back({found.variable, time_ns, {}});
  }
  states_[latest->second].pieces.push_back(
      {{found.first + write.first(),
        write.has_first() ? static_cast<std::uint32_t>(values.size()) : found.count},
       values});
}

void CheckedWrites::carry_out(Tables faults, v1::Journal* journal) const {
  for (const State& state : states_) {
    const VariablePlan& variable = inputs_.plan.variables[state.variable];
    if (state.time_ns > now_ns_) inputs_.faults.note_write(variable, state.time_ns);
    inputs_.variables.at(state.variable)
        .write(state.time_ns, state.pieces, InputFaults::of(variable.source.target, faults));
  }
  if (journal == nullptr) return;
  for (const v1::Write& write : writes_) {
    v1::Write& noted = *journal->add_writes() = write;
    if (!write.has_time_ns()) noted.set_time_ns(now_ns_);
  }
}

}  // namespace hilsense
