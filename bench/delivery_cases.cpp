// Rigs that were not arranged for the transport, in shared memory and over sockets.
#include <algorithm>
#include <cstring>
#include <future>

#include <fmt/format.h>

#include "bench/cases.h"
#include "hilsense/v1/imu.pb.h"
#include "kernels/host/host_clock.h"
#include "sim/base/embedded.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"

namespace hilsense {
std::span<const EmbeddedFile> embedded_street();
}

namespace hilsense::bench {
namespace {

void note_arrivals(Scorecard& card, const Verdict& verdict, std::size_t topics) {
  for (const TopicTiming& topic : std::span(verdict.measurement.topics).first(topics)) {
    card.note(topic.name + " arrival, " + verdict.measurement.transport,
              spread_and_loss(topic.arrival, topic.lost()));
  }
}

void car(Scorecard& card, const Settings& settings) {
  town();
  const Trial trial{{"car"}, {"--backend=cuda"}};
  const Verdict verdict = trial.over(Transport::shared).run(settings.duration_ns);
  require_real_time(card, verdict);
  for (const TopicTiming& topic : verdict.measurement.topics) {
    card.at_most(topic.name + " arrival p99", topic.arrival.quantile(0.99),
                 (topic.name == "imu" ? 15 : 50) * microsecond);
  }
  note_arrivals(card, trial.run(settings.duration_ns), verdict.measurement.topics.size());

  const Running run(trial, settings.duration_ns, 2);
  Child everything({"timing", "--connect=" + run.connection.endpoint, "--transport=shared",
                    "--floor=0", "--json=" + (scratch() / "car.json").string()});
  const Histogram stock =
      stock_arrival(run.connection.endpoint, "imu/", settings.duration_ns / millisecond, true);
  card.note("imu, to a stock subscriber that takes wake messages", spread(stock));
  card.at_most("its p99", stock.quantile(0.99), 80 * microsecond);
}

/// Of each axis of a packed array of floats.
std::array<double, 3> means_of(std::span<const std::byte> bytes) {
  std::array<float, 48> sums{};  // a multiple of the axes, and of a vector's width
  const auto add = [&](std::size_t from, std::size_t lane) {
    float value = 0;
    std::memcpy(&value, &bytes[from + lane * sizeof value], sizeof value);
    sums[lane] += value;
  };
  std::size_t at = 0;
  for (; at + sizeof sums <= bytes.size(); at += sizeof sums) {
#pragma GCC unroll 48
    for (std::size_t lane = 0; lane < 48; ++lane) add(at, lane);
  }
  for (std::size_t lane = 0; at + lane * sizeof(float) < bytes.size(); ++lane) add(at, lane);
  std::array<double, 3> means{};
  for (std::size_t lane = 0; lane < sums.size(); ++lane)
    means[lane % 3] += 3.0 * sizeof(float) * sums[lane] / static_cast<double>(bytes.size());
  return means;
}

struct Reading {
  Histogram done;  // from a frame's deadline until its last value has been read
  std::uint64_t lost = 0;
  std::uint64_t wrong = 0;
};

/// The workload's circle turns at 0.5 rad/s, on level ground.
Reading read_every_value(Client client) {
  Reading reading;
  for (std::optional<Received> frame; !stop_signal() && (frame = client.next());) {
    const double yaw_rate = means_of(frame->array(v1::Imu::kGyroFieldNumber))[2];
    const double upward = means_of(frame->array(v1::Imu::kAccelFieldNumber))[2];
    if (std::abs(yaw_rate - 0.5) > 0.01 || std::abs(upward - 9.81) > 0.05) ++reading.wrong;
    reading.done.add(host_now_ns() - frame->header().due_ns());
  }
  reading.lost = client.lost();
  return reading;
}

/// Gives the slowest client's times, and the counts of all.
Reading read_in_parts(const Trial& trial, int clients, std::int64_t duration_ns) {
  const Running run(trial, duration_ns, clients);
  const v1::Describe description = discover(run.connection, stop_signal());
  std::vector<std::future<Reading>> readers;
  for (const v1::TopicInfo& info : description.topics()) {
    readers.push_back(
        std::async(std::launch::async, read_every_value,
                   Client(run.connection.endpoint, info.topic(), trial.client_options())));
  }
  Reading all;
  for (std::future<Reading>& reader : readers) {
    const Reading one = reader.get();
    if (all.done.count() == 0 || one.done.quantile(0.99) > all.done.quantile(0.99))
      all.done = one.done;
    all.lost += one.lost;
    all.wrong += one.wrong;
  }
  return all;
}

template <int Count, int Clients>
void imus_read(Scorecard& card, const Settings& settings) {
  const std::vector<std::string> endpoints = [] {
    std::vector<std::string> all(Clients);
    for (int i = 0; i < Clients; ++i) all[i] = fmt::format("'ipc://{}'", i);
    return all;
  }();
  const Trial trial{{"imu"},
                    {"--backend=cuda", fmt::format("--set=sensors.imu.count={}", Count)},
                    "    publish: [" + joined(endpoints, ", ") + "]\n"};
  const Reading shared =
      read_in_parts(trial.over(Transport::shared), Clients, settings.duration_ns);
  card.note("read, in shared memory", spread(shared.done));
  card.at_most("its p99", shared.done.quantile(0.99), 5 * millisecond);
  card.require("lost, wrong", fmt::format("{}, {}", shared.lost, shared.wrong), "none",
               shared.lost + shared.wrong == 0);
  const Reading sockets = read_in_parts(trial, Clients, settings.duration_ns / 4);
  card.note("over sockets, for a quarter of the time", spread_and_loss(sockets.done, sockets.lost));
}

void named(Scorecard& card, const Settings& settings) {
  Trial trial{{"imu"}, {"--backend=cuda"}};
  for (int i = 0; i < 999; ++i) trial.more_yaml += fmt::format("  s{}: *imu\n", i);
  const auto read = [](const Trial& rig, std::int64_t duration_ns) {
    const Running run(rig, duration_ns);
    Client client(run.connection.endpoint, "", rig.client_options());
    Reading reading;
    for (std::optional<Received> frame; !stop_signal() && (frame = client.next());) {
      float upward = 0;
      std::memcpy(&upward, &frame->array(v1::Imu::kAccelFieldNumber)[2 * sizeof upward],
                  sizeof upward);
      if (std::abs(upward - 9.81) > 1) ++reading.wrong;
      reading.done.add(frame->received_ns() - read_header(frame->bytes()).value().due_ns);
    }
    reading.lost = client.lost();
    return reading;
  };
  const Reading shared = read(trial.over(Transport::shared), settings.duration_ns);
  card.note("arrival at one client, in shared memory", spread(shared.done));
  card.at_most("its p99", shared.done.quantile(0.99), 5 * millisecond);
  card.require("lost, wrong", fmt::format("{}, {}", shared.lost, shared.wrong), "none",
               shared.lost + shared.wrong == 0);
  const Reading sockets = read(trial, settings.duration_ns / 4);
  card.note("over sockets, for a quarter of the time", spread_and_loss(sockets.done, sockets.lost));
}

void street(Scorecard& card, const Settings& settings) {
  Cores cores = allowed_cores();
  cores.resize(std::min<std::size_t>(cores.size(), 2));
  const OnCores two(cores);
  std::filesystem::create_directory(scratch() / "street");
  for (const EmbeddedFile& mesh : embedded_street())
    write_file(scratch() / fmt::format("street/{}.glb", mesh.name), mesh.content);
  const Trial trial{{"street"}, {"--backend=cpu"}};
  const Verdict verdict = trial.over(Transport::shared).run(settings.duration_ns);
  require_real_time(card, verdict);
  const auto imu_of = [](const Verdict& run) {
    return *std::ranges::find(run.measurement.topics, "car/imu", &TopicTiming::name);
  };
  card.note("car/imu arrival", spread(imu_of(verdict).arrival));
  card.at_most("its p99", imu_of(verdict).arrival.quantile(0.99), 500 * microsecond);
  const Verdict sockets = trial.run(settings.duration_ns);
  card.note("over sockets", spread(imu_of(sockets).arrival));
  note_bare_socket(card, imu_of(sockets), settings.duration_ns / 3);
}

}  // namespace

std::vector<Case> delivery_cases() {
  return {{"car", "An IMU, a lidar and two 1080p cameras on one endpoint", true, car},
          {"imu-million", "A million IMUs at 1 kHz, to eight clients that read every value", true,
           imus_read<1'000'000, 8>},
          {"named", "1,000 named IMUs at 1 kHz, to one client", true, named},
          {"street", "The demo's street on two cores", false, street}};
}

}  // namespace hilsense::bench
