#include "sim/cli/user_command.h"

#include <csignal>
#include <filesystem>

#include <fmt/core.h>
#include <unistd.h>

#include "sim/base/os/keeper.h"
#include "sim/base/os/stop_signal.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"

namespace hilsense::cli {
namespace {

std::vector<std::string> keeper_words(const std::vector<std::string>& words,
                                      const std::map<std::string, std::string>& environment) {
  std::vector<std::string> all{"keep"};
  for (const auto& [name, value] : environment)
    all.push_back(fmt::format("--set={}={}", name, value));
  all.emplace_back("--");
  all.insert(all.end(), words.begin(), words.end());
  return all;
}

int be_keeper(const Arguments& arguments) {
  for (const std::string& assignment : arguments.all("set")) {
    const std::size_t equals = assignment.find('=');
    setenv(assignment.substr(0, equals).c_str(), assignment.substr(equals + 1).c_str(), 1);
  }
  static_cast<void>(std::signal(SIGPIPE, SIG_IGN));
  keep(arguments.operands, stop_signal(),
       [](const std::string& ending) { dprintf(STDOUT_FILENO, "%s\n", ending.c_str()); });
  return success;
}

}  // namespace

void UserCommand::check(const std::string& program) {
  const char* path = std::getenv("PATH");
  const bool is_searched = program.find('/') == npos && path != nullptr;
  for (const std::string_view folder : split(is_searched ? path : "", ':')) {
    const std::filesystem::path file = std::filesystem::path(folder) / program;
    std::error_code ignored;
    if (access(file.c_str(), X_OK) == 0 && !std::filesystem::is_directory(file, ignored)) return;
  }
  throw InputError("there is no program " + in_quotes(program) + " to run");
}

UserCommand::UserCommand(const std::vector<std::string>& words,
                         const std::map<std::string, std::string>& environment)
    : keeper_(keeper_words(words, environment)) {}

bool UserCommand::has_ended() {
  if (!ending_ && keeper_.has_output())
    ending_ = keeper_.read_line().value_or("was lost from sight");
  return ending_.has_value();
}

Command keep_command() {
  return {"keep", "COMMAND...", "", "", {{"set", "NAME=VALUE", "", true}}, be_keeper};
}

}  // namespace hilsense::cli
