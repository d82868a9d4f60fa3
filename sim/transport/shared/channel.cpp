#include "sim/transport/shared/channel.h"

#include <google/protobuf/io/coded_stream.h>

namespace hilsense::shared {
namespace {

constexpr int replies = 0;
constexpr int requests = 1;

Segment make_memory(v1::SharedWelcome& layout, std::size_t request_bytes) {
  constexpr std::size_t reply_bytes = 64'000'000;  // a status lists every fault
  std::size_t end = 0;
  add_queue(layout, reply_bytes, end);
  add_queue(layout, 4 * request_bytes, end);
  return {end, Segment::Access::write};
}

}  // namespace

Channel::Channel(Listener::Guest& guest, std::size_t request_bytes)
    : memory_(make_memory(layout_, request_bytes)),
      outgoing_(memory_, layout_.queues(replies)),
      incoming_(memory_, layout_.queues(requests)) {
  incoming_.touch();
  guest.welcome(layout_, {memory_.take_file().get()});
  socket_ = std::move(guest.socket);
}

Channel::Channel(Admission admission)
    : layout_(std::move(admission.welcome)),
      memory_(admission.files[0], Segment::Access::write),
      outgoing_(memory_, layout_.queues(requests)),
      incoming_(memory_, layout_.queues(replies)),
      socket_(std::move(admission.socket)) {
  incoming_.touch();
}

bool Channel::send(std::span<const std::byte> message) {
  if (!outgoing_.has_room(message.size())) return false;
  outgoing_.write({}, message);
  ring(outgoing_, socket_);
  return true;
}

bool Channel::send(const google::protobuf::MessageLite& message) {
  const std::size_t bytes = message.ByteSizeLong();
  if (!outgoing_.has_room(bytes)) return false;
  {
    RecordOutput record(outgoing_, bytes);
    google::protobuf::io::CodedOutputStream stream(&record);
    message.SerializeWithCachedSizes(&stream);
  }
  outgoing_.close();
  ring(outgoing_, socket_);
  return true;
}

bool Channel::receive(std::string& message, const Skim& skim) {
  const bool may_skim = skim && skimmed_ != incoming_.position();
  std::optional<Record> record = may_skim ? incoming_.peek_unfinished() : std::nullopt;
  if (record && record->bytes >= large_bytes) {
    skimmed_ = incoming_.position();
    if (RecordInput stream(incoming_, *record); skim(stream, record->bytes)) {
      message.clear();
      incoming_.take(*record, {});
      return true;
    }
  }
  record = incoming_.peek();
  if (!record) return false;
  message.resize(record->bytes);
  incoming_.take(*record, std::as_writable_bytes(std::span(message)));
  return true;
}

}  // namespace hilsense::shared
