#include <algorithm>

#include "sim/base/text/files.h"
#include "sim/base/text/strings.h"
#include "sim/base/warnings.h"
#include "sim/cli/commands.h"
#include "sim/cli/progress.h"
#include "sim/cli/report_files.h"
#include "sim/cli/shared_options.h"
#include "sim/formats/config/common_settings.h"
#include "sim/formats/config/quantity.h"
#include "sim/plan/load.h"
#include "sim/plan/presets.h"
#include "sim/tools/allan/analysis.h"

namespace hilsense::cli {
namespace {

/// Whether it has the key `sensors`, in YAML or JSON, and not just in a log's comment or title.
bool is_rate_file(std::string_view text) {
  constexpr std::string_view key = "sensors";
  constexpr std::size_t none = std::string_view::npos;
  constexpr std::string_view padding = " \t\"'";
  const std::size_t first_brace = text.find('{');
  for (std::size_t at = text.find(key); at != none; at = text.find(key, at + 1)) {
    const std::size_t before = at == 0 ? none : text.find_last_not_of(padding, at - 1);
    const std::size_t after = text.find_first_not_of(padding, at + key.size());
    if (after == none || text[after] != ':') continue;
    if (before == none || text[before] == '\n' || text[before] == '{') return true;
    // After a comma it is a key only in a mapping that is written in braces.
    if (text[before] == ',' && first_brace < before) return true;
  }
  return false;
}

/// The one named, or else the only one with error terms, or else the only IMU.
const SensorPlan& choose_sensor(const Plan& plan, const std::optional<std::string>& wanted) {
  std::vector<const SensorPlan*> fitting;
  std::vector<std::string> names;
  for (const SensorPlan& sensor : plan.sensors) {
    if (sensor.noise.empty() || sensor.program.first_instance > 0) continue;
    names.push_back(sensor.source);
    if (wanted.value_or(sensor.source) == sensor.source) fitting.push_back(&sensor);
  }
  if (fitting.size() > 1)
    std::erase_if(fitting, [](const SensorPlan* sensor) { return sensor->type->name != "imu"; });
  if (fitting.size() == 1) return *fitting[0];
  if (names.empty()) throw InputError("the rate file has no sensor with an error chain");
  throw InputError(wanted ? "--sensor: no sensor with an error chain is called " +
                                in_quotes(*wanted) + suggestion(*wanted, names)
                          : "choose one sensor with --sensor: " + joined(names, ", "));
}

/// The same file with only that sensor, as one instance that nothing moves, shakes or breaks.
Node at_rest(Node document, const std::string& name) {
  std::vector<Node>& sensors = document.find("sensors")->children;
  std::erase_if(sensors, [&](const Node& sensor) { return sensor.key != name; });
  if (const Node* preset = sensors[0].find("preset"))
    merge_beneath(sensors[0], load_preset(*preset));
  std::erase_if(sensors[0].children, [](const Node& setting) {
    return setting.key == "platform" || setting.key == "count" || setting.key == "vibration" ||
           setting.key == "time_to_first_fix" || setting.key == "link" || setting.key == "names" ||
           setting.key == "publish" || setting.key == "preset";
  });
  std::erase_if(document.children, [](const Node& entry) {
    return entry.key == "faults" || entry.key == "expect" || entry.key == "bridges";
  });
  return document;
}

AllanAnalysis simulate_at_rest(const Arguments& arguments) {
  constexpr double usual_duration_s = 3 * 3600;
  constexpr double usual_samples = 1e7;
  for (const char* option :
       {"rate", "compare", "time-column", "time-unit", "date-order", "skip-lines", "separator"}) {
    if (arguments.has(option))
      throw InputError(std::string("--") + option + " is for a log, and this is a rate file");
  }
  const Node document = read_rate_file(arguments, arguments.operands[0]);
  const Plan plan = hilsense::read_plan(
      at_rest(document, choose_sensor(plan_from(document), arguments.text("sensor")).source));
  const SensorPlan& sensor = plan.sensors[0];
  const double duration_s =
      std::min(usual_duration_s, usual_samples / sensor.schedule.clock.rate().hz());
  const std::int64_t duration_ns =
      arguments.duration_ns("duration").value_or(std::llround(1e9 * duration_s));
  Progress progress(duration_ns);
  return analyse_sensor(plan, sensor, duration_ns,
                        [&](std::int64_t time_ns) { progress.reached(time_ns); });
}

TableOptions table_options(const Arguments& arguments) {
  constexpr std::array<std::string_view, 5> separators{"comma", "semicolon", "tab", "space", "bar"};
  constexpr std::array<std::string_view, 2> marks{"point", "comma"};
  constexpr std::array<std::string_view, 3> orders{"ymd", "dmy", "mdy"};
  TableOptions options{{}, {arguments.text("time-column"), arguments.text("time-unit")}};
  if (const auto i = arguments.choice("separator", separators))
    options.dialect.separator = ",;\t |"[*i];
  if (const auto i = arguments.choice("decimal", marks)) options.dialect.decimal = ".,"[*i];
  if (const auto i = arguments.choice("date-order", orders))
    options.time.date_order = static_cast<DateOrder>(*i);
  if (const auto lines = arguments.whole_number("skip-lines", 0, 1'000'000'000))
    options.dialect.skip_lines = static_cast<int>(*lines);
  return options;
}

/// The table reader names the rate file's keys, which are options here.
std::string with_options(std::string message) {
  for (const std::string key : table_keys)
    message = replaced(std::move(message), in_quotes(key), "--" + replaced(key, "_", "-"));
  return message;
}

AllanAnalysis read_log(const Arguments& arguments, const std::string& text) {
  if (arguments.has("duration"))
    throw InputError("--duration is for a rate file, and this is a log");
  const std::optional<Rate> rate = arguments.parsed("rate", parse_rate);
  const TableOptions options = table_options(arguments);
  std::optional<Plan> compared;
  if (const auto file = arguments.text("compare"))
    compared.emplace(plan_from(read_rate_file(arguments, *file)));
  const SensorPlan* sensor =
      compared ? &choose_sensor(*compared, arguments.text("sensor")) : nullptr;
  const WarningHandler warn(
      [](const std::string& warning) { tell("warning: " + with_options(warning)); });
  try {
    const TableFile table(arguments.operands[0], text, options.dialect);
    const TimeSeries log =
        TimeSeries::of(table, options.time,
                       {.rate_hz = rate ? std::optional(rate->hz()) : std::nullopt,
                        .ignores_stamps = rate.has_value()});
    if (!options.time.column) log.warn_of_axis();
    return analyse_log(log, rate, sensor);
  } catch (const InputError& problem) {
    throw InputError(with_options(problem.what()));
  }
}

int allan(const Arguments& arguments) {
  check_report_paths(arguments, {"json", "html"});
  const std::string text = read_text(arguments.operands[0], TableFile::most_bytes);
  const AllanAnalysis analysis =
      is_rate_file(text) ? simulate_at_rest(arguments) : read_log(arguments, text);
  write_reports(arguments, allan_text(analysis),
                {{"json", [&] { return allan_json(analysis); }},
                 {"html", [&] { return allan_html(analysis); }}});
  return success;
}

}  // namespace

Command allan_command() {
  const Options own{
      {"sensor", "NAME", "Which sensor of the rate file"},
      {"duration", "T", "How long to simulate; by default 3h, or ten million samples"},
      {"rate", "R", "Rows a second, for a log without times"},
      {"time-column", "NAME", "The log's column of times, by name or number, or none"},
      {"time-unit", "UNIT", "The unit of its times, such as us"},
      {"date-order", "ORDER", "ymd, dmy or mdy, for dates that leave it open"},
      {"skip-lines", "N", "The number of lines above its titles"},
      {"separator", "NAME", "comma, semicolon, tab, space or bar, for a log that leaves it open"},
      {"decimal", "MARK", "point or comma, for a log that leaves it open"},
      {"compare", "F", "A rate file whose configured curve to show beside a log's"},
      {"html", "F", "Write a page with the plots"},
      {"json", "F", "Write the curves and coefficients as JSON; - is standard output"}};
  return {"allan",
          "FILE",
          "Give the Allan deviation of a rate file's sensor at rest, or of a CSV log",
          "hilsense allan imu-log.csv --compare car.yaml --html allan.html",
          own + override_options(),
          allan};
}

}  // namespace hilsense::cli
