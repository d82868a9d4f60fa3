// Options that several commands take, and what they come to.
#pragma once

#include "sim/cli/command.h"
#include "sim/client/subscriber.h"
#include "sim/engine/backend.h"
#include "sim/formats/config/node.h"
#include "sim/plan/load.h"

namespace hilsense::cli {

/// --seed and --set.
Options override_options();
/// --backend and --threads.
Options backend_options();
Option publish_option();
Option speed_option();
Option wait_for_option();
/// All that `run` takes.
Options run_options();
/// --connect, --timeout, --spin, --transport and the keys.
Options client_options(Transport usual = Transport::automatic);

/// A rate file with the overrides applied.
Node read_rate_file(const Arguments& arguments, const std::string& path);
/// Tells of its warnings.
Plan plan_from(const Node& document, PlanUse use = PlanUse::publishing,
               const BridgeReader& read_bridges = {});
/// Throws InputError for an endpoint that no other process can reach.
void check_reachable(const std::string& endpoint);
/// An endpoint on the command line, which must be reachable.
std::string parse_endpoint(const std::string& text);

RunOptions read_run_options(const Arguments& arguments);
/// Chooses, and tells what it chose.
Backend choose_backend(const RunOptions& options);
ConnectOptions read_connect_options(const Arguments& arguments,
                                    Transport usual = Transport::automatic);
/// Leaves `connection` without its keys if --control-keys-only says so, and gives them.
std::optional<ClientKeys> take_control_keys(const Arguments& arguments, ConnectOptions& connection);

}  // namespace hilsense::cli
