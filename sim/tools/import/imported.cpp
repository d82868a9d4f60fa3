#include "sim/tools/import/imported.h"

#include <algorithm>

#include <fmt/core.h>
#include <nlohmann/json.hpp>

#include "sim/base/text/strings.h"

namespace hilsense {
namespace {

/// Some readers of YAML take an exponent only after a point.
std::string setting_number(double value) {
  const std::string text = fmt::format("{:.10g}", std::abs(value) < 1e-30 ? 0 : value);
  return text.find('.') == npos ? replaced(text, "e", ".0e") : text;
}

std::string listed(const std::vector<double>& values, std::string_view unit = "") {
  std::vector<std::string> items(values.size());
  std::ranges::transform(values, items.begin(),
                         [&](double value) { return setting_number(value).append(unit); });
  return "[" + joined(items, ", ") + "]";
}

std::vector<double> to_nine_places(Vec3 v) {
  return {std::round(v.x * 1e9) / 1e9, std::round(v.y * 1e9) / 1e9, std::round(v.z * 1e9) / 1e9};
}

std::string named_blocks(const char* key, const std::deque<ImportedEntry>& entries) {
  std::string yaml = entries.empty() ? "" : fmt::format("{}:\n", key);
  for (const ImportedEntry& entry : entries)
    yaml += fmt::format("  {}:\n{}", yaml_text(entry.name), entry.block(4));
  return yaml;
}

}  // namespace

std::string yaml_text(const std::string& text) {
  const bool is_plain = std::ranges::all_of(
      text, [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '/'; });
  return is_plain && !text.empty() && lower_case(text) != "null"
             ? text
             : nlohmann::json(printable(text)).dump();
}

void ImportedEntry::set(const std::string& key, double value) { set(key, setting_number(value)); }
void ImportedEntry::set(const std::string& key, Vec3 value) {
  set(key, listed(to_nine_places(value)));
}

void ImportedEntry::set_per_axis(const std::string& key, const std::vector<double>& values) {
  if (std::ranges::count(values, values[0]) != std::ssize(values)) return set(key, listed(values));
  if (values[0] != 0) set(key, values[0]);
}

void ImportedEntry::set_pose(const Pose& pose, const std::string& prefix) {
  const Vec3 rpy_deg = 1 / radians_per_degree * to_roll_pitch_yaw(pose.rotation);
  if (norm(pose.position) > 1e-9) set(prefix + "position", pose.position);
  if (norm(rpy_deg) > 1e-9) set(prefix + "rpy", listed(to_nine_places(rpy_deg), " deg"));
}

void ImportedEntry::append(const std::string& key, const ImportedEntry& item) {
  std::vector<std::string> parts;
  for (const auto& [own, value] : item.settings) parts.push_back(fmt::format("{}: {}", own, value));
  set(key, "- {" + joined(parts, ", ") + "}");
}

std::string ImportedEntry::block(std::size_t indent) const {
  std::vector<std::string> order;
  std::map<std::string, std::string> texts;  // by the first part of the key
  std::set<std::string> lists;
  for (const auto& [path, value] : settings) {
    const std::size_t dot = path.find('.');
    const auto [text, is_new] = texts.try_emplace(path.substr(0, dot));
    if (is_new) order.push_back(text->first);
    const std::string margin(indent + (dot == npos ? 0 : 2), ' ');
    const std::string key = path.substr(dot + 1);
    if (is_new && dot != npos) text->second = fmt::format("{:{}}{}:\n", "", indent, text->first);
    if (!value.starts_with("- ")) {
      text->second += fmt::format("{}{}: {}\n", margin, key, value);
      continue;
    }
    if (lists.insert(path).second) text->second += fmt::format("{}{}:\n", margin, key);
    text->second += fmt::format("{}  {}\n", margin, value);
  }
  std::string yaml;
  for (const std::string& key : order) yaml += texts[key];
  return yaml;
}

void Imported::remark(const std::string& text) {
  if (known_remarks_.insert(text).second) remarks_.push_back(printable(text));
}

std::string Imported::unique(const std::string& prefix, const std::string& name,
                             const std::string& fallback, Taken& taken) {
  constexpr std::size_t longest = 80;
  std::string base = name.empty() || name.size() > longest ? fallback : printable(name);
  std::ranges::replace_if(
      base, [](char c) { return std::string_view(".=/[]*").find(c) != npos; }, '_');
  base.insert(0, prefix);
  std::string result = base;
  while (!taken.emplace(result, 1).second) result = fmt::format("{}_{}", base, ++taken[base]);
  if (result != prefix + name)
    remark(fmt::format("{} is called {} here", in_quotes(name), in_quotes(result)));
  return result;
}

ImportedEntry& Imported::add_platform(const std::string& name) {
  return platforms.emplace_back(ImportedEntry{unique("", name, "robot", platform_names_)});
}

ImportedEntry& Imported::add_sensor(const std::string& name, const std::string& type,
                                    const SensorHolder& holder) {
  const auto& [platform, is_prefixed] = holder;
  if (is_prefixed) sensor_names_.emplace(platform, 1);
  ImportedEntry& sensor = sensors.emplace_back(
      ImportedEntry{unique(is_prefixed ? platform + "/" : "", name, type, sensor_names_)});
  if (!platform.empty()) sensor.set_text("platform", platform);
  sensor.set("type", type);
  return sensor;
}

std::string Imported::to_yaml(const std::string& source) const {
  std::string yaml = "# Imported from " + printable(source) + "\n";
  for (const std::string& remark : remarks_) yaml += "# " + remark + "\n";
  yaml += named_blocks("platforms", platforms) + named_blocks("plants", plants) +
          named_blocks("variables", variables) + named_blocks("sensors", sensors);
  if (has_ros_bridge) yaml += "bridges:\n  ros: {protocol: ros2}\n";
  return world.settings.empty() ? yaml : yaml + "world:\n" + world.block(2);
}

}  // namespace hilsense
