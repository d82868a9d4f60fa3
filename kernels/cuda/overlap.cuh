// The device's side of `Launcher::overlaps`. Without that, both do nothing.
#pragma once

namespace hilsense::cuda {

inline __device__ void admit_next_kernel() {
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.launch_dependents;");
#endif
}

/// Until it has finished, and all that it wrote can be seen.
inline __device__ void await_previous_kernel() {
  admit_next_kernel();
#if __CUDA_ARCH__ >= 900
  asm volatile("griddepcontrol.wait;" ::: "memory");
#endif
}

}  // namespace hilsense::cuda
