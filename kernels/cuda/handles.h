// Move-only owners of CUDA resources. Acquiring throws; releasing never does.
#pragma once

#include <algorithm>
#include <cstring>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>

#include <cuda_runtime_api.h>

namespace hilsense::cuda {

inline void check(cudaError_t status, std::string_view action) {
  if (status == cudaSuccess) return;
  throw std::runtime_error("the GPU failed to " + std::string(action) + ": " +
                           cudaGetErrorString(status));
}

/// Of the current GPU.
inline int device_attribute(cudaDeviceAttr attribute) {
  int gpu = 0;
  int value = 0;
  check(cudaGetDevice(&gpu), "describe itself");
  check(cudaDeviceGetAttribute(&value, attribute, gpu), "describe itself");
  return value;
}

template <auto Release>
struct Releaser {
  void operator()(auto* handle) const { static_cast<void>(Release(handle)); }
};

using Stream = std::unique_ptr<CUstream_st, Releaser<cudaStreamDestroy>>;
using Event = std::unique_ptr<CUevent_st, Releaser<cudaEventDestroy>>;
template <class Item>
using DeviceArray = std::unique_ptr<Item, Releaser<cudaFree>>;
template <class Item>
using PinnedArray = std::unique_ptr<Item, Releaser<cudaFreeHost>>;

/// The blocks of a more urgent stream get the GPU's room first.
inline Stream make_stream(int urgency = 0) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, -urgency), "create a stream");
  return Stream(stream);
}

inline Event make_event() {
  cudaEvent_t event = nullptr;
  check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "create an event");
  return Event(event);
}

template <class Item>
DeviceArray<Item> make_device_array(std::size_t size) {
  const std::size_t bytes = std::max<std::size_t>(size, 1) * sizeof(Item);
  void* memory = nullptr;
  check(cudaMalloc(&memory, bytes), "allocate " + std::to_string(bytes) + " bytes");
  return DeviceArray<Item>(static_cast<Item*>(memory));
}

/// Zeroed host memory, which kernels can also read and write at the same address.
template <class Item>
PinnedArray<Item> make_pinned_array(std::size_t size) {
  const std::size_t bytes = std::max<std::size_t>(size, 1) * sizeof(Item);
  void* memory = nullptr;
  check(cudaHostAlloc(&memory, bytes, cudaHostAllocMapped),
        "pin " + std::to_string(bytes) + " bytes of host memory");
  std::memset(memory, 0, bytes);
  return PinnedArray<Item>(static_cast<Item*>(memory));
}

template <class Item>
DeviceArray<Item> upload(std::span<const Item> items, const Stream& stream) {
  DeviceArray<Item> copy = make_device_array<Item>(items.size());
  check(cudaMemcpyAsync(copy.get(), items.data(), items.size_bytes(), cudaMemcpyHostToDevice,
                        stream.get()),
        "receive the plan");
  check(cudaStreamSynchronize(stream.get()), "receive the plan");
  return copy;
}

}  // namespace hilsense::cuda
