#pragma once

#include <array>

#include "kernels/cuda/handles.h"
#include "kernels/executor.h"

namespace hilsense::cuda {

/// Queues kernels on one stream.
struct Launcher {
  cudaStream_t stream = nullptr;
  /// Programmatic dependent launch: a kernel takes its place on the GPU while the one before it
  /// still runs, and must itself call `await_previous_kernel`.
  bool overlaps = false;
  int urgency = 0;  // as `make_stream` takes it

  /// For a short step, which should not wait until another stream has started all of a long kernel.
  Launcher hurried() const { return {stream, overlaps, std::min(urgency + 1, most_urgent)}; }

  template <class... Arguments>
  void operator()(const char* action, const void* kernel, dim3 grid, dim3 block,
                  const Arguments&... arguments) const {
    std::array<const void*, sizeof...(Arguments)> addresses{&arguments...};
    std::array<cudaLaunchAttribute, 2> attributes{};
    attributes[0].id = cudaLaunchAttributePriority;
    attributes[0].val.priority = -urgency;
    attributes[1].id = cudaLaunchAttributeProgrammaticStreamSerialization;
    attributes[1].val.programmaticStreamSerializationAllowed = 1;
    const cudaLaunchConfig_t config{grid, block, 0, stream, attributes.data(), overlaps ? 2U : 1U};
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
