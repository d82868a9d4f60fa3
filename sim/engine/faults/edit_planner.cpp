#include "sim/engine/faults/edit_planner.h"

#include <algorithm>

#include "models/faults/gnss_fix.h"

namespace hilsense {
namespace {

using Operation = Edit::Operation;

/// Those of the fault's instances that the program has, counted within its frames.
std::vector<Fault::Span> spans_within(const Fault& fault, const Program& program) {
  std::vector<Fault::Span> spans;
  const std::uint32_t first = program.first_instance;
  const std::uint32_t last = first + program.count - 1;
  for (auto span = std::ranges::lower_bound(fault.instances, first, {}, &Fault::Span::last);
       span != fault.instances.end() && span->first <= last; ++span)
    spans.push_back({std::max(span->first, first) - first, std::min(span->last, last) - first});
  return spans;
}

bool blanks(const Fault& fault) {
  return fault.kind == Fault::Kind::dropout || fault.kind == Fault::Kind::slow;
}

}  // namespace

/// One job's edits so far.
struct EditPlanner::Draft {
  const Program& program;
  const Job& job;
  Executor& executor;
  std::vector<Edit>& edits;
  std::int64_t first_sample = job.first_frame * program.block;
  std::int64_t end_sample = (job.first_frame + job.frames) * program.block;
  std::uint32_t round = 0;
  std::map<std::uint32_t, std::uint32_t> taken{};  // the round's instances, first by last

  /// Repeats edits that share no value for each span, over the samples up to `end`. Each span has
  /// its own part of their `memory`, which takes `memory_bytes` for an instance.
  void add(const std::vector<Edit>& models, const std::vector<Fault::Span>& spans, std::int64_t end,
           std::size_t memory_bytes = 0) {
    if (std::ranges::any_of(spans, [this](Fault::Span span) { return is_taken(span); })) {
      ++round;
      taken.clear();
    }
    std::size_t instances_before = 0;
    for (const Fault::Span span : spans) {
      taken[span.last] = span.first;
      std::size_t offset = instances_before * memory_bytes;
      for (Edit edit : models) {
        edit.round = round;
        edit.first_instance = span.first;
        edit.instances = span.last + 1 - span.first;
        if (memory_bytes > 0) edit.memory += offset;
        offset += std::size_t{edit.instances} * edit.bytes;
        add_over_samples(edit, end);
      }
      instances_before += span.last + 1 - span.first;
    }
  }

  void add_for_all(const Edit& edit, std::int64_t end) {
    add({edit}, {{0, program.count - 1}}, end);
  }

 private:
  bool is_taken(Fault::Span span) const {
    const auto next = taken.lower_bound(span.first);
    return next != taken.end() && next->second <= span.last;
  }

