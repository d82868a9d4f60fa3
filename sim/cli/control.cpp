#include <fmt/format.h>

#include "sim/base/text/strings.h"
#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/client/control_client.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/tables/units.h"
#include "sim/tools/json.h"
#include "sim/wire/address.h"

namespace hilsense::cli {
namespace {

struct Action {
  std::string name;
  std::string operand;
  void (*fill)(v1::Request&, const std::string&);
};

/// A list or a quoted text is YAML already. In any other value, ` #` and `: ` are not syntax.
std::string as_yaml(std::string_view value) {
  if (value.empty() || value.find_first_of("[{'\"") == 0) return std::string(value);
  return "'" + replaced(std::string(value), "'", "''") + "'";
}

/// One KEY=VALUE on each line. A line without `=` is the rest of a value that the shell split, as
/// in `5 s` or `[0, 0, 1]`.
std::vector<std::pair<std::string_view, std::string>> assignments_in(const std::string& words,
                                                                     std::string_view example) {
  std::vector<std::pair<std::string_view, std::string>> settings;
  for (const std::string_view word : words_of(words, "\n")) {
    if (const std::size_t equals = word.find('='); equals != std::string_view::npos) {
      settings.emplace_back(word.substr(0, equals), trimmed(word.substr(equals + 1)));
    } else if (!settings.empty() &&
               (settings.back().second.starts_with('[') || to_number(settings.back().second))) {
      settings.back().second += fmt::format(" {}", word);
    } else {
      throw InputError(fmt::format("{} is not KEY=VALUE, such as {}", in_quotes(word), example));
    }
  }
  return settings;
}

/// Or YAML in braces.
std::string fault_from(const std::string& words) {
  if (trimmed(words).starts_with('{')) return words;
  std::string yaml;
  for (const auto& [key, value] : assignments_in(words, "kind=dropout"))
    yaml += fmt::format("{}: {}\n", key, as_yaml(value));
  return yaml;
}

void add_writes(const std::string& words, v1::Writes& writes) {
  for (const auto& [name, text] : assignments_in(words, "contactor=0")) {
    v1::Write& write = *writes.add_writes();
    write.set_variable(std::string(name));
    const bool is_list = text.starts_with('[') && text.ends_with(']');
    const std::string items = is_list ? text.substr(1, text.size() - 2) : text;
    for (const std::string_view item :
         is_list ? split(items, ',') : std::vector<std::string_view>{items}) {
      const std::string_view unit = unit_in(item);
      if (write.values().empty()) write.set_unit(std::string(unit));
      if (unit.empty() != write.unit().empty())
        throw InputError(in_quotes(text) + ": give a unit with every value, or with none");
      if (!unit.empty() && !is_unit(unit))
        throw InputError(in_quotes(unit) + " is not a known unit");
      write.add_values(parse_quantity(item, absolute(write.unit())));
    }
  }
}

double speed_from(const std::string& text) {
  const std::optional<double> speed = to_number(text);
  if (!speed) throw InputError(in_quotes(text) + " is not a number");
  return *speed;
}

v1::Request request_from(const std::vector<std::string>& operands) {
  using Text = const std::string&;
  const std::vector<Action> actions{
      {"status", "", [](v1::Request& to, Text) { to.mutable_status(); }},
      {"pause", "", [](v1::Request& to, Text) { to.mutable_pause(); }},
      {"resume", "", [](v1::Request& to, Text) { to.mutable_resume(); }},
      {"speed", "a number", [](v1::Request& to, Text text) { to.set_speed(speed_from(text)); }},
      {"step", "a duration",
       [](v1::Request& to, Text text) {
         to.mutable_step()->set_duration_ns(parse_duration_ns(text));
       }},
      {"inject", "a fault", [](v1::Request& to, Text text) { to.set_inject(fault_from(text)); }},
      {"set", "NAME=VALUE",
       [](v1::Request& to, Text text) { add_writes(text, *to.mutable_set()); }},
      {"clear", "a fault's name, or '*'", [](v1::Request& to, Text text) { to.set_clear(text); }},
      {"stop", "", [](v1::Request& to, Text) { to.mutable_stop(); }}};

  const auto action = std::ranges::find(actions, lower_case(operands[0]), &Action::name);
  if (action == actions.end()) {
    std::vector<std::string> names(actions.size());
    std::ranges::transform(actions, names.begin(), &Action::name);
    throw InputError("unknown action " + in_quotes(operands[0]) + suggestion(operands[0], names));
  }
  if (action->operand.empty() && operands.size() > 1)
    throw InputError("unexpected argument " + in_quotes(operands[1]));
  if (!action->operand.empty() && operands.size() == 1)
    throw InputError(action->name + " needs " + action->operand);
  v1::Request request;
  action->fill(request, joined(std::span(operands).subspan(1),
                               action->name == "inject" || action->name == "set" ? "\n" : " "));
  return request;
}

v1::Reply call(const ConnectOptions& connection, v1::Request request) try {
  return ControlClient(connection).call(request);
} catch (const InputError&) {
  throw;
} catch (const std::runtime_error& silence) {
  throw std::runtime_error(fmt::format(
      "{}; a run takes requests only on the endpoint that its 'control' or --control names{}",
      silence.what(), connection.keys ? "" : ", and with 'security' only with --key"));
}

int control(const Arguments& arguments) {
  const v1::Request request = request_from(arguments.operands);
  ConnectOptions connection = read_connect_options(arguments);
  if (!arguments.has("connect")) connection.endpoint = default_control_endpoint;
  print(to_json_line(call(connection, request)));
  return success;
}

}  // namespace

Command control_command() {
  Options options = client_options();
  options[0].help =
      fmt::format("The simulator's control endpoint; by default {}", default_control_endpoint);
  return {"control",
          "ACTION [VALUE...]",
          "Steer a run: status, pause, resume, speed X, step T, set NAME=VALUE..., inject "
          "KEY=VALUE..., clear NAME or "
          "stop",
          "hilsense control inject sensor=car/gnss kind=dropout duration=5s",
          options,
          control};
}

}  // namespace hilsense::cli
