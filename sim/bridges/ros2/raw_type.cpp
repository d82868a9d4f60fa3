#include "sim/bridges/ros2/raw_type.h"

#include <algorithm>
#include <cstring>
#include <span>

#include <dds/ddsi/q_radmin.h>

#include "kernels/host/host_clock.h"

namespace hilsense::bridges::ros2 {
namespace {

const std::string& bytes_of(const ddsi_serdata* sample) {
  return static_cast<const RawSample*>(sample)->bytes;
}

RawSample* empty_sample(const ddsi_sertype* type, ddsi_serdata_kind kind) {
  auto* sample = new RawSample();
  ddsi_serdata_init(sample, type, kind);
  return sample;
}

/// Fragments come in order, and may overlap.
ddsi_serdata* from_fragments(const ddsi_sertype* type, ddsi_serdata_kind kind, const nn_rdata* part,
                             std::size_t /*size*/) {
  RawSample* sample = empty_sample(type, kind);
  for (std::string& bytes = sample->bytes; part != nullptr; part = part->nextfrag) {
    if (part->maxp1 <= bytes.size()) continue;
    const unsigned char* payload = NN_RMSG_PAYLOADOFF(part->rmsg, NN_RDATA_PAYLOAD_OFF(part));
    bytes.append(reinterpret_cast<const char*>(payload) + (bytes.size() - part->min),
                 part->maxp1 - bytes.size());
  }
  return sample;
}

ddsi_serdata* from_parts(const ddsi_sertype* type, ddsi_serdata_kind kind, ddsrt_msg_iovlen_t count,
                         const ddsrt_iovec_t* parts, std::size_t /*size*/) {
  RawSample* sample = empty_sample(type, kind);
  for (const ddsrt_iovec_t& part : std::span(parts, count))
    sample->bytes.append(static_cast<const char*>(part.iov_base), part.iov_len);
  return sample;
}

/// A reader's socket holds three large fragments by default, so it is given time to take each.
void after_sending(ddsi_serdata* sample, const ddsrt_iovec_t* fragment) {
  if (fragment->iov_len > 32'000) sleep_for(50 * microsecond);
  ddsi_serdata_unref(sample);
}

// ROS topics have no keys, so all samples of one are of the same instance.
ddsi_serdata_ops sample_operations() {
  ddsi_serdata_ops ops{};
  ops.eqkey = [](auto...) { return true; };
  ops.get_size = [](auto sample) { return static_cast<std::uint32_t>(bytes_of(sample).size()); };
  ops.from_ser = from_fragments;
  ops.from_ser_iov = from_parts;
  ops.from_keyhash = [](auto type, auto) -> ddsi_serdata* { return empty_sample(type, SDK_KEY); };
  ops.from_sample = [](auto type, auto kind, auto) -> ddsi_serdata* {
    return empty_sample(type, kind);
  };
  ops.to_ser = [](auto sample, auto offset, auto size, void* out) {
    bytes_of(sample).copy(static_cast<char*>(out), size, offset);
  };
  ops.to_ser_ref = [](auto sample, auto offset, auto size, auto reference) {
    *reference = {const_cast<char*>(bytes_of(sample).data()) + offset, size};
    return ddsi_serdata_ref(sample);
  };
  ops.to_ser_unref = after_sending;
  ops.to_sample = [](auto...) { return false; };
  ops.to_untyped = [](auto sample) -> ddsi_serdata* {
    RawSample* key = empty_sample(sample->type, SDK_KEY);
    key->type = nullptr;
    return key;
  };
  ops.untyped_to_sample = [](auto...) { return true; };
  ops.free = [](auto sample) { delete static_cast<RawSample*>(sample); };
  ops.print = [](auto, auto, char* text, auto) -> std::size_t { return *text = 0; };
  ops.get_keyhash = [](auto, auto hash, auto) { *hash = {}; };
  return ops;
}

ddsi_sertype_ops type_operations() {
  ddsi_sertype_ops ops{};
  ops.version = ddsi_sertype_v0;
  ops.free = [](ddsi_sertype* type) {
    ddsi_sertype_fini(type);
    delete type;
  };
  ops.zero_samples = [](auto...) {};
  ops.realloc_samples = [](void** samples, auto, auto, auto, auto count) {
    std::fill_n(samples, count, nullptr);
  };
  ops.free_samples = [](auto...) {};
  ops.equal = [](auto...) { return true; };  // their names have been compared already
  ops.hash = [](auto) { return std::uint32_t{0}; };
  return ops;
}

}  // namespace

ddsi_sertype* make_raw_type(const std::string& name) {
  static const ddsi_sertype_ops for_types = type_operations();
  static const ddsi_serdata_ops for_samples = sample_operations();
  auto* type = new ddsi_sertype();
  ddsi_sertype_init_flags(type, name.c_str(), &for_types, &for_samples,
                          DDSI_SERTYPE_FLAG_TOPICKIND_NO_KEY);
  return type;
}

RawSample* make_raw_sample(const ddsi_sertype* type, std::string_view bytes) {
  const std::size_t padding = -bytes.size() % 4;
  RawSample* sample = empty_sample(type, SDK_DATA);
  sample->bytes.reserve(bytes.size() + padding);
  sample->bytes.append(bytes).append(padding, '\0');
  return sample;
}

}  // namespace hilsense::bridges::ros2
