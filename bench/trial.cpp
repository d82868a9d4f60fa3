#include "bench/trial.h"

#include <algorithm>
#include <thread>
#include <utility>

#include <fmt/core.h>

#include "kernels/host/host_clock.h"
#include "sim/base/embedded.h"
#include "sim/base/os/scratch_folder.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/text/files.h"
#include "sim/engine/windows.h"
#include "sim/publish/topology.h"
#include "sim/tools/timing/floor.h"
#include "sim/transport/zmq/retry.h"
#include "sim/wire/topics.h"

namespace hilsense::bench {
namespace {

constexpr std::int64_t timeout_ns = 10 * second;

/// Each workload ends with its sensors, so later ones add theirs to the first one's.
std::string merged(const std::vector<std::string>& workloads) {
  constexpr std::string_view sensors = "\nsensors:\n";
  std::string text;
  for (const std::string& name : workloads) {
    const std::string_view content = embedded(name);
    text += content.substr(text.empty() ? 0 : content.find(sensors) + sensors.size());
  }
  return text;
}

ConnectOptions connection_of(const Trial& trial, const std::string& endpoint) {
  return {endpoint, timeout_ns, {}, trial.spin_ns, trial.transport, false, plan_own_cores()};
}

void note_topics(Scorecard& card, const Verdict& verdict) {
  card.note("back end, transport",
            verdict.measurement.backend + ", " + verdict.measurement.transport);
  constexpr std::size_t most_shown = 5;
  std::vector<const TopicTiming*> shown;
  std::uint64_t lost = 0;
  std::uint64_t early = 0;
  std::uint64_t expected = 0;
  for (const TopicTiming& topic : verdict.measurement.topics) {
    shown.push_back(&topic);
    lost += topic.lost();
    early += topic.early;
    expected += topic.expected;
  }
  if (shown.size() > most_shown) {
    card.note("topics", fmt::format("{}, of which the slowest follows", shown.size()));
    shown = {std::ranges::max(
        shown, {}, [](const TopicTiming* topic) { return topic->arrival.quantile(0.99); })};
  }
  for (const TopicTiming* topic : shown) {
    card.note(topic->name + " release", spread(topic->release));
    card.note(topic->name + " arrival", spread(topic->arrival));
  }
  card.require("lost, early", fmt::format("{}, {} of {}", lost, early, expected), "none",
               lost + early == 0 && verdict.run_failures.empty());
}

}  // namespace

std::string_view embedded(const std::string& name) {
  return std::ranges::find(embedded_workloads(), name, &EmbeddedFile::name)->content;
}

const ScratchFolder& scratch() {
  static const ScratchFolder shared;
  return shared;
}

Backend cuda_backend() {
  RunOptions options;
  options.processor = Processor::cuda;
  return Backend::choose(options);
}

std::filesystem::path Trial::write() const {
  std::filesystem::path file = scratch() / "workload.yaml";
  write_file(file, merged(workloads) + more_yaml);
  return file;
}

std::vector<std::string> Trial::run_arguments(std::int64_t duration_ns) const {
  std::vector<std::string> all{write(), "--publish=" + endpoint,
                               fmt::format("--duration={}ns", duration_ns)};
  all.insert(all.end(), arguments.begin(), arguments.end());
  return all;
}

ClientOptions Trial::client_options() const {
  ClientOptions options{.transport =
                            std::string(transport_names.at(static_cast<std::size_t>(transport)))};
  if (spin_ns) options.spin = std::chrono::nanoseconds(*spin_ns);
  return options;
}

Verdict Trial::run(std::int64_t duration_ns) const {
  return {measure_own_run(run_arguments(duration_ns), connection_of(*this, ""), stop_signal()), {}};
}

Running::Running(const Trial& trial, std::int64_t duration_ns, int subscribers)
    : child([&] {
        std::vector<std::string> words = trial.run_arguments(duration_ns);
        words.insert(words.begin(),
                     {"run", "--print-endpoint", fmt::format("--wait-for={}", subscribers)});
        return words;
      }()),
      connection(connection_of(trial, child.read_line().value_or(""))) {
  if (connection.endpoint.empty()) throw PublisherRefused(child.wait());
}

Subscriber Running::subscribe() const { return {connection, discover(connection, stop_signal())}; }

std::filesystem::path town() {
  std::filesystem::path path = scratch() / "town.stl";
  if (!std::filesystem::exists(path) &&
      Child("python3", {"-c", std::string(embedded("make_town")), path}).wait() != 0) {
    throw std::runtime_error("making the town needs python3");
  }
  return path;
}

double rate_of(const Plan& plan, const SensorPlan& sensor, const Backend& backend, int runs) {
  WindowPlanner planner({&sensor}, 1, std::nullopt);
  const std::unique_ptr<Executor> executor = backend.make_executor(planner.workload(plan));
  std::int64_t best_ns = never;
  for (int run = 0; run < runs; ++run) {
    const Window window = planner.take();
    const std::int64_t began_ns = host_now_ns();
    executor->submit(0, {window.jobs}, {});
    while (executor->collect(0) == nullptr) {
    }
    best_ns = std::min(best_ns, host_now_ns() - began_ns);
  }
  const Program& program = sensor.program;
  const CellLayout& cells = program.rays.layout;
  return (program.rays.exists() ? static_cast<double>(cells.rays())
                                : 1.0 * program.count * program.block) /
         seconds(best_ns);
}

Histogram stock_arrival(const std::string& endpoint, const std::string& topic, std::int64_t frames,
                        bool takes_wake) {
  constexpr std::int64_t polling_ns = 400 * microsecond;
  zmq::context_t context;
  zmq::socket_t socket(context, zmq::socket_type::sub);
  socket.set(zmq::sockopt::rcvtimeo, static_cast<int>(timeout_ns / millisecond));
  if (takes_wake) socket.set(zmq::sockopt::subscribe, topics::wake);
  socket.set(zmq::sockopt::subscribe, topic);
  socket.connect(endpoint);
  Histogram arrival;
  zmq::message_t part;
  for (std::int64_t heard_ns = 0; std::cmp_less(arrival.count(), frames) && !stop_signal();) {
    const bool polls = takes_wake && host_now_ns() - heard_ns < polling_ns;
    const auto flags = polls ? zmq::recv_flags::dontwait : zmq::recv_flags::none;
    if (!despite_signals([&] { return socket.recv(part, flags); })) {
      if (!polls) throw std::runtime_error("the stock subscriber lost frames");
      std::this_thread::yield();
      continue;
    }
    heard_ns = host_now_ns();
    if (const auto header = read_header({part.data<std::byte>(), part.size()}))
      arrival.add(heard_ns - header->due_ns);
  }
  return arrival;
}

void require_real_time(Scorecard& card, const Verdict& verdict) {
  note_topics(card, verdict);
  card.require("timing test", verdict.passed() ? "passes" : verdict.failures().front(), "passes",
               verdict.passed());
}

void require_real_time_when_shared(Scorecard& card, const Verdict& verdict) {
  note_topics(card, verdict);
  for (const TopicTiming& topic : verdict.measurement.topics)
    card.at_most(topic.name + " arrival p50", topic.arrival.quantile(0.5), 5 * millisecond);
}

Histogram note_bare_socket(Scorecard& card, const TopicTiming& topic, std::int64_t duration_ns) {
  const Floor floor{.period_ns = std::llround(1e9 / topic.rate_hz),
                    .duration_ns = duration_ns,
                    .message_bytes = topic.message_bytes};
  Histogram arrival = measure_floor(floor, stop_signal());
  card.note(fmt::format("bare socket, {} at {}", format_bytes(topic.message_bytes),
                        format_scaled(topic.rate_hz, "Hz")),
            spread(arrival));
  return arrival;
}

}  // namespace hilsense::bench
