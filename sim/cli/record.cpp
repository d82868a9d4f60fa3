#include <csignal>

#include <fmt/core.h>

#include "sim/base/os/stop_signal.h"
#include "sim/base/text/format.h"
#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/tools/record/recorder.h"

namespace hilsense::cli {
namespace {

using recording::Recorder;

mcap::Compression read_compression(const Arguments& arguments) {
  constexpr std::array<std::string_view, 2> names{"zstd", "none"};
  return static_cast<mcap::Compression>(arguments.choice("compression", names).value_or(0));
}

/// The totals, and a row for each topic that lost frames. Gives how many were lost.
std::uint64_t tell_counts(const Recorder& recorder, const v1::Describe& description) {
  Grid lossy{{"topic", "recorded", "lost"}};
  std::uint64_t recorded = 0;
  std::uint64_t lost = 0;
  for (int topic = 0; const LossCounter& count : recorder.subscriber().counts()) {
    const std::string& name = description.topics(topic++).topic();
    recorded += count.received();
    lost += count.lost();
    if (count.lost() > 0)
      lossy.push_back(
          {printable(name), std::to_string(count.received()), std::to_string(count.lost())});
  }
  if (const auto joined_ns = recorder.joined_ns()) {
    tell(fmt::format("joined the run at {}; 'run --wait-for 1' holds it for the recorder",
                     format_duration(*joined_ns)));
  }
  tell(fmt::format("{}{} frames recorded in {}; {} lost", lost > 0 ? format_grid(lossy) : "",
                   recorded, format_bytes(recorder.file_bytes()), lost));
  if (recorder.lost_journal_parts() > 0)
    tell(fmt::format("{} part(s) of the journal were lost", recorder.lost_journal_parts()));
  return lost + recorder.lost_journal_parts();
}

/// A bag's folder has one file, named as rosbag2 names its first.
std::filesystem::path file_to_record(const Arguments& arguments) {
  std::filesystem::path out = arguments.operands[0];
  std::error_code problem;
  if (!arguments.has("ros2") || (out.has_filename() && !is_directory(out, problem))) return out;
  create_directories(out, problem);
  const std::filesystem::path folder = canonical(out, problem);
  if (problem)
    throw InputError("cannot make " + printable(out.string()) + ": " + problem.message());
  return out / (folder.filename().string() + "_0.mcap");
}

int record(const Arguments& arguments) {
  const recording::Format format{file_to_record(arguments), arguments.has("force"),
                                 arguments.has("ros2"), read_compression(arguments)};
  for (const std::string option : {"ros2", "compression"}) {
    if (format.is_mdf() && arguments.has(option))
      throw InputError("--" + option + " applies only to MCAP");
  }
  ConnectOptions connection = read_connect_options(arguments);
  const std::optional<ClientKeys> control_keys = take_control_keys(arguments, connection);
  mcap::OutputFile::check(format.path, format.may_replace);
  const std::atomic<bool>& stop = stop_signal();
  // Neither a closed log nor a limit on file size may cost the file its index.
  for (const int number : {SIGPIPE, SIGXFSZ}) static_cast<void>(std::signal(number, SIG_IGN));

  const v1::Describe description = discover(connection, stop);
  Recorder recorder(description, format, connection,
                    connection.to_control(description.control_endpoint(), control_keys));
  tell(fmt::format("recording {} topic(s) to {}; transport: {}", description.topics_size(),
                   format.path.string(), recorder.subscriber().transport()));
  try {
    recorder.record(stop);
  } catch (const std::runtime_error& failure) {
    throw std::runtime_error(fmt::format("{}; the {} of whole chunks before that are kept",
                                         failure.what(), format_bytes(recorder.file_bytes())));
  }
  const std::uint64_t lost = tell_counts(recorder, description);
  recorder.subscriber().throw_if_run_failed();
  if (lost > 0) {
    throw std::runtime_error(
        "the recorder fell behind; try --compression none, a larger 'queue' or a faster disk");
  }
  return success;
}

}  // namespace

Command record_command() {
  return {
      "record",
      "OUT",
      "Record every topic of a run to an MCAP file, or to MDF4 if it ends in .mf4, until the run "
      "ends",
      "hilsense record drive.mcap --connect tcp://127.0.0.1:5555",
      Options{
          {"compression", "NAME", "zstd (the default) or none"},
          {"ros2", "", "Write standard ROS 2 messages and transforms; OUT may then be a FOLDER/"},
          {"force", "", "Replace the file if it exists"},
          {"control-keys-only", "",
           "Subscribe without the keys, for a run whose 'security' lacks 'publish: true'"}} +
          client_options(),
      record};
}

}  // namespace hilsense::cli
