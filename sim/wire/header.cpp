#include "sim/wire/header.h"

#include <algorithm>
#include <array>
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
using Output = google::protobuf::io::CodedOutputStream;

constexpr unsigned header_tag = 1 << 3 | 2;  // field 1, length-delimited
constexpr std::size_t timestamp_bytes = 9;

std::byte tag_of(int field, auto value) {
  return static_cast<std::byte>(field << 3 | (sizeof value == 8 ? 1 : 5));
}

/// Writes a tag and a value of four or eight bytes, and gives the place after them.
template <class Value>
std::byte* put(std::byte* at, int field, Value value) {
  *at = tag_of(field, value);
  std::memcpy(at + 1, &value, sizeof value);
  return at + 1 + sizeof value;
}

/// The fields of fixed width come first: seven of eight bytes, then four of four.
constexpr int place_of(int field) {
  constexpr int wide_fields = Header::kSentNsFieldNumber;
  return 9 * std::min(field - 1, wide_fields) + 5 * std::max(field - 1 - wide_fields, 0);
}

template <class Value>
void patch(std::byte* fields, int field, Value value) {
  put(fields + place_of(field), field, value);
}

/// For a header just as we write a plain one, which the parser would take ten times as long over.
std::optional<FrameHeader> read_plain(std::span<const std::byte> message) {
  constexpr auto length = static_cast<std::byte>(plain_header_bytes - 2 - timestamp_bytes);
  if (message.size() < plain_header_bytes || message[0] != std::byte{header_tag} ||
      message[1] != length)
    return std::nullopt;
  std::optional<FrameHeader> h(std::in_place);
  const auto get_all = [&](auto&... values) {
    int field = 0;
    const auto get = [&](auto& value) {
      const std::byte* at = &message[2 + place_of(++field)];
      std::memcpy(&value, at + 1, sizeof value);
      return *at == tag_of(field, value);
    };
    return (get(values) && ...);
  };
  if (!get_all(h->run_id, h->sequence, h->sample_index, h->time_ns, h->stamp_ns, h->due_ns,
               h->sent_ns, h->block, h->count, h->first_instance, h->pace_changes))
    h.reset();
  return h;
}

/// Calls `add` with each piece of the later fields, as the stock serialiser would write them.
template <class Add>
void for_later_fields(const FrameHeader& header, Add add) {
  const auto varint = [&](std::size_t value) {
    std::array<std::uint8_t, 10> bytes{};
    add(bytes.data(), Output::WriteVarint64ToArray(value, bytes.data()) - bytes.data());
  };
  const auto text = [&](int field, const std::string& value) {
    varint(field << 3 | 2);
    varint(value.size());
    add(value.data(), value.size());
  };
  const auto number = [&](int field, auto value, bool is_set) {
    if (!is_set) return;
    varint(field << 3 | (sizeof value == 8 ? 1 : 0));  // a bool is a varint of one byte
    add(&value, sizeof value);
  };
  for (const std::string& fault : header.faults) text(Header::kFaultsFieldNumber, fault);
  if (!header.valid.empty()) text(Header::kValidFieldNumber, header.valid);
  number(Header::kInjectedLossesFieldNumber, header.injected_losses, header.injected_losses != 0);
  number(Header::kDelayNsFieldNumber, header.delay_ns, header.delay_ns != 0);
  number(Header::kIsDuplicateFieldNumber, true, header.is_duplicate);
  number(Header::kStateAgeNsFieldNumber, header.state_age_ns.value_or(0),
         header.state_age_ns.has_value());
  number(Header::kIsStaleFieldNumber, true, header.is_stale);
}

std::size_t field_bytes(const FrameHeader& header) {
  std::size_t total = plain_header_bytes - 2 - timestamp_bytes;
  for_later_fields(header, [&](const void* /*piece*/, std::size_t bytes) { total += bytes; });
  return total;
}

}  // namespace

std::size_t header_bytes(const FrameHeader& header) {
  const std::size_t bytes = field_bytes(header);
  return 1 + Output::VarintSize64(bytes) + bytes + timestamp_bytes;
}

std::byte* write_header(const FrameHeader& header, std::byte* message) {
  message[0] = std::byte{header_tag};
  std::byte* at = reinterpret_cast<std::byte*>(Output::WriteVarint64ToArray(
      field_bytes(header), reinterpret_cast<std::uint8_t*>(message + 1)));
  at = put(at, Header::kRunIdFieldNumber, header.run_id);
  at = put(at, Header::kSequenceFieldNumber, header.sequence);
  at = put(at, Header::kSampleIndexFieldNumber, header.sample_index);
  at = put(at, Header::kTimeNsFieldNumber, header.time_ns);
  at = put(at, Header::kStampNsFieldNumber, header.stamp_ns);
  at = put(at, Header::kDueNsFieldNumber, header.due_ns);
  at = put(at, Header::kSentNsFieldNumber, header.sent_ns);
  at = put(at, Header::kBlockFieldNumber, header.block);
  at = put(at, Header::kCountFieldNumber, header.count);
  at = put(at, Header::kFirstInstanceFieldNumber, header.first_instance);
  at = put(at, Header::kPaceChangesFieldNumber, header.pace_changes);
  for_later_fields(header, [&](const void* piece, std::size_t bytes) {
    at = std::copy_n(static_cast<const std::byte*>(piece), bytes, at);
  });
  return put(at, v1::Envelope::kTimestampFieldNumber, seconds(header.stamp_ns));
}

std::string with_header(std::uint64_t run_id, std::int64_t time_ns, std::string_view body,
                        std::uint32_t pace_changes) {
  std::string message(plain_header_bytes, '\0');
  write_header(
      {.run_id = run_id, .time_ns = time_ns, .stamp_ns = time_ns, .pace_changes = pace_changes},
      reinterpret_cast<std::byte*>(message.data()));
  return message.append(body);
}

void stamp_release(std::byte* message, std::uint64_t sequence, std::int64_t due_ns,
                   std::int64_t sent_ns, std::uint32_t pace_changes) {
  constexpr std::byte length_goes_on{0x80};
  std::byte* fields = message + 2;
  while ((fields[-1] & length_goes_on) == length_goes_on) ++fields;
  patch(fields, Header::kSequenceFieldNumber, sequence);
  patch(fields, Header::kDueNsFieldNumber, due_ns);
  patch(fields, Header::kSentNsFieldNumber, sent_ns);
  patch(fields, Header::kPaceChangesFieldNumber, pace_changes);
}

std::optional<FrameHeader> read_header(std::span<const std::byte> message) {
  if (std::optional<FrameHeader> plain = read_plain(message)) return plain;
  google::protobuf::io::CodedInputStream input(
      reinterpret_cast<const std::uint8_t*>(message.data()), static_cast<int>(message.size()));
  if (input.ReadTag() != header_tag) return std::nullopt;
  input.ReadLengthAndPushLimit();
  Header h;
  if (!h.ParseFromCodedStream(&input)) return std::nullopt;
  return FrameHeader{h.run_id(),
                     h.sequence(),
                     static_cast<std::int64_t>(h.sample_index()),
                     h.time_ns(),
                     h.stamp_ns(),
                     h.due_ns(),
                     h.sent_ns(),
                     h.block(),
                     h.count(),
                     h.first_instance(),
                     h.pace_changes(),
                     {h.faults().begin(), h.faults().end()},
                     h.valid(),
                     h.injected_losses(),
                     h.delay_ns(),
                     h.is_duplicate(),
                     h.has_state_age_ns() ? std::optional(h.state_age_ns()) : std::nullopt,
                     h.is_stale()};
}

}  // namespace hilsense
