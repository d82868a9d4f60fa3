#include "sim/wire/header.h"

#include <bit>
#include <cstring>

#include <google/protobuf/io/coded_stream.h>
#include <hilsense/v1/header.pb.h>

#include "models/core/constants.h"

namespace hilsense {
namespace {

static_assert(std::endian::native == std::endian::little,
              "frames are copied as they lie in memory");

using Header = v1::Header;

constexpr unsigned header_tag = 1 << 3 | 2;  // field 1, length-delimited
constexpr std::size_t timestamp_bytes = 9;

/// Writes a tag and a value of four or eight bytes, and gives the place after them.
template <class Value>
std::byte* put(std::byte* at, int field, Value value) {
  *at = static_cast<std::byte>(field << 3 | (sizeof value == 8 ? 1 : 5));
  std::memcpy(at + 1, &value, sizeof value);
  return at + 1 + sizeof value;
}

/// The eight-byte fields come first, in order.
template <class Value>
void patch(std::byte* message, int field, Value value) {
  put(message + 2 + (1 + sizeof value) * (field - 1), field, value);
}

}  // namespace

void write_header(const FrameHeader& header, std::byte* message) {
  message[0] = std::byte{header_tag};
  message[1] = std::byte{header_bytes - 2 - timestamp_bytes};
  std::byte* at = put(message + 2, Header::kRunIdFieldNumber, header.run_id);
  at = put(at, Header::kSequenceFieldNumber, header.sequence);
  at = put(at, Header::kSampleIndexFieldNumber, header.sample_index);
  at = put(at, Header::kTimeNsFieldNumber, header.time_ns);
  at = put(at, Header::kStampNsFieldNumber, header.stamp_ns);
  at = put(at, Header::kDueNsFieldNumber, header.due_ns);
  at = put(at, Header::kSentNsFieldNumber, header.sent_ns);
  at = put(at, Header::kBlockFieldNumber, header.block);
  at = put(at, Header::kCountFieldNumber, header.count);
  at = put(at, Header::kFirstInstanceFieldNumber, header.first_instance);
  put(at, v1::Envelope::kTimestampFieldNumber, seconds(header.stamp_ns));
}

void stamp_release(std::byte* message, std::uint64_t sequence, std::int64_t due_ns,
                   std::int64_t sent_ns) {
  patch(message, Header::kSequenceFieldNumber, sequence);
  patch(message, Header::kDueNsFieldNumber, due_ns);
  patch(message, Header::kSentNsFieldNumber, sent_ns);
}

std::optional<FrameHeader> read_header(std::span<const std::byte> message) {
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size()));
  if (input.ReadTag() != header_tag) return std::nullopt;
  input.ReadLengthAndPushLimit();
  Header h;
  if (!h.ParseFromCodedStream(&input)) return std::nullopt;
  return FrameHeader{h.run_id(),        h.sequence(), static_cast<std::int64_t>(h.sample_index()),
                     h.time_ns(),       h.stamp_ns(), h.due_ns(),
                     h.sent_ns(),       h.block(),    h.count(),
                     h.first_instance()};
}

}  // namespace hilsense
