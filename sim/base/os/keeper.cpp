#include "sim/base/os/keeper.h"

#include <csignal>
#include <cstring>
#include <filesystem>
#include <fstream>
#include <map>
#include <sstream>

#include <fcntl.h>
#include <fmt/core.h>
#include <spawn.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/host/host_clock.h"

namespace hilsense {
namespace {

void signal_descendants(int number) {
  std::multimap<pid_t, pid_t> children;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator("/proc", ignored)) {
    std::string stat;
    std::getline(std::ifstream(entry.path() / "stat"), stat, '\0');
    pid_t own = 0;
    pid_t parent = 0;
    char state = 0;
    // The name between them is in brackets, and may hold anything.
    if (std::istringstream(stat) >> own &&
        std::istringstream(stat.substr(stat.rfind(')') + 1)) >> state >> parent)
      children.emplace(parent, own);
  }
  for (std::vector open{getpid()}; !open.empty();) {
    const auto [first, end] = children.equal_range(open.back());
    open.pop_back();
    for (auto child = first; child != end; ++child) {
      kill(child->second, number);
      open.push_back(child->second);
    }
  }
}

/// Gives zero and sets `errno` if it cannot.
pid_t spawn(std::vector<std::string>& command) {
  std::vector<char*> pointers(command.size() + 1);
  for (std::size_t i = 0; i < command.size(); ++i) pointers[i] = command[i].data();
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDIN_FILENO, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
  posix_spawn_file_actions_addclosefrom_np(&actions, STDERR_FILENO + 1);
  sigset_t all;
  sigfillset(&all);
  posix_spawnattr_t attributes;
  posix_spawnattr_init(&attributes);
  posix_spawnattr_setsigdefault(&attributes, &all);
  // In a group of its own, a `kill 0` in a script reaches nothing of ours.
  posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGDEF | POSIX_SPAWN_SETSID);
  pid_t pid = 0;
  const int error =
      posix_spawnp(&pid, pointers[0], &actions, &attributes, pointers.data(), environ);
  posix_spawnattr_destroy(&attributes);
  posix_spawn_file_actions_destroy(&actions);
  errno = error;
  return error == 0 ? pid : 0;
}

std::string ending_of(int status) {
  if (WIFSIGNALED(status))
    return fmt::format("was ended by signal {} ({})", WTERMSIG(status),
                       strsignal(WTERMSIG(status)));
  return WEXITSTATUS(status) == 0 ? "0" : fmt::format("exited with status {}", WEXITSTATUS(status));
}

}  // namespace

void keep(std::vector<std::string> command, const std::atomic<bool>& stop,
          const std::function<void(const std::string&)>& tell_end) {
  constexpr std::int64_t patience_ns = 2 * second;
  setsid();  // so that it is still there when its parent's whole group has been killed
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  const pid_t pid = spawn(command);
  if (pid == 0) return tell_end(fmt::format("cannot be started: {}", std::strerror(errno)));
  for (std::int64_t kill_ns = never;; sleep_for(2 * millisecond)) {
    int status = 0;
    const pid_t ended = waitpid(-1, &status, WNOHANG);
    if (ended < 0) return;
    if (ended == pid && kill_ns == never) tell_end(ending_of(status));
    if (host_now_ns() > kill_ns) signal_descendants(SIGKILL);
    if (!stop || kill_ns != never) continue;
    for (const int number : {SIGTERM, SIGCONT}) signal_descendants(number);
    kill_ns = host_now_ns() + patience_ns;
  }
}

}  // namespace hilsense
