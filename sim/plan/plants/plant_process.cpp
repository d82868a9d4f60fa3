// Three processes take part. The run hands each call to the worker through shared memory. Between
// them stands a keeper, which runs none of the plant's code, and so is sure to be there to pass on
// what the worker prints, to say how it ended, and to clear up even after the run was killed.
//
// Both are forked without an exec, because the program may be a user's own that links the library.
#include "sim/plan/plants/plant_process.h"

#include <algorithm>
#include <array>
#include <atomic>
#include <csignal>
#include <cstring>
#include <deque>
#include <system_error>

#include <fcntl.h>
#include <fmt/format.h>
#include <poll.h>
#include <semaphore.h>
#include <stdio_ext.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>

#include "kernels/host/host_clock.h"
#include "sim/base/os/scratch_folder.h"
#include "sim/base/os/segment.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

int or_throw(int result) {
  if (result >= 0) return result;
  throw std::system_error(errno, std::generic_category(), "cannot start its process");
}

/// A semaphore between processes.
class Bell {
 public:
  Bell() { sem_init(&semaphore_, 1, 0); }

  void ring() { sem_post(&semaphore_); }

  /// It spins first, since most steps take less time than falling asleep does.
  bool wait_until(std::int64_t deadline_ns) {
    for (const std::int64_t until_ns = host_now_ns() + 20 * microsecond; host_now_ns() < until_ns;
         relax()) {
      if (sem_trywait(&semaphore_) == 0) return true;
    }
    const timespec deadline{deadline_ns / second, deadline_ns % second};
    while (sem_clockwait(&semaphore_, CLOCK_MONOTONIC, &deadline) != 0) {
      if (errno != EINTR) return false;
    }
    return true;
  }

 private:
  sem_t semaphore_{};
};

/// The shared memory begins with it. The inputs and the outputs follow.
struct CallDesk {
  enum class Call { start, step, end };

  Bell asked;
  Bell answered;
  Call call = Call::start;
  std::int64_t time_ns = 0;
  std::int64_t step_ns = 0;
  std::atomic<bool> has_ended = false;
  std::array<char, 1024> thrown{};
};

/// Passes a worker's lines on to standard error, and keeps the last few.
class PlantLog {
 public:
  explicit PlantLog(std::string name) : name_(std::move(name)) {}

  /// Says whether there was anything to read.
  bool read_from(int pipe) {
    std::array<char, 1 << 16> chunk{};
    const ssize_t bytes = read(pipe, chunk.data(), chunk.size());
    for (const char c : std::span(chunk.data(), std::max<ssize_t>(bytes, 0))) {
      if (c == '\n')
        end_line();
      else if (line_.size() < longest_line)
        line_ += c;
    }
    return bytes > 0;
  }

  /// For the end of an error's text.
  std::string last_words() {
    end_line();
    return last_.empty() ? "" : fmt::format("; its log ends: {}", fmt::join(last_, " | "));
  }

 private:
  static constexpr std::size_t longest_line = 500;
  static constexpr std::size_t most_kept = 3;
  static constexpr std::size_t most_shown = 100;

  void end_line() {
    const std::string line = printable(trimmed(std::exchange(line_, "")));
    if (line.empty()) return;
    last_.push_back(line);
    if (last_.size() > most_kept) last_.pop_front();
    if (++lines_ <= most_shown + 1) {
      dprintf(STDERR_FILENO, "%s: %s\n", name_.c_str(),
              lines_ <= most_shown ? line.c_str() : "(further lines are not shown)");
    }
  }

  std::string name_;
  std::string line_;
  std::deque<std::string> last_;
  std::size_t lines_ = 0;
};

void handle_every_signal(sighandler_t handler) {
  for (int number = 1; number < NSIG; ++number) static_cast<void>(std::signal(number, handler));
}

