#include "bench/reader.h"

#include <cstring>
#include <numeric>

#include <fmt/core.h>

#include "kernels/host/host_clock.h"
#include "kernels/host/thread_pool.h"
#include "sim/base/os/stop_signal.h"

namespace hilsense::bench {
namespace {

std::uint64_t sum_of_words(std::span<const std::byte> bytes) {
  std::array<std::uint64_t, 8> sums{};
  for (; bytes.size() >= sizeof sums; bytes = bytes.subspan(sizeof sums)) {
    std::array<std::uint64_t, 8> words{};
    std::memcpy(words.data(), bytes.data(), sizeof words);
#pragma GCC unroll 8
    for (std::size_t i = 0; i < words.size(); ++i) sums[i] += words[i];
  }
  for (const std::byte byte : bytes) sums[0] += static_cast<std::uint64_t>(byte);
  return std::accumulate(sums.begin(), sums.end(), std::uint64_t{0});
}

}  // namespace

Readout read_out(Client client, std::int64_t duration_ns, int threads) {
  const std::size_t most_together = threads > 1 ? 4 * threads : 1;
  ThreadPool pool(threads);
  Readout readout;
  std::vector<Received> frames;
  std::atomic<std::uint64_t> checksum = 0;
  struct Moment {
    std::int64_t simulated_ns = -1;
    std::int64_t host_ns = 0;
  };
  Moment first;
  Moment last;
  for (std::optional<Received> next; !stop_signal() && (next = client.next()); frames.clear()) {
    do {
      frames.push_back(std::move(*next));
    } while (frames.size() < most_together && (next = client.poll()));
    pool.run(frames.size(), [&](std::size_t i) { checksum += sum_of_words(frames[i].bytes()); });
    const std::int64_t now_ns = host_now_ns();
    for (const Received& frame : frames) {
      const FrameHeader header = read_header(frame.bytes()).value();
      readout.arrival.add(frame.received_ns() - header.due_ns);
      readout.read.add(now_ns - header.due_ns);
      if (header.time_ns > last.simulated_ns) last = {header.time_ns, now_ns};
      if (last.simulated_ns <= duration_ns / 5) first = last;
    }
  }
  readout.checksum = checksum;
  readout.lost = client.lost();
  for (const v1::End end = client.end().value_or(v1::End());
       const v1::TopicCounts& topic : end.topics())
    readout.late += topic.late();
  readout.speed =
      seconds(last.simulated_ns - first.simulated_ns) / seconds(last.host_ns - first.host_ns);
  return readout;
}

Readout read_trial(const Trial& trial, std::int64_t duration_ns, const std::string& prefix,
                   int threads) {
  const Running run(trial, duration_ns);
  return read_out(Client(run.connection.endpoint, prefix), duration_ns, threads);
}

void require_on_time(Scorecard& card, const Readout& readout) {
  card.require("lost, late",
               fmt::format("{}, {} of {}", readout.lost, readout.late, readout.arrival.count()),
               "none", readout.lost + readout.late == 0 && readout.arrival.count() > 0);
}

}  // namespace hilsense::bench
