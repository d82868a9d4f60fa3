#include <future>

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/cli/broadcasting.h"
#include "sim/cli/commands.h"
#include "sim/cli/report_files.h"
#include "sim/cli/rig_run.h"
#include "sim/cli/shared_options.h"
#include "sim/cli/user_command.h"
#include "sim/tools/judge/reports.h"
#include "sim/tools/record/recorder.h"

namespace hilsense::cli {
namespace {

constexpr std::int64_t peer_patience_ns = 10 * second;

std::map<std::string, std::string> environment_of(RigRun& run) {
  std::map<std::string, std::string> environment{{"HILSENSE_ENDPOINT", run.connection().endpoint},
                                                 {"HILSENSE_CONTROL", run.control().endpoint}};
  for (auto [name, address] : run.addresses()) {
    std::string own = name;
    for (char& c : own)
      c = std::isalnum(static_cast<unsigned char>(c)) != 0 ? static_cast<char>(std::toupper(c))
                                                           : '_';
    environment["HILSENSE_BRIDGE_" + own] = address;
  }
  return environment;
}

/// One test, from the start of its run to its verdict.
class TestRun {
 public:
  TestRun(const Arguments& arguments, Rig& rig, const RunOptions& options)
      : arguments_(arguments),
        rig_(rig),
        options_(options),
        words_(arguments.operands.begin() + 1, arguments.operands.end()),
        timeout_ns_(arguments.duration_ns("timeout").value_or(30 * second)),
        grace_ns_(arguments.duration_ns("grace", true).value_or(second)),
        run_(rig, with_own_clients(options), {true, words_.empty() ? 0 : peer_patience_ns},
             is_stopped_),
        verdict_{printable(arguments.operands[0])} {}

  judging::Verdict verdict() && {
    std::optional<UserCommand> command;
    if (!words_.empty()) command.emplace(words_, environment_of(run_));
    announce(arguments_, options_, run_.simulation().description());
    std::future<void> judging = beside_run("the judge", &TestRun::judge);
    std::future<void> recording;
    if (arguments_.has("record")) recording = beside_run("the recording", &TestRun::record);
    std::future<v1::End> running = std::async(std::launch::async, [this] { return run_.run(); });
    watch(running, command);
    const v1::End end = running.get();
    tell_end(end);
    is_deserted_ = !run_.simulation().has_started();
    judging.get();
    if (recording.valid()) recording.get();
    if (command && !is_stopped_) await_end_of(*command);
    conclude(end);
    return std::move(verdict_);
  }

 private:
  RunOptions with_own_clients(RunOptions options) const {
    options.wait_for += arguments_.has("record") ? 2 : 1;
    return options;
  }

  void fail(const std::string& cause) {
    const std::scoped_lock lock(mutex_);
    if (std::ranges::count(verdict_.run_failures, cause) == 0)
      verdict_.run_failures.push_back(cause);
  }

  void stop(const std::string& cause) {
    reached_ns_ = run_.simulation().now_ns();
    fail(cause);
    is_stopped_ = true;
  }

  std::future<void> beside_run(const char* name,
                               void (TestRun::*work)(const std::function<void()>&)) {
    return std::async(std::launch::async, [=, this, on_subscribed = run_.hold_start()] {
      const WarningHandler warn([](const std::string& warning) { tell("warning: " + warning); });
      try {
        (this->*work)(on_subscribed);
      } catch (const std::exception& problem) {
        if (!is_deserted_) fail(fmt::format("{}: {}", name, problem.what()));
        is_stopped_ = true;
      }
    });
  }

  void judge(const std::function<void()>& on_subscribed) {
    v1::Follow wanted;
    wanted.set_only_faults(true);
    const v1::Describe description = discover(run_.connection(), is_deserted_);
    JournalFollower journal(run_.control(), wanted);
    Subscriber subscriber(run_.connection(), description);
    on_subscribed();
    const JournalFollower::Take hear = [&](const v1::Reply& reply) {
      for (const v1::FaultInfo& fault : reply.journal().faults()) judge_.follow(fault);
    };
    while (!subscriber.is_over() && !is_deserted_) {
      const std::optional<Delivery> delivery = subscriber.receive();
      journal.drain_seldom(hear);
      if (delivery && delivery->topic_index >= 0) judge_.take(*delivery);
    }
    if (!is_deserted_) journal.finish(hear);
  }

  void record(const std::function<void()>& on_subscribed) {
    recording::Recorder recorder(discover(run_.connection(), is_deserted_),
                                 {arguments_.all("record")[0], true}, run_.connection(),
                                 run_.control());
    on_subscribed();
    recorder.record(is_deserted_);
    const std::uint64_t lost = recorder.subscriber().lost() + recorder.lost_journal_parts();
    if (lost > 0) fail(fmt::format("the recording lacks {} frames", lost));
  }

