#include <random>

#include "sim/publish/releaser.h"
#include "sim/transport/shared/fanout.h"
#include "sim/transport/shared/record_streams.h"
#include "sim/wire/header.h"
#include "tests/support/allocations.h"
#include "tests/support/catch.h"

namespace hilsense::test {

TEST_CASE("a queue carries records of any size in order, and refuses what does not fit") {
  v1::SharedWelcome layout;
  std::size_t end = 0;
  shared::add_queue(layout, 300'000, end);
  const shared::Segment memory(end, shared::Segment::Access::none);
  shared::QueueWriter writer(memory, layout.queues(0));
  shared::QueueReader reader(memory, layout.queues(0));
  std::mt19937 dice(1);  // NOLINT(cert-msc32-c,cert-msc51-cpp)
  std::deque<std::vector<std::byte>> owed;
  int refusals = 0;
  for (int i = 0; i < 3000; ++i) {
    std::vector<std::byte> bytes(dice() % (i % 7 == 0 ? 200'000 : 200));
    for (std::size_t at = 0; at < bytes.size(); at += 13) bytes[at] = std::byte(dice() % 256);
    if (writer.has_room(bytes.size())) {
      writer.write({}, owed.emplace_back(bytes));
      continue;
    }
    ++refusals;
    for (std::size_t count = 1 + dice() % owed.size(); count > 0; --count, owed.pop_front()) {
      const shared::Record record = reader.peek().value();
      bytes.resize(record.bytes);
      reader.take(record, bytes);
      REQUIRE((bytes == owed.front()));
    }
  }
  CHECK(refusals > 20);

  writer.header().written = UINT64_MAX;
  const auto read_on = [&] {
    while (const auto record = reader.peek()) reader.take(*record, {});
  };
  CHECK_THROWS_WITH(read_on(), contains("corrupt"));
}

TEST_CASE("a reader follows a large record as it is written, and gives up on a stalled writer") {
  constexpr std::size_t bytes = 200'000;
  v1::SharedWelcome layout;
  std::size_t end = 0;
  shared::add_queue(layout, 2 * bytes, end);
  const shared::Segment memory(end, shared::Segment::Access::none);
  shared::QueueWriter writer(memory, layout.queues(0));
  shared::QueueReader reader(memory, layout.queues(0));
  shared::RecordOutput output(writer, bytes);
  std::string sent;
  const auto write_block = [&] {
    void* data = nullptr;
    int size = 0;
    if (!output.Next(&data, &size)) return false;
    const std::string block(size, static_cast<char>('a' + sent.size() % 23));
    std::ranges::copy(block, static_cast<char*>(data));
    sent += block;
    return true;
  };
  write_block();
  CHECK_FALSE(reader.peek_unfinished());
  write_block();
  CHECK_FALSE(reader.peek());
  shared::RecordInput input(reader, reader.peek_unfinished().value());
  std::string read;
  const auto read_on = [&] {
    const void* data = nullptr;
    for (int size = 0; input.Next(&data, &size);) read.append(static_cast<const char*>(data), size);
  };
  read_on();
  CHECK(read.size() == shared::block_bytes - sizeof(shared::Record));
  while (write_block()) read_on();
  CHECK(read.size() < bytes);
  writer.close();
  read_on();
  CHECK((read == sent && read.size() == bytes));
}

TEST_CASE("releasing frames neither allocates nor frees") {
  const std::vector<ReleaseRule> rules{
      {.topic = "small/", .period_ns = 1e6, .message_bytes = 200},
      {.topic = "large/", .period_ns = 1e6, .message_bytes = 99'000}};
  shared::Fanout fanout(rules, 100'000'000, std::nullopt);
  const std::unique_ptr<shared::Mailbox> mailbox = fanout.make_mailbox(0);
  mailbox->numbers = {0, 1};
  fanout.add(1, *mailbox);
  SharedClock clock({.timeline = {0, 1}});
  Notifier notifier;
  std::deque<FrameQueue> queues;
  queues.emplace_back(notifier, SIZE_MAX);
  for (const std::uint32_t topic : {0, 1}) {
    fanout.set_subscribed(1, topic, true);
    Batch batch;
    for (std::int64_t k = 0; k < 100; ++k) {
      Message message{batch.place(fanout.host_arena(), topic, {rules[topic].message_bytes})};
      write_header({}, message.host.message().data());
      batch.frames.push_back({topic, k * millisecond, std::move(message)});
    }
    queues[0].push(std::move(batch), topic == 1 ? never : 0);
  }
  Releaser releaser(rules, clock, queues, fanout);

  const std::size_t calls = heap_calls();
  while (!releaser.is_finished()) releaser.poll(second);
  CHECK(heap_calls() == calls);
  CHECK(releaser.counters(0).sent + releaser.counters(1).sent == 200);
  shared::Inbox inbox(*mailbox, fanout.host_memory(), Descriptor());
  int received = 0;
  while (inbox.take()) ++received;
  CHECK(received == 200);
  CHECK((heap_calls() > calls) == counts_heap_calls());
  fanout.remove(1);
}

}  // namespace hilsense::test
