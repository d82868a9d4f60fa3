#include <cmath>

#include <GeographicLib/LocalCartesian.hpp>
#include <fmt/format.h>

#include "hilsense/v1/gnss.pb.h"
#include "hilsense/v1/imu.pb.h"
#include "sim/base/errors.h"
#include "sim/engine/faults/fault_board.h"
#include "sim/engine/faults/fault_stage.h"
#include "sim/wire/schema.h"
#include "tests/support/catch.h"
#include "tests/support/frames.h"
#include "tests/support/statistics.h"

namespace hilsense::test {
namespace {

/// One reading of one type of sensor, and how a subscriber would find its values.
struct Subject {
  std::string settings;
  std::string field;
  double size;       // of a change that is well above `tolerance`
  double tolerance;  // from the type of number that it travels as
};

const std::vector<Subject> subjects{
    {"type: imu", "accel", 0.5, 1e-5},
    {"type: imu", "gyro", 0.5, 1e-5},
    {"type: analog, signal: [{sine: {frequency: 1.3, amplitude: 2}}]", "values", 0.5, 1e-5},
    {"type: gnss", "position", 2, 1e-5},
    {"type: gnss", "velocity", 2, 1e-4},
    {"type: magnetometer", "field", 1e-6, 1e-10},
    {"type: barometer", "pressure", 50, 0.05},
    {"type: encoder", "counts", 300, 0.51},
    {"type: range, max_range: 100", "range", 0.5, 1e-4},
    {"type: radar, fov: 10 deg", "range", 0.5, 1e-4},
    {"type: lidar, columns: 20", "range", 0.5, 1e-4},
    {"type: lidar, columns: 20, output: range_image", "range", 0.5, 1e-3},
    {"type: camera, output: depth, width: 8, height: 6", "depth", 0.5, 1e-4},
    {"type: camera, output: mono, width: 8, height: 6", "brightness", 12, 0.51},
    {"type: camera, width: 8, height: 6", "brightness", 12, 0.51}};

/// The first axis of the reading, taken from the stock parser's message.
std::vector<double> values_in(const RawFrame& frame, const std::string& bytes,
                              const std::string& field) {
  const std::string& type = frame.sensor.type->name;
  const auto message =
      own_schema().parse(frame.sensor.type->message, std::as_bytes(std::span(bytes)));
  std::vector<double> values;
  if (v1::PointCloud cloud; type == "lidar" && cloud.ParseFromString(bytes)) {
    for (const Vec3& point : points_of(cloud)) values.push_back(norm(point));
    for (const double steps : field_of(cloud, "range"))
      values.push_back(steps * cloud.range_scale());
  } else if (v1::Image image; type == "camera" && image.ParseFromString(bytes)) {
    values = pixels_of(image);
  } else if (v1::Gnss fix; field == "position" && fix.ParseFromString(bytes)) {
    Vec3 place;
    GeographicLib::LocalCartesian(47, 8).Forward(
        fix.latitude(0), fix.longitude(0), fix.ellipsoid_height(0), place.x, place.y, place.z);
    values = {place.x};
  } else {
    const auto* array = message->GetDescriptor()->FindFieldByName(field);
    const auto& reflection = *message->GetReflection();
    for (int i = 0; i < (type == "radar" ? reflection.FieldSize(*message, array) : 1); ++i) {
      values.push_back(type == "encoder"
                           ? static_cast<double>(reflection.GetRepeatedInt64(*message, array, i))
                           : reflection.GetRepeatedFloat(*message, array, i));
    }
  }
  return values;
}

struct Seen {
  FrameHeader header;
  std::vector<double> values;
  std::string raw;
};
using Frames = std::map<std::int64_t, Seen>;

/// Three seconds at 50 Hz on a rising circle in a room, with the fault over [1 s, 2 s).
Frames observe(const Subject& subject, const std::string& fault) {
  const bool is_mounted = !subject.settings.starts_with("type: analog");
  const Plan plan = plan_of(
      fmt::format(R"(
world: {{origin: {{latitude: 47, longitude: 8}}, scene: [{{box: [40, 40, 20], colour: [0.3, 0.3, 0.3]}}]}}
platforms: {{p: {{trajectory: {{figure_eight: {{length: 10, period: 9}}}}, rpy: [20 deg, 0, 0]}}}}
sensors: {{s: {{rate: 50, {}{}}}}}
faults: [{}])",
                  is_mounted ? "platform: p, " : "", subject.settings,
                  fault.empty() ? "" : "{sensor: s, from: 1 s, until: 2 s, " + fault + "}"));
  Frames frames;
  simulate(plan, all_sensors(plan), {}, 3 * second, [&](const RawFrame& frame) {
    const std::string bytes = encoded(frame);
    frames[frame.index] = {frame.decision.header, values_in(frame, bytes, subject.field),
                           bytes.substr(header_bytes(frame.decision.header))};
  });
  return frames;
}

/// Also checks that nothing outside the window changed, and that all inside it is labelled.
Frames with_fault(const Subject& subject, const Frames& clean, const std::string& kind,
                  const std::string& settings = "") {
  Frames frames = observe(subject, "kind: " + kind + ", " + settings);
  for (const auto& [index, expected] : clean) {
    const bool is_inside = index >= 50 && index < 100;
    if (is_inside && !frames.contains(index)) continue;
    const Seen& seen = frames.at(index);
    REQUIRE(seen.header.faults == std::vector<std::string>(is_inside ? 1 : 0, kind));
    if (is_inside) continue;
    REQUIRE((seen.raw == expected.raw && seen.header.stamp_ns == expected.header.stamp_ns &&
             seen.header.delay_ns == 0));
    frames.erase(index);
  }
  return frames;
}

/// Of every value, what is left after `expected(clean value, seconds into the fault)`.
template <class Expected>
std::vector<double> residuals(const Frames& faulty, const Frames& clean, Expected expected) {
  std::vector<double> all;
  for (const auto& [index, seen] : faulty) {
    for (std::size_t i = 0; i < seen.values.size(); ++i)
      all.push_back(seen.values[i] -
                    expected(clean.at(index).values.at(i), seconds(seen.header.time_ns) - 1));
  }
  return all;
}

double worst(const std::vector<double>& values) {
  return worst_of(values.size(), [&](std::size_t i) { return values[i]; });
}

const auto unchanged = [](double value, double /*age_s*/) { return value; };

TEST_CASE("every value fault changes every sensor's reading as stated and only in its window") {
  for (const Subject& subject : subjects) {
    INFO(subject.settings << " " << subject.field);
    const Frames clean = observe(subject, "");
    const double size = subject.size;
    const std::string unit = subject.field == "gyro" ? " rad/s" : "";
    const auto left = [&](const std::string& kind, const std::string& settings, auto expected) {
      return residuals(
          with_fault(subject, clean, kind, "field: " + subject.field + ", " + settings), clean,
          expected);
    };
    const std::string amount = fmt::format("{}{}", size, unit);

    CHECK(worst(left("offset", "value: " + amount, [&](double v, double) { return v + size; })) <
          subject.tolerance);
    CHECK(worst(left("drift", "rate: " + amount + (unit.empty() ? "" : "^2"),
                     [&](double v, double age_s) { return v + size * age_s; })) <
          subject.tolerance);
    CHECK(worst(left("scale", "factor: 1.25", [](double v, double) { return 1.25 * v; })) <
          subject.tolerance);
    CHECK_THAT(deviation(left("noise", "deviation: " + amount, unchanged)),
               within_share(size, 0.35));

    const std::vector<double> spikes =
        left("spikes", "probability: 0.5, value: " + amount, unchanged);
    const auto share_near = [&](double level) {
      const auto is_near = [&](double value) {
        return std::abs(value - level) < subject.tolerance;
      };
      return static_cast<double>(std::ranges::count_if(spikes, is_near)) /
             static_cast<double>(spikes.size());
    };
    CHECK_THAT(share_near(0) + share_near(size) + share_near(-size), near(1, 1e-9));
    CHECK_THAT(share_near(0), near(0.5, 0.25));
    CHECK(std::min(share_near(size), share_near(-size)) > 0.05);
  }
}

TEST_CASE("every other fault acts on every sensor as stated and only in its window") {
  for (const Subject& subject : subjects) {
    INFO(subject.settings << " " << subject.field);
    const Frames clean = observe(subject, "");
    CHECK(with_fault(subject, clean, "dropout").empty());

    const Frames slow = with_fault(subject, clean, "slow", "one_in: 5");
    CHECK(slow.size() == 10);
    for (const auto& [index, seen] : slow)
      CHECK((index % 5 == 0 && seen.raw == clean.at(index).raw));

    const Frames stuck = with_fault(subject, clean, "stuck");
    const Frames garbage = with_fault(subject, clean, "garbage");
    const Frames delayed = with_fault(subject, clean, "delay", "delay: 30 ms");
    const Frames adrift = with_fault(subject, clean, "sync_loss", "drift: 1000 ppm, jump: -2 s");
    for (std::int64_t i = 50; i < 100; ++i) {
      const Seen& expected = clean.at(i);
      REQUIRE((stuck.at(i).raw == clean.at(50).raw));
      REQUIRE(
          (garbage.at(i).raw != expected.raw && garbage.at(i).raw.size() == expected.raw.size()));
      REQUIRE(
          (delayed.at(i).raw == expected.raw && delayed.at(i).header.delay_ns == 30 * millisecond));
      REQUIRE(adrift.at(i).header.stamp_ns ==
              expected.header.time_ns - 2 * second + (i - 50) * 20 * microsecond);
    }
    CHECK((garbage.at(60).raw == with_fault(subject, clean, "garbage").at(60).raw));
  }
}

template <class Message>
std::vector<Message> frames_with(const std::string& sensor, const std::string& faults,
                                 double duration_s) {
  return frames_of<Message>(plan_of(R"(
world: {origin: {latitude: 47, longitude: 8}}
platforms: {p: {trajectory: {line: {velocity: [10, 0, 0]}}}, ghost: {trajectory: {circle: {radius: 50, speed: 5}}}}
sensors: {s: {platform: p, )" + sensor +
                                    "}}\nfaults: [" + faults + "]"),
                            duration_s);
}

Vec3 place_of(const v1::Gnss& fix) {
  Vec3 place;
  GeographicLib::LocalCartesian(47, 8).Forward(fix.latitude(0), fix.longitude(0),
                                               fix.ellipsoid_height(0), place.x, place.y, place.z);
  return place;
}

TEST_CASE("a dropout over five seconds at 10 Hz removes exactly 50 frames") {
  const auto frames = frames_with<v1::Gnss>(
      "type: gnss, rate: 10", "{sensor: s, kind: dropout, from: 10 s, until: 15 s}", 20);
  REQUIRE(frames.size() == 150);
  CHECK(frames[99].header().sample_index() == 99);
  CHECK(frames[100].header().sample_index() == 150);
  CHECK(frames[100].header().injected_losses() == 50);
}

TEST_CASE("a fault on some samples and instances leaves a mask and the rest alone") {
  const auto frames = frames_with<v1::Imu>(
      "type: imu, rate: 10, count: 4, block: 3",
      "{sensor: s, kind: dropout, from: 0.4, until: 0.6, instances: [0, 2-3], name: cable},"
      "{sensor: s, kind: offset, field: accel, value: [1, 0, 0], instances: 1, from: 0.5}",
      0.9);
  REQUIRE(frames.size() == 3);
  CHECK(frames[0].header().valid().empty());
  CHECK(frames[1].header().valid() == std::string("\1\1\1\1\0\1\0\0\0\1\0\0", 12));
  CHECK(frames[1].header().faults(0) == "cable");
  CHECK(std::isnan(frames[1].accel(3 * 4)));
  CHECK(frames[1].accel(3 * 5) == 0);
  CHECK(frames[1].accel(3 * 9) == 1);
  CHECK(frames[2].accel(0) == 0);
}

TEST_CASE("a stuck reading leaves the sensor's others free") {
  const auto frames = frames_with<v1::Imu>(
      "type: imu, rate: 10, block: 4, gyro: {noise_density: 1}, accel: {noise_density: 1}",
      "{sensor: s, kind: stuck, field: gyro, from: 0.2}", 0.8);
  CHECK(frames[1].gyro(9) == frames[0].gyro(6));
  CHECK(frames[0].gyro(3) != frames[0].gyro(6));
  CHECK(frames[1].accel(9) != frames[0].accel(6));
}

TEST_CASE("a fault on a wheel's speed lasts through frames that are left out") {
  const Plan plan = plan_of(R"(
platforms: {p: {trajectory: {line: {velocity: [3.14159265358979, 0, 0]}}}}
sensors: {s: {type: encoder, rate: 10, platform: p, wheel_radius: 0.5, counts_per_turn: 1000}}
faults: [{sensor: s, kind: scale, field: speed, factor: 1.1, from: 1, until: 2}])");
  WindowPlanner planner(all_sensors(plan), millisecond, std::nullopt);
  const auto executor = Backend{}.make_executor(planner.workload(plan));
  FaultStage stage(plan.sensors[0]);
  stage.follow(plan.faults);
  for (const std::int64_t frame : {0, 3, 10, 11, 17, 26, 27}) {
    planner.skip(0, frame * 100 * millisecond);
    const Window window = planner.take();
    std::vector<Edit> edits;
    stage.decide(frame);
    stage.add_edits(window.jobs.at(0), *executor, edits);
    CHECK(*reinterpret_cast<const std::int64_t*>(compute_now(*executor, window, edits)) ==
          100 * frame + 10 * std::clamp<std::int64_t>(frame - 10, 0, 10));
  }
}

TEST_CASE("jamming takes the fix away or makes it as poor as it reports") {
  const auto frames = frames_with<v1::Gnss>("type: gnss, rate: 100",
                                            "{sensor: s, kind: jamming, from: 1, until: 2}, "
                                            "{sensor: s, kind: jamming, from: 2, deviation: 20}",
                                            22);
  CHECK(frames[99].fix_type(0) == 3);
  CHECK((frames[100].fix_type(0) == 0 && frames[100].satellites(0) == 0 &&
         std::isnan(frames[199].latitude(0))));
  std::vector<double> north;
  for (std::size_t i = 200; i < frames.size(); ++i) north.push_back(place_of(frames[i]).y);
  CHECK_THAT(deviation(north), within_share(20, 0.05));
  CHECK(frames[200].position_accuracy(1) == 20);
}

TEST_CASE("a spoofed position moves at the spoofed velocity") {
  const bool is_ghost = GENERATE(false, true);
  const auto frames = frames_with<v1::Gnss>(
      "type: gnss, rate: 10",
      std::string("{sensor: s, kind: spoofing, from: 1, ") +
          (is_ghost ? "platform: ghost}"
                    : "offset: [0, 3, 0], velocity: [0, 2, 0], acceleration: [0, 1, 0]}"),
      12);
  for (std::size_t i = 11; i + 1 < frames.size(); ++i) {
    const Vec3 moved = 5 * (place_of(frames[i + 1]) - place_of(frames[i - 1]));
    REQUIRE(norm(moved -
                 Vec3{frames[i].velocity(0), frames[i].velocity(1), frames[i].velocity(2)}) < 1e-3);
  }
  const Vec3 expected =
      is_ghost ? 50 * Vec3{std::sin(1.1), 1 - std::cos(1.1), 0} : Vec3{110, 3 + 20 + 50, 0};
  CHECK(norm(place_of(frames[110]) - expected) < 1e-5);
}

TEST_CASE("a fault that cannot apply is an error") {
  const auto [fault, message] = GENERATE(table<std::string, std::string>(
      {{"sensor: imu, kind: jamming", "jamming is for type gnss"},
       {"sensor: imo, kind: dropout", "did you mean 'imu'"},
       {"sensor: imu, kind: melt", "unknown value 'melt'"},
       {"sensor: imu, kind: offset, value: 1", "it needs 'field', one of: accel, gyro"},
       {"sensor: imu, kind: offset, field: gyro", "'value' is missing"},
       {"sensor: imu, kind: offset, field: gyro, value: 1 m", "rad/s"},
       {"sensor: imu, kind: dropout, factor: 2", "no effect on a fault of kind dropout"},
       {"sensor: imu, kind: dropout, from: 2, until: 1", "must be after the fault begins"},
       {"sensor: imu, kind: dropout, instances: [3]", "instances, 0-2"},
       {"sensor: imu, kind: delay, delay: 1, instances: [1]", "acts on whole frames"},
       {"sensor: labels, kind: noise, deviation: 1", "has no reading"},
       {"sensor: labels, kind: delay, delay: 1000", "would hold back"},
       {"sensor: exact, kind: dropout", "the truth cannot have a fault"}}));
  const std::string error = error_of(
      "sensors: {imu: {type: imu, rate: 1, count: 3}, labels: {type: camera, rate: 9, output: "
      "labels},"
      " exact: {type: truth, rate: 1}}\nfaults: [{" +
      fault + "}]");
  CHECK_THAT(error, contains("rig.yaml:2: faults.0") && contains(message));
}

TEST_CASE("an injected fault begins and ends where no frame has been begun") {
  const Plan plan = plan_of("sensors: {imu: {type: imu, rate: 100}, b: {type: imu, rate: 5}}");
  FaultBoard board(plan);
  FaultBoard::Inbox& inbox = board.add_inbox(std::array{&plan.sensors[0]});
  CHECK(board.claim(inbox, 30 * millisecond).empty());
  board.claim(board.add_inbox(std::array{&plan.sensors[1]}), 200 * millisecond);  // not its own
  const Fault fault = board.inject("{sensor: imu, kind: stuck, duration: 1 s}", 20 * millisecond);
  CHECK(fault.from_ns == 30 * millisecond);
  CHECK(fault.until_ns == 1030 * millisecond);
  CHECK(board.claim(inbox, 50 * millisecond).size() == 1);
  CHECK(board.claim(inbox, 50 * millisecond).empty());  // it gets each change once
  CHECK(board.clear("stuck", 40 * millisecond).at(0).until_ns == 50 * millisecond);
  CHECK(board.unended(50 * millisecond).empty());
  CHECK_THROWS_AS(board.clear("stuck", 50 * millisecond), InputError);
}

}  // namespace

TEST_CASE("a dropout of the gyro leaves the accelerometer and the frame") {
  const std::string rig =
      "sensors: {s: {type: imu, rate: 10, count: 2, block: 2}, g: {type: gnss, rate: 1}}\n"
      "faults: [{kind: dropout, from: 0.3 s, until: 0.6 s, ";
  const Traces traces = record(rig + "sensor: s, field: gyro, instances: [1]}]", 1);
  REQUIRE(traces.at("s.gyro").samples() == 10);
  for (std::size_t k = 0; k < 10; ++k) {
    CHECK(std::isnan(traces.at("s.gyro").at(k, 2, 1)) == (k >= 3 && k < 6));
    CHECK(traces.at("s.gyro").at(k, 2, 0) == 0);
    CHECK(traces.at("s.accel").at(k, 2, 1) == Approx(9.80665));
  }
  CHECK_THAT(error_of(rig + "sensor: g, field: velocity}]"),
             contains("g can only drop out as a whole"));
}

}  // namespace hilsense::test
