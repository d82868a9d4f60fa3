#include "sim/plan/names.h"

#include <algorithm>
#include <set>

#include <fmt/core.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/wire/topics.h"

namespace hilsense {
namespace {

constexpr std::size_t longest_name = 200;

/// Why `name` cannot be part of a topic, a `--set` key or a file's name, if it cannot.
std::optional<std::string> problem_with_name(const std::string& name) {
  if (name.size() > longest_name)
    return fmt::format("a name may have {} bytes at most", longest_name);
  if (name.find_first_of(".=") != std::string::npos) return "a name may not hold '.' or '='";
  if (printable(name) != name) return "a name may not hold control or other unprintable characters";
  if (std::ranges::count(split(name, '/'), "") > 0) {
    return "a name may not be empty, begin or end with '/', or hold '//'";
  }
  return std::nullopt;
}

}  // namespace

void check_name(Section& section) {
  if (const auto problem = problem_with_name(section.name())) section.error("", *problem);
  const auto& source = section.location_of("").source;
  if (source && source->altered.contains(section.name())) {
    section.warn(
        "", "its name holds a typographic dash, space or invisible character, and is read as " +
                in_quotes(section.name()));
  }
}

void check_prefixes(std::vector<Section>& named) {
  std::set<std::string> names;
  for (const Section& section : named) names.insert(section.name());
  for (Section& section : named) {
    const std::string name = section.name();
    for (std::size_t slash = 0; (slash = name.find('/', slash + 1)) < longest_name;) {
      if (!names.contains(name.substr(0, slash))) continue;
      section.error("", fmt::format("subscribers to {} would receive this one too; rename either",
                                    in_quotes(name.substr(0, slash))));
    }
  }
}

std::vector<std::string> read_instance_names(Section& section, std::uint32_t count) {
  std::vector<std::string> names;
  std::set<std::string> seen;
  section.custom_list(
      {"names", "A name for each instance or element, which may then stand for its number"}, "",
      [&](const Node& node) {
        const std::string& name = node.scalar;
        if (const auto problem = problem_with_name(name)) throw InputError(*problem);
        if (name.find_first_of("[]*") != npos || name.find_first_not_of("0123456789-") == npos)
          throw InputError(in_quotes(name) + " holds '[', ']' or '*', or looks like a number");
        if (!seen.insert(name).second) throw InputError(in_quotes(name) + " is there twice");
        return names.emplace_back(name);
      });
  if (!section.has("names") || names.size() == count) return names;
  if (names.size() >= section.find("names")->children.size())
    section.error("names", fmt::format("it has {} names, and 'count' is {}", names.size(), count));
  return {};
}

void check_sensor_names(std::vector<Section>& sensors, bool has_variables) {
  for (Section& sensor : sensors) {
    check_name(sensor);
    for (const std::string_view prefix : {topics::reserved, topics::truth, topics::variables}) {
      if (prefix == topics::variables && !has_variables) continue;
      if ((sensor.name() + "/").starts_with(prefix))
        sensor.error("", fmt::format("the topics under '{}' are reserved", prefix));
    }
  }
  check_prefixes(sensors);
}

}  // namespace hilsense
