// Value faults, as both back ends carry them out.
#pragma once

#include <algorithm>

#include "kernels/program.h"
#include "models/faults/edit.h"
#include "models/faults/gnss_fix.h"

namespace hilsense {

/// One element of an edit. What records never need is left out of their code, for its speed.
template <bool OnRecords>
class EditedElement {
 public:
  using Operation = Edit::Operation;
  using Form = Access::Form;

  HILSENSE_HD static std::uint32_t count(const Memory& memory, const Edit& edit) {
    return edit.is_counted
               ? *reinterpret_cast<const std::uint32_t*>(memory.output + edit.output_offset)
               : edit.elements;
  }

  HILSENSE_HD EditedElement(const Memory& memory, const Edit& edit, std::uint32_t element)
      : memory_(memory), edit_(edit), program_(memory.programs[edit.program]) {
    if constexpr (OnRecords) {
      place_ = {memory.output + edit.output_offset, element, 0, edit.first_sample};
    } else {
      move_to(edit.first_sample + element / edit.instances,
              edit.first_instance + element % edit.instances);
    }
  }

  /// Becomes the next element, without a division as a rule.
  HILSENSE_HD void step() {
    ++place_.cell;
    if (OnRecords || ++place_.instance < edit_.first_instance + edit_.instances) return;
    place_.instance = edit_.first_instance;
    place_.cell += program_.count - edit_.instances;
    ++place_.sample;
    if (place_.cell < program_.block * program_.count) return;
    place_.cell = place_.instance;
    place_.frame += program_.frame_bytes;
  }

  HILSENSE_HD std::uint64_t key() const {
    return instance_noise_key(edit_.noise_key, program_.first_instance + place_.instance);
  }
  HILSENSE_HD Words counter(std::uint32_t draw = 0) const {
    return Noise::counter_of({draw}, is_rate() ? step_from() : place_.sample,
                             OnRecords ? place_.cell : 0);
  }

  HILSENSE_HD Luck luck() const {
    Luck drawn;
    if (edit_.draws_words()) drawn.words = philox(counter(), key());
    if (edit_.draws_normals()) drawn.normals = normals_from(drawn.words);
    return drawn;
  }

  HILSENSE_HD void apply(const Luck& luck) const {
    if (edit_.probability < 1 && uniform_from(luck.words[0]) >= edit_.probability) return;
    if (is_rate() && step_from() >= step_to()) return;
    if (edit_.operation <= Operation::spikes) {
      const Vec3 value = get();
      const bool is_forced = !OnRecords && edit_.operation == Operation::set;
      if (is_forced || std::isfinite(value.x)) set(changed(value, luck));
    } else if (edit_.operation == Operation::garbage) {
      scramble();
    } else if (edit_.operation <= Operation::repeat_bytes) {
      hold_or_repeat_bytes();
    } else if constexpr (!OnRecords) {
      apply_to_sample(luck);
    }
  }

 private:
  HILSENSE_HD void move_to(std::int64_t sample, std::uint32_t instance) {
    const auto in_job = static_cast<std::uint32_t>(sample - edit_.job_sample);
    place_ = {memory_.output + edit_.output_offset + in_job / program_.block * program_.frame_bytes,
              in_job % program_.block * program_.count + instance, instance, sample};
  }

  HILSENSE_HD Vec3 changed(Vec3 value, const Luck& luck) const {
    switch (edit_.operation) {
      case Operation::set:
        return edit_.amount;
      case Operation::drift:
        return value + seconds(time_ns() - edit_.from_ns) * edit_.amount;
      case Operation::scale:
        return per_axis_product(value, edit_.amount);
      case Operation::spikes:
        return value + (luck.words[1] % 2 == 0 ? 1 : -1) * edit_.amount;
      case Operation::offset:
        return value + edit_.amount;
      default:
        return value +
               per_axis_product(edit_.amount, {luck.normals[0], luck.normals[1], luck.normals[2]});
    }
  }

  HILSENSE_HD void apply_to_sample(const Luck& luck) const {
    switch (edit_.operation) {
      case Operation::hold:
        held<Vec3>() = get();
        return;
      case Operation::repeat:
        return set(held<Vec3>());
      case Operation::blank:
        return blank();
      case Operation::jamming:
        if (fix().jam(edit_.amount) && std::isfinite(fix().position().x))
          fix().set_position(changed(fix().position(), luck));
        return;
      case Operation::spoofing:
        return spoof(*reinterpret_cast<const Spoof*>(edit_.memory));
      case Operation::differentiate:
        return differentiate();
      case Operation::integrate:
        return integrate();
      default:
        counts() = wrapped_count(static_cast<std::uint64_t>(counts()), edit_.counter_bits);
    }
  }

  HILSENSE_HD Vec3 get() const {
    if constexpr (!OnRecords) {
      if (is_rate()) return {counter_step().changed, 0, 0};
      if (edit_.access.form == Form::position) return fix().position();
      if (edit_.access.form == Form::velocity) return fix().velocity();
    }
    return edit_.access.get(place_);
  }

  HILSENSE_HD void set(Vec3 value) const {
    if constexpr (!OnRecords) {
      if (is_rate()) {
        // Where frames were left out, the fault may cover only a part of the step.
        const double share = static_cast<double>(step_to() - step_from()) /
                             static_cast<double>(place_.sample - previous_sample());
        counter_step().changed += share * (value.x - counter_step().changed);
        return;
      }
      if (edit_.access.form == Form::position) return fix().set_position(value);
      if (edit_.access.form == Form::velocity) return fix().set_velocity(value);
    }
    edit_.access.set(place_, value);
  }

