#include <random>

#include "sim/bridges/gnss/nmea.h"
#include "sim/bridges/gnss/ubx_responder.h"
#include "sim/bridges/line/outbox.h"
#include "sim/bridges/mavlink/messages.h"
#include "tests/support/catch.h"

namespace hilsense::bridges {
namespace {

std::string nmea_of(const Fix& fix) {
  const Bytes bytes = nmea_epoch(fix);
  return {bytes.begin(), bytes.end()};
}

Bytes random_bytes(std::mt19937& random, std::size_t size) {
  Bytes bytes(size);
  for (std::uint8_t& byte : bytes) byte = static_cast<std::uint8_t>(random());
  return bytes;
}

}  // namespace

TEST_CASE("NMEA rounds minutes, seconds and the course without printing 60 or 360") {
  Fix fix;
  fix.type = Fix::three_dimensional;
  fix.unix_ns = 86'400 * second - 1;
  fix.latitude = 47.99999999999;
  fix.longitude = -8.99999999999;
  fix.velocity = {-1e-9, 1852.0 / 3600, 0};
  CHECK_THAT(nmea_of(fix),
             test::contains("RMC,000000.00,A,4800.00000,N,00900.00000,W,1.000,0.00,020170,"));
  fix.unix_ns = 125 * millisecond;
  CHECK_THAT(nmea_of(fix), test::contains("GGA,000000.125,"));
}

TEST_CASE("No NMEA sentence exceeds 82 bytes") {
  const double size = GENERATE(99.0, 35'000.0, 1e300);
  const Vec3 all{-size, -size, -size};
  const std::string text = nmea_of(
      {millisecond, Fix::rtk_fixed, 255, -89.5, -179.5, -size, -2 * size, all, -1 * all, all});
  for (std::size_t begin = 0; begin < text.size(); begin = text.find('\n', begin) + 1)
    CHECK(text.find('\n', begin) + 1 - begin <= 82);
}

TEST_CASE("An outbox gives ten bit times to each byte, and lets replies go first") {
  Outbox outbox(10'000, 10);  // a byte each millisecond
  REQUIRE(outbox.add({Bytes(4, 'a'), second}));
  REQUIRE(outbox.add({Bytes(6, 'b'), second}));
  CHECK_FALSE(outbox.add({Bytes(1), second}));
  CHECK(outbox.next_due_ns() == second + millisecond);
  CHECK(outbox.due(second + millisecond - 1).empty());
  CHECK(outbox.due(second + 3 * millisecond).size() == 3);
  CHECK_FALSE(outbox.mark_written(3));

  REQUIRE(outbox.add_reply({Bytes(2, 'r'), second, 20'000}));
  std::string order;
  std::int64_t now_ns = 0;
  while (!outbox.is_empty()) {
    now_ns = outbox.next_due_ns();
    const ByteSpan due = outbox.due(now_ns);
    order.append(due.begin(), due.end());
    outbox.mark_written(due.size());
  }
  CHECK(order == "arrbbbbbb");
  CHECK(now_ns == second + (4 + 2 + 6 / 2) * millisecond);
}

TEST_CASE("A peer that stalled gets no burst afterwards") {
  Outbox outbox(10'000, 100);
  outbox.add({Bytes(50), 0});
  outbox.stall(second);
  CHECK(outbox.due(second + 2 * millisecond).size() == 2);
}

TEST_CASE("The MAVLink parser finds every frame in noise, however the stream is cut") {
  std::mt19937 random(1);
  mavlink::Framer framer;
  Bytes stream;
  std::vector<std::uint64_t> sent;
  for (std::uint64_t i = 1; i <= 5000; ++i) {
    append(stream, random_bytes(random, random() % 400));
    Bytes payload;
    put<std::uint64_t>(payload, i);
    append(stream, framer.frame(mavlink::hil_actuator_controls, payload));
    sent.push_back(i);
  }
  append(stream, Bytes(mavlink::longest_frame));

  const std::size_t piece = GENERATE(1, 7, 4096);
  mavlink::Parser parser;
  std::vector<std::uint64_t> heard;
  std::size_t most_pending = 0;
  for (ByteSpan rest = stream; !rest.empty(); rest = rest.subspan(std::min(piece, rest.size()))) {
    parser.feed(rest.first(std::min(piece, rest.size())), [&](const mavlink::Message& message) {
      if (const auto controls = read_controls(message)) heard.push_back(controls->time_us);
    });
    most_pending = std::max(most_pending, parser.pending());
  }
  REQUIRE(heard.size() == sent.size());
  CHECK(heard == sent);
  CHECK(most_pending <= mavlink::most_pending);
}

TEST_CASE("Any UBX configuration message is acknowledged or refused") {
  std::mt19937 random(2);
  ubx::Responder responder(9600, second, {}, [](int baud) { return baud == 9600; });
  const ubx::Type type = GENERATE(ubx::cfg_prt, ubx::cfg_msg, ubx::cfg_rate, ubx::cfg_tp5,
                                  ubx::cfg_valset, ubx::cfg_valget);
  for (std::size_t i = 0; i < 1000; ++i) {
    const auto answer = responder.answer(ubx::frame(type, random_bytes(random, i % 50)));
    const ByteSpan last = ByteSpan(answer.bytes).last(10);
    REQUIRE((ubx::type_of(last) == ubx::ack_ack || ubx::type_of(last) == ubx::ack_nak));
    REQUIRE(answer.new_baud == 0);
  }
}

}  // namespace hilsense::bridges
