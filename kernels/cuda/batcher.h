#pragma once

#include <span>
#include <vector>

#include "kernels/cuda/batch.h"

namespace hilsense::cuda {

/// Appends one batch for each model among the jobs. It writes the jobs to `placed`, of which the
/// device will have a copy at `on_device`.
void place_in_batches(std::span<const Job> jobs, std::span<const Program> programs,
                      PlacedJob* placed, const PlacedJob* on_device, std::vector<Batch>& batches);

}  // namespace hilsense::cuda
