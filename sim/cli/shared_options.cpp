#include "sim/cli/shared_options.h"

#include <fmt/core.h>

#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"
#include "sim/plan/load.h"
#include "sim/publish/topology.h"
#include "sim/wire/address.h"

namespace hilsense::cli {
namespace {

double parse_speed(const std::string& text) {
  if (lower_case(text) == "max") return 0;
  const std::optional<double> speed = to_number(text);
  if (speed && *speed >= slowest_speed && *speed <= fastest_speed) return *speed;
  throw InputError(fmt::format("{} must be 'max' or a number from {:g} to {:g}", in_quotes(text),
                               slowest_speed, fastest_speed));
}

}  // namespace

std::string parse_endpoint(const std::string& text) {
  check_reachable(text);
  return normalise_endpoint(text, {});
}

void check_reachable(const std::string& endpoint) {
  if (is_inproc(endpoint))
    throw InputError(in_quotes(endpoint) + " is only for a program that embeds the simulator");
}

Options override_options() {
  return {{"seed", "N", "Override the file's seed"},
          {"set", "KEY=VALUE", "Override any key, as in sensors.car/imu.rate=2kHz; may be repeated",
           true}};
}

Options backend_options() {
  return {{"backend", "NAME", "auto (the default), cuda or cpu"},
          {"threads", "N", "Threads of the CPU back end"}};
}

Option publish_option() { return {"publish", "EP", "Override the file's endpoint"}; }

Option speed_option() {
  return {"speed", "X", "Simulated seconds per real second; 'max' is unpaced and lossless"};
}

Option wait_for_option() {
  return {"wait-for", "N", "Hold time zero until N subscriptions have arrived"};
}

Options run_options() {
  return Options{{"duration", "T",
                  "Simulated time to cover, such as 10s; by default, until interrupted"},
                 speed_option(),
                 {"pacer", "NAME", "hybrid (the default), host or device-sleep"},
                 wait_for_option(),
                 publish_option(),
                 {"control", "EP", "Take requests and live state on this endpoint"}} +
         backend_options() + override_options();
}

Options client_options(Transport usual) {
  return {{"connect", "EP",
           fmt::format("Any of the simulator's endpoints; by default {}", default_endpoint)},
          {"timeout", "T",
           "Give up on a simulator that is silent this long; by default 5s. One that is running "
           "may be silent for 1s"},
          {"key", "F", "Your secret key, if that endpoint has CURVE keys"},
          {"server-key", "F", "And its public key"},
          {"spin", "T", "Poll this long when a message is near, in place of sleeping"},
          {"transport", "NAME",
           fmt::format("auto, shared (memory) or socket; by default {}",
                       transport_names.at(static_cast<std::size_t>(usual)))}};
}

Node read_rate_file(const Arguments& arguments, const std::string& path) {
  std::vector<Override> overrides;
  for (const std::string& assignment : arguments.all("set"))
    overrides.push_back({assignment, "--set " + printable(assignment)});
  if (const auto seed = arguments.parsed("seed", parse_whole_number))
    overrides.push_back({fmt::format("seed={}", *seed), "--seed"});
  for (const std::string key : {"publish", "control"}) {
    if (const auto endpoint = arguments.parsed(key, parse_endpoint))
      overrides.push_back(
          {fmt::format("{}='{}'", key, replaced(*endpoint, "'", "''")), "--" + key});
  }
  return load_rate_file(path, overrides);
}

Plan plan_from(const Node& document, PlanUse use, const BridgeReader& read_bridges) {
  Plan plan = read_plan(document, use, read_bridges);
  for (const std::string& warning : plan.warnings) tell("warning: " + warning);
  return plan;
}

RunOptions read_run_options(const Arguments& arguments) {
  RunOptions options;
  options.duration_ns = arguments.duration_ns("duration");
  options.speed = arguments.parsed("speed", parse_speed).value_or(1);
  if (lower_case(arguments.text("backend").value_or("")) == "gpu")  // whose nearest name is cpu
    throw InputError("--backend: the GPU's back end is called 'cuda'");
  options.processor =
      static_cast<Processor>(arguments.choice("backend", processor_names).value_or(0));
  options.pacer = static_cast<Pacer>(arguments.choice("pacer", pacer_names).value_or(0));
  options.threads = static_cast<int>(arguments.whole_number("threads", 1, 1024).value_or(0));
  options.wait_for = arguments.whole_number("wait-for", 0, 1'000'000).value_or(0);
  options.awaited_client = arguments.text("await-client").value_or("");
  options.warn = [](const std::string& warning) { tell("warning: " + warning); };
  options.is_lockstep = arguments.has("lockstep");
  if (options.is_lockstep && arguments.has("speed"))
    throw InputError("--speed has no effect with --lockstep");
  if (options.is_lockstep) options.speed = 0;
  return options;
}

Backend choose_backend(const RunOptions& options) {
  Backend backend = Backend::choose(options);
  std::string line = "back end: " + backend.name();
  if (options.is_paced()) line += fmt::format(", pacer {}", backend.pacer_name());
  if (!backend.why_no_gpu.empty()) line += "; no GPU, because " + backend.why_no_gpu;
  tell(line);
  return backend;
}

ConnectOptions read_connect_options(const Arguments& arguments, Transport usual) {
  ConnectOptions connection{
      arguments.parsed("connect", parse_endpoint).value_or(std::string(default_endpoint))};
  connection.timeout_ns = arguments.duration_ns("timeout").value_or(connection.timeout_ns);
  connection.spin_ns = arguments.duration_ns("spin", true);
  connection.transport = static_cast<Transport>(
      arguments.choice("transport", transport_names).value_or(static_cast<std::size_t>(usual)));
  connection.cores = plan_own_cores();
  if (arguments.has("key") != arguments.has("server-key"))
    throw InputError("--key and --server-key go together");
  if (arguments.has("key")) {
    connection.keys = {read_key(arguments.all("key")[0], KeyKind::secret),
                       read_key(arguments.all("server-key")[0], KeyKind::public_key)};
  }
  return connection;
}

std::optional<ClientKeys> take_control_keys(const Arguments& arguments,
                                            ConnectOptions& connection) {
  if (!arguments.has("control-keys-only")) return connection.keys;
  if (!connection.keys) throw InputError("--control-keys-only needs --key and --server-key");
  return std::exchange(connection.keys, {});
}

}  // namespace hilsense::cli
