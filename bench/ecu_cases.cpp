// A control unit's loop: a busy CAN bus, and many variables.
#include <array>
#include <cstring>
#include <thread>

#include <fcntl.h>
#include <fmt/core.h>

#include "bench/cases.h"
#include "hilsense/v1/analog.pb.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/text/files.h"
#include "sim/bridges/can/slcan.h"
#include "sim/bridges/line/port.h"
#include "sim/tools/timing/floor.h"

namespace hilsense::bench {
namespace {

constexpr std::uint32_t busy_messages = 30;  // of 135 bits: 81% of 500 kbit/s
constexpr std::int64_t busy_cycle_ns = 10 * millisecond;

/// How far the time between two frames of one id is from their cycle, as a peer that polls sees it.
Histogram cycle_errors(const std::string& path, std::int64_t duration_ns) {
  const Descriptor port(open(path.c_str(), O_RDWR | O_NOCTTY | O_NONBLOCK | O_CLOEXEC));
  if (write(port.get(), "O\r", 2) != 2) throw std::runtime_error("cannot open " + path);
  bridges::can::SlcanParser parser;
  std::array<std::int64_t, busy_messages> last_ns{};
  std::array<std::uint8_t, 4096> buffer{};
  Histogram errors;
  const auto wanted = static_cast<std::uint64_t>(duration_ns / busy_cycle_ns - 1) * busy_messages;
  while (errors.count() < wanted && !stop_signal()) {
    const ssize_t size = read(port.get(), buffer.data(), buffer.size());
    if (size == 0 || (size < 0 && errno != EAGAIN))
      throw std::runtime_error("frames of the bus were lost");
    const std::int64_t now_ns = host_now_ns();
    const auto note = [&](const bridges::can::Frame& frame) {
      if (const std::int64_t before_ns = std::exchange(last_ns.at(frame.id), now_ns);
          before_ns != 0)
        errors.add(std::abs(now_ns - before_ns - busy_cycle_ns));
    };
    parser.feed(std::span(buffer).first(std::max<ssize_t>(size, 0)), note, [](char /*command*/) {});
    if (size < 0) std::this_thread::yield();
  }
  return errors;
}

Histogram cycles_by_sleeping(const std::string& path, std::int64_t duration_ns) {
  const std::unique_ptr<bridges::Port> port = bridges::open_port("pty:" + path, 0);
  const std::jthread sender([&](const std::stop_token& stop) {
    Descriptor peer;
    while (!stop.stop_requested() && !(peer = port->meet_peer()).is_open()) sleep_for(millisecond);
    while (!stop.stop_requested()) {
      sleep_for(busy_cycle_ns);
      for (std::uint32_t id = 0; id < busy_messages; ++id) {
        const bridges::Bytes line = bridges::can::slcan_line({.id = id, .bytes = 8});
        if (write(peer.get(), line.data(), line.size()) < 0) return;
      }
    }
  });
  return cycle_errors(path, duration_ns);
}

void busy_bus(Scorecard& card, const Settings& settings) {
  std::string dbc;
  for (std::uint32_t id = 0; id < busy_messages; ++id) {
    dbc += fmt::format(R"(BO_ {0} M{0}: 8 A
 SG_ V{0} : 0|16@1- (0.001,0) [0|0] "V" B
 SG_ Alive : 48|4@1+ (1,0) [0|0] "" B
 SG_ Crc : 56|8@1+ (1,0) [0|0] "" B
)",
                       id);
  }
  write_file(scratch() / "busy.dbc", dbc);
  write_file(scratch() / "busy.yaml", fmt::format(R"(publish: tcp://127.0.0.1:*
sensors: {{daq: {{type: analog, rate: 100 Hz, count: {}, noise: 1 V}}}}
bridges:
  bus:
    protocol: can
    to: slcan:pty:{}
    wait_for_peer: true
    dbc: busy.dbc
    send: {{M*: {{every: 10 ms, signals: {{V*: daq}}, counter: Alive, checksum: {{signal: Crc, kind: crc8_j1850}}}}}}
)",
                                                  busy_messages, (scratch() / "bus").string()));
  Child run({"run", scratch() / "busy.yaml", "--print-endpoint",
             fmt::format("--duration={}ns", settings.duration_ns + second / 2)});
  if (!run.read_line()) throw std::runtime_error("the run did not start");
  const Histogram errors = cycle_errors(scratch() / "bus", settings.duration_ns);
  run.interrupt();
  run.wait();
  card.note("the cycle's error", spread(errors));
  card.at_most("its p99", errors.quantile(0.99), 100 * microsecond);
  card.note("sleep-then-send loop",
            spread(cycles_by_sleeping(scratch() / "baseline", settings.duration_ns)));
}