class PlantProcess final : public Plant {
 public:
  explicit PlantProcess(const ForeignPlant& plant)
      : timeout_ns_(plant.timeout_ns),
        memory_(sizeof(CallDesk) + sizeof(double) * (plant.inputs + plant.outputs),
                shared::Segment::Access::write),
        desk_(*new (memory_.bytes().data()) CallDesk),
        inputs_(reinterpret_cast<double*>(&desk_ + 1), plant.inputs),
        outputs_(inputs_.data() + plant.inputs, plant.outputs) {
    std::array<int, 2> ends{};
    or_throw(socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends.data()));
    to_keeper_ = Descriptor(ends[0]);
    {
      const Descriptor to_run(ends[1]);
      keeper_ = or_throw(fork());
      if (keeper_ == 0) be_keeper(plant, to_run.get());
    }
    await_answer([] { return "while loading"; });
  }

  PlantProcess(const PlantProcess&) = delete;
  PlantProcess& operator=(const PlantProcess&) = delete;

  ~PlantProcess() override {
    if (!to_keeper_.is_open()) return;
    desk_.call = CallDesk::Call::end;
    desk_.asked.ring();
    desk_.answered.wait_until(host_now_ns() + timeout_ns_);
    dismiss_keeper();
  }

  void start(std::span<const double> inputs, std::span<double> outputs) override {
    call(CallDesk::Call::start, inputs, outputs, [] { return "while starting"; });
  }

  void step(std::int64_t time_ns, std::int64_t step_ns, std::span<const double> inputs,
            std::span<double> outputs) override {
    desk_.time_ns = time_ns;
    desk_.step_ns = step_ns;
    call(CallDesk::Call::step, inputs, outputs,
         [&] { return fmt::format("in the step from {:.12g} s", seconds(time_ns)); });
  }

 private:
  // In the run

  void call(CallDesk::Call what, std::span<const double> inputs, std::span<double> outputs,
            const std::function<std::string()>& when) {
    desk_.call = what;
    std::ranges::copy(inputs, inputs_.begin());
    desk_.asked.ring();
    await_answer(when);
    std::ranges::copy(outputs_, outputs.begin());
  }

  void await_answer(const std::function<std::string()>& when) {
    const bool is_in_time = desk_.answered.wait_until(host_now_ns() + timeout_ns_);
    if (is_in_time && !desk_.has_ended) return;
    const std::string report = dismiss_keeper();
    const std::size_t line_end = std::min(report.find('\n'), report.size());
    std::string cause = report.substr(0, line_end);
    if (!is_in_time)
      cause = "it gave no answer within its timeout of " + format_duration(timeout_ns_);
    if (desk_.thrown[0] != 0)
      cause = printable({desk_.thrown.data(), strnlen(desk_.thrown.data(), desk_.thrown.size())});
    throw std::runtime_error(
        fmt::format("{}, {}{}", when(), cause, trimmed(std::string_view(report).substr(line_end))));
  }

  /// Gives its report: a line on how the worker ended, and the worker's last words.
  std::string dismiss_keeper() {
    const Descriptor link = std::move(to_keeper_);
    shutdown(link.get(), SHUT_WR);
    std::array<char, 4096> report{};
    const ssize_t bytes =
        TEMP_FAILURE_RETRY(recv(link.get(), report.data(), report.size(), MSG_WAITALL));
    TEMP_FAILURE_RETRY(waitpid(keeper_, nullptr, 0));
    return {report.data(), static_cast<std::size_t>(std::max<ssize_t>(bytes, 0))};
  }

  // In the keeper

  [[noreturn]] void be_keeper(const ForeignPlant& plant, int to_run) noexcept {
    constexpr int link = STDERR_FILENO + 1;
    setsid();  // what is sent to the run's whole group is for the run to act on
    handle_every_signal(SIG_IGN);
    static_cast<void>(std::signal(SIGCHLD, SIG_DFL));
    prctl(PR_SET_NAME, "plant-keeper");
    dup2(to_run, link);
    closefrom(link + 1);
    std::string report;
    try {
      report = keep(plant, link);
    } catch (const std::exception& problem) {
      report = problem.what();
    }
    send(link, report.data(), report.size(), 0);
    desk_.has_ended = true;
    desk_.answered.ring();
    _exit(0);
  }

  std::string keep(const ForeignPlant& plant, int link) {
    const ScratchFolder scratch;
    std::array<int, 2> output{};
    or_throw(pipe(output.data()));
    const pid_t worker = or_throw(fork());
    if (worker == 0) be_worker(plant, std::filesystem::absolute(scratch / "plant"), output[1]);
    setpgid(worker, worker);
    fcntl(output[0], F_SETFL, O_NONBLOCK);

    // The pipe cannot tell that the worker has ended, since what that started may still hold it.
    const auto is_working = [&] {
      siginfo_t ending{};
      waitid(P_PID, static_cast<id_t>(worker), &ending, WEXITED | WNOHANG | WNOWAIT);
      return ending.si_pid == 0;
    };
    constexpr int look_every_ms = 20;
    PlantLog log(plant.name);
    std::array<pollfd, 2> watched{{{link, POLLIN, 0}, {output[0], POLLIN, 0}}};
    while (watched[0].revents == 0 && is_working()) {
      poll(watched.data(), watched.size(), look_every_ms);
      if (watched[1].revents != 0) log.read_from(output[0]);
    }
    kill(-worker, SIGKILL);
    kill(worker, SIGKILL);  // even if it has left its group
    int status = 0;
    waitpid(worker, &status, 0);
    log.read_from(output[0]);
    return (WIFSIGNALED(status)
                ? fmt::format("it was ended by signal {} ({})\n", WTERMSIG(status),
                              sigdescr_np(WTERMSIG(status)) ? sigdescr_np(WTERMSIG(status)) : "?")
                : fmt::format("it exited with status {}\n", WEXITSTATUS(status))) +
           log.last_words();
  }

  // In the worker

  [[noreturn]] void be_worker(const ForeignPlant& foreign, const std::filesystem::path& folder,
                              int output) noexcept {
    setpgid(0, 0);
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    prctl(PR_SET_NAME, "plant");
    handle_every_signal(SIG_DFL);
    dup2(open("/dev/null", O_RDONLY), STDIN_FILENO);
    for (const int stream : {STDOUT_FILENO, STDERR_FILENO}) dup2(output, stream);
    closefrom(STDERR_FILENO + 1);
    __fpurge(stdout);  // what is in it is the run's
    static_cast<void>(setvbuf(stdout, nullptr, _IONBF, 0));
    // A plant's `exit` must not reach the destructors of the run, whose threads are not here.
    on_exit([](int status, void* /*unused*/) { _exit(status); }, nullptr);
    try {
      std::filesystem::create_directory(folder);
      serve(*foreign.make(folder));
    } catch (const std::exception& problem) {
      std::string_view(problem.what()).copy(desk_.thrown.data(), desk_.thrown.size());
      _exit(1);
    }
    desk_.answered.ring();
    _exit(0);
  }

  void serve(Plant& plant) {
    for (;;) {
      desk_.answered.ring();
      desk_.asked.wait_until(never);
      if (desk_.call == CallDesk::Call::end) return;
      if (desk_.call == CallDesk::Call::start)
        plant.start(inputs_, outputs_);
      else
        plant.step(desk_.time_ns, desk_.step_ns, inputs_, outputs_);
    }
  }

  std::int64_t timeout_ns_;
  shared::Segment memory_;
  CallDesk& desk_;
  std::span<double> inputs_;
  std::span<double> outputs_;
  Descriptor to_keeper_;  // closed once the keeper has gone
  pid_t keeper_ = -1;
};

}  // namespace

std::unique_ptr<Plant> in_own_process(const ForeignPlant& plant) {
  return std::make_unique<PlantProcess>(plant);
}

}  // namespace hilsense