  HILSENSE_HD std::int64_t time_ns() const {
    const SampleClock& clock = program_.placement.clock;
    if (!is_rate()) return clock.time_ns(place_.sample);
    const std::int64_t from_ns = clock.time_ns(step_from());
    return from_ns + (clock.time_ns(step_to()) - from_ns) / 2;
  }

  template <class Value>
  HILSENSE_HD Value& held() const {
    return reinterpret_cast<Value*>(edit_.memory)[place_.instance - edit_.first_instance];
  }

  HILSENSE_HD void scramble() const {
    auto* bytes = edit_.access.numbers<std::uint8_t>(place_);
    for (std::uint32_t at = 0; at < edit_.bytes; at += sizeof(Words)) {
      const Words words = philox(counter(edit_.first_draw + at / sizeof(Words)), key());
      HILSENSE_UNROLL
      for (std::uint32_t i = 0; i < sizeof(Words); ++i) {
        if (at + i < edit_.bytes) bytes[at + i] = words[i / 4] >> (8 * (i % 4));
      }
    }
  }

  HILSENSE_HD void hold_or_repeat_bytes() const {
    const std::size_t index = OnRecords ? place_.cell : place_.instance - edit_.first_instance;
    auto* kept = reinterpret_cast<std::uint32_t*>(edit_.memory + index * edit_.bytes);
    auto* own = edit_.access.numbers<std::uint32_t>(place_);
    const bool holds = edit_.operation == Operation::hold_bytes;
    for (std::uint32_t i = 0; i < edit_.bytes / 4; ++i)
      (holds ? kept : own)[i] = (holds ? own : kept)[i];
  }

  HILSENSE_HD void blank() const {
    if (edit_.keeps_one_in > 0 && (place_.sample - edit_.from_sample) % edit_.keeps_one_in == 0)
      return;
    const Access& access = edit_.access;
    for (std::uint32_t axis = 0; axis < access.axes; ++axis) {
      if (access.form == Form::floats) {
        access.numbers<float>(place_)[axis] = std::numeric_limits<float>::quiet_NaN();
      } else if (access.form == Form::doubles) {
        access.numbers<double>(place_)[axis] = std::numeric_limits<double>::quiet_NaN();
      } else {
        access.numbers<std::int64_t>(place_)[axis] = 0;
      }
    }
  }

  HILSENSE_HD GnssFix fix() const {
    return {place_, std::uint64_t{program_.block} * program_.count,
            memory_.tables[edit_.access.earth][0], edit_.access.satellites};
  }

  HILSENSE_HD void spoof(const Spoof& how) const {
    Motion told;
    told.position = fix().position();
    told.velocity = fix().velocity();
    if (!std::isfinite(told.position.x)) return;
    if (how.has_ghost) {
      told = how.ghost.at(seconds(time_ns()),
                          (program_.first_instance + place_.instance) % how.ghost.fleet.members,
                          memory_.tables);
    }
    const Motion drag = carried(how.drag, seconds(time_ns() - edit_.from_ns));
    fix().set_position(told.position + drag.position);
    fix().set_velocity(told.velocity + drag.velocity);
  }

  // A fault on a counter's rate changes each step from a sample in its window to the next.

  HILSENSE_HD bool is_rate() const { return !OnRecords && edit_.access.form == Form::rate; }
  HILSENSE_HD std::int64_t previous_sample() const {
    return place_.sample == edit_.job_sample ? edit_.previous_sample : place_.sample - 1;
  }
  HILSENSE_HD std::int64_t step_from() const {
    return std::max(previous_sample(), edit_.from_sample);
  }
  HILSENSE_HD std::int64_t step_to() const { return std::min(place_.sample, edit_.until_sample); }
  HILSENSE_HD std::int64_t& counts() const { return *edit_.access.numbers<std::int64_t>(place_); }
  HILSENSE_HD CounterStep& counter_step() const {
    return edit_.steps[(place_.sample - edit_.job_sample) * program_.count + place_.instance];
  }
  HILSENSE_HD double counts_per_rate() const {
    const SampleClock& clock = program_.placement.clock;
    return edit_.access.step *
           seconds(clock.time_ns(place_.sample) - clock.time_ns(previous_sample()));
  }

  HILSENSE_HD void differentiate() const {
    std::int64_t before = held<CounterError>().last_count;
    if (place_.sample > edit_.job_sample) {
      EditedElement earlier = *this;
      earlier.move_to(place_.sample - 1, place_.instance);
      before = earlier.counts();
    }
    const std::int64_t step =
        wrapped_count(static_cast<std::uint64_t>(counts()) - static_cast<std::uint64_t>(before),
                      edit_.counter_bits);
    const double rate =
        previous_sample() == place_.sample ? 0 : static_cast<double>(step) / counts_per_rate();
    counter_step() = {rate, rate};
  }

  HILSENSE_HD void integrate() const {
    CounterError error = held<CounterError>();
    EditedElement at = *this;
    for (std::int64_t sample = edit_.job_sample; sample < edit_.until_sample; ++sample) {
      at.move_to(sample, place_.instance);
      if (edit_.steps != nullptr) {
        error.counts +=
            (at.counter_step().changed - at.counter_step().original) * at.counts_per_rate();
      }
      error.last_count = at.counts();
      at.counts() =
          wrapped_count(static_cast<std::uint64_t>(error.last_count) +
                            static_cast<std::uint64_t>(stored_as<std::int64_t>(error.counts)),
                        edit_.counter_bits);
    }
    held<CounterError>() = error;
  }

  const Memory& memory_;
  const Edit& edit_;
  const Program& program_;
  SamplePlace place_;
};

}  // namespace hilsense
