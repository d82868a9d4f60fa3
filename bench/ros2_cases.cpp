// `bridge ros2` in a rate file, to a reliable DDS node, beside a plain subscriber of the same run.
#include <cstring>

#include <fmt/core.h>

#include "bench/cases.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/os/tuning.h"
#include "sim/bridges/ros2/node.h"
#include "sim/wire/topic_info.h"
#include "sim/wire/topics.h"

namespace hilsense::bench {
namespace {

constexpr int bench_domain = 91;

struct RosStream {
  std::string sensor;
  std::string suffix;
  std::string type;
  std::vector<std::pair<std::int64_t, std::int64_t>> stamps_and_arrivals_ns{};

  void take(std::string_view message, std::uint64_t /*offer*/) {
    const std::int64_t now_ns = host_now_ns();
    std::array<std::int32_t, 2> stamp{};
    std::memcpy(&stamp, &message[4], sizeof stamp);
    stamps_and_arrivals_ns.emplace_back(stamp[0] * second + stamp[1], now_ns);
  }
};

/// Gives what the bridge adds to the first stream's lateness at p99.
std::int64_t through_dds(Scorecard& card, Trial trial, std::vector<RosStream> streams, bool polls,
                         std::int64_t duration_ns) {
  trial.more_yaml = fmt::format(
      "bridges: {{ros: {{protocol: ros2, domain: {}, wait_for_peer: true}}}}\n", bench_domain);
  bridges::ros2::Node node({bench_domain}, "bench");
  for (RosStream& stream : streams)
    node.subscribe(stream.sensor + stream.suffix, stream.type, true,
                   std::bind_front(&RosStream::take, &stream));
  std::jthread spinning([&](const std::stop_token& stop) {
    while (!stop.stop_requested()) node.spin(polls ? 0 : 20 * millisecond, [](const auto&) {});
  });
  const Running running(trial.over(Transport::automatic), duration_ns);
  v1::Describe run = discover(running.connection, stop_signal());
  Subscriber plain(running.connection, run, {streams[0].sensor + "/"});
  Histogram direct;
  while (!stop_signal() && !plain.is_over()) {
    const std::optional<Delivery> frame = plain.receive();
    if (frame && frame->topic_index >= 0) direct.add(frame->received_ns - frame->header.due_ns);
    if (frame && frame->topic == topics::describe) frame->parse_into(run);
  }
  sleep_for(second / 2);  // for the last large message
  spinning = {};

  card.note(streams[0].sensor + " to a plain subscriber", spread(direct));
  std::vector<Histogram> lateness;
  for (const RosStream& stream : streams) {
    const FrameSchedule schedule =
        schedule_of(*std::ranges::find(run.topics(), stream.sensor + "/", &v1::TopicInfo::topic));
    const std::int64_t offset_ns = run.time_zero_ns() - run.start_time_unix_ns() + schedule.span_ns;
    Histogram& own = lateness.emplace_back();
    for (const auto& [stamp_ns, arrival_ns] : stream.stamps_and_arrivals_ns)
      own.add(arrival_ns - stamp_ns - offset_ns);
    const std::int64_t lost =
        schedule.frames_begun_before(duration_ns) - std::ssize(stream.stamps_and_arrivals_ns);
    card.require(stream.sensor + " over DDS",
                 spread_and_loss(own, static_cast<std::uint64_t>(lost)), "none lost", lost == 0);
  }
  return lateness[0].quantile(0.99) - direct.quantile(0.99);
}

void ros2_imu(Scorecard& card, const Settings& settings) {
  for (const bool polls : {false, true}) {
    if (polls && spin_for(std::nullopt, 1) < millisecond) return;
    card.note("the node",
              polls ? "polls, as the plain subscriber does" : "sleeps, as an executor does");
    card.at_most("added at p99",
                 through_dds(card, {{"imu"}, {}}, {{"imu", "", "sensor_msgs/Imu"}}, polls,
                             settings.duration_ns),
                 100 * microsecond);
  }
}

void ros2_car(Scorecard& card, const Settings& settings) {
  town();
  const std::vector<RosStream> streams{{"imu", "", "sensor_msgs/Imu"},
                                       {"lidar", "", "sensor_msgs/PointCloud2"},
                                       {"front", "/image_raw", "sensor_msgs/Image"}};
  card.note("added to the IMU at p99",
            elapsed(through_dds(card, {{"car"}, {}}, streams, false, settings.duration_ns)));
}

}  // namespace

std::vector<Case> ros2_cases() {
  return {{"bridge-ros2", "A 1 kHz IMU over DDS", false, ros2_imu},
          {"ros2-car", "That, a 1080p camera at 30 Hz and a 128-beam lidar, to one node", true,
           ros2_car}};
}

}  // namespace hilsense::bench
