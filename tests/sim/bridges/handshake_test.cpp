#include "sim/bridges/mavlink/handshake.h"

#include <random>

#include "models/core/constants.h"
#include "tests/support/catch.h"

namespace hilsense::bridges::mavlink {
namespace {

/// A bridge and an autopilot on a clock of their own. Each answer's control is its tick's number.
struct Duet {
  std::function<bool(std::int64_t tick)> answers = [](std::int64_t) { return true; };
  std::function<std::int64_t(std::int64_t tick)> thinks_ns = [](std::int64_t) {
    return microsecond;
  };
  std::function<bool(std::int64_t tick)> is_failing_over = [](std::int64_t) { return false; };
  std::function<bool(std::int64_t tick)> has_imu = [](std::int64_t) { return true; };
  bool is_strict = true;

  std::int64_t now_ns = 0;
  std::deque<std::pair<std::int64_t, Controls>> on_the_way{};
  Handshake handshake{{millisecond, is_strict ? 10 * second : 100 * millisecond, is_strict},
                      [this](std::int64_t patience_ns) { return listen(patience_ns); }};

  std::optional<Answers::Answer> listen(std::int64_t patience_ns) {
    if (on_the_way.empty() || on_the_way[0].first > now_ns + patience_ns) {
      now_ns += patience_ns;
      return std::nullopt;
    }
    const auto [time_ns, controls] = on_the_way[0];
    on_the_way.pop_front();
    now_ns = std::max(now_ns, time_ns);
    return Answers::Answer{controls};
  }

  /// Gives the control that holds after each tick.
  std::vector<float> play(std::int64_t ticks) {
    std::vector<float> held;
    for (std::int64_t tick = 0; tick < ticks; ++tick) {
      handshake.catch_up();
      now_ns += 10 * microsecond;
      const std::int64_t free_ns =
          on_the_way.empty() ? now_ns : std::max(now_ns, on_the_way.back().first);
      if (answers(tick)) {
        on_the_way.emplace_back(
            free_ns + thinks_ns(tick),
            Controls{
                static_cast<std::uint64_t>(1000 * tick), {static_cast<float>(tick)}, true, true});
      }
      handshake.await({tick * millisecond, is_failing_over(tick), has_imu(tick)});
      held.push_back(handshake.controls().channels[0]);
    }
    return held;
  }
};

}  // namespace

TEST_CASE("an autopilot's rate is learned, and costs no more waiting") {
  const bool is_strict = GENERATE(false, true);
  const auto [rate_hz, gap] =
      GENERATE(std::pair(1000, 1), std::pair(400, 3), std::pair(250, 4), std::pair(50, 20));
  Duet duet{.answers = [rate = rate_hz](std::int64_t tick) { return tick * rate % 1000 < rate; },
            .is_strict = is_strict};
  const std::vector<float> held = duet.play(100'000);
  CHECK(duet.handshake.usual_gap() == gap);
  CHECK(duet.handshake.held() == 0);
  CHECK(duet.now_ns < 5 * second);
  CHECK(held.back() >= static_cast<float>(99'999 - gap));
}

TEST_CASE("load does not change what holds when, if strict") {
  const int rate_hz = GENERATE(1000, 400, 250);
  const auto answers = [=](std::int64_t tick) { return tick * rate_hz % 1000 < rate_hz; };
  std::mt19937 random(3);
  const auto under_load = [&](std::int64_t tick) {
    return static_cast<std::int64_t>(random() % (tick < 20 ? 90 : 9000)) * millisecond;
  };
  CHECK(Duet{answers, under_load}.play(2000) == Duet{answers}.play(2000));
}

TEST_CASE("every step that is held is counted") {
  Duet duet{
      .answers =
          [](std::int64_t tick) { return tick >= 7 && (tick < 100 || tick >= 164) && tick != 300; },
      .is_strict = false};
  duet.play(400);
  // After ten it no longer waits, so the first answer after the silence is one step late too.
  CHECK(duet.handshake.held() == 64 + 1 + 1);
  CHECK(duet.handshake.early() == 7 + 1);
  CHECK(duet.handshake.usual_gap() == 1);
}

TEST_CASE("a strict handshake fails on one missed answer, unless an IMU has just gone") {
  const auto answers = [](std::int64_t tick) { return tick < 30 || tick > 35; };
  CHECK_THROWS_WITH(Duet{answers}.play(50), test::contains("did not answer at 0.03 s within 10 s"));
  Duet excused{.answers = answers, .is_failing_over = [](std::int64_t tick) { return tick >= 28; }};
  CHECK(excused.play(50).back() == 49);
  CHECK(excused.handshake.held() == 6);
}

TEST_CASE("a strict handshake takes an autopilot that is silent at first, or without an IMU") {
  const std::int64_t first = GENERATE(3, 300);
  const auto has_imu = [](std::int64_t tick) { return tick < 400 || tick >= 3000; };
  Duet duet{.answers = [=](std::int64_t tick) { return tick >= first && has_imu(tick); },
            .thinks_ns = [](std::int64_t) { return 500 * microsecond; },
            .is_failing_over = [](std::int64_t tick) { return tick >= 400; },
            .has_imu = has_imu};
  const std::vector<float> held = duet.play(3001);
  CHECK(held[first] == static_cast<float>(first));
  CHECK(held[3000] == 3000);
}

TEST_CASE("one failover after another does not excuse a silent autopilot") {
  Duet duet{.answers = [](std::int64_t tick) { return tick <= 30; },
            .is_failing_over = [](std::int64_t) { return true; }};
  CHECK_THROWS_WITH(duet.play(1100), test::contains("has not answered since 0.03 s"));
}

TEST_CASE("a strict handshake fails rather than use an answer that came too late") {
  Duet duet{.answers = [](std::int64_t tick) { return tick >= 100; },
            .thinks_ns = [](std::int64_t) { return 3500 * microsecond; }};
  CHECK_THROWS_WITH(duet.play(200), test::contains("answer for 0.1 s came only at 0.103 s"));
}

}  // namespace hilsense::bridges::mavlink
