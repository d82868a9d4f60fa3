#pragma once

#include <span>

#include "sim/engine/inputs/live_input.h"
#include "sim/plan/plan.h"

namespace hilsense {

class VariableInput : public LiveInput {
 public:
  /// Values for some elements, or one value for them all.
  struct Piece {
    Elements elements;
    std::span<const double> values;
  };

  /// It begins with its initial values, at time zero.
  VariableInput(const VariablePlan& variable, Tables constants);

  /// The first of `values` that no variable can hold.
  static const double* find_unusable(std::span<const double> values);

  /// For the one thread that writes it. The pieces must be sound, and the time in order.
  void write(std::int64_t time_ns, std::span<const Piece> pieces, InputFaults faults);

 private:
  /// Works out the second array of the next state. Says whether any reader will need it.
  bool add_extras(double* next, const double* last, std::int64_t time_ns, InputFaults faults) const;

  const VariablePlan& variable_;
  std::int64_t last_ns_ = 0;
};

}  // namespace hilsense
