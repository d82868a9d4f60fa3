#include <algorithm>
#include <csignal>

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/protocols.h"
#include "sim/cli/shared_options.h"

namespace hilsense::cli {
namespace {

v1::Describe find_run(const ConnectOptions& connection, bool uses_control) try {
  return discover(connection, stop_signal());
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error& silence) {
  if (!connection.keys || stop_signal()) throw;
  throw std::runtime_error(
      fmt::format("{}; if its 'security' lacks 'publish: true', {}", silence.what(),
                  uses_control ? "add --control-keys-only" : "leave out the keys"));
}

bridges::Session begin_session(const Arguments& arguments, bool uses_control) {
  ConnectOptions connection = read_connect_options(arguments);
  const std::optional<ClientKeys> control_keys = take_control_keys(arguments, connection);
  return {connection,
          find_run(connection, uses_control),
          stop_signal(),
          tell,
          [](std::string_view line) { print(std::string(line) + "\n"); },
          arguments.has("wait-for-peer"),
          control_keys,
          arguments.has("strict")};
}

Node structured_settings(const Arguments& arguments) {
  Node settings = parse_yaml("{}", {"the options", {}}, false);
  for (const Option& option : structured_options()) {
    const std::optional<std::string> text = arguments.text(option.name);
    if (!text) continue;
    const std::string yaml =
        option.value == "YAML" ? *text : "'" + replaced(*text, "'", "''") + "'";
    apply_override(settings, replaced(option.name, "-", "_") + "=" + yaml, "--" + option.name);
  }
  return settings;
}

int bridge(const Arguments& arguments) {
  const std::string name = lower_case(arguments.operands[0]);
  const auto protocol = std::ranges::find(protocols(), name, &Protocol::name);
  if (protocol == protocols().end()) {
    std::vector<std::string> names(protocols().size());
    std::ranges::transform(protocols(), names.begin(), &Protocol::name);
    throw InputError("unknown protocol " + in_quotes(name) + suggestion(name, names));
  }
  refuse_foreign_options(arguments, name);
  const bool uses_control = protocol->uses_control;
  if (arguments.has("control-keys-only") && !uses_control)
    throw InputError("--control-keys-only applies to mavlink, ardupilot, ros2, can, not to " +
                     name);
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));  // a peer may leave in mid-write
  const Node settings = structured_settings(arguments);
  std::unique_ptr<bridges::Port> port = protocol->open_early(arguments);
  const bridges::Session session = begin_session(arguments, uses_control);
  Reader reader;
  Section structured = reader.root(settings);
  const BoundBridge bound = protocol->bind(arguments, structured, session.description);
  reader.finish();
  bound.serve(session, port ? std::move(port) : bound.open());
  return success;
}

}  // namespace

Command bridge_command() {
  const Option keys{"control-keys-only", "",
                    "mavlink, ardupilot, ros2, can: Subscribe without the keys, for a run whose "
                    "'security' lacks 'publish: true'"};
  return {"bridge",
          "PROTOCOL",
          "Speak a device's protocol for a running simulator: nmea, ubx, velodyne, ouster, "
          "mavlink, ardupilot, ros2 or can",
          "hilsense bridge nmea --to pty:/tmp/gps --baud 38400",
          protocol_options() + structured_options() + Options{keys} + client_options(),
          bridge};
}

}  // namespace hilsense::cli
