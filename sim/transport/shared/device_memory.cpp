#include "sim/transport/shared/device_memory.h"

#include <array>
#include <cstdint>

#include <dlfcn.h>

#include "sim/base/os/segment.h"

namespace hilsense::shared {
namespace {

// From the driver's ABI, as in cuda.h.
constexpr int at_device = 1;      // CU_MEM_LOCATION_TYPE_DEVICE
constexpr int as_descriptor = 1;  // CU_MEM_HANDLE_TYPE_POSIX_FILE_DESCRIPTOR
constexpr int for_reading = 1;    // CU_MEM_ACCESS_FLAGS_PROT_READ
constexpr int for_writing = 3;    // CU_MEM_ACCESS_FLAGS_PROT_READWRITE
constexpr std::uint64_t none = 0;

struct AllocationProperties {  // CUmemAllocationProp
  int device;
  std::array<int, 8> words{1, as_descriptor, at_device, device};
};

template <class... Arguments>
int try_call(const char* name, Arguments... arguments) {
  static void* const driver = dlopen("libcuda.so.1", RTLD_NOW);
  void* function = driver != nullptr ? dlsym(driver, name) : nullptr;
  if (function == nullptr) throw Unavailable("frames on the GPU need an NVIDIA driver");
  return reinterpret_cast<int (*)(Arguments...)>(function)(arguments...);
}

template <class... Arguments>
void call(const char* name, Arguments... arguments) {
  const int status = try_call(name, arguments...);
  if (status == 0) return;
  const char* cause = nullptr;
  try_call("cuGetErrorString", status, &cause);
  throw Unavailable(std::string(name) + " failed: " + (cause != nullptr ? cause : "unknown error"));
}

/// Leaves the caller's own context as it was.
struct Current {
  explicit Current(void* context) { try_call("cuCtxPushCurrent_v2", context); }
  Current(const Current&) = delete;
  Current& operator=(const Current&) = delete;
  ~Current() {  // NOLINT(bugprone-exception-escape): the driver is loaded
    void* context = nullptr;
    try_call("cuCtxPopCurrent_v2", &context);
  }
};

std::string uuid_of(int ordinal) {
  std::string uuid(16, '\0');
  call("cuDeviceGetUuid_v2", uuid.data(), ordinal);
  return uuid;
}

}  // namespace

Device::Device(int ordinal) {
  call("cuInit", 0U);
  call("cuDeviceGet", &device_, ordinal);
  call("cuDevicePrimaryCtxRetain", &context_, device_);
}

std::shared_ptr<Device> Device::with_uuid(const std::string& uuid) {
  call("cuInit", 0U);
  int count = 0;
  call("cuDeviceGetCount", &count);
  for (int ordinal = 0; ordinal < count; ++ordinal) {
    if (uuid_of(ordinal) == uuid) return std::make_shared<Device>(ordinal);
  }
  throw Unavailable("this process cannot see the simulator's GPU");
}

// NOLINTNEXTLINE(bugprone-exception-escape): the driver is loaded
Device::~Device() { try_call("cuDevicePrimaryCtxRelease_v2", device_); }

std::string Device::uuid() const { return uuid_of(device_); }

Device::Exported Device::export_new(std::size_t bytes) {
  const Current current(context_);
  const AllocationProperties properties{device_};
  std::size_t granularity = 0;
  call("cuMemGetAllocationGranularity", &granularity, properties.words.data(), 0);
  Exported exported{nullptr, rounded_up(bytes, granularity), Descriptor()};
  std::uint64_t handle = 0;
  call("cuMemCreate", &handle, exported.bytes, properties.words.data(), none);
  exported.memory = map(handle, exported.bytes, for_writing);
  int file = -1;
  call("cuMemExportToShareableHandle", &file, handle, as_descriptor, none);
  exported.file = Descriptor(file);
  return exported;
}

Device::Memory Device::import(const Descriptor& file, std::size_t bytes) {
  const Current current(context_);
  std::uint64_t handle = 0;
  call("cuMemImportFromShareableHandle", &handle, std::intptr_t{file.get()}, as_descriptor);
  return map(handle, bytes, for_reading);
}

/// It takes over the handle.
Device::Memory Device::map(std::uint64_t handle, std::size_t bytes, int access) {
  std::byte* address = nullptr;
  try_call("cuMemAddressReserve", &address, bytes, none, none, none);
  Memory memory(address, [device = shared_from_this(), handle, bytes](std::byte* start) {
    device->synchronize();
    const Current current(device->context_);
    try_call("cuMemUnmap", start, bytes);
    try_call("cuMemAddressFree", start, bytes);
    try_call("cuMemRelease", handle);
  });
  call("cuMemMap", address, bytes, none, handle, none);
  const std::array rights{at_device, device_, access};  // CUmemAccessDesc
  call("cuMemSetAccess", address, bytes, rights.data(), std::size_t{1});
  return memory;
}

Device::Memory Device::copy_of(std::span<const std::byte> bytes) {
  const Current current(context_);
  std::byte* address = nullptr;
  call("cuMemAlloc_v2", &address, bytes.size());
  Memory memory(address, [device = shared_from_this()](std::byte* start) {
    const Current owner(device->context_);
    try_call("cuMemFree_v2", start);
  });
  call("cuMemcpy", address, bytes.data(), bytes.size());
  call("cuStreamSynchronize", none);
  return memory;
}

void Device::synchronize() const {
  const Current current(context_);
  try_call("cuCtxSynchronize");
}

}  // namespace hilsense::shared
