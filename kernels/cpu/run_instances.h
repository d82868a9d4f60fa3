#pragma once

#include <algorithm>

#include "kernels/cpu/cloned.h"
#include "kernels/cpu/noise_tape.h"
#include "kernels/run_instance.h"

namespace hilsense {

/// Takes the instances from `begin` to before `end` through a job.
template <SensorModel Model, class Tracer>
void run_plainly(const Memory& memory, const Job& job, std::uint32_t begin, std::uint32_t end,
                 const Tracer& tracer) {
  const Program& program = memory.programs[job.program];
  for (std::uint32_t first = begin; first < end; first += NoiseTape::width) {
    NoiseTape tape(program.noise_key, program.first_instance + first);
    for (std::uint32_t lane = 0; lane < std::min(NoiseTape::width, end - first); ++lane) {
      tape.rewind(lane);
      const Instance<Model> instance(memory, job, first + lane, end - first > 1 ? &tape : nullptr);
      typename Model::State state = instance.first_state();
      for (std::uint32_t frame = 0; frame < job.frames; ++frame) {
        for (std::uint32_t sample = 0; sample < program.block; ++sample) {
          const Context context = instance.context(frame * program.block + sample);
          instance.advance(state, context, tracer);
          instance.write(state, context, frame, sample);
        }
      }
      instance.stored() = state;
    }
  }
}

template <SensorModel Model, class Tracer>
HILSENSE_CLONED void run_cloned(const Memory& memory, const Job& job, std::uint32_t begin,
                                std::uint32_t end, const Tracer& tracer) {
  run_plainly<Model>(memory, job, begin, end, tracer);
}

/// A model that traces spends its time in the tracer, so a clone would only lengthen the build.
template <SensorModel Model, class Tracer>
void run_instances(const Memory& memory, const Job& job, std::uint32_t begin, std::uint32_t end,
                   const Tracer& tracer) {
  if constexpr (Traces<Model>) {
    run_plainly<Model>(memory, job, begin, end, tracer);
  } else {
    run_cloned<Model>(memory, job, begin, end, tracer);
  }
}

}  // namespace hilsense
