// Closing the loop: from a state to the frame that reflects it, and lockstep.
#include <cstring>
#include <future>
#include <thread>

#include <fmt/format.h>

#include "bench/cases.h"
#include "bench/reader.h"
#include "hilsense/v1/imu.pb.h"
#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"
#include "sim/tools/timing/floor.h"

namespace hilsense::bench {

namespace {

Trial live_imus(int count, const std::string& backend) {
  return {{"imu"},
          {"--backend=" + backend, "--control=tcp://127.0.0.1:*",
           "--set=platforms.car.trajectory={live: {max_age: 0.1}}",
           fmt::format("--set=platforms.car.count={}", count)}};
}

/// Its number is its yaw rate, which a gyroscope shows.
constexpr double yaw_rate_step = 0.1;
constexpr std::int64_t state_numbers = 300;

v1::State resting(int count) {
  v1::State state;
  state.set_platform("car");
  for (auto* array :
       {state.mutable_position(), state.mutable_velocity(), state.mutable_angular_velocity()})
    array->Resize(3 * count, 0);
  state.mutable_orientation()->Resize(4 * count, 0.5);
  return state;
}

/// Gives the angular acceleration as zero, or each step of the yaw rate would be carried forward.
v1::State unaccelerated(int count) {
  v1::State state = resting(count);
  state.mutable_angular_acceleration()->Resize(3 * count, 0);
  return state;
}

struct LoopTimes {
  Histogram loop;     // from a state to its frame
  Histogram arrival;  // from a frame's deadline
  Histogram release;  // likewise
};

/// States are stamped as they arrive, so a frame's `state_age_ns` is the wait for its sample.
LoopTimes time_loop(const Trial& trial, int count, std::int64_t duration_ns) {
  constexpr std::int64_t period_ns =
      millisecond + microsecond;  // visits every phase of the samples
  const Running run(trial, duration_ns);
  Client client(run.connection.endpoint, "", trial.client_options());
  std::vector<std::atomic<std::int64_t>> sent_ns(state_numbers);
  std::jthread sender(
      [&, endpoint = client.description().control_endpoint()](const std::stop_token& stop) {
        Control control(endpoint, trial.client_options());
        v1::State state = unaccelerated(count);
        const std::int64_t began_ns = host_now_ns();
        for (std::int64_t i = 0; !stop.stop_requested() && i * period_ns < duration_ns; ++i) {
          state.set_angular_velocity(2, yaw_rate_step * static_cast<double>(i % state_numbers));
          control.wait_until(std::chrono::steady_clock::time_point(
              std::chrono::nanoseconds(began_ns + i * period_ns)));
          sent_ns[i % state_numbers] = host_now_ns();
          control.send(state);
        }
      });

  LoopTimes times;
  std::int64_t latest_state_ns = -1;
  for (std::optional<Received> frame; !stop_signal() && (frame = client.next());) {
    const v1::Header header = frame->header();
    times.release.add(header.sent_ns() - header.due_ns());
    times.arrival.add(frame->received_ns() - header.due_ns());
    const std::int64_t state_ns = header.time_ns() - header.state_age_ns();
    if (!header.has_state_age_ns() || state_ns <= std::max<std::int64_t>(latest_state_ns, 0))
      continue;
    latest_state_ns = state_ns;
    float yaw_rate = 0;
    std::memcpy(&yaw_rate, &frame->array(v1::Imu::kGyroFieldNumber)[2 * sizeof(float)],
                sizeof yaw_rate);
    // A later state that is already known pulls the reading toward itself, and noise is a tenth of
    // a step.
    const auto number = static_cast<std::size_t>(std::max(yaw_rate / yaw_rate_step + 0.3, 0.0));
    std::int64_t from_ns = sent_ns[number % state_numbers];
    if (from_ns > header.due_ns() - header.state_age_ns())
      from_ns = sent_ns[(number + state_numbers - 1) % state_numbers];
    times.loop.add(frame->received_ns() - from_ns - header.state_age_ns());
  }
  if (client.lost() > 0 || times.loop.count() == 0)
    throw std::runtime_error("frames of the live IMU were lost");
  return times;
}

Histogram note_round_trip(Scorecard& card, std::int64_t period_ns, std::int64_t duration_ns,
                          std::size_t bytes = 128) {
  Histogram trip = measure_round_trip(
      {.period_ns = period_ns, .duration_ns = duration_ns, .message_bytes = bytes}, stop_signal());
  card.note("bare round trip of " + format_bytes(bytes), spread(trip));
  return trip;
}

void one_live(Scorecard& card, const Settings& settings) {
  const Trial trial = live_imus(1, "auto");
  const Histogram latency = time_loop(trial.over(Transport::shared), 1, settings.duration_ns).loop;
  card.note("state to frame, in shared memory", spread(latency));
  card.at_most("its p99", latency.quantile(0.99), 15 * microsecond);
  const Histogram by_socket = time_loop(trial, 1, settings.duration_ns).loop;
  card.note("over sockets", spread(by_socket));
  card.at_most("its p99", by_socket.quantile(0.99), 200 * microsecond);
  note_round_trip(card, millisecond, settings.duration_ns / 3);
}

void live_fleet(Scorecard& card, const Settings& settings) {
  constexpr int count = 10'000;
  Trial trial = live_imus(count, "cuda");
  const Histogram latency =
      time_loop(trial.over(Transport::shared), count, settings.duration_ns).loop;
  card.note("state to frame, in shared memory", spread(latency));
  card.at_most("its p99", latency.quantile(0.99), 250 * microsecond);
  trial.spin_ns = 2 * millisecond;
  card.note("over sockets, to a client that spins",
            spread(time_loop(trial, count, settings.duration_ns / 2).loop));
  note_round_trip(card, millisecond, settings.duration_ns / 10,
                  unaccelerated(count).ByteSizeLong());
}

void live_on_gpu(Scorecard& card, const Settings& settings) {
  for (const auto& [count, limit_us] : {std::pair{1, 20}, {1000, 30}, {10'000, 60}}) {
    Trial trial = live_imus(count, "cuda").over(Transport::shared);
    const auto [loop, arrival, release] = time_loop(trial, count, settings.duration_ns);
    card.note(fmt::format("{}: release", count), spread(release));
    card.note(fmt::format("{}: arrival", count), spread(arrival));
    card.at_most(fmt::format("{}: its p99", count), arrival.quantile(0.99), limit_us * microsecond);
    trial.arguments.emplace_back("--pacer=host");
    card.note(fmt::format("{}: with --pacer host", count),
              spread(time_loop(trial, count, settings.duration_ns).arrival));
  }
}

/// Each sensor has a client of its own, as its driver would.
void live_car(Scorecard& card, const Settings& settings) {
  town();
  const std::vector<std::pair<std::string, std::int64_t>> limits_us{
      {"imu", 20}, {"lidar", 300}, {"front", 1500}, {"back", 1500}};
  const Running run({{"car"},
                     {"--control=tcp://127.0.0.1:*",
                      "--set=platforms.car={trajectory: live, position: [-150, 0, 1.8]}"}},
                    settings.duration_ns, static_cast<int>(limits_us.size()));
  Control control(discover(run.connection, stop_signal()).control_endpoint());
  std::vector<std::future<Readout>> readers;
  readers.reserve(limits_us.size());
  for (const auto& [name, limit_us] : limits_us)
    readers.push_back(std::async(std::launch::async, read_out,
                                 Client(run.connection.endpoint, name), settings.duration_ns, 1));
  v1::State state = resting(1);
  for (int i = 0; i < 4; ++i) state.set_orientation(i, i == 3 ? 1 : 0);
  state.set_position(2, 1.8);
  state.set_velocity(0, 10);
  const auto began = std::chrono::steady_clock::now();
  for (std::int64_t time_ns = 0; time_ns < settings.duration_ns && !stop_signal();
       time_ns += millisecond + microsecond) {
    state.set_position(0, -150 + 10 * seconds(time_ns));
    control.wait_until(began + std::chrono::nanoseconds(time_ns));
    control.send(state);
  }
  std::uint64_t lost = 0;
  for (auto reader = readers.begin(); const auto& [name, limit_us] : limits_us) {
    const Readout readout = reader++->get();
    card.note(name + " arrival", spread(readout.arrival));
    card.at_most(name + " p99", readout.arrival.quantile(0.99), limit_us * microsecond);
    lost += readout.lost;
  }
  card.require("lost", std::to_string(lost), "none", lost == 0);
}

double steps_per_s(Trial trial, std::int64_t duration_ns, int ranks = 1) {
  constexpr std::int64_t endless_ns = 1'000'000 * second;
  trial.arguments.insert(trial.arguments.end(),
                         {"--lockstep", "--meet=ipc://" + (scratch() / "meet").string()});
  std::vector<std::string> words = trial.run_arguments(endless_ns);
  words.insert(words.begin(), {"run", "--wait-for=1", ""});
  std::deque<Child> others;
  for (int rank = 1; rank < ranks; ++rank) {
    words[2] = fmt::format("--shard={}/{}", rank, ranks);
    others.emplace_back(words);
  }
  trial.arguments.push_back(fmt::format("--shard=0/{}", ranks));
  const Running run(trial, endless_ns);
  Client client(run.connection.endpoint, "", trial.client_options());
  Control control(client.description().control_endpoint(), trial.client_options());
  const std::array states{resting(1)};
  std::int64_t steps = 0;
  std::int64_t began_ns = host_now_ns();
  for (; (steps == 0 || host_now_ns() - began_ns < duration_ns) && !stop_signal(); ++steps) {
    control.step(std::chrono::milliseconds(1), states);
    for (int topic = 0; topic < client.description().topics_size(); ++topic) {
      if (client.next().value().header().sample_index() != static_cast<std::uint64_t>(steps))
        throw std::runtime_error("a step gave the wrong frame");
    }
    if (steps == 0) began_ns = host_now_ns();
  }
  return static_cast<double>(steps - 1) / seconds(host_now_ns() - began_ns);
}

void lockstep(Scorecard& card, const Settings& settings) {
  const std::int64_t duration_ns = settings.duration_ns / 6;
  const double rate = steps_per_s(live_imus(1, "auto").over(Transport::shared), duration_ns);
  card.require("in shared memory", amount(rate, "steps/s"), ">= 100000", rate >= 100'000);
  card.note("over sockets", amount(steps_per_s(live_imus(1, "auto"), duration_ns), "steps/s"));
  if (Backend::choose({}).gpu) {
    card.note(
        "in shared memory, with the IMU on the GPU",
        amount(steps_per_s(live_imus(1, "cuda").over(Transport::shared), duration_ns), "steps/s"));
  }
  note_round_trip(card, 100 * microsecond, settings.duration_ns / 30);
}

/// Four IMUs on one platform, so that each rank has a frame in each step.
void shard_steps(Scorecard& card, const Settings& settings) {
  Trial trial = live_imus(1, "cpu").over(Transport::shared);
  trial.arguments.emplace_back("--set=sensors.imu.count=4");
  for (const int ranks : {1, 2, 4}) {
    card.note(fmt::format("a step with {} rank(s)", ranks),
              elapsed(std::llround(1e9 / steps_per_s(trial, settings.duration_ns / 6, ranks))));
  }
  note_round_trip(card, 100 * microsecond, settings.duration_ns / 30);
}

}  // namespace

std::vector<Case> loop_cases() {
  return {
      {"live", "State in and one IMU's frame out, at 1 kHz", false, one_live},
      {"live-fleet", "The same for 10,000", true, live_fleet},
      {"live-gpu", "1, 1,000 and 10,000 live IMUs on the GPU, by each pacer", true, live_on_gpu},
      {"live-car", "The car on a live platform", true, live_car},
      {"lockstep", "A state, a step of 1 ms and its frame, over and over", false, lockstep},
      {"shard-steps", "The same with 1, 2 and 4 ranks", false, shard_steps}};
}

}  // namespace hilsense::bench
