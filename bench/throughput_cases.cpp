// How much faster than real time whole sensors run, and how many of them hold it.
#include <fmt/core.h>

#include "bench/cases.h"
#include "bench/reader.h"
#include "kernels/host/host_clock.h"

namespace hilsense::bench {
namespace {

constexpr int reading_threads = 10;

Trial lidars_among(int bodies, const std::string& output, int count = 64) {
  town();
  return {{"traffic"},
          {"--backend=cuda", "--set=sensors.lidar.output=" + output,
           fmt::format("--set=platforms.traffic.count={}", bodies),
           fmt::format("--set=platforms.car.count={}", count)}};
}

/// The truth shows how far the run has come while nobody takes the lidars.
void note_ray_rate(Scorecard& card, Trial trial, std::int64_t duration_ns, double target) {
  constexpr double mrays_a_second = 64 * 128 * 2048 * 10 / 1e6;
  trial.arguments.emplace_back("--speed=max");
  const double alone = mrays_a_second * read_trial(trial, duration_ns, "truth").speed;
  const std::string name = "into host memory, with no client";
  if (target > 0) {
    card.require(name, amount(alone, "Mrays/s"), fmt::format(">= {}", target), alone >= target);
  } else {
    card.note(name, amount(alone, "Mrays/s"));
  }
  const double read =
      mrays_a_second * read_trial(trial, duration_ns, "lidar", reading_threads).speed;
  card.note("to a client that reads it all on ten threads", amount(read, "Mrays/s"));
}

template <int Bodies, int Target>
void range_image_rate(Scorecard& card, const Settings& settings) {
  note_ray_rate(card, lidars_among(Bodies, "range_image"), 4 * settings.duration_ns, Target);
}

void cloud_rate(Scorecard& card, const Settings& settings) {
  note_ray_rate(card, lidars_among(1, "dense"), 2 * settings.duration_ns, 1500);
}

void clouds_in_traffic(Scorecard& card, const Settings& settings) {
  const Readout readout =
      read_trial(lidars_among(900, "dense", 256), settings.duration_ns, "lidar", reading_threads);
  require_on_time(card, readout);
  card.note("read on ten threads", spread(readout.read));
  card.at_most("its p99, against a period", readout.read.quantile(0.99), 100 * millisecond);
}

void radars(Scorecard& card, const Settings& settings) {
  constexpr double mrays_a_second = 64 * 75 * 25 * 20 / 1e6;
  town();
  const auto rate = [](std::vector<std::string> arguments, std::int64_t duration_ns) {
    arguments.emplace_back("--speed=max");
    return mrays_a_second * read_trial({{"radars"}, arguments}, duration_ns).speed;
  };
  const double on_gpu = rate({"--backend=cuda"}, 30 * settings.duration_ns);
  const double on_core = rate({"--backend=cpu", "--threads=1"}, settings.duration_ns / 2);
  card.note("on the GPU", amount(on_gpu, "Mrays/s"));
  card.note("on one core", amount(on_core, "Mrays/s"));
  card.require("their ratio", amount(on_gpu / on_core, "times"), ">= 100", on_gpu >= 100 * on_core);
}

void megahertz_imu(Scorecard& card, const Settings& settings) {
  const auto imu = [](const std::string& backend, int block) {
    return Trial{{"imu"},
                 {"--backend=" + backend, "--set=sensors.imu.rate=1MHz",
                  fmt::format("--set=sensors.imu.block={}", block)}};
  };
  for (const int block : {1, 100}) {
    const Readout readout = read_trial(imu("cuda", block), settings.duration_ns);
    card.note(fmt::format("arrival, with {} sample(s) a frame", block), spread(readout.arrival));
    card.require(fmt::format("lost, late, with {}", block),
                 fmt::format("{}, {}", readout.lost, readout.late), "none",
                 readout.lost + readout.late == 0);
  }
  for (const std::string backend : {"cuda", "cpu"}) {
    Trial unpaced = imu(backend, 100);
    unpaced.arguments.emplace_back("--speed=max");
    card.note("unpaced with 100, on " + backend,
              amount(1e6 * read_trial(unpaced, settings.duration_ns / 2).speed, "/s"));
  }
}

}  // namespace

std::vector<Case> throughput_cases() {
  return {{"lidar-rate", "64 lidars in the town, unpaced, as range images", true,
           range_image_rate<1, 5000>},
          {"traffic-rate", "The same among 900 moving bodies", true, range_image_rate<900, 3000>},
          {"traffic-rate-10k", "Among 10,000", true, range_image_rate<10'000, 0>},
          {"cloud-rate", "Without traffic, as point clouds", true, cloud_rate},
          {"traffic", "256 lidars as point clouds among 900 bodies, in real time", true,
           clouds_in_traffic},
          {"radars", "64 radars in the town, unpaced, against one core", true, radars},
          {"imu-1m", "One IMU at 1 MHz on the GPU", true, megahertz_imu}};
}

}  // namespace hilsense::bench
