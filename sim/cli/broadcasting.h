// What `run` and `replay` say and do around the publishing itself.
#pragma once

#include <functional>

#include <hilsense/v1/run.pb.h>

#include "sim/cli/command.h"
#include "sim/publish/options.h"

namespace hilsense::cli {

/// A closed standard error must not cost the end message.
void outlive_the_log();

Option lockstep_option();
Option print_endpoint_option();

/// Tells of the endpoints.
void announce(const Arguments& arguments, const RunOptions& options,
              const v1::Describe& description);

/// The totals, and a row for each of the first topics that had trouble.
void tell_end(const v1::End& end);

/// Tells of the endpoints, calls `run`, and tells how it ended. Throws if it failed.
int broadcast(const Arguments& arguments, const RunOptions& options,
              const v1::Describe& description, const std::function<v1::End()>& run);

}  // namespace hilsense::cli
