#include <fmt/format.h>

#include "sim/cli/commands.h"

namespace hilsense::cli {
namespace {

// Where it offers nothing, bash offers file names.
constexpr std::string_view script = R"bash(# bash completion for hilsense
_hilsense() {{
  local commands='{}' options='' valued='' words=''
  case ${{COMP_WORDS[1]}} in
{}  esac
  if ((COMP_CWORD == 1)); then
    words="$commands help --help --version"
  elif [[ $COMP_CWORD == 2 && $3 == help ]]; then
    words=$commands
  elif [[ $2 == -* && " $valued " != *" $3 "* ]]; then
    words="$options $valued --help"
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "$2")
}}
complete -o default -F _hilsense hilsense
)bash";

std::string case_of(const Command& command) {
  std::vector<std::string> flags;
  std::vector<std::string> valued;
  for (const Option& option : command.options) {
    if (!option.help.empty()) (option.value.empty() ? flags : valued).push_back("--" + option.name);
  }
  return fmt::format("    {}) options='{}' valued='{}' ;;\n", command.name, fmt::join(flags, " "),
                     fmt::join(valued, " "));
}

int completion(const Arguments& /*arguments*/) {
  std::vector<std::string> names;
  std::string cases;
  for (const Command& command : all_commands()) {
    if (command.summary.empty()) continue;
    names.push_back(command.name);
    cases += case_of(command);
  }
  print(fmt::format(script, fmt::join(names, " "), cases));
  return success;
}

}  // namespace

Command completion_command() {
  return {"completion",
          "",
          "Write the script that completes commands and options in bash",
          "hilsense completion > ~/.local/share/bash-completion/completions/hilsense",
          {},
          completion};
}

}  // namespace hilsense::cli
