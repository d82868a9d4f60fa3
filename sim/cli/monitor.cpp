#include <algorithm>

#include <fmt/core.h>
#include <unistd.h>

#include "kernels/host/host_clock.h"
#include "sim/base/os/stop_signal.h"
#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/tools/timing/live_table.h"

namespace hilsense::cli {
namespace {

/// On a terminal each table replaces the last; in a log it follows it.
class Screen {
 public:
  void show(const std::string& table) {
    if (isatty(STDOUT_FILENO) == 0) return print(table + "\n");
    // Without wrapping, so that the count of lines is the count of rows.
    print(fmt::format("{}\x1b[J\x1b[?7l{}\x1b[?7h",
                      lines_ > 0 ? fmt::format("\x1b[{}F", lines_) : "", table));
    lines_ = std::ranges::count(table, '\n');
  }

 private:
  std::ptrdiff_t lines_ = 0;
};

int monitor(const Arguments& arguments) {
  const ConnectOptions connection = read_connect_options(arguments);
  const std::optional<std::int64_t> duration_ns = arguments.duration_ns("duration");
  const std::atomic<bool>& stop = stop_signal();
  const v1::Describe description = discover(connection, stop);
  Subscriber subscriber(connection, description);
  tell("transport: " + subscriber.transport());
  LiveTable table(description, subscriber.counts());
  Screen screen;
  const std::int64_t began_ns = host_now_ns();
  for (std::int64_t shown_ns = began_ns; !stop && !subscriber.is_over();) {
    if (const auto delivery = subscriber.receive()) table.add(*delivery);
    const std::int64_t now_ns = host_now_ns();
    if (duration_ns && now_ns - began_ns >= *duration_ns) break;
    if (now_ns - shown_ns < second) continue;
    screen.show(format_grid(table.take(now_ns)));
    shown_ns = now_ns;
  }
  screen.show(format_grid(table.take(host_now_ns())));
  subscriber.throw_if_run_failed();
  return success;
}

}  // namespace

Command monitor_command() {
  return {"monitor",
          "",
          "Show a live table of each topic's rate, lateness and loss",
          "hilsense monitor --connect tcp://127.0.0.1:5555",
          Options{{"duration", "T", "Stop after this much real time"}} + client_options(),
          monitor};
}

}  // namespace hilsense::cli
