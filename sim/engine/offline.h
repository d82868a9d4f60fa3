// Runs sensors as fast as they compute, without sockets or threads of their own.
#pragma once

#include <functional>

#include "sim/engine/backend.h"
#include "sim/engine/faults/fault_stage.h"
#include "sim/engine/windows.h"

namespace hilsense {

/// One frame before it is encoded.
struct RawFrame {
  const SensorPlan& sensor;
  std::int64_t index;
  const std::byte* bytes;
  const FaultDecision& decision;

  bool is_valid(std::size_t cell) const {
    return decision.header.valid.empty() || decision.header.valid[cell] != 0;
  }

  /// Of a ray model.
  std::span<const std::byte> records() const {
    return {bytes + RayWork::count_bytes,
            records_in(bytes) * sensor.program.rays.layout.record_bytes};
  }

  /// Calls `use` with a span of the array's own type of number.
  template <class Use>
  void visit(const ArrayLayout& array, Use use) const {
    if (array.number == ArrayLayout::Number::float32) return use(values<float>(array));
    if (array.number == ArrayLayout::Number::float64) return use(values<double>(array));
    use(values<std::int64_t>(array));
  }

  /// One of the sensor's arrays, whose numbers must be of this type.
  template <class Number>
  std::span<const Number> values(const ArrayLayout& array) const {
    return {reinterpret_cast<const Number*>(bytes + array.offset), array.bytes / sizeof(Number)};
  }
};

/// Submits a window and waits for its frames.
std::byte* compute_now(Executor& executor, const Window& window, std::span<const Edit> edits = {});

/// Takes a window through its sensors' stages. Gives each frame's decision, and adds the edits.
std::vector<FaultDecision> decide_window(const Window& window, std::vector<FaultStage>& stages,
                                         Executor& executor, std::vector<Edit>& edits);

/// Visits the frames that begin within the duration, each sensor's in order, with their faults and
/// without those that are lost. It steps the plants, and throws InputError if any other live
/// platform is needed.
void simulate(const Plan& plan, const SensorGroup& sensors, const Backend& backend,
              std::int64_t duration_ns, const std::function<void(const RawFrame&)>& visit);

}  // namespace hilsense