/// Each write holds its own number, and a frame's `state_age_ns` is the wait for its sample.
void time_writes(Scorecard& card, int variables, int elements, std::int64_t duration_ns) {
  constexpr std::int64_t period_ns =
      millisecond + microsecond;  // visits every phase of the samples
  std::string file = "publish: tcp://127.0.0.1:*\ncontrol: tcp://127.0.0.1:*\nvariables:\n";
  std::string sensors = "sensors:\n";
  VariableValues values;
  for (int i = 0; i < variables; ++i) {
    file += fmt::format("  v{:03}: {{unit: V, count: {}}}\n", i, elements);
    sensors += fmt::format(
        "  s/{0:03}: {{type: analog, rate: 1 kHz, count: {1}, signal: [{{variable: v{0:03}}}]}}\n",
        i, elements);
    values[fmt::format("v{:03}", i)].resize(elements);
  }
  write_file(scratch() / "variables.yaml", file + sensors);
  const Child run({"run", scratch() / "variables.yaml", "--print-endpoint", "--wait-for=1",
                   fmt::format("--duration={}ns", duration_ns)});
  Client client(run.read_line().value_or(""), "s/");
  std::vector<std::atomic<std::int64_t>> sent_ns(duration_ns / period_ns);
  const std::jthread sender([&](const std::stop_token& stop) {
    Control control(client.description().control_endpoint());
    const std::int64_t began_ns = host_now_ns();
    for (std::int64_t i = 1; !stop.stop_requested() && i < std::ssize(sent_ns); ++i) {
      for (auto& entry : values) std::ranges::fill(entry.second, static_cast<double>(i));
      control.wait_until(std::chrono::steady_clock::time_point(
          std::chrono::nanoseconds(began_ns + i * period_ns)));
      sent_ns[i] = host_now_ns();
      control.stream(values);
    }
  });

  Histogram loop;
  std::vector<float> read(elements);
  const std::string last_topic = fmt::format("s/{:03}/", variables - 1);
  for (float latest = 0; !stop_signal();) {
    const std::optional<Received> frame = client.next();
    if (!frame) break;
    std::memcpy(read.data(), frame->array(v1::Analog::kValuesFieldNumber).data(),
                sizeof(float) * read.size());
    const float number = std::ranges::min(read);
    if (frame->topic() == last_topic && std::exchange(latest, number) != number)
      loop.add(host_now_ns() - sent_ns.at(static_cast<std::size_t>(number)) -
               frame->header().state_age_ns());
  }
  std::uint64_t late = 0;
  const v1::End end = client.end().value_or(v1::End());
  for (const v1::TopicCounts& counts : end.topics()) late += counts.late();
  const std::string shape = fmt::format("{} of {}", variables, elements);
  card.note(shape + ": write to frame", spread(loop));
  card.require(shape + ": lost, late", fmt::format("{}, {}", client.lost(), late), "none",
               client.lost() + late == 0);
}

void many_variables(Scorecard& card, const Settings& settings) {
  time_writes(card, 1, 10'000, settings.duration_ns);
  time_writes(card, 100, 100, settings.duration_ns);
  card.note("bare round trip of 80 kB",
            spread(measure_round_trip({.period_ns = millisecond,
                                       .duration_ns = settings.duration_ns / 4,
                                       .message_bytes = 80'000},
                                      stop_signal())));
}

}  // namespace

std::vector<Case> ecu_cases() {
  return {{"can", "Thirty messages every 10 ms, on a bus that is 81% full", false, busy_bus},
          {"variables", "10,000 values written at 1 kHz, and read back through sensors", false,
           many_variables}};
}

}  // namespace hilsense::bench
