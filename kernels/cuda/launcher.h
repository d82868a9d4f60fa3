#pragma once

#include <array>

#include "kernels/cuda/handles.h"

namespace hilsense::cuda {

/// Queues kernels on one stream.
struct Launcher {
  cudaStream_t stream = nullptr;
  /// Programmatic dependent launch: a kernel takes its place on the GPU while the one before it
  /// still runs, and must itself call `await_previous_kernel`.
  bool overlaps = false;

  template <class... Arguments>
  void operator()(const char* action, const void* kernel, dim3 grid, dim3 block,
                  const Arguments&... arguments) const {
    std::array<const void*, sizeof...(Arguments)> addresses{&arguments...};
    cudaLaunchAttribute attribute{};
    attribute.id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attribute.val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{grid, block, 0, stream, &attribute, overlaps ? 1U : 0U};
    check(cudaLaunchKernelExC(&config, kernel, const_cast<void**>(addresses.data())), action);
  }

  template <class... Parameters>
  void operator()(const char* action, void (*kernel)(Parameters...), dim3 grid, dim3 block,
                  const std::type_identity_t<Parameters>&... arguments) const {
    (*this)(action, reinterpret_cast<const void*>(kernel), grid, block, arguments...);
  }
};

inline unsigned blocks_for(std::uint64_t threads, unsigned block) {
  return static_cast<unsigned>((threads + block - 1) / block);
}

}  // namespace hilsense::cuda
