#include "kernels/cuda/edit_kernels.h"
#include "kernels/cuda/overlap.cuh"
#include "kernels/run_edit.h"

namespace hilsense::cuda {
namespace {

constexpr unsigned edit_threads = 128;

/// As many as fit into a kernel's parameters.
using EditList = std::array<Edit, 3800 / sizeof(Edit)>;

/// blockIdx.y is the edit.
template <bool OnRecords>
__global__ void __launch_bounds__(edit_threads)
    run_edits(const __grid_constant__ Memory memory, const __grid_constant__ EditList edits) {
  using Element = EditedElement<OnRecords>;
  await_previous_kernel();
  const Edit& edit = edits[blockIdx.y];
  const std::uint32_t count = Element::count(memory, edit);
  for (std::uint32_t i = blockIdx.x * edit_threads + threadIdx.x; i < count;
       i += gridDim.x * edit_threads) {
    const Element element(memory, edit, i);
    element.apply(element.luck());
  }
}

}  // namespace

void launch_edits(const Memory& memory, std::span<const Edit> edits, const Launcher& launch) {
  constexpr unsigned most_blocks = 4096;
  while (!edits.empty()) {
    const Edit& first = edits.front();
    EditList list;
    unsigned count = 0;
    std::uint32_t most_elements = 1;
    for (; count < std::min(list.size(), edits.size()) && edits[count].round == first.round &&
           edits[count].is_on_records == first.is_on_records;
         ++count) {
      list[count] = edits[count];
      most_elements = std::max(most_elements, edits[count].elements);
    }
    launch("apply a fault", first.is_on_records ? run_edits<true> : run_edits<false>,
           {std::min(blocks_for(most_elements, edit_threads), most_blocks), count}, edit_threads,
           memory, list);
    edits = edits.subspan(count);
  }
}

std::array<const void*, 2> edit_kernels() {
  return {reinterpret_cast<const void*>(run_edits<true>),
          reinterpret_cast<const void*>(run_edits<false>)};
}

}  // namespace hilsense::cuda
