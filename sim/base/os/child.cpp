#include "sim/base/os/child.h"

#include <array>
#include <csignal>
#include <filesystem>
#include <fstream>
#include <system_error>

#include <fcntl.h>
#include <poll.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

namespace hilsense {

Child::Child(std::vector<std::string> arguments)
    : Child(std::filesystem::read_symlink("/proc/self/exe"), std::move(arguments)) {}

Child::Child(const std::string& program, std::vector<std::string> arguments) {
  arguments.insert(arguments.begin(), program);
  std::vector<char*> pointers(arguments.size() + 1);
  for (std::size_t i = 0; i < arguments.size(); ++i) pointers[i] = arguments[i].data();

  const pid_t parent = getpid();
  std::array<int, 2> pipe_ends{};
  if (pipe2(pipe_ends.data(), O_CLOEXEC) == 0) pid_ = fork();
  if (pid_ < 0) throw std::system_error(errno, std::generic_category(), "cannot start a process");
  if (pid_ == 0) {
    prctl(PR_SET_PDEATHSIG, SIGTERM);
    if (getppid() == parent && dup2(pipe_ends[1], STDOUT_FILENO) >= 0)
      execvp(pointers[0], pointers.data());
    _exit(127);
  }
  close(pipe_ends[1]);
  output_ = pipe_ends[0];
}

Child::~Child() {
  interrupt();
  wait();
  close(output_);
}

std::optional<std::string> Child::read_line() const {
  std::string line;
  for (char next = 0; read(output_, &next, 1) == 1; line += next) {
    if (next == '\n') return line;
  }
  return std::nullopt;
}

bool Child::has_output() const {
  pollfd watched{output_, POLLIN, 0};
  return poll(&watched, 1, 0) > 0;
}

void Child::interrupt() const {
  if (status_) return;
  kill(pid_, SIGTERM);
  kill(pid_, SIGCONT);  // a stopped process would never see it
}

std::uint64_t Child::resident_bytes() const {
  std::uint64_t all_pages = 0;
  std::uint64_t resident_pages = 0;
  std::ifstream("/proc/" + std::to_string(pid_) + "/statm") >> all_pages >> resident_pages;
  return resident_pages * static_cast<std::uint64_t>(sysconf(_SC_PAGESIZE));
}

int Child::wait() {
  if (!status_) {
    int status = 0;
    rusage used{};
    wait4(pid_, &status, 0, &used);
    usage_.peak_memory_bytes = static_cast<std::uint64_t>(used.ru_maxrss) * 1024;
    for (const timeval& time : {used.ru_utime, used.ru_stime})
      usage_.cpu_s += static_cast<double>(time.tv_sec) + 1e-6 * static_cast<double>(time.tv_usec);
    status_ = WIFSIGNALED(status) ? 128 + WTERMSIG(status) : WEXITSTATUS(status);
  }
  return *status_;
}

}  // namespace hilsense
