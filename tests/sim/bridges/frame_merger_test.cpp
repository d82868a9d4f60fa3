#include "sim/bridges/frame_merger.h"

#include "kernels/host/host_clock.h"
#include "sim/wire/topics.h"
#include "tests/support/catch.h"

namespace hilsense::bridges {
namespace {

/// Topics of 1 kHz, each on an endpoint of its own. All times are in milliseconds.
class Merging {
 public:
  Merging(int topics, int merged, bool may_duplicate = false)
      : merger(describe(topics), describe(topics, may_duplicate), merged) {}

  void frame(int topic, std::int64_t taken_ms, std::int64_t delay_ms = 0) {
    Delivery delivery;
    delivery.topic_index = topic;
    delivery.header = {.sample_index = taken_ms, .delay_ns = delay_ms * millisecond};
    merger.add(delivery);
  }

  void stats(int topic, std::int64_t sent_before_ms) {
    v1::Stats stats;
    stats.set_endpoint(std::to_string(topic));
    stats.set_sent_before_ns(sent_before_ms * millisecond);
    const std::string bytes = stats.SerializeAsString();
    Delivery delivery;
    delivery.topic = topics::stats;
    delivery.bytes = std::as_bytes(std::span(bytes));
    merger.add(delivery);
  }

  std::vector<std::int64_t> taken_ms() {
    std::vector<std::int64_t> all;
    while (const std::optional<Delivery> next = merger.take(false))
      all.push_back(next->header.sample_index);
    return all;
  }

  std::int64_t complete_before_ms() const { return merger.complete_before_ns() / millisecond; }

  FrameMerger merger;

 private:
  static v1::Describe describe(int topics, bool may_duplicate = false) {
    v1::Describe run;
    for (int i = 0; i < topics; ++i) {
      v1::TopicInfo& info = *run.add_topics();
      info.set_topic(std::to_string(i));
      info.set_endpoint(std::to_string(i));
      info.set_rate_numerator(1000);
      info.set_rate_denominator(1);
      info.set_block(1);
      info.set_may_duplicate(may_duplicate && i == 0);
    }
    return run;
  }
};

TEST_CASE("a frame that was skipped is waited for, since it may only be delayed", "[bridges]") {
  Merging run(2, 2);
  run.frame(0, 1);
  for (const std::int64_t time_ms : {0, 1, 2}) run.frame(1, time_ms);
  CHECK(run.taken_ms() == std::vector<std::int64_t>{0});
  run.frame(0, 0, 2);
  CHECK(run.taken_ms() == std::vector<std::int64_t>{1, 1});
  run.stats(0, 3);
  CHECK(run.taken_ms() == std::vector<std::int64_t>{0, 2});
}

TEST_CASE("no frame passes one whose copy may be on its way", "[bridges]") {
  Merging run(2, 2, true);
  run.frame(0, 0);
  run.frame(1, 0);
  CHECK(run.taken_ms().empty());
  run.frame(0, 0);
  run.frame(0, 1);
  CHECK(run.taken_ms() == std::vector<std::int64_t>{0, 0, 0});
}

TEST_CASE("a step is complete once all the frames that it counts have come", "[bridges]") {
  Merging run(2, 1);
  run.merger.expect({5 * millisecond, 3});
  run.frame(0, 1);
  run.frame(1, 0);
  CHECK(run.complete_before_ms() == 1);

  SECTION("whatever their topic") {
    run.frame(1, 4);
    CHECK(run.complete_before_ms() == 5);
    CHECK(run.taken_ms() == std::vector<std::int64_t>{1});
  }
  SECTION("and one of the next step does not stand in") {
    run.frame(1, 5);
    CHECK(run.complete_before_ms() == 1);
  }
}

TEST_CASE("one that joins late waits for the statistics only once", "[bridges]") {
  Merging run(1, 1);
  run.merger.expect({100 * millisecond, 100});
  run.frame(0, 99);
  CHECK(run.complete_before_ms() == 99);
  run.stats(0, 100);
  run.merger.expect({102 * millisecond, 102});
  run.frame(0, 100);
  CHECK(run.complete_before_ms() == 100);
  run.frame(0, 101);
  CHECK(run.complete_before_ms() == 102);
}

}  // namespace
}  // namespace hilsense::bridges
