// One instance of a model without cells, as both back ends run it.
#pragma once

#include <array>

#include "kernels/program.h"
#include "models/core/contract.h"

namespace hilsense {

/// Puts each field of one sample in its place in a frame.
struct FieldWriter {
  std::byte* field_start;
  std::uint64_t cell;   // sample in block x count + instance
  std::uint64_t cells;  // block x count

  template <class Number, std::size_t Axes>
  HILSENSE_HD void operator()(const char* /*name*/, const char* /*unit*/,
                              const std::array<Number, Axes>& values, FieldRole /*role*/ = {}) {
    reinterpret_cast<std::array<Number, Axes>*>(field_start)[cell] = values;
    field_start += aligned(cells * sizeof(values));
  }
};

/// One instance within a job. A job that starts at frame 0 starts the instance afresh.
template <SensorModel Model>
struct Instance {
  using State = typename Model::State;

  HILSENSE_HD Instance(const Memory& all, const Job& its_job, std::uint32_t its_index,
                       SharedNoise* shared = nullptr)
      : memory(all),
        job(its_job),
        program(all.programs[job.program]),
        model(all.tables[Table<Model>{program.model_offset, 1}][0]),
        index(its_index),
        noise(program.noise_key, program.first_instance + index, shared) {}

  HILSENSE_HD std::uint32_t samples() const { return job.frames * program.block; }
  HILSENSE_HD State& stored() const {
    return reinterpret_cast<State*>(memory.states + memory.state_offsets[job.program])[index];
  }
  HILSENSE_HD State first_state() const {
    return job.first_frame == 0 ? model.init(noise) : stored();
  }

  HILSENSE_HD Context context(std::uint32_t sample_in_job) const {
    const std::int64_t sample = job.first_frame * program.block + sample_in_job;
    return {program.placement, memory.tables, program.first_instance + index, sample,
            program.placement.clock.time_ns(sample)};
  }

  template <class Tracer>
  HILSENSE_HD void advance(State& state, const Context& at, const Tracer& tracer) const {
    if constexpr (Driven<Model>) {
      model.step(state, model.drive(at, noise), at.sample);
    } else if constexpr (Traces<Model>) {
      model.advance(state, at, noise, tracer);
    } else {
      model.advance(state, at, noise);
    }
  }

  HILSENSE_HD void write(const State& state, const Context& at, std::uint32_t frame,
                         std::uint32_t sample_in_block) const {
    FieldWriter writer{memory.output + job.output_offset + frame * program.frame_bytes,
                       std::uint64_t{sample_in_block} * program.count + index,
                       std::uint64_t{program.block} * program.count};
    model.fields(model.measure(state, at, noise), writer);
  }

  const Memory& memory;
  const Job& job;
  const Program& program;
  const Model& model;
  std::uint32_t index;
  Noise noise;
};

}  // namespace hilsense
