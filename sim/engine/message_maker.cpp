#include "sim/engine/message_maker.h"

#include <cstring>

namespace hilsense {
namespace {

void copy_to_slot(std::uint64_t offset, std::uint64_t bytes, std::vector<Copy>& copies) {
  Copy* last = copies.empty() ? nullptr : &copies.back();
  if (last != nullptr && last->destination == nullptr && last->offset + last->bytes == offset) {
    last->bytes += bytes;
  } else {
    copies.push_back({offset, bytes});
  }
}

}  // namespace

void MessageMaker::reserve(Executor& executor, std::size_t frames, bool is_one_of_few) {
  // For a smaller frame, a copy of its own from the GPU costs more than a second one on the host,
  // unless one kernel can deliver all of the window.
  is_worth_a_copy_ = sensor_.program.frame_bytes >= 200'000 || (sensor_.is_live && is_one_of_few);
  if (executor.is_on_gpu() && sensor_.release.is_lent() && sensor_.encoder.has_plain_arrays())
    gpu_ = &executor;
  fanout_.host_arena().prepare(topic_, frames, [&](std::span<std::byte> bytes) {
    return gpu_ != nullptr && is_worth_a_copy_ ? executor.pin(bytes) : nullptr;
  });
}

MessageMaker::Route MessageMaker::route(const FrameHeader& header, bool is_sent_twice,
                                        std::uint64_t frame_offset,
                                        std::vector<Copy>& copies) const {
  const FrameEncoder& encoder = sensor_.encoder;
  Route route;
  if (gpu_ != nullptr && !is_sent_twice) {
    const shared::Fanout::Demand demand = fanout_.demand(topic_);
    const PaddedSize size = encoder.size(header);
    if (demand.on_device) route.device = fanout_.device_arena().lend(topic_, size.bytes);
    if (route.device) encoder.add_copies(frame_offset, route.device->bytes.data(), copies);
    const bool is_for_host = demand.on_host || !route.device;
    if (is_for_host && is_worth_a_copy_)
      std::tie(route.host, route.first_array) = lend_for(fanout_.host_arena(), topic_, size);
    if (route.host && !route.host->pin) route.host->pin = gpu_->pin(route.host->bytes);
    if (route.host && !route.host->pin) route.host.reset();
    if (route.host) encoder.add_copies(frame_offset, route.first_array, copies);
    route.is_through_slot = is_for_host && !route.host;
  }
  if (route.is_through_slot) {
    copy_to_slot(frame_offset, sensor_.program.frame_bytes, copies);
  } else if (sensor_.program.rays.layout.is_compacted) {
    copy_to_slot(frame_offset, RayWork::count_bytes, copies);
  }
  return route;
}

Message MessageMaker::make(Route route, const FrameHeader& header, const std::byte* frame,
                           Batch& batch) const {
  const FrameEncoder& encoder = sensor_.encoder;
  const PaddedSize size = encoder.size(header, frame);
  Message message{.is_padded = size.is_padded};
  if (route.host) {
    message.host = {{route.first_array - size.lead_bytes, size.bytes}, 0, std::move(route.host)};
    encoder.encode_around(header, frame, message.host.bytes.data());
  } else if (route.is_through_slot) {
    message.host = batch.place(fanout_.host_arena(), topic_, size);
    encoder.encode(header, frame, message.host.message().data());
  }
  if (route.device) {
    message.device = outline(header, frame, batch);
    message.device.chunk = std::move(route.device);
  }
  return message;
}

/// A table of the arrays on the GPU, and then the message without them.
Message::Buffer MessageMaker::outline(const FrameHeader& header, const std::byte* frame,
                                      Batch& batch) const {
  static_assert(sizeof(FrameEncoder::Place) == sizeof(shared::DeviceArray));
  const std::vector<FrameEncoder::Place> places = sensor_.encoder.places(frame);
  const std::span<const std::byte> table = std::as_bytes(std::span(places));
  const std::string& constants = sensor_.encoder.constants();
  Message::Buffer buffer =
      batch.allocate(table.size() + header_bytes(header) + constants.size(), 0);
  buffer.skip = static_cast<std::uint32_t>(table.size());
  std::memcpy(write_header(header, std::ranges::copy(table, buffer.bytes.data()).out),
              constants.data(), constants.size());
  return buffer;
}

}  // namespace hilsense
