#pragma once

#include "sim/cli/command.h"

namespace hilsense::cli {

Command run_command();
Command check_command();
Command test_command();
Command keep_command();
Command preview_command();
Command timing_command();
Command list_command();
Command echo_command();
Command monitor_command();
Command control_command();
Command keygen_command();
Command export_command();
Command record_command();
Command replay_command();
Command allan_command();
Command import_command();
Command presets_command();
Command init_command();
Command schema_command();
Command devices_command();
Command bridge_command();
Command bench_command();
Command send_floor_command();
Command completion_command();

/// In the order of the help. Those without a summary are hidden.
std::vector<Command> all_commands();

}  // namespace hilsense::cli