  void add_over_samples(Edit edit, std::int64_t end) {
    if (!edit.is_on_records) {
      edit.elements = static_cast<std::uint32_t>(end - edit.first_sample) * edit.instances;
      if (end > edit.first_sample) edits.push_back(edit);
      return;
    }
    for (; edit.first_sample < end; ++edit.first_sample) {
      edit.output_offset =
          job.output_offset + (edit.first_sample - first_sample) * program.frame_bytes;
      edits.push_back(edit);
    }
  }
};

EditPlanner::EditPlanner(const SensorPlan& sensor) : sensor_(sensor) {
  for (const Reading& reading : sensor.readings) {
    if (reading.is_rate()) rate_ = &reading;
  }
}

void EditPlanner::plan(const Job& job, const FaultsInOrder& faults, Executor& executor,
                       std::vector<Edit>& edits) {
  if (faults.empty() && kept_.empty() && !counter_errors_) return;
  std::erase_if(kept_, [&](const auto& entry) {
    return !faults.contains(entry.first) && !rate_faults_.contains(entry.first);
  });
  Draft draft{sensor_.program, job, executor, edits};
  const auto end_of = [&](const Edit& edit) {
    return std::min(edit.until_sample, draft.end_sample);
  };
  change_rate(draft, faults);
  const std::size_t before = edits.size();
  for (const auto& [id, fault] : faults) {
    if (is_on_rate(*fault) || blanks(*fault)) continue;
    const Edit edit = edit_of(*fault, draft);
    change_values(draft, *fault, edit, end_of(edit));
  }
  if (rate_ != nullptr && edits.size() > before)
    draft.add_for_all(counter_edit(Operation::wrap, draft), draft.end_sample);
  for (const auto& [id, fault] : faults) {
    if (!blanks(*fault) || sensor_.program.rays.exists()) continue;
    Edit edit = edit_of(*fault, draft);
    edit.operation = Operation::blank;
    draft.add(
        fault->removes_samples() ? over_arrays(edit, edit.operation, false) : std::vector{edit},
        spans_within(*fault, sensor_.program), end_of(edit));
  }
}

Access EditPlanner::placed(Access access, std::size_t array) const {
  const ArrayLayout& layout = sensor_.arrays.at(array);
  const RayWork& rays = sensor_.program.rays;
  access.offset =
      static_cast<std::uint32_t>(layout.offset + (rays.exists() ? RayWork::count_bytes : 0));
  access.stride =
      rays.exists() ? rays.layout.record_bytes : static_cast<std::uint32_t>(layout.sample_bytes());
  return access;
}

Edit EditPlanner::edit_of(const Fault& fault, const Draft& draft) const {
  const SampleClock& clock = sensor_.schedule.clock;
  const RayWork& rays = sensor_.program.rays;
  const std::int64_t from_sample = clock.samples_before(fault.from_ns);
  return {.is_on_records = rays.exists(),
          .is_counted = rays.exists(),
          .program = draft.job.program,
          .elements = static_cast<std::uint32_t>(rays.layout.records()),
          .output_offset = draft.job.output_offset,
          .job_sample = draft.first_sample,
          .first_sample = std::max(from_sample, draft.first_sample),
          .access = sensor_.readings.empty()
                        ? Access{}
                        : access_of(sensor_.readings[fault.reading.value_or(0)]),
          .noise_key = fault.noise_key,
          .amount = fault.amount,
          .probability = fault.probability,
          .from_ns = fault.from_ns,
          .from_sample = from_sample,
          .until_sample = fault.until_ns == never ? never : clock.samples_before(fault.until_ns),
          .keeps_one_in = fault.kind == Fault::Kind::slow ? fault.keeps_one_in : 0};
}

std::vector<Edit> EditPlanner::over_arrays(Edit edit, Operation operation,
                                           bool spares_truth) const {
  std::vector<Edit> edits;
  edit.operation = operation;
  edit.first_draw = 1;
  for (std::size_t i = 0; i < sensor_.arrays.size(); ++i) {
    const ArrayLayout& array = sensor_.arrays[i];
    if (spares_truth && array.is_truth()) continue;
    edit.access = placed(access_to(array), i);
    edit.bytes = static_cast<std::uint32_t>(array.sample_bytes());
    edits.push_back(edit);
    edit.first_draw += (edit.bytes + sizeof(Words) - 1) / sizeof(Words);
  }
  return edits;
}

void EditPlanner::change_values(Draft& draft, const Fault& fault, Edit edit,
                                std::int64_t end_sample) {
  using Kind = Fault::Kind;
  static const std::map<Kind, Operation> operations{
      {Kind::offset, Operation::offset},     {Kind::drift, Operation::drift},
      {Kind::scale, Operation::scale},       {Kind::noise, Operation::noise},
      {Kind::spikes, Operation::spikes},     {Kind::jamming, Operation::jamming},
      {Kind::spoofing, Operation::spoofing}, {Kind::stuck, Operation::set}};
  if (edit.first_sample >= end_sample) return;
  if (fault.kind == Kind::stuck && !fault.is_stuck_at_amount)
    return stick(draft, fault, edit, end_sample);
  const std::vector<Fault::Span> spans = spans_within(fault, sensor_.program);
  if (fault.kind == Kind::garbage)
    return draft.add(over_arrays(edit, Operation::garbage, true), spans, end_sample);
  if (fault.kind == Kind::jamming && is_zero(fault.amount))
    return draft.add(over_arrays(edit, Operation::blank, false), spans, end_sample);
  if (fault.kind == Kind::spoofing) {
    std::shared_ptr<std::byte>& kept = kept_[key_of(fault)];
    const Spoof spoof{fault.drag, fault.ghost.has_value(), fault.ghost.value_or(Trajectory{})};
    if (!kept) kept = draft.executor.allocate(sizeof spoof, &spoof);
    edit.memory = kept.get();
  }
  edit.operation = operations.at(fault.kind);
  draft.add({edit}, spans, end_sample);
}

void EditPlanner::stick(Draft& draft, const Fault& fault, Edit edit, std::int64_t end_sample) {
  const std::vector<Fault::Span> spans = spans_within(fault, sensor_.program);
  edit.operation = fault.reading ? Operation::repeat : Operation::repeat_bytes;
  edit.bytes = sizeof(Vec3);
  if (edit.is_on_records) {  // the whole frame, with its count
    edit.is_counted = false;
    edit.access = {.stride = edit.bytes = data_alignment};
    edit.elements = static_cast<std::uint32_t>(sensor_.program.frame_bytes / data_alignment);
  }
  std::vector<Edit> repeats = fault.reading || edit.is_on_records
                                  ? std::vector{edit}
                                  : over_arrays(edit, edit.operation, true);
  std::size_t instance_bytes = 0;
  for (const Edit& repeat : repeats)
    instance_bytes += std::size_t{repeat.bytes} * (edit.is_on_records ? edit.elements : 1);

  std::shared_ptr<std::byte>& kept = kept_[key_of(fault)];
  const bool begins = !kept;
  if (begins) {
    std::size_t instances = 0;
    for (const Fault::Span span : spans) instances += span.last + 1 - span.first;
    kept = draft.executor.allocate(instances * instance_bytes, nullptr);
  }
  for (Edit& repeat : repeats) repeat.memory = kept.get();
  if (begins) {
    std::vector<Edit> holds = repeats;
    for (Edit& hold : holds)
      hold.operation = fault.reading ? Operation::hold : Operation::hold_bytes;
    draft.add(holds, spans, edit.first_sample + 1, instance_bytes);
  }
  draft.add(repeats, spans, end_sample, instance_bytes);
}

Edit EditPlanner::counter_edit(Operation operation, const Draft& draft) const {
  Access counts = access_of(*rate_);
  counts.form = Access::Form::counts;
  return {.operation = operation,
          .counter_bits = static_cast<std::uint8_t>(rate_->counter_bits),
          .program = draft.job.program,
          .output_offset = draft.job.output_offset,
          .job_sample = draft.first_sample,
          .first_sample = draft.first_sample,
          .access = counts,
          .until_sample = draft.end_sample,
          .memory = counter_errors_.get(),
          .previous_sample = last_counted_sample_.value_or(draft.first_sample)};
}

/// Counts become rates, which the faults change, and what they have added goes back into the
/// counts.
void EditPlanner::change_rate(Draft& draft, const FaultsInOrder& faults) {
  // Any that is not among the faults has ended, perhaps by being cleared.
  for (auto& entry : rate_faults_)
    entry.second.until_sample = std::min(entry.second.until_sample, draft.first_sample);
  for (const auto& [id, fault] : faults) {
    if (is_on_rate(*fault)) rate_faults_[id] = {fault, edit_of(*fault, draft).until_sample};
  }
  if (rate_faults_.empty() && !counter_errors_) return;
  const std::size_t count = sensor_.program.count;
  if (!counter_errors_)
    counter_errors_ = draft.executor.allocate(count * sizeof(CounterError), nullptr);

  Edit counting = counter_edit(Operation::differentiate, draft);
  if (!rate_faults_.empty()) {
    const std::size_t bytes = (draft.end_sample - draft.first_sample) * count * sizeof(CounterStep);
    if (bytes > counter_step_bytes_)
      counter_steps_ = draft.executor.allocate(counter_step_bytes_ = bytes, nullptr);
    counting.steps = reinterpret_cast<CounterStep*>(counter_steps_.get());
    draft.add_for_all(counting, draft.end_sample);
  }
  for (const auto& [id, active] : rate_faults_) {
    Edit edit = edit_of(*active.fault, draft);
    edit.steps = counting.steps;
    edit.previous_sample = counting.previous_sample;
    edit.until_sample = active.until_sample;
    edit.first_sample =
        std::max(draft.first_sample, std::max(edit.from_sample, edit.previous_sample) + 1);
    change_values(
        draft, *active.fault, edit,
        std::max(std::min(active.until_sample, draft.end_sample - 1), draft.first_sample) + 1);
  }
  counting.operation = Operation::integrate;
  draft.add_for_all(counting, draft.first_sample + 1);
  last_counted_sample_ = draft.end_sample - 1;
  std::erase_if(rate_faults_,
                [&](const auto& entry) { return entry.second.until_sample < draft.end_sample; });
}

}  // namespace hilsense
