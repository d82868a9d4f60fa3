#include <algorithm>

#include "hilsense/simulator.h"
#include "sim/base/os/standard_streams.h"
#include "sim/base/os/tuning.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/tools/timing/measurement.h"
#include "sim/wire/protobuf_log.h"

namespace hilsense::cli {

std::vector<Command> all_commands() {
  return {run_command(),        check_command(),      test_command(),    timing_command(),
          list_command(),       echo_command(),       monitor_command(), control_command(),
          keygen_command(),     record_command(),     replay_command(),  bridge_command(),
          export_command(),     allan_command(),      import_command(),  presets_command(),
          init_command(),       schema_command(),     devices_command(), bench_command(),
          completion_command(), send_floor_command(), keep_command(),    preview_command()};
}

namespace {

std::string overview(const std::vector<Command>& commands) {
  Grid grid;
  for (const Command& command : commands) {
    if (!command.summary.empty())
      grid.push_back({"  " + command.name + " " + command.operands, command.summary});
  }
  return "hilsense simulates sensors and publishes their frames in real time.\n\n"
         "Usage: hilsense COMMAND [OPTIONS]\n\n" +
         format_grid(grid) +
         "\n'hilsense COMMAND --help' gives a command's options and an example, and "
         "'hilsense --version' the version.";
}

const Command& find_command(const std::vector<Command>& commands, const std::string& name) {
  std::vector<std::string> names;
  for (const Command& command : commands) {
    if (command.name == name) return command;
    if (!command.summary.empty()) names.push_back(command.name);
  }
  throw InputError("unknown command " + in_quotes(name) + suggestion(name, names));
}

int dispatch(const std::vector<std::string>& words) {
  const std::vector<Command> commands = all_commands();
  if (words.empty()) {
    tell(overview(commands));
    return bad_input;
  }
  if (words[0] == "--version") {
    print("hilsense " HILSENSE_VERSION "\n");
  } else if (words[0] == "--help" || words[0] == "-h" || words[0] == "help") {
    print(words.size() > 1 ? help_text(find_command(commands, words[1]))
                           : overview(commands) + "\n");
  } else {
    const Command& command = find_command(commands, words[0]);
    if (const auto arguments = parse_arguments(command, {words.begin() + 1, words.end()}))
      return command.run(*arguments);
    print(help_text(command));
  }
  return success;
}

int report(const std::exception& problem, Status status) {
  for (const std::string_view line : split(problem.what(), '\n'))
    tell("error: " + std::string(line));
  return status;
}

}  // namespace
}  // namespace hilsense::cli

int hilsense::run_command_line(int count, char** words) {
  reserve_standard_streams();
  keep_freed_memory();
  silence_protobuf();
  const WarningHandler tell_user(
      [](const std::string& warning) { cli::tell("warning: " + warning); });
  try {
    return cli::dispatch({words + 1, words + count});
  } catch (const InputError& problem) {
    return cli::report(problem, cli::bad_input);
  } catch (const PublisherRefused& refusal) {
    return refusal.status == cli::bad_input ? cli::bad_input : cli::failure;
  } catch (const std::bad_alloc&) {
    return cli::report(std::runtime_error("out of memory"), cli::failure);
  } catch (const std::exception& problem) {
    return cli::report(problem, cli::failure);
  }
}
