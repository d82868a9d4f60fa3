#pragma once

#include <atomic>
#include <functional>
#include <string>
#include <vector>

namespace hilsense {

/// Runs a command with its standard output on standard error, and tells how it ended: "0" for
/// success, or else a phrase such as "exited with status 3". Once `stop` is set, it ends the
/// command and all that it started, daemons included, and returns. Call it in a process of its own.
void keep(std::vector<std::string> command, const std::atomic<bool>& stop,
          const std::function<void(const std::string&)>& tell_end);

}  // namespace hilsense
