#include "sim/engine/faults/fault_stage.h"

#include <algorithm>
#include <cmath>
#include <utility>

namespace hilsense {
namespace {

using Kind = Fault::Kind;

/// The part of one frame that a fault covers.
struct Reach {
  Reach(const Fault& of, const SensorPlan& sensor, const FrameHeader& frame)
      : fault(of), header(frame) {
    const auto within_frame = [&](std::int64_t time_ns) {
      const std::int64_t samples =
          time_ns == never ? never : sensor.schedule.clock.samples_before(time_ns);
      return static_cast<std::uint32_t>(
          std::clamp<std::int64_t>(samples - header.sample_index, 0, header.block));
    };
    first_sample = within_frame(fault.from_ns);
    end_sample = within_frame(fault.until_ns);
  }

  bool is_empty() const {
    return first_sample >= end_sample ||
           std::ranges::none_of(fault.instances, [this](const Fault::Span& span) {
             return span.last >= header.first_instance &&
                    span.first < header.first_instance + header.count;
           });
  }

  /// Calls `visit(sample, instance)`, both counted within the frame.
  template <class Visit>
  void for_each(Visit visit) const {
    for (std::uint32_t sample = first_sample; sample < end_sample; ++sample) {
      for (const Fault::Span& span : fault.instances) {
        const std::uint32_t end = std::min(span.last + 1, header.first_instance + header.count);
        for (std::uint32_t i = std::max(span.first, header.first_instance); i < end; ++i)
          visit(sample, i - header.first_instance);
      }
    }
  }

  std::uint64_t cell(std::uint32_t sample, std::uint32_t instance) const {
    return std::uint64_t{sample} * header.count + instance;
  }

  const Fault& fault;
  const FrameHeader& header;
  std::uint32_t first_sample;
  std::uint32_t end_sample;
};

}  // namespace

void FaultStage::follow(const FaultTable& faults) {
  const auto own = faults.find(sensor_.source);
  if (own == faults.end()) return;
  for (const Fault& fault : own->second) follow(borrowed(fault));
}

void FaultStage::follow(std::shared_ptr<const Fault> fault) {
  bool is_known = false;
  for (auto begun = begun_.lower_bound({fault->id, 0});
       begun != begun_.end() && begun->first.first == fault->id; ++begun) {
    auto shortened = std::make_shared<Fault>(*begun->second);
    shortened->until_ns = std::min(shortened->until_ns, fault->until_ns);
    begun->second = std::move(shortened);
    is_known = true;
  }
  if (const auto waiting = upcoming_.find(fault->id); waiting != upcoming_.end()) {
    waiting->second = std::move(fault);
  } else if (!is_known && fault->until_ns > std::max(fault->from_ns, decided_ns_)) {
    starts_.emplace(fault->from_ns, fault->id);
    upcoming_[fault->id] = std::move(fault);
  }
}

/// Begins the first repetition that ends after `from_ns`, and leaves the next that holds a sample
/// to come.
void FaultStage::begin_repeat(const std::shared_ptr<const Fault>& fault, std::int64_t from_ns) {
  auto once = std::make_shared<Fault>(*fault);
  once->from_ns += (from_ns - fault->from_ns + fault->every_ns - fault->duration_ns) /
                   fault->every_ns * fault->every_ns;
  once->until_ns = std::min(once->from_ns + fault->duration_ns, fault->until_ns);
  once->every_ns = 0;
  if (once->from_ns >= once->until_ns) return;
  const SampleClock& clock = sensor_.schedule.clock;
  starts_.emplace(clock.time_ns(clock.samples_before(once->from_ns + fault->every_ns)), fault->id);
  upcoming_[fault->id] = fault;
  begun_[key_of(*once)] = once;
}

FaultDecision FaultStage::decide(std::int64_t frame) {
  const Program& program = sensor_.program;
  const LinkState::Crossing crossing = link_.cross(frame);
  FaultDecision decision;
  FrameHeader& header = decision.header;
  header.sample_index = frame * program.block;
  header.time_ns = sensor_.schedule.time_ns(frame);
  header.block = program.block;
  header.count = program.count;
  header.first_instance = program.first_instance;
  header.delay_ns = crossing.delay_ns;
  header.injected_losses = losses_;

  decided_ns_ = header.time_ns;
  while (!starts_.empty() && starts_.begin()->first < sensor_.schedule.time_ns(frame + 1)) {
    const auto [start_ns, id] = starts_.extract(starts_.begin()).value();
    const std::shared_ptr<const Fault> fault = upcoming_.extract(id).mapped();
    if (fault->every_ns > 0) {
      begin_repeat(fault, std::max(start_ns, header.time_ns));
    } else {
      begun_[key_of(*fault)] = fault;
    }
  }
  std::erase_if(begun_,
                [&](const auto& entry) { return entry.second->until_ns <= header.time_ns; });
  for (const auto& entry : begun_) add_fault(entry.second, decision);
  if (header.valid.find('\0') == std::string::npos) header.valid.clear();
  header.stamp_ns = sensor_.stamp_ns(header.time_ns, decision.clock_error_ns);
  decision.due_ns = sensor_.schedule.due_ns(frame) + header.delay_ns;
  decision.is_removed =
      crossing.is_lost || (!header.valid.empty() && header.valid.find('\1') == std::string::npos);
  decision.is_duplicated = crossing.is_duplicated;
  if (decision.is_removed) ++losses_;
  return decision;
}

void FaultStage::add_fault(const std::shared_ptr<const Fault>& owned, FaultDecision& decision) {
  const Fault& fault = *owned;
  FrameHeader& header = decision.header;
  if (fault.acts_on_frames() && !fault.is_active_at(header.time_ns)) return;
  const Reach reach(fault, sensor_, header);
  if (reach.is_empty()) return;
  if (std::exchange(named_id_, fault.id) != fault.id || header.faults.empty())
    header.faults.push_back(fault.name);
  if (fault.input_target) return;
  if (!fault.acts_on_frames()) on_values_.try_emplace(key_of(fault), owned);

  if (fault.kind == Kind::delay) {
    header.delay_ns += fault.time_ns;
  } else if (fault.kind == Kind::sync_loss) {
    decision.clock_error_ns +=
        fault.time_ns +
        std::llround(fault.clock_drift * static_cast<double>(header.time_ns - fault.from_ns));
  } else if (fault.removes_samples()) {
    header.valid.resize(std::size_t{header.block} * header.count, '\1');
    const std::int64_t first = sensor_.schedule.clock.samples_before(fault.from_ns);
    reach.for_each([&](std::uint32_t sample, std::uint32_t instance) {
      if (fault.kind == Kind::dropout ||
          (header.sample_index + sample - first) % fault.keeps_one_in != 0)
        header.valid[reach.cell(sample, instance)] = '\0';
    });
  }
}

}  // namespace hilsense