  std::string cause_of_standstill() {
    if (!run_.simulation().has_started())
      return "the run did not start, since a peer or a subscriber of --wait-for never came";
    return fmt::format(
        "the run stood still at {}{}", format_duration(reached_ns_),
        options_.is_lockstep
            ? "; in lockstep the command or a bridge must step it, and a bridge waits for its peer"
            : "");
  }

  void watch(std::future<v1::End>& running, std::optional<UserCommand>& command) {
    std::int64_t moved_ns = host_now_ns();
    while (running.wait_for(std::chrono::milliseconds(5)) != std::future_status::ready) {
      if (is_stopped_ || run_.simulation().has_ended()) continue;
      if (const std::int64_t now_ns = run_.simulation().now_ns();
          std::exchange(reached_ns_, now_ns) != now_ns)
        moved_ns = host_now_ns();
      const std::int64_t still_ns = host_now_ns() - moved_ns;
      const bool is_alone =
          command && command->has_ended() && options_.is_lockstep && rig_.bridges.empty();
      if (stop_signal()) {
        stop("the test was interrupted");
      } else if (const auto failure = command ? command->failure() : std::nullopt) {
        stop(fmt::format("the command {} at {}", *failure, format_duration(reached_ns_)));
      } else if (still_ns > timeout_ns_ || (is_alone && still_ns > second)) {
        stop(cause_of_standstill());
      }
    }
  }

  /// One that judges for itself has a moment to say so.
  void await_end_of(UserCommand& command) {
    for (const std::int64_t until_ns = host_now_ns() + grace_ns_;
         !command.has_ended() && !stop_signal() && host_now_ns() < until_ns;)
      sleep_for(2 * millisecond);
    if (const auto failure = command.failure()) fail("the command " + *failure);
  }

  void conclude(const v1::End& end) {
    const std::int64_t duration_ns = options_.duration_ns.value_or(0);
    verdict_.end_ns =
        end.reason() == v1::End::COMPLETED ? duration_ns : std::min(reached_ns_, duration_ns);
    if (end.reason() == v1::End::FAILED) fail(end.error());
    if (end.reason() == v1::End::INTERRUPTED && !is_stopped_)
      fail("the run was stopped before its end");
    for (const std::string& failure : run_.bridge_failures()) fail(failure);
    judge_.conclude(end, verdict_);
  }

  const Arguments& arguments_;
  const Rig& rig_;
  const RunOptions options_;
  const std::vector<std::string> words_;
  const std::int64_t timeout_ns_;
  const std::int64_t grace_ns_;
  std::atomic<bool> is_stopped_ = false;
  std::atomic<bool> is_deserted_ = false;  // it ended before time zero, so no end message may come
  RigRun run_;
  judging::Judge judge_{rig_.plan.expectations, run_.simulation().description()};
  std::mutex mutex_;
  judging::Verdict verdict_;
  std::int64_t reached_ns_ = 0;
};

int test(const Arguments& arguments) {
  RunOptions options = read_run_options(arguments);
  check_report_paths(arguments, {"json", "junit", "html", "record"});
  if (arguments.text("record") == "-") throw InputError("--record needs a file");
  if (arguments.operands.size() > 1) UserCommand::check(arguments.operands[1]);
  Rig rig(arguments);
  options = rig.prepare(options);
  if (!options.duration_ns)
    throw InputError("test needs --duration T, or a path with 'at_end: stop'");
  if (rig.plan.expectations.empty())
    tell("warning: the file has no 'expect', so only the run itself is judged");
  if (!options.is_paced() && !options.is_lockstep && arguments.operands.size() > 1)
    tell("warning: at --speed max the run does not wait for the command's answers");
  stop_signal();
  outlive_the_log();

  const judging::Verdict verdict = TestRun(arguments, rig, options).verdict();
  write_reports(arguments, text_report(verdict),
                {{"json", [&] { return json_report(verdict); }},
                 {"junit", [&] { return junit_report(verdict); }},
                 {"html", [&] { return html_report(verdict); }}});
  return verdict.passed() ? success : failure;
}

}  // namespace

Command test_command() {
  const Options own{
      {"junit", "F", "Write the verdict as JUnit XML; - is standard output"},
      {"html", "F", "Write it as one HTML page, with a plot of each expectation"},
      {"json", "F", "Write it as JSON"},
      {"record", "F", "Record the run to an MCAP file, or to MDF4 if it ends in .mf4"},
      {"timeout", "T", "Fail if the run stands still for this long; by default 30s"},
      {"grace", "T",
       "How long the command may take to exit after the run, before it is ended; by default 1s"}};
  return {"test",
          "FILE [COMMAND...]",
          "Run a rig with your program, which follows --, and judge what the file expects",
          "hilsense test rig.yaml --duration 10s --junit report.xml -- ./controller",
          own + run_options() + Options{lockstep_option(), print_endpoint_option()},
          test};
}

}  // namespace hilsense::cli
