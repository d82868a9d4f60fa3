#include <algorithm>

#include <fmt/format.h>

#include "sim/base/errors.h"
#include "sim/base/text/strings.h"
#include "sim/formats/config/quantity.h"
#include "sim/formats/config/section.h"

namespace hilsense {
namespace {

std::string with_unit(const std::string& figures, const Setting& setting) {
  return setting.unit.symbol.empty() ? figures : figures + " " + setting.unit.symbol;
}

std::string shown(double value, const Setting& setting) {
  return with_unit(fmt::format("{:.12g}", value), setting);
}

double within_range(double value, const Setting& setting) {
  const Range& range = setting.range;
  if (range.contains(value)) return value;
  const bool too_high = value > range.highest;
  throw InputError(fmt::format("{} is out of range: it must be {} {}", shown(value, setting),
                               too_high                ? "at most"
                               : range.excludes_lowest ? "above"
                                                       : "at least",
                               shown(too_high ? range.highest : range.lowest, setting)));
}

double number_of(const Node& node, const Setting& setting) {
  return within_range(parse_quantity(scalar_of(node), setting.unit), setting);
}

std::vector<double> numbers_of(const Node& node, const Setting& setting, std::size_t size) {
  if (node.kind != Node::Kind::list || node.children.size() != size) {
    throw InputError(fmt::format("expected a list of {} values", size));
  }
  std::vector<double> values;
  for (const Node& item : node.children) values.push_back(number_of(item, setting));
  return values;
}

std::vector<double> per_axis_of(const Node& node, const Setting& setting, std::size_t axes) {
  if (axes > 1 && node.kind == Node::Kind::list) return numbers_of(node, setting, axes);
  std::vector<double> values(axes, number_of(node, setting));
  return values;
}

Vec3 as_vector(const std::vector<double>& values) { return {values[0], values[1], values[2]}; }

std::string listed(Vec3 v) { return fmt::format("[{:.12g}, {:.12g}, {:.12g}]", v.x, v.y, v.z); }

}  // namespace

double Section::number(const Setting& setting, double fallback) {
  const bool needs_unit = setting.unit.symbol == "rad" && fallback != 0;
  read(setting,
       needs_unit ? fmt::format("{:.4g} deg", fallback / radians_per_degree)
                  : fmt::format("{:.12g}", fallback),
       [&](const Node& node) { return shown(fallback = number_of(node, setting), setting); });
  return fallback;
}

std::optional<double> Section::optional_number(const Setting& setting) {
  std::optional<double> value;
  read(setting, "", [&](const Node& node) {
    value = number_of(node, setting);
    return shown(*value, setting);
  });
  return value;
}

double Section::required_number(const Setting& setting) {
  const std::optional<double> value = optional_number(setting);
  require(setting.key);
  return value.value_or(1);
}

std::uint64_t Section::whole_number(const Setting& setting, std::uint64_t fallback) {
  const bool is_default = setting.range.contains(static_cast<double>(fallback));
  read(setting, is_default ? std::to_string(fallback) : "", [&](const Node& node) {
    const std::uint64_t value = parse_whole_number(scalar_of(node));
    within_range(static_cast<double>(value), setting);
    return std::to_string(fallback = value);
  });
  return fallback;
}

std::optional<std::int64_t> Section::optional_duration_ns(const Setting& setting) {
  std::optional<std::int64_t> value;
  read(setting, "", [&](const Node& node) {
    const std::int64_t duration = parse_duration_ns(scalar_of(node));
    within_range(seconds(duration), setting);
    value = duration;
    return shown(seconds(duration), setting);
  });
  return value;
}

std::int64_t Section::duration_ns(const Setting& setting, std::int64_t fallback) {
  const std::optional<std::int64_t> value = optional_duration_ns(setting);
  if (documenting())
    reader_->declarations_.back().fallback = reader_->kept(fmt::format("{}", seconds(fallback)));
  return value.value_or(fallback);
}

std::optional<Rate> Section::rate(const Setting& setting) {
  std::optional<Rate> value;
  read(setting, "", [&](const Node& node) {
    value = parse_rate(scalar_of(node));
    return format_rate(*value);
  });
  return value;
}

bool Section::flag(const Setting& setting, bool fallback) {
  read(setting, fmt::format("{}", fallback), [&](const Node& node) {
    const std::string word = lower_case(trimmed(scalar_of(node)));
    const bool is_true = word == "true" || word == "yes" || word == "on";
    if (!is_true && word != "false" && word != "no" && word != "off") {
      throw InputError("expected true or false, not " + in_quotes(node.scalar));
    }
    return fmt::format("{}", fallback = is_true);
  });
  return fallback;
}

void Section::custom(const Setting& setting, const std::string& fallback,
                     const std::function<std::string(const Node&)>& parse) {
  read(setting, fallback, [&](const Node& node) {
    scalar_of(node);
    return parse(node);
  });
}

void Section::custom_list(const Setting& setting, const std::string& fallback,
                          const std::function<std::string(const Node&)>& parse) {
  read(setting, fallback, [&](const Node& node) {
    if (node.kind == Node::Kind::scalar) return parse(node);
    if (node.kind != Node::Kind::list || node.children.empty())
      throw InputError("expected a value or a list of values");
    std::vector<std::string> values;
    for (const Node& item : node.children) {
      scalar_of(item);
      values.push_back(parse(item));
    }
    return "[" + joined(values, ", ") + "]";
  });
}

std::optional<std::string> Section::text(const Setting& setting) {
  std::optional<std::string> value;
  custom(setting, "", [&](const Node& node) { return printable(value.emplace(node.scalar)); });
  return value;
}

std::optional<std::filesystem::path> Section::file(const Setting& setting) {
  std::optional<std::filesystem::path> value;
  custom(setting, "", [&](const Node& node) {
    value = path_in(node);
    return printable(value->string());
  });
  return value;
}

std::optional<std::size_t> Section::choice(const Setting& setting,
                                           const std::vector<std::string>& names,
                                           std::optional<std::size_t> fallback) {
  custom(setting, fallback ? names[*fallback] : "", [&](const Node& node) {
    const auto found = std::ranges::find(names, lower_case(trimmed(node.scalar)));
    if (found == names.end()) {
      throw InputError("unknown value " + in_quotes(node.scalar) + suggestion(node.scalar, names));
    }
    fallback = found - names.begin();
    return *found;
  });
  if (documenting()) reader_->declarations_.back().allowed = reader_->kept(joined(names, ", "));
  return fallback;
}

Vec3 Section::vector(const Setting& setting, Vec3 fallback) {
  Vec3 value = fallback;
  read(setting, listed(fallback), [&](const Node& node) {
    return with_unit(listed(value = as_vector(numbers_of(node, setting, 3))), setting);
  });
  return value;
}

std::vector<double> Section::per_axis(const Setting& setting, std::size_t axes) {
  std::vector<double> values(axes);
  read(setting, "0", [&](const Node& node) {
    values = per_axis_of(node, setting, axes);
    if (node.kind == Node::Kind::scalar) return shown(values[0], setting);
    return with_unit(fmt::format("[{:.12g}]", fmt::join(values, ", ")), setting);
  });
  return values;
}

Vec3 Section::per_axis(const Setting& setting) { return as_vector(per_axis(setting, 3)); }

std::vector<double> Section::numbers(const Setting& setting) {
  std::vector<double> values;
  read(setting, "", [&](const Node& node) {
    if (node.kind != Node::Kind::list || node.children.empty())
      throw InputError("expected a list of values");
    values = numbers_of(node, setting, node.children.size());
    return with_unit(fmt::format("[{:.12g}]", fmt::join(values, ", ")), setting);
  });
  return values;
}

Mat3 Section::matrix(const Setting& setting, Vec3 fallback_diagonal) {
  Mat3 value = Mat3::diagonal(fallback_diagonal);
  const bool is_uniform = value.x.x == value.y.y && value.x.x == value.z.z;
  read(setting, is_uniform ? fmt::format("{}", value.x.x) : listed(fallback_diagonal),
       [&](const Node& node) {
         const auto row = [&](int i) {
           return as_vector(numbers_of(node.children[i], setting, 3));
         };
         const bool has_rows =
             node.children.size() == 3 && node.children[0].kind == Node::Kind::list;
         value = has_rows ? Mat3{row(0), row(1), row(2)}
                          : Mat3::diagonal(as_vector(per_axis_of(node, setting, 3)));
         return with_unit(
             fmt::format("[{}, {}, {}]", listed(value.x), listed(value.y), listed(value.z)),
             setting);
       });
  return value;
}

}  // namespace hilsense
