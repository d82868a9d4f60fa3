#include "sim/engine/inputs/state_skimmer.h"

#include <google/protobuf/io/coded_stream.h>

#include "sim/base/errors.h"
#include "sim/engine/inputs/state_packer.h"

namespace hilsense {

std::optional<PlatformInput::Entry> skim_state(google::protobuf::io::ZeroCopyInputStream& stream,
                                               std::size_t bytes, Inputs& inputs,
                                               v1::Request& request) try {
  using v1::State;
  enum WireType : std::uint32_t { eight_bytes = 1, delimited = 2 };
  const auto tag_of = [](int field, WireType type) {
    return static_cast<std::uint32_t>(field) << 3 | type;
  };
  google::protobuf::io::CodedInputStream in(&stream);
  const auto bytes_left = [&] { return bytes - static_cast<std::size_t>(in.CurrentPosition()); };
  int length = 0;
  const auto has_field = [&](std::uint32_t tag, int field) {
    return tag == tag_of(field, delimited) && in.ReadVarintSizeAsInt(&length) &&
           static_cast<std::size_t>(length) <= bytes_left();
  };

  request.Clear();
  State& state = *request.mutable_state();
  if (!has_field(in.ReadTag(), v1::Request::kStateFieldNumber) ||
      static_cast<std::size_t>(length) != bytes_left() ||
      !has_field(in.ReadTag(), State::kPlatformFieldNumber) ||
      !in.ReadString(state.mutable_platform(), length))
    return std::nullopt;
  const auto found = inputs.live.find(state.platform());
  if (found == inputs.live.end() || found->second.rules().has_plant ||
      found->second.platform().frame != StateFrame::enu)
    return std::nullopt;

  StatePacker packer(found->second.platform().trajectory.live, found->second.ring());
  for (std::size_t next_array = 0; bytes_left() > 0;) {
    const std::uint32_t tag = in.ReadTag();
    const auto field = static_cast<int>(tag >> 3);
    const auto array = static_cast<std::size_t>(field - State::kPositionFieldNumber);
    std::uint64_t time = 0;
    if (tag == tag_of(State::kTimeNsFieldNumber, eight_bytes) && in.ReadLittleEndian64(&time)) {
      state.set_time_ns(static_cast<std::int64_t>(time));
    } else if (tag == tag_of(State::kHostTimeNsFieldNumber, eight_bytes) &&
               in.ReadLittleEndian64(&time)) {
      state.set_host_time_ns(static_cast<std::int64_t>(time));
    } else if (array < StatePacker::arrays && array >= next_array && has_field(tag, field) &&
               length % sizeof(double) == 0) {
      if (!packer.read(array, length / sizeof(double), in)) return std::nullopt;
      next_array = array + 1;
    } else {
      return std::nullopt;
    }
  }
  return PlatformInput::Entry{0, packer.finish()};
} catch (const InputError&) {
  return std::nullopt;
}

}  // namespace hilsense
