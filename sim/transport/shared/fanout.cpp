#include "sim/transport/shared/fanout.h"

#include <algorithm>
#include <bit>
#include <thread>

namespace hilsense::shared {
namespace {

constexpr std::size_t relay_queue_bytes = 2'000'000;

constexpr std::uint64_t bit_of(std::size_t reader) { return std::uint64_t{1} << reader; }

/// Small frames have a part of the queue to themselves, which large ones cannot fill.
std::size_t part_for_small(const std::vector<ReleaseRule>& rules, std::size_t queue_bytes) {
  const auto lent = std::ranges::count_if(rules, &ReleaseRule::is_lent);
  return lent == 0 ? queue_bytes : queue_bytes / (lent == std::ssize(rules) ? 64 : 8);
}

const Message::Buffer& form_for(const Mailbox& mailbox, const Message& message) {
  return mailbox.wants_device && message.device.exists() ? message.device : message.host;
}

/// What goes into the queue itself.
std::span<const std::byte> queued_bytes(const Message& message, const Message::Buffer& form) {
  return form.chunk && &form == &message.host ? std::span<std::byte>() : form.bytes;
}

std::span<const std::byte> lent_bytes(const Message& message, const Message::Buffer& form) {
  return &form == &message.host ? form.bytes : form.chunk->bytes;
}

}  // namespace

Fanout::Fanout(const std::vector<ReleaseRule>& rules, std::size_t queue_bytes,
               std::optional<int> gpu)
    : small_bytes_(part_for_small(rules, queue_bytes)),
      bulk_bytes_(queue_bytes - small_bytes_),
      gpu_(gpu),
      host_(rules, bulk_bytes_, 0),
      device_(rules, bulk_bytes_, host_.chunks()),
      readers_of_(rules.size()) {
  for (const ReleaseRule& rule : rules) {
    is_lent_.push_back(rule.is_lent());
    largest_bytes_ = std::max<std::size_t>(largest_bytes_, rule.message_bytes + rule.samples);
  }
  // Without an arena, large frames are copied like small ones.
  for (const Segment::Access access : {Segment::Access::read, Segment::Access::none}) try {
      if (host_.bytes() > 0) *host_memory_ = Segment(host_.bytes(), access);
      host_.set_memory(host_memory_->bytes().data());
      break;
    } catch (const Unavailable& problem) {
      problem_ = problem.what();
    }
}

bool Fanout::send(std::uint32_t topic, const Message& message, std::int64_t next_ns) {
  if (readers_of_[topic] == 0 && awaited_ == 0) return true;
  const std::uint64_t sends = sends_++;
  const bool is_sent = deliver(topic, message, next_ns);
  sends_.store(sends + 2, std::memory_order_release);
  return is_sent;
}

bool Fanout::deliver(std::uint32_t topic, const Message& message, std::int64_t next_ns) {
  const bool is_lossless = next_ns == 0;
  const std::uint64_t readers = readers_of_[topic];
  std::uint64_t full = 0;
  for (std::uint64_t rest = readers & (is_lossless ? ~0ULL : bit_of(relay)); rest != 0;
       rest &= rest - 1) {
    if (!has_room(*mailboxes_[std::countr_zero(rest)], message)) full |= rest & -rest;
  }
  awaited_.store(full, std::memory_order_relaxed);
  if (full != 0) return false;

  for (std::uint64_t rest = readers; rest != 0; rest &= rest - 1) {
    Mailbox& mailbox = *mailboxes_[std::countr_zero(rest)];
    const Message::Buffer& form = form_for(mailbox, message);
    const std::span<const std::byte> bytes = queued_bytes(message, form);
    if (!form.exists() || !mailbox.frames.has_room(bytes.size())) continue;
    Record record{.topic = mailbox.numbers[topic],
                  .skip = form.skip,
                  .next_ns = next_ns,
                  .is_padded = message.is_padded};
    if (Chunk* chunk = form.chunk.get()) {
      const std::span<const std::byte> lent = lent_bytes(message, form);
      record.place = &form == &message.host ? Place::host : Place::device;
      record.chunk = chunk->number;
      record.generation = chunk->generation;
      record.lent_offset = chunk->offset + (lent.data() - chunk->bytes.data());
      record.lent_bytes = lent.size();
      mailbox.lent_bytes += lent.size();
      chunk->is_lossless = is_lossless;
      chunk->readers |= rest & -rest;
    }
    mailbox.frames.write(record, bytes);
    ring(mailbox.frames, mailbox.socket);
  }
  return true;
}

/// A frame that could never fit is not waited for.
bool Fanout::has_room(Mailbox& mailbox, const Message& message) const {
  const Message::Buffer& form = form_for(mailbox, message);
  const std::size_t bytes = queued_bytes(message, form).size();
  if (!mailbox.frames.has_room(bytes)) return bytes > mailbox.frames.capacity();
  return !form.chunk ||
         mailbox.lent_bytes - mailbox.frames.header().borrowed_bytes < host_.keep_bytes();
}

Fanout::Demand Fanout::demand(std::uint32_t topic) const {
  const std::uint64_t readers = readers_of_[topic];
  const std::uint64_t on_device = is_lent_[topic] ? readers & device_readers_ : 0;
  // With no reader at all, one that joins must find the frames that were computed ahead.
  return {on_device == 0 || readers != on_device, on_device != 0};
}

std::unique_ptr<Mailbox> Fanout::make_mailbox(std::size_t notice_bytes, bool is_for_relay) const {
  const std::size_t frame_bytes = is_for_relay ? relay_queue_bytes : small_bytes_;
  return std::make_unique<Mailbox>(Mailbox::Sizes{std::max(frame_bytes, 2 * largest_bytes_),
                                                  notice_bytes, host_.chunks() + device_.chunks()},
                                   is_for_relay ? Segment::Access::none : Segment::Access::write);
}

int Fanout::share_device(v1::SharedWelcome& welcome) {
  if (!gpu_ || device_.bytes() == 0) return -1;
  if (!device_memory_.memory) {
    const auto device = std::make_shared<Device>(*gpu_);
    device_uuid_ = device->uuid();
    device_memory_ = device->export_new(device_.bytes());
    device_.set_memory(device_memory_.memory.get());
  }
  welcome.set_device_bytes(device_memory_.bytes);
  welcome.set_device_uuid(device_uuid_);
  return device_memory_.file.get();
}

void Fanout::add(std::size_t reader, Mailbox& mailbox) {
  mailboxes_.at(reader) = &mailbox;
  if (mailbox.wants_device) device_readers_ |= bit_of(reader);
  for (Arena* arena : {&host_, &device_}) arena->add_reader(reader, mailbox.loans());
}

void Fanout::set_subscribed(std::size_t reader, std::uint32_t topic, bool is_subscribed) {
  const std::scoped_lock lock(mutex_);
  if (((readers_of_[topic] & bit_of(reader)) != 0) == is_subscribed) return;
  if (is_lent_[topic] && (is_subscribed ? lent_topics_[reader]++ : --lent_topics_[reader]) == 0)
    divide_keep_bytes();
  readers_of_[topic] ^= bit_of(reader);
}

void Fanout::divide_keep_bytes() {
  const std::size_t keepers = most_readers - std::ranges::count(lent_topics_, 0);
  for (std::size_t reader = 0; reader < most_readers; ++reader) {
    if (lent_topics_[reader] > 0)
      mailboxes_[reader]->frames.header().keep_bytes = host_.keep_bytes() / keepers;
  }
}

void Fanout::close(std::size_t reader) {
  for (std::uint32_t topic = 0; topic < readers_of_.size(); ++topic)
    set_subscribed(reader, topic, false);
  for (const std::uint64_t sends = sends_; sends % 2 == 1 && sends_ == sends;)
    std::this_thread::yield();
  device_readers_ &= ~bit_of(reader);
  for (Arena* arena : {&host_, &device_}) arena->close_reader(reader);
}

void Fanout::remove(std::size_t reader) {
  close(reader);
  for (Arena* arena : {&host_, &device_}) arena->remove_reader(reader);
}

}  // namespace hilsense::shared
