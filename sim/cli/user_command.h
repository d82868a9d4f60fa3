#pragma once

#include <map>
#include <optional>

#include "sim/base/os/child.h"

namespace hilsense::cli {

/// The program under test. Nothing that it starts outlives this, or this process.
class UserCommand {
 public:
  /// Throws InputError now if it could not be started later.
  static void check(const std::string& program);

  UserCommand(const std::vector<std::string>& words,
              const std::map<std::string, std::string>& environment);

  bool has_ended();
  /// Such as "exited with status 3". Nothing while it runs, or after it has succeeded.
  std::optional<std::string> failure() {
    return has_ended() && ending_ != "0" ? ending_ : std::nullopt;
  }

 private:
  Child keeper_;
  std::optional<std::string> ending_;
};

}  // namespace hilsense::cli
