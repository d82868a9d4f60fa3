#include <fmt/format.h>

#include "sim/cli/commands.h"
#include "sim/cli/shared_options.h"
#include "sim/config/quantity.h"
#include "sim/control/client.h"
#include "sim/process/stop_signal.h"
#include "sim/text/strings.h"
#include "sim/wire/endpoint.h"
#include "sim/wire/json.h"

namespace hilsense::cli {
namespace {

struct Action {
  std::string name;
  std::string operand;
  void (*fill)(v1::Request&, const std::string&);
};

/// YAML in braces, or one KEY=VALUE on each line.
std::string fault_from(const std::string& words) {
  if (trimmed(words).starts_with('{')) return words;
  std::string yaml;
  for (const std::string_view word : words_of(words, "\n")) {
    const std::size_t equals = word.find('=');
    if (equals == std::string_view::npos)
      throw InputError(in_quotes(word) + " is not KEY=VALUE, such as kind=dropout");
    yaml += fmt::format("{}: {}\n", word.substr(0, equals), word.substr(equals + 1));
  }
  return yaml;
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
  action->fill(request,
               joined(std::span(operands).subspan(1), action->name == "inject" ? "\n" : " "));
  return request;
}

int control(const Arguments& arguments) {
  const v1::Request request = request_from(arguments.operands);
  Contact contact = read_contact(arguments);
  if (!arguments.has("connect")) contact.endpoint = default_control_endpoint;
  print(to_json_line(ControlClient(contact).call(request)));
  return success;
}

int keygen(const Arguments& arguments) {
  const std::string& name = arguments.operands[0];
  write_new_keys(name);
  tell(fmt::format("wrote {0}.key, which is secret, and {0}.pub", printable(name)));
  return success;
}

}  // namespace

Command control_command() {
  Options options = client_options();
  options[0].help =
      fmt::format("The simulator's control endpoint; by default {}", default_control_endpoint);
  return {"control",
          "ACTION [VALUE...]",
          "Steer a run: status, pause, resume, speed X, step T, inject KEY=VALUE..., clear NAME or "
          "stop",
          "hilsense control inject sensor=car/gnss kind=dropout duration=5s",
          options,
          control};
}

Command keygen_command() {
  return {
      "keygen", "NAME", "Make a CURVE key pair, as NAME.key and NAME.pub", "hilsense keygen rig",
      {},       keygen};
}

}  // namespace hilsense::cli
