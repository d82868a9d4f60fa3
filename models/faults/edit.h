#pragma once

#include "models/core/noise.h"
#include "models/faults/access.h"

namespace hilsense {

/// What a fault on a counter's rate keeps for each instance. The counts that it adds stay.
struct CounterError {
  std::int64_t last_count = 0;  // without faults
  double counts = 0;
};

/// The rate over the step that ends at a sample.
struct CounterStep {
  double changed;
  double original;
};

/// One operation on some values of one job, once its model has run. Each of its elements is a
/// sample of an instance or a record of a ray model's frame, and they are independent.
struct Edit {
  enum class Operation : std::uint8_t {
    set,
    offset,
    drift,
    scale,
    noise,
    spikes,
    garbage,     // over `bytes`
    hold_bytes,  // into `memory`
    repeat_bytes,
    hold,  // the quantity, likewise
    repeat,
    blank,  // NaN, or zero in integers; but for one sample in `keeps_one_in`
    jamming,
    spoofing,       // with a Spoof in `memory`
    differentiate,  // counts into `steps`, with each instance's CounterError in `memory`
    integrate,      // and back; each element is an instance
    wrap
  };

  Operation operation = Operation::offset;
  std::uint8_t counter_bits = 64;
  bool is_on_records = false;
  bool is_counted = false;  // only as many records as the frame says that it has
  /// A job's edits are carried out round by round, and those of one round share no value.
  std::uint32_t round = 0;
  std::uint32_t program = 0;
  std::uint32_t elements = 0;

  std::uint64_t output_offset = 0;  // of the job, or of the ray model's frame
  std::int64_t job_sample = 0;      // the first there
  std::int64_t first_sample = 0;
  std::uint32_t first_instance = 0;  // within the frame
  std::uint32_t instances = 1;
  Access access{};
  std::uint32_t bytes = 0;
  std::uint32_t first_draw = 0;

  std::uint64_t noise_key = 0;
  Vec3 amount{};
  double probability = 1;
  std::int64_t from_ns = 0;
  std::int64_t from_sample = 0;  // the fault's whole window
  std::int64_t until_sample = 0;
  std::int64_t keeps_one_in = 0;

  std::byte* memory = nullptr;
  CounterStep* steps = nullptr;      // [sample in the job][instance]
  std::int64_t previous_sample = 0;  // that was computed before the job's first

  HILSENSE_HD bool draws_normals() const {
    return operation == Operation::noise || operation == Operation::jamming;
  }
  HILSENSE_HD bool draws_words() const {
    return draws_normals() || operation == Operation::spikes || probability < 1;
  }
};

/// The random numbers that no other sample or record has, nor a fault of another name.
struct Luck {
  Words words{};
  std::array<float, 4> normals{};
};

}  // namespace hilsense
