// Options that several commands take, and what they come to.
#pragma once

#include "sim/cli/command.h"
#include "sim/plan/plan.h"
#include "sim/runtime/backend.h"
#include "sim/transport/subscriber.h"

namespace hilsense::cli {

/// --seed and --set.
Options override_options();
/// --backend and --threads.
Options backend_options();
Option publish_option();
/// All that `run` takes.
Options run_options();
/// --connect and --timeout.
Options client_options();

/// Loads the first operand with its overrides, and tells of its warnings.
Plan read_plan(const Arguments& arguments);
RunOptions read_run_options(const Arguments& arguments);
/// Chooses, and tells what it chose.
Backend choose_backend(const RunOptions& options);
Contact read_contact(const Arguments& arguments);

}  // namespace hilsense::cli
